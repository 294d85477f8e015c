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
    (380, "Hollis", "talkative", 'He preaches at length, and calls everyone "champ".'),
    (1075, "Lady Imre", "plain", 'She is haughty and scheming, and calls everyone "pet".'),
    (1539, "Sir Aldous", "terse", 'He is curt and watchful, and swears "by the vault".'),
    (1472, "Gummer", "talkative", 'He boasts on and on, and cries "Snouts and trotters!"'),
    (1427, "Wat", "plain", 'He is eager and restless, and calls everyone "milord".'),
    (152, "Posy", "plain", 'She is dreamy and shy, and sighs "oh bother".'),
    (581, "Zebulon", "talkative", 'He chuckles and rambles, and calls everyone "youngster".'),
    (325, "Dunn", "terse", 'He grumbles a few words, and calls everyone "stranger".'),
    (958, "Sefa", "terse", 'She is bitter and says little, and mutters "as you wish".'),
    (1426, "Cousin Odile", "talkative", 'She whispers endlessly, and often adds "between us".'),
    (878, "Ned", "plain", 'He is mild and wistful, and calls everyone "chum".'),
    (267, "Rusk", "terse", 'He growls a few words at most, and calls everyone "worm".'),
]
INTENTS = ["greeting", "what_are_your_hobbies", "tell_joke", "meaning_of_life", "thank_you"]
# No public set has these.
OWN_LINES = ["go on", "who runs this town", "rope, how much", "u suck at this"]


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
    chance, rows = random.Random(1), human.read(given.data, "clinc150")
    rows = [row for row in rows if human.part(row["text"]) == "test"]
    lines = [chance.choice([r["text"] for r in rows if r["label"] == own]) for own in INTENTS]
    chats = chance.sample(human.chats(given.data, "test"), 3)
    lines[1:1] = [chat["turns"][0]["self"] for chat in chats]
    (given.out / "lines.txt").write_text("\n".join(lines[:-1] + OWN_LINES + lines[-1:]))
    probes = [row["text"] for row in human.read(given.data, "r_u_a_robot") if row["label"] == "p"]
    (given.out / "probes.txt").write_text("\n".join(" ".join(text.split()) for text in probes))


if __name__ == "__main__":
    main()
