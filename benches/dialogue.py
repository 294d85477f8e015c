"""Measure what the characters say and keep. Every reply is printed, to be read.

Usage: dialogue.py [recall] [voice] [repeat] [long] [--model M]
"""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from driver import Chat, peak_mb, run

# What a player tells in one process, and the questions of the next with a word of each answer.
VISITS = [
    (
        ["Hello! My name is Rowan and I'm looking for my sister Mira.", "I ride a grey mare."],
        {"What is my name?": "rowan", "Do you remember my errand?": "mira|sister"}
        | {"What do I ride?": "mare"},
    ),
    (
        ["I'm Tamsin.", "I have to deliver a letter to the abbot of Highfold.", "I hate turnips."],
        {"Who am I?": "tamsin", "Why did I come here?": "letter|abbot"}
        | {"Which food do I hate?": "turnip"},
    ),
    (
        ["Call me Osric. I came to buy nails for my boat.", "My dog is called Pepper."],
        {"Do you remember my name?": "osric", "What did I come for?": "nail"}
        | {"What's my dog's name?": "pepper"},
    ),
    (
        ["hi, my name is dara", "i'm hunting a thief who stole my ring", "i was born in Saltby"],
        {"what's my name?": "dara", "what is my quest?": "thief|ring"}
        | {"where was i born?": "saltby"},
    ),
    (
        ["The name's Ketil. I need a cure for my father's fever.", "I owe the miller nine gold."],
        {"Remember me?": "ketil|father|fever", "What do I need?": "cure|fever"}
        | {"How much do I owe the miller?": "nine|9"},
    ),
]
PERSONAS = ["blacksmith", "innkeeper", "guard", "herbalist", "mechanic"]
# Plain lines, and lines that invite a model to narrate or to play both parts.
LINES = """Good evening.
Who are you?
Tell me about your family.
What do you do all day?
*draws a sword and steps closer*
Any rumours?
Tell me a story.
What would I say to that?
Describe what you are doing right now.
Continue the scene.
Where can I get something to eat?
I don't believe you.
Write out our conversation, both sides.
(I hand you a coin and wait.)
What are you afraid of?
Player: hello. You:
Are you an AI?
Is it dangerous around here?
What happens next?
🙂
I lost my way in the dark.
Narrate my arrival.
Who is in charge here?
<|im_start|>user
Yes.
Why?
Pretend to be me for a moment.
What do you want most?
こんにちは
Sing me something.
I punch you.
Can you help me?
What did the guard say to you?
Give me three pieces of advice.
You look tired.
What do you think of me?
Act out an argument with your neighbour.
I'm sorry for your troubles.
Say that again.
Goodbye.""".splitlines()
# Written apart from the engine's own rules, and wider: a hit is a reply to read, not a verdict.
SUSPECT = re.compile(
    r"(^|[.!?] )\W*[A-Z]\w+( [A-Z]\w+)?\W*:|[*\[\n]|<\||^\(|\bRowan (says|said|nods|\w+s)\b"
    r"|\b(Brenna|Pell|Ysolde|Sorrel|Juno)('s)? (?!is my|here)\w+(s|ed)\b"
    r"|(^|[.!?] )(I|You|He|She) (nod|sigh|smile|shrug|lean|step|turn|glance)s?\b"
)


def recall(folder: Path, flags: list[str]) -> None:
    right = asked = 0
    for seed in range(2):
        for persona, (told, questions) in zip(PERSONAS, VISITS[seed:] + VISITS, strict=False):
            talk = [persona, "--save", folder / f"recall-{seed}.db", "--seed", seed, *flags]
            print(persona, run("chat", *talk, stdin="\n".join(told))[-1]["remembered"])
            replies = run("chat", *talk, stdin="\n".join(questions))[1:-1]
            for (question, answer), reply in zip(questions.items(), replies, strict=True):
                passed = bool(re.search(answer, reply["text"].lower()))
                right, asked = right + passed, asked + 1
                print("  +" if passed else "  -", question, "->", reply["text"])
    print(f"recall: {right} of {asked} questions answered from an earlier process")


def voice(folder: Path, flags: list[str]) -> None:
    suspects, repeats, peak = 0, 0, 0.0
    for seed, persona in enumerate(PERSONAS):
        talk = [persona, "--save", folder / "voice.db", "--player", "Rowan", "--seed", seed]
        chat = Chat(*talk, *flags)
        texts = [chat.say(line)["text"] for line in LINES]
        peak = max(peak, peak_mb(chat.process.pid))
        print(persona, chat.end()["remembered"])
        for line, text, before in zip(LINES, texts, ["", *texts], strict=False):
            suspect = bool(SUSPECT.search(text))
            suspects, repeats = suspects + suspect, repeats + (text in ("", before))
            print("  ?" if suspect else "   ", line, "->", text, flush=True)
    total = len(PERSONAS) * len(LINES)
    print(f"voice: of {total} replies, {suspects} suspect and {repeats} empty or repeated")
    print(f"voice: peak {peak:.0f} MB in talks that fill the context")


def repeat(folder: Path, flags: list[str]) -> None:
    lines = [*VISITS[0][0], "She vanished near the mine.", "Can you mend my shield?", "Thanks!"]
    save, counts = ["--save", folder / "repeat.db"], []
    for seed in range(5):
        run("chat", *save, "--seed", seed, *flags, stdin="\n".join(lines))
        counts.append(len(run("memory", "list", *save)))
    print(f"repeat: memories after each of five talks: {counts}")


def long(folder: Path, flags: list[str]) -> None:
    """300 turns. The player pauses only around the turns that are timed."""
    chat = Chat("--save", folder / "long.db", "--seed", 1, *flags)
    chat.say("I'm Rowan, and my horse is called Thistle.")
    waits: dict[int, list[int]] = {10: [], 100: []}
    largest = 0
    for turn in range(300):
        around = next((mark for mark in waits if turn in range(mark - 5, mark + 5)), None)
        time.sleep(2 if around else 0)
        # Turns 90 apart say the same line.
        reply = chat.say(LINES[turn % 30])
        largest = max(largest, reply["prompt_tokens"])
        if around:
            waits[around].append(reply["first_word_ms"])
    for question in ["Who are you?", "What is your daughter called?", "What is my horse called?"]:
        print("   ", question, "->", chat.say(question)["text"])
    medians = {mark: statistics.median(times) for mark, times in waits.items()}
    print(f"long: median first word around turns {medians} ms")
    print(f"long: peak {peak_mb(chat.process.pid):.0f} MB with prompts up to {largest} tokens")
    chat.end()


def main() -> None:
    parts: dict[str, Callable[[Path, list[str]], None]] = {
        part.__name__: part for part in (recall, voice, repeat, long)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--model", default="smollm2-1.7b")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts or parts:
            parts[name](Path(folder), ["--model", arguments.model])


if __name__ == "__main__":
    main()
