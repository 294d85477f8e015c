"""Writes what the English reader makes of a few lines, for a test to compare the engine with.

python training/reference.py models/reader-en.safetensors tests/reference/readings.json
"""

import json
import sys
from pathlib import Path

import human
import reader
import torch

LINES = [
    "Yeah, go on then!",
    "ok i guess",
    "fine, 2.5 MK-2's for $1,000?",
    "lives in Karth",
    "très bien",
]


def main() -> None:
    model = reader.untrained("en", 0)
    model.load(Path(sys.argv[1]))
    lines = [human.loose(text, None) for text in LINES]
    with torch.no_grad():
        wholes = reader.encode(model, lines)[1]
        odds = {key: model.head(key, wholes).softmax(-1)[:, 1] for key in ("consent", "whole")}
    found = [
        {"line": text, "words": len(line.words)} | {key: float(odds[key][at]) for key in odds}
        for at, (text, line) in enumerate(zip(LINES, lines, strict=True))
    ]
    Path(sys.argv[2]).write_text(json.dumps(found) + "\n")


if __name__ == "__main__":
    main()
