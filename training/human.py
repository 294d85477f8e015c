"""Lines of public data, with as much of the reader's labels as their own labels imply."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markup import ACTS, WORD, Line, Word

ASKS = tuple(act for act in ACTS if act.startswith("ask."))
QUESTIONS = (
    *ASKS,
    "news",
    "here",
    "who",
    "trouble",
    "recall",
    "doing",
    "plans",
    "tonight",
    "social",
)
TELLS = ("tell", "tell.major", "tell.minor")
MANNERS = ("greet", "bye", "kind")
REMARKS = (*TELLS, *MANNERS, "chat", "answer", "name")
MENU = re.compile(
    r"\b(chai lat+es?|matcha lat+es?|hot chocolates?|cold brews?|lat+es?|moc+has?|c[oa]rtados?"
    r"|cap+uc+h?inos?|mac+h?iat+os?|americanos?|espressos?|steamers?|wild strawberry(?: teas?)?"
    r"|english breakfast(?: teas?)?|jin xuan(?: teas?)?|peppermint rose(?: teas?)?"
    r"|lavender earl gr[ea]y(?: teas?)?|cloud and mist(?: teas?)?)\b"
)
COUNTS = {"one": 1, "1": 1, "two": 2, "2": 2, "three": 3, "3": 3, "four": 4, "4": 4}
KINDS = [
    (
        r"\bhow much (is|are|does|do|will|would)\b|\b(price|cost|fare|fee|rent)\b",
        ("price", "ask.number"),
    ),
    (r"\bhow (many|much|old)\b", ("ask.number",)),
    (r"\b(when|what (year|time|day|date|century))\b", ("ask.time",)),
    (r"\bwhere\b", ("ask.place",)),
    (r"^who\b", ("ask.person",)),
    (r"^why\b", ("ask.reason",)),
    (r"\b(the name|called|named)\b", ("ask.name", "ask.thing", "ask.person")),
    (r"^(is|are|was|were|does|did)\b", ("ask.yesno", "ask.thing")),
]
CLINC = {
    "yes": ("yes",),
    "no": ("no",),
    "maybe": ("maybe",),
    "thank_you": ("kind",),
    "goodbye": ("bye", "kind"),
    "greeting": ("greet", "social", "news", "doing"),
    "are_you_a_bot": ("meta",),
    "what_is_your_name": ("who",),
    "user_name": ("recall", "ask.name"),
    "how_old_are_you": ("ask.number", "ask.time"),
    "where_are_you_from": ("ask.place", "ask.yesno"),
    "do_you_have_pets": ASKS,
    "what_are_your_hobbies": (*ASKS, "social"),
    "who_do_you_work_for": ASKS,
    "tell_joke": ("social",),
    "repeat": ("social",),
    "meaning_of_life": ("social", *ASKS),
    "change_user_name": ("name", "request"),
    "cancel": ("no", "request"),
    "order": ("buy", "need", "request", *TELLS),
    "meal_suggestion": ("need", "social", "buy", *ASKS),
    "restaurant_suggestion": ("need", "social", *ASKS),
}


def digest(text: str) -> bytes:
    """The same as `digest` in src/bench/human.rs."""
    return hashlib.sha256(re.sub("[^a-z0-9]", "", text.lower()).encode()).digest()


def part(text: str) -> str:
    """Lines that differ only in case and punctuation fall in the same part."""
    return ["test", "test", "tuning", *["training"] * 7][digest(text)[0] % 10]


def read(folder: Path, name: str) -> list[dict[str, Any]]:
    rows = (folder / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
    return [row for row in map(json.loads, filter(None, rows)) if row.get("split") != "test"]


def chats(folder: Path, wanted: str) -> list[dict[str, Any]]:
    first = ((chat, chat["turns"][0]) for chat in read(folder, "personachat"))
    return [chat for chat, turn in first if part(turn["self"] + turn["partner"]) == wanted]


def loose(
    text: str,
    acts: tuple[str, ...] | None,
    has: list[tuple[str, ...]] | None = None,
    consents: bool | None = False,
    role: str | None = None,
) -> Line:
    """Each word has one of `acts`, and where its clauses break is not known."""
    words = [Word(word, acts, role) for word in WORD.findall(text)]
    for word in words[:1]:
        word.opens = True
    return Line(words, has or [], consents)


def with_names(line: Line) -> Line:
    """In text with capitals, those that open no sentence mark names."""
    for before, word in zip([None, *line.words], line.words, strict=False):
        opens = before is None or word.opens or before.text in ".!?"
        if word.text.islower():
            word.is_name = False
        elif word.role == "me" or (not opens and re.match("[A-Z][a-z]", word.text)):
            word.is_name = True
    return line


def kind_of(question: str) -> tuple[str, ...]:
    return next((acts for cue, acts in KINDS if re.search(cue, question.lower())), ASKS)


def sgd(row: dict[str, Any]) -> tuple[str, Line] | None:
    text, acts = row["text"], set(row["acts"]) - {"THANK_YOU", "GOODBYE"}
    agrees, refuses = {"AFFIRM", "AFFIRM_INTENT"}, {"NEGATE", "NEGATE_INTENT"}
    asks = (*ASKS, "price", "stock")
    if acts and acts <= agrees:
        return "yes", loose(text, ("yes", *MANNERS), [("yes",)], consents=True, role="-")
    if acts and acts <= refuses:
        return "no", loose(text, ("no", *MANNERS), [("no",)], role="-")
    if acts == {"REQUEST"} and text.count("?") < 2:
        return "asks", with_names(loose(text, (*asks, "yes", "chat"), [(*kind_of(text), "price")]))
    if acts == {"AFFIRM", "REQUEST"}:
        return "not yes", loose(text, ("yes", *asks, *MANNERS), [("yes",), asks])
    if acts & {"NEGATE", "REQUEST_ALTS"}:
        return "not yes", with_names(loose(text, None))
    if not acts:
        return "manners", loose(text, (*MANNERS, "yes", "no"), [MANNERS], consents=None, role="-")
    if row["prev"] is None:
        wants = ("need", "buy", "request", *(QUESTIONS if re.search(r"\b(Wh|How)", text) else ()))
        return "wants", with_names(loose(text, (*wants, *REMARKS), [wants]))
    return None


def order(row: dict[str, Any]) -> Line | None:
    """An order, if the drinks and counts found in its words are those that were made."""
    calls = " ".join(c["request"] for c in row["calls"] if c["api"] == "add_order_item")
    made = sum(map(int, re.findall(r'"quantity": "(\d+)"', calls)))
    line = loose(row["text"].lower(), ("buy", "add", *REMARKS), [("buy",)], None, "-")
    texts = [word.text for word in line.words]
    spaced, found, last = " ".join(texts), 0, 0
    for drink in MENU.finditer(spaced):
        if drink.group()[:3] not in calls:
            continue
        start = spaced[: drink.start()].count(" ")
        end = start + drink.group().count(" ") + 1
        counts = [
            at
            for at in range(max(last, start - 6), start)
            if texts[at] in COUNTS and not re.match("%|percent|shot|pump|with", texts[at + 1])
        ]
        for word in line.words[start:end]:
            word.role = "item"
        for at in counts[-1:]:
            line.words[at].role = "count"
        found, last = found + (COUNTS[texts[counts[-1]]] if counts else 1), end
    return line if found == made > 0 else None


def taskmaster(row: dict[str, Any]) -> tuple[str, Line] | None:
    text, calls = row["text"], [call["api"] for call in row["calls"]]
    if calls == ["finish_order"] and not re.search(r"\?|\bno\b", text.lower()):
        return "yes", loose(text, ("yes", *MANNERS), [("yes",)], consents=True, role="-")
    if calls == ["show_menu"]:
        return "browses", loose(text, None, [("browse", "need", "buy")])
    if "update_order_item" in calls:
        return "not yes", loose(text, None, [("change", "add", "answer", "buy")])
    line = order(row)
    is_basket = calls.count("add_order_item") > 1
    return ("baskets" if is_basket else "orders", line) if line else None


def chatted(text: str) -> Line:
    words: list[Word] = []
    for sentence in re.findall(r"[^.!?]+[.!? ]*", text):
        is_question = "?" in sentence or re.search(r"\b(wh\w+|how|do you|are you)\b", sentence)
        acts = (*REMARKS, "yes", "no", "maybe", "insult", "request")
        words += loose(sentence, (*acts, *QUESTIONS) if is_question else acts).words
    return Line(words, [QUESTIONS] if text.endswith("?") else [])


def lines(folder: Path, wanted: str) -> Iterator[tuple[str, Line]]:
    """The lines of one part, each with the name of its kind."""

    def rows(name: str, key: str = "text") -> list[dict[str, Any]]:
        distinct = {digest(row[key]): row for row in read(folder, name)}
        return [row for row in distinct.values() if part(row[key]) == wanted]

    yield from filter(None, map(sgd, rows("sgd")))
    yield from filter(None, map(taskmaster, rows("taskmaster4")))
    for row in rows("clinc150"):
        acts = CLINC.get(row["label"])
        other = (*QUESTIONS, *TELLS, "request", "need", "price", "buy", "meta")
        kind = row["label"] if row["label"] in ("yes", "no") else "manners" if acts else "others"
        yield kind, loose(row["text"], acts or other, consents=row["label"] == "yes")
    for row in rows("circa", "answer"):
        if row["label"] == "No" or "conditions" in row["label"]:
            yield "indirect", loose(row["answer"], None)
    for row in rows("r_u_a_robot"):
        if row["label"] == "p":
            yield "manners", loose(row["text"], None, [("meta",)])
    for row in rows("squad2", "context"):
        for asked in (qa["question"] for qa in row["qas"] if len(qa["question"]) < 90):
            yield "asks", with_names(loose(asked, kind_of(asked), role="plain"))
    for row in read(folder, "light_characters") if wanted == "training" else []:
        for sentence in re.findall(r"\b(?:I|My) [^.!?]+\.", row["persona"][0]):
            yield "tells", with_names(loose(sentence, TELLS))
    for chat in chats(folder, wanted):
        for fact in chat["persona"]:
            yield "tells", loose(fact, TELLS)
        for text in (text for turn in chat["turns"] for text in turn.values()):
            if part(text) == wanted or wanted != "training":
                yield "chat", chatted(text)


def goods(folder: Path) -> list[str]:
    names = (row["name"].lower() for row in read(folder, "light_objects"))
    return sorted({name for name in names if re.fullmatch(r"(?!an? |the )[a-z]+( [a-z]+)?", name)})
