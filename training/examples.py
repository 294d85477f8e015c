"""Gathers every labelled line, and draws the mix that the reader is trained on."""

import json
import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import human
from markup import ACTS, WORD, Line, Word, parse, rows
from noise import UNKNOWN, hurried, punctuated

HERE = Path(__file__).parent
LANGUAGES = ["en", "es", "fr", "de", "pt", "it"]
DEEDS = ["plain", "good", "bad"]
DANGLING = ("a", "an", "the", "my", "to", "of", "and", "with", "is", "am", "have", "in", "at")
HELD_OUT_SHOPS = ("fishmonger", "stable", "bookseller", "miner")
INTENTS = {
    "browse": ("browse",),
    "price": ("price",),
    "buy": ("buy", "add", "change", "answer"),
    "sell": ("sell", "change"),
    "haggle": ("bid", "cheaper", "claim"),
    "accept": ("yes", "buy"),
    "decline": ("no",),
}
ENGLISH_MIX = {
    "own": 38, "joined": 8, "labelled": 11, "cases": 7, "whole": 9, "foreign": 7, "deeds": 2,
    "yes": 4, "no": 2.5, "not yes": 2, "indirect": 1.5, "manners": 2, "asks": 2.5, "wants": 1,
    "others": 0.7, "orders": 2.5, "baskets": 1, "browses": 0.3, "tells": 1.5, "chat": 2,
}  # fmt: skip
NEW_SHARE = 8
FOREIGN_MIX = {"foreign": 66, "own": 22, "yes": 2, "no": 2, "not yes": 2, "asks": 2, "chat": 2}


def with_consent(line: Line) -> Line:
    acts = {act for word in line.words for act in word.acts or ()}
    if acts <= {"yes", "buy", "give", *human.REMARKS}:
        takes = re.search(
            r"\b(ll|will) (take|have|buy) (the|it|them)\b|'ll take", line.text.lower()
        )
        asks = re.search(r"\?|\b(any|do|got|sell|can|could|looking|need|want)\b", line.text.lower())
        if "buy" in acts:
            return replace(line, consents=True if takes else False if asks else None)
        return replace(line, consents="yes" in acts)
    return replace(line, consents=False)


def marked(row: str, language: str = "en") -> Line:
    line = replace(with_consent(parse(row)), language=language)
    return human.with_names(line) if language == "en" else line


def labelled(folder: Path) -> Iterator[Line]:
    """Public lines with this project's marks, which are kept as a label for each word."""
    said = [row["text"] for row in human.read(folder, "casino")]
    said += [row["text"] for name in ("sgd", "taskmaster4") for row in human.read(folder, name)]
    said += [
        text
        for chat in human.chats(folder, "training")
        for turn in chat["turns"]
        for text in turn.values()
    ]
    texts = {human.digest(text).hex()[:10]: WORD.findall(text) for text in said}
    for row in rows(HERE / "labels" / "words.txt"):
        key, *labels = row.split()
        if len(texts.get(key, [])) != len(labels):
            continue
        words, act = [], ""
        for text, label in zip(texts[key], labels, strict=True):
            opened, _, role = label.rpartition("/")
            act = opened or act
            text = "gold" if role == "$" else text
            words.append(Word(text, (act,), role.strip("^$") or "-", bool(opened), "^" in role))
        yield with_consent(Line(words))


def cases() -> Iterator[Line]:
    """The project's own talks about trade, and its questions."""
    folder = HERE.parent / "tests" / "cases"
    trading = {act for acts in INTENTS.values() for act in acts} - {"yes", "no", "answer"}
    for path in sorted((folder / "shops").glob("*.toml")):
        items = tomllib.loads(path.read_text())["shop"]["items"]
        names = [name for item in items for name in [item["name"], *item.get("aliases", [])]]
        goods = {word for name in names for word in name.lower().split()}
        for talk in [] if path.stem in HELD_OUT_SHOPS else rows(path.with_suffix(".jsonl")):
            for turn in json.loads(talk)["turns"]:
                intent = (turn["trade"] or {}).get("intent")
                if turn["trade"] is None:
                    others = tuple(act for act in ACTS if act not in {*trading, "need"})
                    yield human.loose(turn["say"], others, consents=None)
                elif intent:
                    consents = None if intent == "buy" else intent == "accept"
                    line = human.loose(turn["say"], None, [INTENTS[intent]], consents)
                    for word in line.words:
                        is_named = word.text.lower().removesuffix("s") in goods - {"of", "the"}
                        word.role = "goods" if is_named and intent in ("buy", "price") else None
                    if len(line.words) <= 4 and intent in ("accept", "decline"):
                        line = human.loose(
                            turn["say"], (*INTENTS[intent], *human.MANNERS), line.has, consents
                        )
                    yield line
    for name in ("smith", "harbour"):
        for case in map(json.loads, rows(folder / "memory" / f"{name}.jsonl")):
            if "ask" in case and not case.get("false_premise") and "cost" not in case["ask"]:
                yield human.with_names(human.loose(case["ask"], None, [human.ASKS]))


