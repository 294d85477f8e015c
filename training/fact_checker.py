"""Trains the fact checker: an adapter and three heads on the entailment model.

python training/fact_checker.py DATA/human models/fact-checker.safetensors
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

import human
import torch
import torch.nn.functional as fn
from adapter import Encoder, pretrained
from transcripts import Talk, read_all

BASE = "cross-encoder/nli-MiniLM2-L6-H768"
HERE = Path(__file__).parent
CHANGES = {"~": "same", ">": "outdates", "+": "apart"}
KINDS = ["plain", "promise", "outside", "asks_my_promise", "asks_your_promise", "asks_told"]
KINDS += ["asks_absence", "asks_visits", "asks_deals", "asks_quote"]
HEADS = {"change": list(CHANGES.values()), "invents": ["no", "yes"], "kind": KINDS}
BATCH = 32
UNRELATED = 4000
# A head, the two texts, the label, and the text by which it falls in a part.
Example = tuple[str, str, str, str, str]


def rows(path: Path) -> list[str]:
    lines = map(str.strip, path.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def changes() -> Iterator[Example]:
    for path in sorted((HERE / "lines/facts").glob("*changes.txt")):
        for block in re.split(r"^= ", "\n".join(rows(path)), flags=re.MULTILINE)[1:]:
            old, *lines = block.strip().split("\n")
            alike = [old, *(line[2:] for line in lines if line[0] == "~")]
            for at, line in enumerate(lines):
                label, new = CHANGES[line[0]], line[2:]
                yield "change", new, old, label, old
                # Which of the two is the older matters only to a change.
                if label == "same":
                    yield "change", old, new, label, old
                elif label == "outdates" or at % 2:
                    yield "change", new, alike[-1], label, old


def unrelated(related: list[Example], chance: random.Random) -> Iterator[Example]:
    """Facts of two blocks, put to one person. Most pairs in a save are like these."""
    texts = {text for example in related for text in example[1:3] if example[3] != "outdates"}
    about = (
        re.fullmatch(r"(?!The|An?\b|There)([A-Z]\w+)((?:'s)? .*)", text) for text in sorted(texts)
    )
    facts = [found.groups() for found in about if found]
    for _ in range(UNRELATED):
        (name, old), (_, new) = chance.sample(facts, 2)
        if not set(re.findall(r"\w{4,}", old)) & set(re.findall(r"\w{4,}", new)):
            yield "change", name + new, name + old, "apart", name + old


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)


def grounds(talk: Talk, known: str, line: str) -> str:
    """As `FactChecker::invents` puts it."""
    player = talk.player or "the visitor"
    yours = ("your", "you")
    for name, (owner, subject) in {
        talk.npc: ("my", "I"),
        player: yours,
        "The visitor": yours,
    }.items():
        known = known.replace(f"{name}'s", owner).replace(name, subject)
    return f"{known} Asked: {line}"[:400]


def inventions(talks: list[Talk]) -> Iterator[Example]:
    for talk in talks:
        for turn in talk.turns:
            if turn.kind == "introduce" and talk.light is None:
                known = talk.description
            elif turn.line and (turn.notes or turn.kind == "unknown"):
                known = " ".join([*turn.notes, turn.direction if turn.kind == "answer" else ""])
            else:
                continue
            first, true = grounds(talk, known.strip(), turn.line), sentences(turn.reply)
            yield from (("invents", first, sentence, "no", talk.npc) for sentence in true)
            for reply in turn.false_replies:
                # Where several sentences differ, it is not known which holds the invention.
                if new := " ".join(own for own in sentences(reply) if own not in true):
                    yield "invents", first, new, "yes", talk.npc


def life_stories(talks: list[Talk], data: Path, chance: random.Random) -> Iterator[Example]:
    """What a character of LIGHT says of itself is true of it, and made up in another's mouth."""
    lives = [row["persona"][0] for row in human.read(data, "light_characters") if row["persona"]]
    lives = [" ".join(life.split()) for life in lives if human.part(life) == "training"]
    lines = [turn.line for talk in talks for turn in talk.turns if turn.kind == "introduce"]
    described = [talk for talk in talks if talk.light is None]
    for life in lives:
        claims = [own for own in sentences(life) if own.startswith(("I ", "My "))]
        if claims:
            talk, line = chance.choice(described), chance.choice(lines)
            other = grounds(talk, talk.description, line)
            yield "invents", other, max(claims, key=len), "yes", life
            yield "invents", grounds(talk, life, line), chance.choice(claims), "no", life


