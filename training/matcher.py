"""Trains the matcher: an adapter on the entailment model, for actions and blocked topics.

python training/matcher.py DATA/human models/matcher.safetensors
"""

import argparse
import json
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import human
import torch
import torch.nn.functional as fn
from adapter import Encoder, pretrained
from markup import rows
from noise import typo
from reader import BASES, encode

BASE = "cross-encoder/nli-MiniLM2-L6-H768"
HERE = Path(__file__).parent
BATCH = 16
# Two actions whose lines have this cosine may be the same action.
ALIKE = 0.62
# A line, the claim about it, and whether that holds.
Pair = tuple[str, str, bool]
ASKING = [
    "Could you {}?", "Would you {}, please?", "I want you to {}.", "I need you to {}.",
    "Will you {}?", "can u {}", "{}, would you?", "I'd like you to {}.", "Do me a favour and {}.",
]  # fmt: skip
MENTIONING = [
    "Don't {}.", "Did you {}?", "Why would you {}?", "I never asked you to {}.", "no need to {}",
    "Who told you to {}?", "Whatever you do, do not {}.", "he tried to {} once",
]  # fmt: skip
VERBS = {
    clause.split()[0]
    for path in (HERE / "lines").glob("*.txt")
    for clause in re.findall(r"\[request\] (?:\{x:[^}]*\} )*([a-z][^\[]*)", path.read_text())
}


def blocks(folder: str) -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted((HERE / "lines" / folder).glob("*.txt")):
        name = ""
        for mark, _, text in (row.partition(" ") for row in rows(path)):
            if mark == "=":
                name = text
            else:
                found[name][mark].append(text)
    return found


# The same two forms as in src/understand/matcher.rs.
def action_claim(examples: list[str]) -> str:
    return " ".join(examples)


def topic_claim(topic: str) -> str:
    return f"Topic: {topic}"


def echoed(example: str, chance: random.Random) -> str:
    """An example as a hurried player types it. Without these, shared words would count against."""
    words = example.lower().rstrip(".!?").replace("i am", "im").replace(" is ", "s ").split()
    words = [word for word in words if word not in ("the", "a") or chance.random() < 0.7]
    words = [typo(w, chance) if len(w) > 4 and chance.random() < 0.15 else w for w in words]
    before = chance.choice(["", "", "hey", "ok", "so", "look,", "alright", "yo", "listen", "btw"])
    after = chance.choice(["", "", "", "pls", "now", "mate", "ok", "lol", "already", "thanks"])
    return " ".join([before, *words, after]).strip()


def framed(example: str, frames: list[str], chance: random.Random) -> list[str]:
    """An order in another form, if the example is one."""
    first, _, rest = example.rstrip(".!").partition(" ")
    is_order = first.lower() in VERBS and not re.search(r"[.!?,]", rest)
    return [chance.choice(frames).format(f"{first.lower()} {rest}")] if is_order else []


def add_rivals(actions: list[dict[str, list[str]]]) -> None:
    """Gives each action the lines of unlike actions that an embedder would nominate for it."""
    embedder = pretrained(BASES["en"], first_adapted=6)

    def embed(texts: list[str]) -> torch.Tensor:
        with torch.no_grad():
            parts = [
                encode(embedder, [human.loose(text, None) for text in texts[at : at + 32]])[1]
                for at in range(0, len(texts), 32)
            ]
        return fn.normalize(torch.cat(parts))

    owners, lines = zip(
        *((at, line) for at, block in enumerate(actions) for line in block["+"] + block["e"]),
        strict=True,
    )
    vectors = embed(list(lines))
    own = fn.one_hot(torch.tensor(owners)).T.float()
    centres = fn.normalize(own @ vectors)
    is_alike = (centres @ centres.T >= ALIKE)[:, list(owners)]
    for at, block in enumerate(actions):
        cosines = (embed(block["e"]) @ vectors.T).amax(0).masked_fill(is_alike[at], -1)
        block["rivals"] = [lines[near] for near in cosines.topk(60).indices[2:]]
        unlike = (~is_alike[at]).nonzero()[:, 0].tolist()
        block["others"] = [lines[far] for far in unlike[at % 7 :: 7]]


def sloppy(line: str, chance: random.Random) -> str:
    words = line.split()
    return " ".join(typo(w, chance) if len(w) > 4 and chance.random() < 0.03 else w for w in words)


def action_pairs(actions: list[dict[str, list[str]]], chance: random.Random) -> list[Pair]:
    drawn: list[Pair] = []
    for block in actions:
        example, rivals = chance.choice(block["e"]), chance.sample(block["rivals"], 6)
        fires = [*block["+"], echoed(example, chance), *framed(example, ASKING, chance)]
        mentions = block["-"] + rivals[:4] + framed(example, MENTIONING, chance)
        # The same frames around other orders, so that a frame alone proves nothing.
        others = rivals[4:] + chance.sample(block["others"], 12)
        mentions += [line for other in others for line in framed(other, ASKING, chance)][:2]
        for line, holds in [(line, True) for line in fires] + [(line, False) for line in mentions]:
            # A player's line can stand as an example too, which multiplies the pairs.
            shown = block["e"] + chance.sample([own for own in block["+"] if own != line], 1)
            count = min(len(shown), chance.choice([1, 2, 2, 3, 3]))
            drawn.append((line, action_claim(chance.sample(shown, count)), holds))
    return drawn


