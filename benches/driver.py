"""Runs the townsfolk binary for the benchmarks."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("TOWNSFOLK", str(ROOT / "target/release/townsfolk"))

Event = dict[str, Any]


def run(*arguments: object, stdin: str = "") -> list[Event]:
    """The JSON lines of one command."""
    command = [BINARY, *map(str, arguments), "--json"]
    done = subprocess.run(command, input=stdin, text=True, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def peak_mb(pid: int) -> float:
    """A live process's peak resident memory, on Linux."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


class Chat:
    """A `townsfolk chat --json` that is ready for a line."""

    def __init__(self, *arguments: object) -> None:
        command = [BINARY, "chat", *map(str, arguments), "--json"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.event()

    def event(self) -> Event:
        assert self.process.stdout
        event: Event = json.loads(self.process.stdout.readline())
        return event

    def say(self, line: str) -> Event:
        assert self.process.stdin
        print(line, file=self.process.stdin, flush=True)
        return self.event()

    def end(self) -> Event:
        assert self.process.stdin
        self.process.stdin.close()
        event = self.event()
        self.process.wait()
        return event