def kinds(talks: list[Talk], data: Path, chance: random.Random) -> Iterator[Example]:
    def example(text: str, label: str) -> Example:
        return "kind", text.lower().rstrip(".?!"), "", label, text

    label = ""
    for line in rows(HERE / "lines/facts/kinds.txt"):
        if line.startswith("= "):
            label = line[2:]
        else:
            yield example(line, label)
    # What NPCs say in their worlds, and people in chats. Either may hold a promise unmarked.
    said = [own for talk in talks for turn in talk.turns for own in sentences(turn.reply)]
    denials = [t.reply for talk in talks for t in talk.turns if t.kind == "puzzled"]
    chats = [turn["self"] for chat in human.chats(data, "training") for turn in chat["turns"]]
    plain = chance.sample(said, 700) + chance.sample(chats, 300)
    plain += chance.sample([own for reply in denials for own in sentences(reply)], 250)
    is_past = re.compile(r"\b(i|me|we|my|say|said|tell|told|again|last|price|much)\b")
    asked = [turn.line.lower() for talk in talks for turn in talk.turns if turn.kind != "puzzled"]
    plain += chance.sample([line for line in asked if line and not is_past.search(line)], 300)
    is_future = re.compile(r"'ll\b|\b(will|shall|promise)", re.IGNORECASE)
    yield from (example(text, "plain") for text in plain if not is_future.search(text))


def logits(model: Encoder, batch: list[Example]) -> torch.Tensor:
    first = model.states([model.tokenizer.encode(*own[1:3]).ids for own in batch])[0][:, 0]
    weight, bias = (model.base[f"classifier.dense.{kind}"] for kind in ("weight", "bias"))
    return model.head(batch[0][0], fn.linear(first, weight, bias).tanh())


def batched(examples: list[Example], chance: random.Random) -> list[list[Example]]:
    """Each batch is for one head, and of about one length."""
    batches = []
    for head in HEADS:
        own = [example for example in examples if example[0] == head]
        own.sort(
            key=lambda example: (
                len(example[1] + example[2]) + (40 if head == "kind" else 12) * chance.random()
            )
        )
        batches += [own[at : at + BATCH] for at in range(0, len(own), BATCH)]
    return chance.sample(batches, len(batches))


def report(model: Encoder, examples: list[Example]) -> None:
    """The probabilities in src/understand/fact_checker.rs are set from this."""
    for head, labels in HEADS.items():
        batches = [own for own in batched(examples, random.Random(0)) if own[0][0] == head]
        tried = [example for batch in batches for example in batch]
        with torch.no_grad():
            odds = torch.cat([logits(model, batch) for batch in batches]).softmax(-1)
        right = torch.tensor([labels.index(example[3]) for example in tried])
        for at, label in enumerate(labels):
            found, wrong = odds[right == at, at], odds[right != at, at]
            shares = (
                f"{least}: {(found >= least).sum()}, {(wrong >= least).sum()}"
                for least in (0.3, 0.5, 0.7, 0.8, 0.9, 0.97)
            )
            print(f"{label}, found of {len(found)} and wrongly of {len(wrong)}, from", *shares)
        for at in odds[range(len(tried)), right].argsort()[:12]:
            print(f"  {labels[odds[at].argmax()]} {odds[at].max():.2f}", *tried[at][1:4], sep=" | ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rounds", type=float, default=2)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, help="a trained file to go on from")
    given = parser.parse_args()
    torch.manual_seed(given.seed)
    chance, model = random.Random(given.seed), pretrained(BASE, first_adapted=1)
    model.add_head("kind", len(KINDS))
    # The other two start from entailment, contradiction and neither.
    for kind in ("weight", "bias"):
        conflicts, follows, neither = model.base[f"classifier.out_proj.{kind}"] / 3
        model.trained[f"change.{kind}"] = torch.stack([follows, conflicts, neither])
        model.trained[f"invents.{kind}"] = torch.stack([follows, (conflicts + neither) / 2])
    if given.resume:
        model.load(given.resume)
    talks = read_all((HERE / "talks").glob("*.txt"))
    examples = [*changes(), *inventions(talks), *kinds(talks, given.data, chance)]
    examples += unrelated([own for own in changes() if human.part(own[4]) != "tuning"], chance)
    examples += life_stories(talks, given.data, chance)
    training = [example for example in examples if human.part(example[4]) != "tuning"]
    # The head for kinds starts from nothing, and has the fewest lines.
    training += [example for example in training if example[0] == "kind"] * 4
    rounds = [batched(training, chance) for _ in range(int(given.rounds) + 1)]
    batches = [batch for own in rounds for batch in own][: round(given.rounds * len(rounds[0]))]

    def loss(step: int) -> torch.Tensor:
        right = [HEADS[example[0]].index(example[3]) for example in batches[step]]
        return fn.cross_entropy(logits(model, batches[step]), torch.tensor(right))

    model.fit(len(batches), given.rate, loss)
    model.save(given.out, HEADS)
    report(model, [example for example in examples if human.part(example[4]) == "tuning"])


if __name__ == "__main__":
    main()
