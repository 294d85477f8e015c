"""Time Townsfolk and llama.cpp turn about on the same weights, and print the ratios.

Usage: peer.py --llama BIN --model smollm2-360m --q4 Q4_0.gguf [--q8 Q8_0.gguf] [--text FILE]

Linux only. Let nothing else run meanwhile.
"""

import argparse
import json
import re
import socket
import statistics
import subprocess
import tempfile
import time
import tomllib
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from driver import ROOT, Chat, peak_mb, run

SCRIPT = json.loads((ROOT / "src/bench/script.json").read_text())
PERSONA = tomllib.loads((ROOT / "personas/blacksmith.toml").read_text())
TURNS = SCRIPT["turns"][:12]
TYPING_SECONDS = 2
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))

# The first word's delay in milliseconds, and the reply.
Answer = tuple[float, str]


def show(measure: str, ours: float, theirs: float, ratio: float) -> None:
    print(f"{measure:<44}{ours:>10.2f}{theirs:>10.2f}{ratio:>8.3f}", flush=True)


def right_answers(answers: list[Answer]) -> int:
    return sum(
        any(word in text.lower() for word in turn.get("any", []))
        for turn, (_, text) in zip(TURNS, answers, strict=True)
    )


class Match:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        # The peer's GGUF files hold the model as published.
        self.ours = [
            "--model",
            arguments.model,
            "--adapter",
            "none",
            "--threads",
            arguments.threads,
        ]
        files = {"q4": arguments.q4, "q8": arguments.q8}
        self.files: dict[str, Path] = {quant: file for quant, file in files.items() if file}

    def command(self, tool: str, quant: str, *flags: object) -> list[str]:
        common = [self.arguments.llama / tool, "-m", self.files[quant]]
        return [str(part) for part in [*common, "-t", self.arguments.threads, *flags]]

    def llama(self, tool: str, quant: str, *flags: object) -> subprocess.CompletedProcess[str]:
        command = self.command(tool, quant, *flags)
        return subprocess.run(command, text=True, capture_output=True, check=True)

    def speed(self, quant: str, *flags: object) -> dict[str, float]:
        return run("bench", "speed", *self.ours, "--quant", quant, "--repeat", 1, *flags)[0]

    def interleave(self, measure: str, pair: Callable[[], tuple[float, float]]) -> None:
        """The ratio is the median of each round's own, as a machine's speed drifts."""
        rounds = [pair() for _ in range(self.arguments.rounds)]
        ours, theirs = (statistics.median(side) for side in zip(*rounds, strict=True))
        show(measure, ours, theirs, statistics.median(a / b for a, b in rounds))

    def rate(self, quant: str, prompt: int, generate: int, depth: int) -> None:
        def pair() -> tuple[float, float]:
            sizes = ["--prompt", max(prompt, 1), "--generate", max(generate, 1), "--depth", depth]
            ours = self.speed(quant, *sizes)["prefill_tps" if prompt else "decode_tps"]
            # Its warm-up would read a long prompt twice; a short first test serves instead.
            tests = ["-p", f"4,{prompt}" if prompt else 0, "-n", generate, "-d", depth]
            warmup = ["--no-warmup"] if prompt else []
            theirs = self.llama("llama-bench", quant, *tests, *warmup, "-r", 1, "-o", "json")
            return ours, json.loads(theirs.stdout)[-1]["avg_ts"]

        what = f"prefill {prompt}" if prompt else f"decode at {depth}"
        self.interleave(f"{quant} {what}, tokens/s", pair)

    def rates(self) -> None:
        for quant in self.files:
            for prompt in (32, 128, 512):
                self.rate(quant, prompt, 0, 0)
            for depth in (0, 1024):
                self.rate(quant, 0, 32, depth)

    def batch(self) -> None:
        def pair() -> tuple[float, float]:
            rates = self.speed("q4", "--npcs", 8, "--prompt", 32, "--generate", 32)
            sizes = ["-c", 2048, "-npp", 32, "-ntg", 32, "-npl", 8, "--output-format", "jsonl"]
            done = self.llama("llama-batched-bench", "q4", *sizes)
            theirs = json.loads(re.findall(r'\{"n_kv_max.*\}', done.stdout + done.stderr)[-1])
            decodes.append((rates["decode_tps"], theirs["speed_tg"]))
            return 2 / (1 / rates["prefill_tps"] + 1 / rates["decode_tps"]), theirs["speed"]

        decodes: list[tuple[float, float]] = []
        self.interleave("q4 eight NPCs, all tokens/s", pair)
        self.interleave("q4 eight NPCs, generated tokens/s", decodes.pop)

    def perplexity(self) -> None:
        text, chunks = self.arguments.text, self.arguments.chunks
        for quant in self.files if text else []:
            flags = [*self.ours, "--quant", quant, "--chunks", chunks]
            ours = run("bench", "perplexity", text, *flags)[0]["perplexity"]
            done = self.llama("llama-perplexity", quant, "-f", text, "-c", 512, "--chunks", chunks)
            theirs = float(re.findall(r"PPL = ([\d.]+)", done.stdout + done.stderr)[-1])
            show(f"{quant} perplexity (lower is better)", ours, theirs, ours / theirs)

    @contextmanager
    def server(self) -> Iterator[tuple[str, int, float]]:
        """The address and process id of a llama-server, and the milliseconds it took to start."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        flags = ["-c", 2048, "-np", 1, "--host", "127.0.0.1", "--port", port]
        address, began, quiet = f"http://127.0.0.1:{port}", time.monotonic(), subprocess.DEVNULL
        command = self.command("llama-server", "q4", *flags)
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
            try:
                while not is_ready(address):
                    if process.poll() is not None or time.monotonic() > began + 120:
                        raise SystemExit(f"this did not start: {' '.join(command)}")
                    time.sleep(0.01)
                yield address, process.pid, 1e3 * (time.monotonic() - began)
            finally:
                process.kill()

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
        for place in ("system prompt", "player's line"):
            with self.server() as (address, pid, their_start):
                theirs = their_talk(address, recalled, in_system=place == "system prompt")
                their_peak = peak_mb(pid)
            wait = statistics.median(wait for wait, _ in theirs[1:])
            show(f"first word, ms; memories by {place}", our_wait, wait, wait / our_wait)
            right, their_right = right_answers(ours), right_answers(theirs)
            show("  right answers of 11", right, their_right, right / max(their_right, 1))
        show("warm start, ms", our_start, their_start, their_start / our_start)
        show("peak memory, MB (lower is better)", our_peak, their_peak, our_peak / their_peak)


def is_ready(address: str) -> bool:
    try:
        LOOPBACK.open(f"{address}/health", timeout=1).close()
    except OSError:
        return False
    return True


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


def ask(address: str, messages: list[dict[str, str]]) -> Answer:
    """Its first token counts as its first word, which favours it."""
    sampling = {"temperature": 0.4, "top_p": 0.9, "max_tokens": 64, "seed": 1}
    body: dict[str, Any] = {"messages": messages, "stream": True, "cache_prompt": True} | sampling
    headers = {"Content-Type": "application/json"}
    url = f"{address}/v1/chat/completions"
    began, wait, text = time.monotonic(), 0.0, ""
    with LOOPBACK.open(urllib.request.Request(url, json.dumps(body).encode(), headers)) as stream:
        for line in stream:
            if line.startswith(b"data: {"):
                text += json.loads(line[6:])["choices"][0]["delta"].get("content") or ""
                if text and not wait:
                    wait = 1e3 * (time.monotonic() - began)
    return wait, text


def main() -> None:
    parts = ["rates", "batch", "talk", "perplexity"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama", type=Path, required=True, help="the folder of its programs")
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
    print(run("bench", "machine", "--threads", arguments.threads)[0])
    print(f"{arguments.model:<44}{'townsfolk':>10}{'llama.cpp':>10}{'ratio':>8}")
    for part in arguments.only:
        getattr(match, part)()


if __name__ == "__main__":
    main()