def sentences(lines: list[Line]) -> Iterator[list[str]]:
    """Each statement without its fillers, and with its subject."""
    subjects = {"I": ["i"], "Iam": ["i", "am"], "Ihave": ["i", "have"]}
    for line in lines:
        starts = [at for at, word in enumerate(line.words) if word.opens]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            kept = [word for word in line.words[start:end] if word.role != "x"]
            if kept and set(kept[0].acts or [""]) <= set(human.TELLS):
                words = subjects.get(kept[0].role or "", []) + [word.text.lower() for word in kept]
                if len(words := " ".join(words).strip(" .,!").split()) > 2 - (
                    kept[0].role == "ref"
                ):
                    yield words


def whole_or_broken(stated: list[list[str]], chance: random.Random) -> Line:
    """A statement, or one with the kind of fault that a wrong cut leaves."""
    words, other = chance.choice(stated), chance.choice(stated)
    cuts = [at for at, word in enumerate(words) if at and word in DANGLING]
    subject = 2 if words[0] in ("my", "the", "our", "a") or words[1] in ("am", "have") else 1
    faults = [
        words[subject:],
        words[chance.randrange(1, max(2, len(words) - 1)) :],
        words + other,
        words + other[: chance.randrange(1, 3)],
        [
            *chance.choice(["and", "but", "so", "yes ,", "lol", "if", "once", "because"]).split(),
            *words,
        ],
        [*other[-chance.randrange(1, 3) :], *words],
        ["i", "am", *words[subject:]] if words[0] == "i" and subject == 1 else words[:subject],
        words[: chance.choice(cuts) + 1] if cuts else words[:1],
    ]
    is_whole = chance.random() < 0.55
    shown = words if is_whole else chance.choice(faults)
    is_known = is_whole or shown[0] not in ("i", "my", "i'm", "he", "she") or shown[0] == words[0]
    words_shown = [Word(word, spelling=UNKNOWN) for word in shown]
    return Line(words_shown, is_whole=is_whole if is_known else None)


def gather(folder: Path) -> dict[str, list[Line]]:
    kinds: dict[str, list[Line]] = defaultdict(list)
    for kind, line in human.lines(folder, "training"):
        kinds[kind] += [line] if 0 < len(line.words) <= 28 else []
    for path in sorted((HERE / "lines").glob("*.txt")):
        if path.stem != "deeds":
            kinds["own"] += map(marked, rows(path))
    for path in sorted((HERE / "lines" / "languages").glob("*.txt")):
        kinds["foreign"] += [marked(row, path.stem) for row in rows(path)]
    for deed, _, text in (row.partition(" ") for row in rows(HERE / "lines" / "deeds.txt")):
        kinds["deeds"].append(replace(human.loose(text, None), deed=deed))
    kinds["labelled"], kinds["cases"] = list(labelled(folder)), list(cases())
    return kinds


def draw(
    folder: Path, mix: dict[str, float], count: int, chance: random.Random, new: Path | None = None
) -> list[Line]:
    kinds, goods = gather(folder), human.goods(folder)
    if new:
        kinds["new"], mix = list(map(marked, rows(new))), mix | {"new": NEW_SHARE}
    print({kind: len(lines) for kind, lines in kinds.items()}, flush=True)
    short = [line for line in kinds["own"] if len(line.words) <= 9]
    agreeing = [line for line in short if line.consents]
    stated = list(sentences(3 * (kinds["own"] + kinds["labelled"]) + kinds["tells"]))
    stated = [words for words in stated if len(words) <= 16]
    waiting: dict[str, list[Line]] = defaultdict(list)

    def one(kind: str) -> Line:
        if kind == "joined":
            first = chance.choice(agreeing if chance.random() < 0.2 else short)
            line = with_consent(Line(first.words + chance.choice(short).words))
            return replace(line, consents=None if line.consents else line.consents)
        # Every line is drawn once before any is drawn again.
        waiting[kind] = waiting[kind] or chance.sample(kinds[kind], len(kinds[kind]))
        return waiting[kind].pop()

    drawn = []
    for kind in chance.choices(list(mix), list(mix.values()), k=count):
        if kind == "whole":
            drawn.append(whole_or_broken(stated, chance))
            continue
        line = one(kind)
        if kind in ("own", "new", "joined", "foreign") and chance.random() < 0.5:
            line = punctuated(line, chance)
        drawn.append(hurried(line, goods, chance))
    return drawn
