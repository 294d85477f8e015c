"""Reads the marked-up lines that `lines/README.md` describes. Run on files, it checks them."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

ACTS = """greet bye kind insult yes no maybe browse price stock buy add change need sell bid cheaper
claim give request ask.name ask.person ask.number ask.time ask.place ask.reason ask.thing ask.yesno
ask.about news here who trouble recall doing plans tonight social meta name tell tell.major
tell.minor answer retract chat""".split()  # noqa: SIM905
ROLES = "- item not count sum cheap dear other first last me x I Iam Ihave who what ref".split()  # noqa: SIM905
# The same as `WORD` in src/understand/words.rs.
WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]|\d+(?:[.,]\d+)*"
    r"|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+(?:['’][^\W\d_]+)*|\S"
)
MARK = re.compile(r"\[([a-z.]+)\]|\{(\w+):([^{}\[\]]+)\}|([^{}\[\]]+)|(.)")


@dataclass
class Word:
    """A word with its labels. `None` is a label that is not known."""

    text: str
    acts: tuple[str, ...] | None = None
    role: str | None = None
    opens: bool | None = None
    is_name: bool | None = None
    spelling: str = ""


@dataclass
class Line:
    words: list[Word]
    # Groups of acts, of each of which the line has one somewhere.
    has: list[tuple[str, ...]] = field(default_factory=list)
    consents: bool | None = None
    language: str = "en"
    deed: str | None = None
    # It is one grammatical statement, with its subject.
    is_whole: bool | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def parse(marked: str) -> Line:
    words: list[Word] = []
    act, opens = "", False
    for found in MARK.finditer(marked.strip()):
        new_act, role, inside, plain, stray = found.groups()
        if stray or (new_act and new_act not in ACTS) or (role and role not in ROLES):
            raise ValueError(f"unknown or broken mark {found.group()!r}")
        if new_act:
            act, opens = new_act, True
            continue
        for text in WORD.findall(inside or plain):
            if not act:
                raise ValueError("a line begins with its act")
            words.append(Word(text, (act,), role or "-", opens))
            opens = False
    if not words:
        raise ValueError("the line has no words")
    return Line(words)


def rows(path: Path) -> list[str]:
    lines = (line.strip() for line in path.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def main() -> int:
    faults = 0
    for name in sys.argv[1:]:
        marked = rows(Path(name))
        for row in marked:
            try:
                parse(row)
            except ValueError as fault:
                faults += 1
                print(f"{name}: {fault}: {row}")
        print(f"{name}: {len(marked)} lines")
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main())
