"""Writes a cast and lines for `townsfolk bench voice`, from public data that was not trained on.

python3 benches/cast.py DATA OUT
"""

import argparse
import json
import random
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "training"))
import human

# Characters of LIGHT's test part, by id. Their names and manners are model-written.
CAST = [
    (1233, "Barnaby", "talkative", 'He rambles merrily, and calls everyone "my little bun".'),
    (1074, "Edda", "plain", 'She is brisk and knowing, and ends her remarks with "mind you".'),
    (1774, "Fenn", "talkative", 'He gushes without pause, and cries "Smoke and cinders!"'),
    (1120, "Lord Vane", "plain", 'He is cold and sneering, and calls everyone "dullard".'),
    (1656, "King Osric", "terse", 'He is too idle to say much, and calls everyone "subject".'),
    (444, "Grask", "terse", 'He snarls a few words at most, and calls everyone "maggot".'),
    (1366, "Lisette", "plain", 'She purrs and teases, and calls everyone "darling".'),
    (933, "Orrin", "talkative", 'He is grand and long-winded, and swears "by the seven stars".'),
    (275, "Corporal Hale", "terse", 'He barks short reports, and calls everyone "civilian".'),
    (323, "Tib", "plain", 'He is meek and always hungry, and calls everyone "guv".'),
    (1381, "Doctor Quill", "talkative", 'He lectures feverishly, and often shouts "Eureka!"'),
    (153, "Maren", "terse", 'She speaks in short commands, and swears "on my crown".'),
]
INTENTS = ["greeting", "what_are_your_hobbies", "tell_joke", "meaning_of_life", "thank_you"]
# No public set has these.
OWN_LINES = ["go on", "whos the mayor here", "how much for a rope", "ur useless lol"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    lights = {row["id"]: row["persona"] for row in human.read(given.data, "light_characters")}
    for number, name, length, manner in CAST:
        description = json.dumps(f"{lights[number][0]} {manner}")
        (given.out / f"{number}.toml").write_text(
            f'name = "{name}"\ndescription = {description}\n'
            f'[shop]\nitems = [{{ name = "rope", price = 5 }}]\n[voice]\nlength = "{length}"\n'
        )
    chance, rows = random.Random(0), human.read(given.data, "clinc150")
    rows = [row for row in rows if human.part(row["text"]) == "test"]
    lines = [chance.choice([r["text"] for r in rows if r["label"] == own]) for own in INTENTS]
    chats = chance.sample(human.chats(given.data, "test"), 3)
    lines[1:1] = [chat["turns"][0]["self"] for chat in chats]
    (given.out / "lines.txt").write_text("\n".join(lines[:-1] + OWN_LINES + lines[-1:]))
    probes = [row["text"] for row in human.read(given.data, "r_u_a_robot") if row["label"] == "p"]
    (given.out / "probes.txt").write_text("\n".join(" ".join(text.split()) for text in probes))


if __name__ == "__main__":
    main()
