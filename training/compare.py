"""Compares three ways to read a line, on the tuning part of the public data.

python training/compare.py DATA/human models/reader-en.safetensors
"""

import argparse
import copy
import random
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import examples
import human
import reader
import torch
from adapter import Encoder
from markup import ACTS, Line
from transformers import AutoModelForCausalLM, AutoTokenizer

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
# Each kind of public line, the language model's word for it, and the acts that are right.
KINDS = {
    "yes": ("yes", ("yes",)),
    "no": ("no", ("no",)),
    "orders": ("order", ("buy", "add")),
    "asks": ("question", (*human.ASKS, "price")),
    "tells": ("statement", human.TELLS),
}
Judge = Callable[[Line], str]


def by_heads(model: Encoder) -> Judge:
    def judge(line: Line) -> str:
        odds = model.head("act", reader.encode(model, [line])[0]).softmax(-1).mean(0)
        return max(KINDS, key=lambda kind: sum(odds[ACTS.index(act)] for act in KINDS[kind][1]))

    return judge


def by_closed_choice(shown: list[tuple[str, Line]]) -> Judge:
    tokenizer = AutoTokenizer.from_pretrained(LANGUAGE_MODEL)
    model = AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL, dtype=torch.float32)
    words = [word for word, _ in KINDS.values()]
    prefix = f"Each line is said to a shopkeeper. Is it a {', '.join(words)}?\n"
    prefix += "".join(f"\n{line.text} = {KINDS[kind][0]}" for kind, line in shown)
    cache = model(torch.tensor([tokenizer.encode(prefix)])).past_key_values
    choices = [tokenizer.encode(f" {word}")[0] for word in words]

    def judge(line: Line) -> str:
        tokens = torch.tensor([tokenizer.encode(f"\n{line.text} =")])
        logits = model(tokens, past_key_values=copy.deepcopy(cache), logits_to_keep=1).logits
        return list(KINDS)[int(logits[0, -1, choices].argmax())]

    return judge


def sample(folder: Path, part: str, each: int, chance: random.Random) -> list[tuple[str, Line]]:
    kinds: dict[str, list[Line]] = defaultdict(list)
    for kind, line in human.lines(folder, part):
        kinds[kind].append(line)
    drawn = [(kind, line) for kind in KINDS for line in chance.sample(kinds[kind], each)]
    return chance.sample(drawn, len(drawn))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("trained", type=Path)
    parser.add_argument("--each", type=int, default=30, help="lines of each kind")
    given, chance = parser.parse_args(), random.Random(0)
    torch.manual_seed(0)
    frozen, adapted = reader.untrained("en", first_adapted=6), reader.untrained("en", 0)
    drawn = examples.draw(given.data, examples.ENGLISH_MIX, 15_000, chance)
    reader.train(frozen, drawn, 1e-2, chance)
    adapted.load(given.trained)
    tried = sample(given.data, "tuning", given.each, chance)
    with torch.no_grad():
        judges = {
            "frozen heads": by_heads(frozen),
            "adapter": by_heads(adapted),
            "closed choice": by_closed_choice(sample(given.data, "training", 3, chance)),
        }
        for name, judge in judges.items():
            began = time.time()
            right = sum(judge(line) == kind for kind, line in tried)
            each = 1000 * (time.time() - began) / len(tried)
            print(f"{name}: {right} of {len(tried)}, {each:.0f} ms a line", flush=True)


if __name__ == "__main__":
    main()
