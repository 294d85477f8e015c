"""Counts what NPCs most often say next, from which the engine guesses tokens ahead.

python training/phrases.py models/phrases.tsv training/talks/*.txt

A row is one or two tokens, the token that most often follows, and in how many of 100 cases.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from transcripts import read_all
from transformers import AutoTokenizer

TOKENIZER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
# Added to each total, so that a rare beginning is not trusted.
UNSEEN = 2
LEAST_PERCENT = 10


def main(out: Path, files: list[Path]) -> None:
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    following: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for turn in (turn for talk in read_all(files) for turn in talk.turns):
        tokens = tokenizer.tokenize(': "') + tokenizer.tokenize(f'{turn.reply}"')
        for before, last, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            following["", last][after] += 1
            following[before, last][after] += 1
    rows = []
    for (before, last), counts in sorted(following.items()):
        [(after, count)] = counts.most_common(1)
        percent = 100 * count // (counts.total() + UNSEEN)
        if count > 1 and percent >= LEAST_PERCENT:
            rows.append(f"{before}\t{last}\t{after}\t{percent}\n")
    out.write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
