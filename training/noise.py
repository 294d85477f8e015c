"""Makes a labelled line look as a hurried player would type it."""

import copy
import random
import re
from dataclasses import replace
from itertools import groupby

from markup import WORD, Line, Word

# The reader learns to undo these, so that questions and memories are spelt plainly.
CHAT = {
    "you": "u ya yu", "your": "ur yer yr", "you're": "youre ur", "are": "r", "i'm": "im",
    "i'll": "ill", "i'd": "id", "i've": "ive", "it's": "its", "that's": "thats", "here's": "heres",
    "there's": "theres", "what's": "whats wats", "where's": "wheres", "who's": "whos",
    "how's": "hows", "when's": "whens", "he's": "hes", "she's": "shes", "they're": "theyre",
    "we've": "weve", "don't": "dont", "can't": "cant", "won't": "wont", "didn't": "didnt",
    "doesn't": "doesnt", "isn't": "isnt", "haven't": "havent", "wouldn't": "wouldnt",
    "couldn't": "couldnt", "what": "wat wut", "because": "cuz cos coz bc", "please": "pls plz",
    "about": "abt bout", "and": "n", "with": "w", "them": "em", "for": "4 fer", "to": "2",
    "why": "y", "people": "ppl", "something": "smth somethin", "tomorrow": "tmrw", "my": "me",
    "really": "rly", "have": "hav", "the": "teh da", "going": "goin", "looking": "lookin",
    "how": "hw hwo", "where": "wher whr", "when": "wen whn", "through": "thru", "know": "kno",
    "anything": "anythin", "sister": "sis", "brother": "bro", "night": "nite", "that": "dat tht",
}  # fmt: skip
SPELLINGS = ["", *CHAT]
# Each of these is also a word in its own right.
AMBIGUOUS = {"ill", "id", "its", "ya", "ur", "4", "2", "y", "me", "n", "w", "da", "bro"}
PLAIN = {form: plain for plain, forms in CHAT.items() for form in forms.split()}
UNKNOWN = "?"
SUMS = "five six eight nine ten twelve fifteen twenty thirty forty-five fifty sixty".split()  # noqa: SIM905
MONEY = "gold gold gold coins silver credits crowns caps bucks dollars g gp marks".split()  # noqa: SIM905


def typo(word: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(word) - 1)
    return chance.choice(
        [
            word[:at] + word[at + 1 :],
            word[:at] + word[at + 1] + word[at] + word[at + 2 :],
            word[:at] + word[at] + word[at:],
            word[0] + re.sub("[aeiou]", "", word[1:-1]) + word[-1],
            word[:at] + chance.choice("aeiourstn") + word[at + 1 :],
        ]
    )


def with_other_goods(words: list[Word], goods: list[str], chance: random.Random) -> list[Word]:
    swapped: list[Word] = []
    for role, group in groupby(words, lambda word: word.role):
        run = list(group)
        text = None
        if role in ("item", "not") and chance.random() < 0.5:
            text = chance.choice(goods)
            text += "s" * (run[-1].text.endswith("s") and not text.endswith("s"))
        elif role == "sum" and chance.random() < 0.6:
            numbers = [chance.randrange(3, 60), 5 * chance.randrange(2, 200), chance.choice(SUMS)]
            text = str(chance.choice(numbers))
        if text:
            new = enumerate(WORD.findall(text))
            run = [replace(run[0], text=text, opens=run[0].opens and not at) for at, text in new]
        swapped += run
    return swapped


def hurried(line: Line, goods: list[str], chance: random.Random) -> Line:
    line = copy.deepcopy(line)
    is_english = line.language == "en"
    is_bare, is_sloppy = chance.random() < 0.45, chance.random() < 0.4
    words: list[Word] = []
    for word in with_other_goods(line.words, goods, chance) if is_english else line.words:
        word.text = word.text.lower().replace("’", "'")
        if is_bare and word.text in ".,!?¿¡" and words and words[-1].role not in ("item", "not"):
            continue
        if is_english and word.text in PLAIN:
            word.spelling = UNKNOWN if word.text in AMBIGUOUS else PLAIN[word.text]
            if word.text in ("me", "2", "4"):
                word.spelling = ""
        elif is_english and is_sloppy and word.text in CHAT:
            is_usual = "'" in word.text or word.text.startswith(("you", "sister", "brother", "thr"))
            rate = 0.7 if is_usual else 0.12
            if chance.random() < rate:
                word.text, word.spelling = chance.choice(CHAT[word.text].split()), word.text
        elif word.text == "gold" and word.role == "-":
            word.text = chance.choice(MONEY)
        elif is_sloppy and re.fullmatch("[a-z]{3,}", word.text) and chance.random() < 0.1:
            word.text = typo(word.text, chance)
        words.append(word)
    return replace(line, words=words)


def punctuated(line: Line, chance: random.Random) -> Line:
    """Ends each clause as a tidy writer would, so that no act is known by its lack of a stop."""
    words: list[Word] = []
    for word, following in zip(line.words, [*line.words[1:], None], strict=True):
        words.append(word)
        if word.text[-1].isalnum() and (following is None or following.opens):
            act = (word.acts or ("",))[0]
            asks = re.match("ask|price|stock|news|here|who|trouble|recall|doing|plans|tonight", act)
            mark = "?" if asks else chance.choice("..!" if following is None else ".,,")
            words.append(Word(mark, word.acts, None, opens=False))
    return replace(line, words=words)
