"""Reads transcripts into the messages that the engine would give its language model.

python training/transcripts.py FILE...    checks them; talks/README.md has the format
"""

import re
import sys
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

PROMPTS: dict[str, str] = tomllib.loads(
    (Path(__file__).parents[1] / "src/text/prompts.toml").read_text()
)
LENGTHS = ("terse", "plain", "talkative")
FEELINGS = ("angry", "wary", "pleased", "warm", "neutral", "mood")
TAGGED = re.compile(r"\[(\w+)\]\s*(.*)")
Message = dict[str, str]


@dataclass
class Turn:
    line: str = ""
    notes: list[str] = field(default_factory=list)
    feelings: list[str] = field(default_factory=list)
    # A key of `PROMPTS`, and its text.
    kind: str = ""
    direction: str = ""
    reply: str = ""
    # The reply again, with something in it that the NPC does not know.
    false_replies: list[str] = field(default_factory=list)


@dataclass
class Talk:
    npc: str
    description: str = ""
    # The id of a character of LIGHT, whose own words open the description.
    light: int | None = None
    length: str = "plain"
    examples: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    wares: str = ""
    player: str = ""
    remembered: list[str] = field(default_factory=list)
    greeting: str = ""
    turns: list[Turn] = field(default_factory=list)

    def prompt(self, key: str, *values: str) -> str:
        """The template `key`, with `values` in its slots other than the two names."""
        player = self.player or "the visitor"
        names = {"npc": self.npc, "player": player, "Player": player[0].upper() + player[1:]}
        slots = [slot for slot in re.findall(r"{(\w+)}", PROMPTS[key]) if slot not in names]
        if len(slots) != len(values):
            raise ValueError(f"[{key}] takes {' | '.join(slots) or 'nothing'}")
        return PROMPTS[key].format(**names, **dict(zip(slots, values, strict=True)))

    def bullets(self, key: str, lines: list[str]) -> str:
        return "\n- ".join([self.prompt(key), *lines]) if lines else ""

    def messages(self) -> list[Message]:
        character = self.prompt(
            "character",
            self.description,
            self.bullets("facts", self.facts),
            self.prompt("wares", self.wares) if self.wares else "",
            self.bullets("examples", self.examples),
            PROMPTS[self.length],
        )
        company = [self.prompt("named_company" if self.player else "company")]
        company += self.turns[0].feelings
        said = [("system", character)]
        said.append(("system", " ".join(company) + self.bullets("remembered", self.remembered)))
        if self.greeting:
            said.append(("assistant", quoted(self.npc, self.greeting)))
        for at, turn in enumerate(self.turns):
            parts = [
                self.prompt("notes", " ".join(turn.notes)) if turn.notes else "",
                quoted(self.player or "Visitor", turn.line) if turn.line else "",
                " ".join([*(turn.feelings if at else []), turn.direction]).strip(),
            ]
            said.append(("user", "\n".join(filter(None, parts))))
            said.append(("assistant", quoted(self.npc, turn.reply)))
        return [{"role": role, "content": text} for role, text in said]


def quoted(speaker: str, words: str) -> str:
    plain = re.sub('["“”]', "'", words)
    return f'{speaker}: "{plain}"'


def of_persona(path: Path) -> Talk:
    persona = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    voice, items = persona.get("voice", {}), persona.get("shop", {}).get("items", [])
    return Talk(
        persona["name"],
        persona.get("description", ""),
        length=voice.get("length", "plain"),
        examples=voice.get("examples", []),
        wares=", ".join(item["name"] for item in items[:12]),
        greeting=persona.get("greeting", ""),
    )


def add_tag(talk: Talk, turn: Turn, tag: str, text: str) -> None:
    lists = {"example": talk.examples, "fact": talk.facts, "remembers": talk.remembered}
    values = [value.strip() for value in text.split("|")] if text else []
    if tag in LENGTHS:
        talk.length = tag
    elif tag in lists:
        lists[tag].append(text)
    elif tag in ("description", "player", "wares"):
        setattr(talk, tag, text)
    elif tag == "light":
        talk.light = int(text)
    elif tag == "note":
        turn.notes.append(text)
    elif tag == "false" and talk.turns:
        talk.turns[-1].false_replies.append(text)
    elif tag in FEELINGS:
        turn.feelings.append(talk.prompt(tag, *values))
    elif tag in PROMPTS:
        turn.kind, turn.direction = tag, talk.prompt(tag, *values)
    else:
        raise ValueError(f"[{tag}] is no tag; see training/talks/README.md")


def read(path: Path) -> list[Talk]:
    talks: list[Talk] = []
    turn = Turn()
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        speaker, _, words = map(str.strip, line.partition(":"))
        try:
            if not line.strip() or line.startswith("#"):
                continue
            if line.startswith("="):
                name, turn = line[1:].strip(), Turn()
                is_file = name.lower().endswith(".toml")
                talks.append(of_persona(path.parent / name) if is_file else Talk(name))
            elif not talks:
                raise ValueError('a talk opens with "= persona.toml" or "= Name"; add that')
            elif tagged := TAGGED.fullmatch(line.strip()):
                add_tag(talks[-1], turn, *tagged.groups())
            elif not words:
                raise ValueError('no speaker is named; write "Name: words"')
            elif speaker.casefold() != talks[-1].npc.casefold():
                turn.line = f"{turn.line} {words}".strip()
            elif turn.line or turn.direction:
                turn.reply = words
                talks[-1].turns.append(turn)
                turn = Turn()
            elif talks[-1].turns:
                talks[-1].turns[-1].reply += f" {words}"
            else:
                talks[-1].greeting = words
        except (ValueError, KeyError, OSError) as fault:
            sys.exit(f"{path}:{number}: {fault}")
    if silent := [talk.npc for talk in talks if not talk.turns]:
        sys.exit(f"{path}: {silent[0]} never replies; spell the name as the persona does")
    return talks


def read_all(paths: Iterable[Path]) -> list[Talk]:
    return [talk for path in sorted(paths) for talk in read(path)]


if __name__ == "__main__":
    checked = read_all(map(Path, sys.argv[1:]))
    print(f"{len(checked)} talks, {sum(len(talk.turns) for talk in checked)} replies")