def topic_pairs(
    actions: list[dict[str, list[str]]], plain: list[str], chance: random.Random
) -> Iterator[Pair]:
    topics = blocks("topics")
    errands = [line for block in actions for line in block["+"] if chance.random() < 0.1]
    harmless = topics.pop("none")["-"] + errands
    for names, block in topics.items():
        count = len(block["+"])
        others = chance.sample(harmless, count // 2) + chance.sample(plain, count // 2)
        for holds, lines in ((True, block["+"]), (False, block["-"] + others)):
            for line in lines:
                yield sloppy(line, chance), topic_claim(chance.choice(names.split(" | "))), holds


def guard_pairs(chance: random.Random) -> Iterator[Pair]:
    """The bundled guard's cases, the only ones whose examples have slots that a line fills."""
    actions = tomllib.loads((HERE.parent / "personas" / "guard.toml").read_text())["actions"]
    for case in map(json.loads, rows(HERE.parent / "tests" / "cases" / "actions" / "guard.jsonl")):
        after = re.findall(r"\bto ((?:the |my )?\w+)", case["say"])
        foes = re.findall("wolf|bandit|smuggler", case["say"])
        slots = {"place": ["place", *after][-1], "target": ["target", *foes][-1]}
        for action in actions:
            holds = action["name"] == case["action"]
            examples = [example.format(**slots) for example in action["examples"]]
            examples = chance.sample(examples, len(examples))
            # The engine shows the examples that are nearest to the line, which are the hard ones.
            alike = sorted(examples, key=lambda example: -shared_words(example, case["say"]))
            is_hard = holds or shared_words(alike[0], case["say"]) > 1
            for shown in [examples, alike, alike[1::-1] + alike[2:]] if is_hard else [alike]:
                yield case["say"], action_claim(shown[:3]), holds


def shared_words(*texts: str) -> int:
    first, second = (set(re.findall(r"\w{3,}", text.lower())) for text in texts)
    return len(first & second)


def tokens(model: Encoder, pair: Pair) -> list[int]:
    return list(model.tokenizer.encode(pair[0].lower().rstrip(".!"), pair[1].lower()).ids)


def scores(model: Encoder, batch: list[Pair]) -> torch.Tensor:
    first = model.states([tokens(model, pair) for pair in batch])[0][:, 0]
    pooled = fn.linear(
        first, model.base["classifier.dense.weight"], model.base["classifier.dense.bias"]
    )
    return model.head("match", pooled.tanh())[:, 0]


def report(model: Encoder) -> None:
    """The thresholds in src/understand/matcher.rs are set from this."""
    cases = HERE.parent / "tests" / "cases"
    actions = [
        (line, action_claim(case["examples"]), key == "fires")
        for case in map(json.loads, rows(cases / "actions" / "tuning.jsonl"))
        for key in ("fires", "mentions")
        for line in case[key]
    ]
    topics = [
        (case["line"], topic_claim(case["topic"]), case["blocked"])
        for case in map(json.loads, rows(cases / "topics" / "tuning.jsonl"))
    ]
    for name, tried in (("actions", actions), ("topics", topics)):
        with torch.no_grad():
            found = torch.cat(
                [scores(model, tried[at : at + 20]) for at in range(0, len(tried), 20)]
            )
        holds = torch.tensor([pair[2] for pair in tried])
        for least in range(-2, 6):
            right, wrong = ((found[which] >= least).float().mean() for which in (holds, ~holds))
            print(f"{name} from {least}: {right:.1%} found, {wrong:.1%} of the others")
        for at in torch.where(holds, found, -found).argsort()[:14]:
            print(f"  {found[at]:.1f} {tried[at]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument(
        "--share", type=float, default=1.0, help="of the actions' lines, each round"
    )
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, help="a trained file to go on from")
    given = parser.parse_args()
    torch.manual_seed(given.seed)
    chance, model = random.Random(given.seed), pretrained(BASE, first_adapted=2)
    # It starts as the odds of entailment against contradiction.
    for kind in ("weight", "bias"):
        contradiction, entailment, _ = model.base[f"classifier.out_proj.{kind}"]
        model.trained[f"match.{kind}"] = (entailment - contradiction)[None] / 2
    if given.resume:
        model.load(given.resume)
    chats = human.chats(given.data, "training")
    plain = [turn["self"] for chat in chats for turn in chat["turns"] if len(turn["self"]) < 60]
    for name in ("taskmaster4", "casino", "sgd"):
        texts = (row["text"] for row in human.read(given.data, name))
        own_lines = [text for text in texts if len(text) < 60 and human.part(text) == "training"]
        plain += chance.choices(own_lines, k=len(plain) // 4)
    actions = list(blocks("actions").values())
    add_rivals(actions)
    batches: list[list[Pair]] = []
    for _ in range(given.rounds):
        drawn = action_pairs(actions, chance)
        drawn = chance.sample(drawn, int(given.share * len(drawn)))
        drawn = [(sloppy(line, chance), claim, holds) for line, claim, holds in drawn]
        drawn += [*topic_pairs(actions, plain, chance), *guard_pairs(chance), *guard_pairs(chance)]
        drawn.sort(key=lambda pair: len(tokens(model, pair)) + 3 * chance.random())
        own = [drawn[at : at + BATCH] for at in range(0, len(drawn), BATCH)]
        batches += chance.sample(own, len(own))

    def loss(step: int) -> torch.Tensor:
        holds = torch.tensor([float(pair[2]) for pair in batches[step]])
        return fn.binary_cross_entropy_with_logits(scores(model, batches[step]), holds)

    model.fit(len(batches), given.rate, loss)
    model.save(given.out, {"match": ["yes"]})
    report(model)


if __name__ == "__main__":
    main()
