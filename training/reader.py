"""Trains the reader: an adapter and heads on MiniLM.

python training/reader.py DATA/human models/reader-en.safetensors
python training/reader.py DATA/human models/reader-all.safetensors --languages all
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import examples
import human
import torch
import torch.nn.functional as fn
from adapter import Encoder, pretrained
from markup import ACTS, ROLES, Line
from noise import SPELLINGS

BASES = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "all": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
NO_YES = ["no", "yes"]
WORD_HEADS = {"act": ACTS, "role": ROLES, "opens": NO_YES, "name": NO_YES, "spelling": SPELLINGS}
LINE_HEADS = {
    "consent": NO_YES,
    "language": examples.LANGUAGES,
    "deed": examples.DEEDS,
    "whole": NO_YES,
}
WEIGHTS = {
    "role": 2.0,
    "opens": 2.0,
    "name": 0.5,
    "spelling": 0.5,
    "language": 0.5,
    "deed": 3.0,
    "whole": 2.0,
    "consent": 2.0,
}
ROLE_GROUPS = {"plain": ("-", "who", "what", "ref"), "goods": ("item", "not")}
BATCH = 32
Allowed = Sequence[str] | None


def flag(value: bool | None) -> Allowed:
    return None if value is None else [NO_YES[value]]


def word_labels(line: Line) -> dict[str, list[Allowed]]:
    words = line.words
    return {
        "act": [word.acts for word in words],
        "role": [ROLE_GROUPS.get(word.role, [word.role]) if word.role else None for word in words],
        "opens": [flag(word.opens) for word in words],
        "name": [flag(word.is_name) for word in words],
        "spelling": [[word.spelling] if word.spelling in SPELLINGS else None for word in words],
    }


def line_labels(line: Line) -> dict[str, Allowed]:
    # "No" and "ok" are the same in many languages.
    is_telling = len(line.words) > 2 or line.text.strip(" .!") not in ("no", "ok", "okay")
    return {
        "consent": flag(line.consents),
        "language": [line.language] if is_telling else None,
        "whole": flag(line.is_whole),
        "deed": [line.deed] if line.deed else None,
    }


def surprise(logits: torch.Tensor, allowed: Sequence[Allowed], labels: list[str]) -> torch.Tensor:
    """For each row, minus the log of the probability of any of its allowed labels."""
    mask = torch.tensor([[own is None or label in own for label in labels] for own in allowed])
    return logits.logsumexp(-1) - logits.masked_fill(~mask, -1e4).logsumexp(-1)


def encode(model: Encoder, lines: Sequence[Line]) -> tuple[torch.Tensor, torch.Tensor]:
    """The state of each word's first token, all lines end to end, and each line's mean state."""
    texts = [[word.text.lower() for word in line.words] for line in lines]
    encoded = [model.tokenizer.encode(text, is_pretokenized=True) for text in texts]
    states, mask = model.states([text.ids for text in encoded])
    places = [
        (row, (text.word_to_tokens(at) or (0,))[0])
        for row, (text, words) in enumerate(zip(encoded, texts, strict=True))
        for at in range(len(words))
    ]
    rows, columns = torch.tensor(places).T
    return states[rows, columns], (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def loss(model: Encoder, lines: Sequence[Line]) -> torch.Tensor:
    words, wholes = encode(model, lines)
    # A short line counts for more than its share of the words.
    shares = torch.tensor([(9 * len(line.words)) ** -0.5 for line in lines for _ in line.words])
    of_words, of_lines = list(map(word_labels, lines)), list(map(line_labels, lines))
    total = torch.zeros(())
    for name, labels in WORD_HEADS.items():
        allowed = [own for line in of_words for own in line[name]]
        total += WEIGHTS.get(name, 1) * surprise(model.head(name, words), allowed, labels) @ shares
    for name, labels in LINE_HEADS.items():
        allowed = [line[name] for line in of_lines]
        total += WEIGHTS.get(name, 1) * surprise(model.head(name, wholes), allowed, labels).sum()
    acts = model.head("act", words).split([len(line.words) for line in lines])
    for line, logits in zip(lines, acts, strict=True):
        for group in line.has:
            surprises = surprise(logits, [group], ACTS)
            total += surprises.topk(max(1, len(logits) // 3), largest=False).values.mean()
    return total / len(lines)


def train(model: Encoder, lines: list[Line], rate: float, chance: random.Random) -> None:
    def length(line: Line) -> float:
        return len(model.tokenizer.encode(line.text).ids) + chance.random()

    # Half a batch is of one length, so little is padded, and the other half of another.
    lines, half = sorted(lines, key=length), BATCH // 2
    halves = [lines[at : at + half] for at in range(0, len(lines), half)]
    chance.shuffle(halves)
    model.fit(
        len(halves) // 2,
        rate,
        lambda step: loss(model, halves[2 * step]) + loss(model, halves[2 * step + 1]),
    )


def report(model: Encoder, folder: Path) -> None:
    """How sure of consent the reader is on the tuning part. `SURE_CONSENT` is set from this."""
    kinds: dict[bool, list[Line]] = defaultdict(list)
    for _, line in human.lines(folder, "tuning"):
        if line.consents is not None and line.words:
            kinds[line.consents].append(line)
    for consents, lines in kinds.items():
        lines = sorted(
            random.Random(0).sample(lines, min(len(lines), 2000)), key=lambda x: len(x.words)
        )
        with torch.no_grad():
            wholes = [encode(model, lines[at : at + 64])[1] for at in range(0, len(lines), 64)]
            sure = fn.softmax(model.head("consent", torch.cat(wholes)), -1)[:, 1]
        counts = {least: int((sure >= least).sum()) for least in (0.5, 0.7, 0.8, 0.9, 0.95, 0.98)}
        print(f"of {len(lines)} lines that {'do' if consents else 'do not'} consent: {counts}")
        for at in sure.argsort(descending=not consents)[:12]:
            print(f"  {sure[at]:.2f} {lines[at].text}")


def add_heads(model: Encoder) -> Encoder:
    for name, labels in (WORD_HEADS | LINE_HEADS).items():
        model.add_head(name, len(labels))
    return model


def untrained(languages: str, first_adapted: int) -> Encoder:
    return add_heads(pretrained(BASES[languages], first_adapted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--languages", choices=BASES, default="en")
    parser.add_argument("--lines", type=int, default=80_000)
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, help="a trained file to go on from")
    parser.add_argument("--new", type=Path, help="a file of lines to draw more often")
    given = parser.parse_args()
    torch.manual_seed(given.seed)
    chance, is_english = random.Random(given.seed), given.languages == "en"
    # The lower layers of the larger model stay as they are, which saves a third of the time.
    model = untrained(given.languages, 0 if is_english else 5)
    if given.resume:
        model.load(given.resume)
    mix = examples.ENGLISH_MIX if is_english else examples.FOREIGN_MIX
    lines = examples.draw(given.data, dict(mix), given.lines, chance, given.new)
    train(model, lines, given.rate, chance)
    model.save(given.out, WORD_HEADS | LINE_HEADS)
    if is_english:
        report(model, given.data)


if __name__ == "__main__":
    main()
