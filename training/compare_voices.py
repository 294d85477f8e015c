"""Measures ways to give a character a voice, with none of the engine's checks.

python training/compare_voices.py models/voice-smollm2-1.7b
"""

import argparse
import re
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import eight_bit
import torch
from peft import PeftModel
from transcripts import Talk, Turn, of_persona, quoted
from transformers import AutoModelForCausalLM, AutoTokenizer
from voice import MODEL, round_to_eight_bits

HABITS = {"blacksmith": "hmph", "innkeeper": "friend"}
LINES = ["can u help me", "ur useless lol", "r u a bot"]
# What the player says before each example, where examples are turns.
CUES = ["hey", "so", "ok"]
STOCK = ["assist", "help", "sorry", "apologize", "welcome", "pleasure", "AI", "understand"]
STEERED_LAYER = 12


def prompt(talk: Talk, line: str, tokenizer: Any) -> str:
    messages = replace(talk, turns=[*talk.turns, Turn(line)]).messages()[:-1]
    text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    return f"{text}{quoted(talk.npc, '')[:-1]}"


def steering(talk: Talk, model: Any, tokenizer: Any) -> torch.Tensor:
    """From how a help desk talks to how the examples do."""

    def state(lines: list[str]) -> torch.Tensor:
        ids = tokenizer(quoted(talk.npc, " ".join(lines)), return_tensors="pt").input_ids
        states = model(ids, output_hidden_states=True).hidden_states[STEERED_LAYER + 1]
        mean: torch.Tensor = states[0, 3:].mean(0)
        return mean

    desk = ["I'm sorry to hear that.", "How can I assist you today?", "I'm happy to help."]
    return state(talk.examples) - state(desk)


@contextmanager
def steered(model: Any, vector: torch.Tensor) -> Iterator[None]:
    def shift(_module: Any, _given: Any, states: torch.Tensor) -> None:
        states[:, -1] += vector

    with model.get_decoder().layers[STEERED_LAYER].register_forward_hook(shift):
        yield


def replies(talk: Talk, model: Any, tokenizer: Any, **settings: Any) -> list[str]:
    prompts = [prompt(talk, line, tokenizer) for line in LINES]
    given = tokenizer(prompts, return_tensors="pt", padding=True)
    settings |= {"do_sample": True, "temperature": 0.6, "max_new_tokens": 36}
    drawn = model.generate(**given, stop_strings=['"'], tokenizer=tokenizer, **settings)
    texts = tokenizer.batch_decode(drawn[:, given.input_ids.shape[1] :], skip_special_tokens=True)
    return [text.split('"')[0] for text in texts]


def report(way: str, talks: list[Talk], said: list[list[str]]) -> None:
    def median(length: str) -> float:
        such = (own for talk, own in zip(talks, said, strict=True) if talk.length == length)
        return statistics.median(len(reply.split()) for own in such for reply in own)

    pairs = zip(HABITS.values(), said, strict=True)
    habits = sum(habit in reply.lower() for habit, own in pairs for reply in own)
    stock = sum(bool(re.search("|".join(STOCK), reply)) for own in said for reply in own)
    print(f"{way}: terse {median('terse')}, talkative {median('talkative')},", end=" ")
    print(f"habit {habits}, stock words {stock}", *said, sep="\n  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adapter", type=Path)
    adapter = parser.parse_args().adapter
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    adapted = PeftModel.from_pretrained(model, adapter)
    if eight_bit.is_faster():
        round_to_eight_bits(model, 0)
    talks = [of_persona(Path(__file__).parents[1] / f"personas/{name}.toml") for name in HABITS]
    bare = [replace(talk, examples=[]) for talk in talks]
    as_turns = [
        replace(
            talk,
            examples=[],
            turns=[Turn(c, reply=e) for c, e in zip(CUES, talk.examples, strict=False)],
        )
        for talk in talks
    ]
    banned = [tokenizer.encode(f" {word}") for word in STOCK]

    def steer(talk: Talk) -> list[str]:
        with steered(model, steering(talk, model, tokenizer)):
            return replies(replace(talk, examples=[]), model, tokenizer)

    with adapted.disable_adapter():
        report("description", talks, [replies(talk, model, tokenizer) for talk in bare])
        report("example turns", talks, [replies(talk, model, tokenizer) for talk in as_turns])
        said = [replies(talk, model, tokenizer, bad_words_ids=banned) for talk in talks]
        report("examples, stock words suppressed", talks, said)
        report("steering", talks, [steer(talk) for talk in talks])
    report("adapter", talks, [replies(talk, model, tokenizer) for talk in talks])


if __name__ == "__main__":
    main()
