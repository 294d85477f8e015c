"""Trains a PEFT LoRA adapter that has a language model speak as the NPCs of some transcripts do.

python training/voice.py OUT TRANSCRIPT... [--model ID] [--resume ADAPTER]
"""

import argparse
import json
import random
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import eight_bit
import human
import torch
import torch.nn.functional as fn
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file
from transcripts import Talk, read_all
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODULES = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
# What `adapter_config.json` needs for PEFT and the engine to load it.
SETTINGS = ["peft_type", "task_type", "r", "lora_alpha", "layers_to_transform"]
Example = tuple[torch.Tensor, torch.Tensor]


def varied(talk: Talk, lights: dict[int, str], chance: random.Random) -> Talk:
    """Many a persona gives no length, and its description alone must tell."""
    if talk.light is not None:
        talk = replace(talk, description=f"{lights[talk.light]} {talk.description}")
    return replace(talk, length="plain") if chance.random() < 0.1 else talk


def encoded(talk: Talk, tokenizer: Any) -> Example:
    """The tokens of a talk, and the places of those that the NPC says in reply."""
    text = tokenizer.apply_chat_template(talk.messages(), tokenize=False)
    tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    replies, end = [], len(text)
    for message in talk.messages()[::-2][: len(talk.turns)]:
        end = text.rindex(message["content"], 0, end)
        replies.append(range(end + len(talk.npc) + 3, end + len(message["content"])))
    starts = [start for start, _ in tokens["offset_mapping"]]
    places = [at for at, start in enumerate(starts) if any(start in own for own in replies)]
    return torch.tensor(tokens["input_ids"][: places[-1] + 1]), torch.tensor(places)


def loss(model: Any, example: Example) -> torch.Tensor:
    ids, places = example
    with torch.autocast(model.device.type, model.dtype, enabled=model.dtype != torch.float32):
        logits = model(ids[None].to(model.device), logits_to_keep=places - 1, use_cache=False)
    return fn.cross_entropy(logits.logits[0].float(), ids[places].to(model.device))


def round_to_eight_bits(model: Any, adapted_layers: int) -> None:
    for at, layer in enumerate(reversed(model.get_decoder().layers)):
        for name, module in list(layer.named_modules()):
            if isinstance(module, torch.nn.Linear) and module.bias is None and "lora" not in name:
                layer.set_submodule(name, eight_bit.Linear(module.weight, at < adapted_layers))


def save(model: Any, base: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {name: own.half().cpu() for name, own in get_peft_model_state_dict(model).items()}
    save_file(tensors, folder / "adapter_model.safetensors")
    config = {key: model.active_peft_config.to_dict()[key] for key in SETTINGS}
    config |= {"base_model_name_or_path": base, "target_modules": MODULES}
    (folder / "adapter_config.json").write_text(json.dumps(config) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--resume", type=Path, help="an adapter to go on from")
    parser.add_argument("--data", type=Path, help="the folder of LIGHT's characters, for [light]")
    parser.add_argument("--passes", type=float, default=1.0)
    parser.add_argument("--rank", type=int, default=5)
    parser.add_argument("--layers", type=int, default=16, help="how many of the last to adapt")
    parser.add_argument("--rate", type=float, default=6e-4)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    torch.manual_seed(given.seed)
    chance, talks = random.Random(given.seed), read_all(given.transcripts)
    rows = human.read(given.data, "light_characters") if given.data else []
    lights = {row["id"]: " ".join(row["persona"][0].split()) for row in rows if row["persona"]}
    if any(talk.light not in (None, *lights) for talk in talks):
        parser.error("a talk names a character of LIGHT; give its folder with --data")

    device = "cuda" if torch.cuda.is_available() else "cpu"
    is_coarse = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    tokenizer = AutoTokenizer.from_pretrained(given.model)
    model = AutoModelForCausalLM.from_pretrained(
        given.model, dtype=torch.bfloat16 if is_coarse else torch.float32
    ).to(device)
    if given.resume:
        model = PeftModel.from_pretrained(model, given.resume, is_trainable=True)
    else:
        config = LoraConfig(
            task_type="CAUSAL_LM",
            r=given.rank,
            lora_alpha=4 * given.rank,
            target_modules=MODULES,
            layers_to_transform=list(range(model.config.num_hidden_layers))[-given.layers :],
        )
        model = get_peft_model(model, config)
    for module in model.modules():
        # Autocast does this, with one copy fewer.
        module.cast_input_dtype_enabled = False
    if device == "cpu" and eight_bit.is_faster():
        round_to_eight_bits(model, len(model.active_peft_config.layers_to_transform))

    rounds = (chance.sample(talks, len(talks)) for _ in range(int(given.passes) + 1))
    drawn = [talk for own in rounds for talk in own][: round(given.passes * len(talks))]
    trained = [value for value in model.parameters() if value.requires_grad]
    optimiser = torch.optim.AdamW(trained, given.rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 8, 1, 1.5 * (1 - step / len(drawn)))
    )
    began, losses = time.time(), []
    for step, talk in enumerate(drawn, 1):
        surprise = loss(model, encoded(varied(talk, lights, chance), tokenizer))
        surprise.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(surprise.item())
        if step % 20 == 0 or step == len(drawn):
            recent = sum(losses[-20:]) / len(losses[-20:])
            print(f"{step} of {len(drawn)}: {recent:.3f}, {time.time() - began:.0f} s", flush=True)
            save(model, given.model, given.out)


if __name__ == "__main__":
    main()
