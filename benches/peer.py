"""Time Townsfolk, llama.cpp and ik_llama.cpp turn about on one checkpoint, and print the ratios.

Usage: peer.py --llama BIN --model smollm2-1.7b --q4 Q4_0.gguf [--q8 Q8_0.gguf] [--text FILE]
               [--ik BIN [--ik-weights IQ4_XS.gguf ...]]

Linux only. Let nothing else run meanwhile.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from driver import ROOT, Chat, Event, peak_mb, run
from engines import Answer, Ik, Llama, ask

SCRIPT = json.loads((ROOT / "src/bench/script.json").read_text())
PERSONA = tomllib.loads((ROOT / "personas/blacksmith.toml").read_text())
TURNS = SCRIPT["turns"][:12]
TYPING_SECONDS = 2
KEY_MS = 200
# Tokens in the context early in the script's talk. Later, the peers are slower.
TALK_DEPTH = 512

# Takes one measurement.
Rate = Callable[[], float]


def show(measure: str, ours: float, theirs: float, ratio: float) -> None:
    print(f"{measure:<60}{ours:>10.2f}{theirs:>10.2f}{ratio:>8.3f}", flush=True)


def right_answers(answers: list[Answer]) -> int:
    return sum(
        any(word in text.lower() for word in turn.get("any", []))
        for turn, (_, text) in zip(TURNS, answers, strict=True)
    )


class Match:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.ours = ["--model", arguments.model, "--threads", arguments.threads]
        files = {"q4": arguments.q4, "q8": arguments.q8}
        self.llamas = {
            quant: Llama(arguments.llama, file, arguments.threads)
            for quant, file in files.items()
            if file
        }
        self.fastest_iks: dict[str, Ik] = {}

    def fastest_ik(self, work: str) -> Ik:
        """Of every file and setting, the best at `work`, which is prefill or decode."""
        if work not in self.fastest_iks:
            given = self.arguments
            files = [Ik(given.ik, file, given.threads) for file in [given.q4, *given.ik_weights]]
            rates = {
                ik: ik.prefill(128) if work == "prefill" else ik.decode(0)
                for file in files
                for ik in file.variants()
            }
            for ik, rate in rates.items():
                print(f"  ik_llama.cpp {work}: {ik.weights.name}", *ik.settings, f"{rate:.1f}")
            self.fastest_iks[work] = max(rates, key=rates.__getitem__)
        return self.fastest_iks[work]

    def peers(self, quant: str, work: str, size: int) -> dict[str, Rate]:
        peers = {"llama.cpp": self.llamas[quant]}
        if self.arguments.ik and quant == "q4":
            peers["ik_llama.cpp"] = self.fastest_ik(work)
        return {name: partial(getattr(peer, work), size) for name, peer in peers.items()}

    def speed(self, quant: str, *flags: object) -> Event:
        return run("bench", "speed", *self.ours, "--quant", quant, "--repeat", 1, *flags)[0]

    def rate(self, quant: str, work: str, *sizes: object) -> float:
        return float(self.speed(quant, *sizes)[f"{work}_tps"])

    def interleave(self, measure: str, ours: Rate, peers: dict[str, Rate]) -> None:
        """A ratio is the median of each round's own, as a machine's speed drifts."""
        rates = [ours, *peers.values()]
        rounds = [[rate() for rate in rates] for _ in range(self.arguments.rounds)]
        own, *others = zip(*rounds, strict=True)
        for name, theirs in zip(peers, others, strict=True):
            ratio = statistics.median(a / b for a, b in zip(own, theirs, strict=True))
            show(f"{measure} / {name}", statistics.median(own), statistics.median(theirs), ratio)

    def limit(self, key: str, cost: float) -> float:
        """The tokens a second that this machine could give, at `cost` billions a token."""
        return float(run("bench", "machine", "--threads", self.arguments.threads)[0][key]) / cost

    def rates(self) -> None:
        for quant in self.llamas:
            token = self.speed(quant, "--prompt", 1, "--generate", 1)
            for prompt in (32, 128, 512):
                ours = partial(self.rate, quant, "prefill", "--prompt", prompt, "--generate", 1)
                limit = partial(self.limit, f"{quant}_gmacs_per_s", token["prefill_gmacs"])
                peers = self.peers(quant, "prefill", prompt) | {"integer limit": limit}
                self.interleave(f"{quant} prefill {prompt}, tokens/s", ours, peers)
            for depth in (0, 1024):
                ours = partial(self.rate, quant, "decode", "--prompt", 1, "--depth", depth)
                peers = self.peers(quant, "decode", depth)
                if not depth:
                    peers["bandwidth"] = partial(self.limit, "memory_gb_per_s", token["decode_gb"])
                self.interleave(f"{quant} decode at {depth}, tokens/s", ours, peers)

    def batch(self) -> None:
        generated: dict[str, list[float]] = {"ours": [], "theirs": []}

        def ours() -> float:
            rates = self.speed("q4", "--npcs", 8, "--prompt", 32, "--generate", 32)
            generated["ours"].append(rates["decode_tps"])
            return float(2 / (1 / rates["prefill_tps"] + 1 / rates["decode_tps"]))

        def theirs() -> float:
            every, drawn = self.llamas["q4"].eight_at_once()
            generated["theirs"].append(drawn)
            return every

        self.interleave("eight NPCs, all tokens/s", ours, {"llama.cpp": theirs})
        peers: dict[str, Rate] = {"llama.cpp": generated["theirs"].pop}
        self.interleave("eight NPCs, generated tokens/s", generated["ours"].pop, peers)

    def perplexity(self) -> None:
        text, chunks = self.arguments.text, self.arguments.chunks
        for quant, llama in self.llamas.items() if text else []:
            # The peer's files hold the model as published.
            flags = [*self.ours, "--adapter", "none", "--quant", quant, "--chunks", chunks]
            ours = run("bench", "perplexity", text, *flags)[0]["perplexity"]
            theirs = llama.perplexity(text, chunks)
            show(f"{quant} perplexity (lower is better)", ours, theirs, ours / theirs)

    def trial(self, *flags: object) -> Event:
        """The whole script, as `townsfolk bench` holds it."""
        return run("bench", *self.ours, "--quant", "q4", *flags)[0]

    def replies(self) -> None:
        def ours() -> float:
            return float(self.trial("--typing-ms", 0)["speech_tps"])

        peers = self.peers("q4", "decode", TALK_DEPTH)
        self.interleave("decode of real replies, tokens/s", ours, peers)

    def talk(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            who = ["--save", Path(folder, "save.db"), "--player", "Rowan"]
            memories = "".join(json.dumps({"text": text}) + "\n" for text in SCRIPT["memories"])
            run("memory", "add", *who, stdin=memories)
            lines = "\n".join(turn["say"] for turn in TURNS)
            found = run("memory", "search", *who, "--top", 4, stdin=lines)
            recalled = [[memory["text"] for memory in line["recalled"]] for line in found]

            began = time.monotonic()
            chat = Chat(*who, *self.ours, "--quant", "q4", "--seed", 1)
            our_start, ours = 1e3 * (time.monotonic() - began), []
            for turn in TURNS:
                time.sleep(TYPING_SECONDS)
                reply = chat.say(turn["say"])
                ours.append((reply["first_word_ms"], reply["text"]))
            our_peak = peak_mb(chat.process.pid)
            chat.end()

        our_wait = statistics.median(wait for wait, _ in ours[1:])
        show(
            "first word of the first turn / the median, ms",
            ours[0][0],
            our_wait,
            ours[0][0] / our_wait,
        )
        typed = self.trial("--key-ms", KEY_MS, "--typing-ms", 1000)["first_word_median_ms"]
        for place in ("system prompt", "player's line"):
            with self.llamas["q4"].server() as (address, pid, their_start):
                theirs = their_talk(address, recalled, in_system=place == "system prompt")
                their_peak = peak_mb(pid)
            wait = statistics.median(wait for wait, _ in theirs[1:])
            show(f"first word, ms; memories by {place}", our_wait, wait, wait / our_wait)
            show("  with typing", typed, wait, wait / typed)
            right, their_right = right_answers(ours), right_answers(theirs)
            show("  right answers of 11", right, their_right, right / max(their_right, 1))
        show("warm start, ms", our_start, their_start, their_start / our_start)
        show("peak memory, MB (lower is better)", our_peak, their_peak, our_peak / their_peak)


def their_talk(address: str, recalled: list[list[str]], in_system: bool) -> list[Answer]:
    """The talk as glue code would hold it. History is never edited, so the cache can hit."""
    character = (
        f"You are {PERSONA['name']}. {PERSONA['description']} You are talking with Rowan. "
        "Stay in character, and answer in one or two short sentences."
    )
    history: list[dict[str, str]] = [{"role": "assistant", "content": PERSONA["greeting"]}]
    answers = []
    for turn, memories in zip(TURNS, recalled, strict=True):
        time.sleep(TYPING_SECONDS)
        notes = "You remember:\n- " + "\n- ".join(memories)
        system = f"{character}\n{notes}" if in_system else character
        line = turn["say"] if in_system else f"{notes}\n\nRowan says: {turn['say']}"
        history.append({"role": "user", "content": line})
        answers.append(ask(address, [{"role": "system", "content": system}, *history]))
        history.append({"role": "assistant", "content": answers[-1][1]})
    return answers


def main() -> None:
    parts = ["rates", "batch", "replies", "talk", "perplexity"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama", type=Path, required=True, help="the folder of its programs")
    parser.add_argument("--ik", type=Path, help="the same of ik_llama.cpp")
    parser.add_argument("--ik-weights", type=Path, nargs="+", default=[], help="its 4-bit types")
    parser.add_argument("--model", required=True)
    parser.add_argument("--q4", type=Path, required=True, help="the model as Q4_0")
    parser.add_argument("--q8", type=Path, help="the model as Q8_0")
    parser.add_argument("--text", type=Path, help="a text to measure perplexity on")
    parser.add_argument("--chunks", type=int, default=8)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    match = Match(arguments)
    print(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1])
    print(f"{arguments.model:<60}{'townsfolk':>10}{'theirs':>10}{'ratio':>8}")
    for part in arguments.only:
        getattr(match, part)()


if __name__ == "__main__":
    main()
