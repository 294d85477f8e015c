"""Runs the programs of llama.cpp and ik_llama.cpp."""

import itertools
import json
import re
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))

# The first word's delay in milliseconds, and the reply.
Answer = tuple[float, str]


@dataclass(frozen=True)
class Llama:
    folder: Path
    weights: Path
    threads: int
    settings: tuple[str, ...] = ()

    def command(self, tool: str, *flags: object) -> list[str]:
        common = [self.folder / tool, "-m", self.weights, "-t", self.threads]
        return [str(part) for part in [*common, *flags]]

    def output(self, tool: str, *flags: object) -> subprocess.CompletedProcess[str]:
        command = self.command(tool, *flags)
        return subprocess.run(command, text=True, capture_output=True, check=True)

    def bench(self, *tests: object) -> float:
        """Tokens a second in the last of `tests`."""
        done = self.output("llama-bench", *tests, *self.settings, "-r", 1, "-o", "json")
        return float(re.findall(r'"avg_ts": ([\d.]+)', done.stdout)[-1])

    def prefill(self, tokens: int) -> float:
        # Its warm-up would read a long prompt twice; a short first test serves instead.
        return self.bench("-p", f"4,{tokens}", "-n", 0, "--no-warmup")

    def decode(self, depth: int) -> float:
        return self.bench("-p", 0, "-n", 32, "-d", depth)

    def eight_at_once(self) -> tuple[float, float]:
        """All tokens a second, and generated ones."""
        sizes = ["-c", 2048, "-npp", 32, "-ntg", 32, "-npl", 8, "--output-format", "jsonl"]
        done = self.output("llama-batched-bench", *sizes)
        rates = json.loads(re.findall(r'\{"n_kv_max.*\}', done.stdout + done.stderr)[-1])
        return rates["speed"], rates["speed_tg"]

    def perplexity(self, text: Path, chunks: int) -> float:
        done = self.output("llama-perplexity", "-f", text, "-c", 512, "--chunks", chunks)
        return float(re.findall(r"PPL = ([\d.]+)", done.stdout + done.stderr)[-1])

    @contextmanager
    def server(self) -> Iterator[tuple[str, int, float]]:
        """The address and process id of a llama-server, and the milliseconds it took to start."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        flags = ["-c", 2048, "-np", 1, "--host", "127.0.0.1", "--port", port]
        address, began, quiet = f"http://127.0.0.1:{port}", time.monotonic(), subprocess.DEVNULL
        command = self.command("llama-server", *flags)
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
            try:
                while not is_ready(address):
                    if process.poll() is not None or time.monotonic() > began + 120:
                        raise SystemExit(f"this did not start: {' '.join(command)}")
                    time.sleep(0.01)
                yield address, process.pid, 1e3 * (time.monotonic() - began)
            finally:
                process.kill()


class Ik(Llama):
    def prefill(self, tokens: int) -> float:
        return self.bench("-p", f"4,{tokens}", "-n", 0)

    def decode(self, depth: int) -> float:
        return self.bench("-p", 0, "-n", *([0, "-gp", f"{depth},32"] if depth else [32]))

    def variants(self) -> Iterator["Ik"]:
        """With and without repacked weights and flash attention, always in large pages."""
        for repacks, flashes in itertools.product("01", repeat=2):
            yield replace(self, settings=("-rtr", repacks, "-fa", flashes, "-thp", "1"))


def is_ready(address: str) -> bool:
    try:
        LOOPBACK.open(f"{address}/health", timeout=1).close()
    except OSError:
        return False
    return True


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
