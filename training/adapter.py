"""A frozen BERT encoder with a low-rank adapter, and the file that holds what was trained."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import eight_bit
import torch
import torch.nn.functional as fn
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

# The kernels take columns in blocks of 32.
RANK = 32
PRODUCTS = {
    "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_out": ["attention.output.dense"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
}


class Encoder:
    def __init__(
        self,
        repository: str,
        config: dict[str, Any],
        weights: dict[str, torch.Tensor],
        tokenizer: Tokenizer,
        first_adapted: int,
    ) -> None:
        self.repository, self.config, self.tokenizer = repository, config, tokenizer
        self.base = {name.removeprefix("roberta."): value for name, value in weights.items()}
        self.width: int = config["hidden_size"]
        self.trained: dict[str, torch.Tensor] = {}
        # The frozen products in fewer bits, to train with on a CPU that is faster so.
        self.coarse: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {}
        for layer in range(config["num_hidden_layers"]):
            for product, modules in PRODUCTS.items():
                name = f"{layer}.{product}"
                for kind in ("weight", "bias"):
                    parts = [self.base[f"encoder.layer.{layer}.{m}.{kind}"] for m in modules]
                    self.base[f"{name}.{kind}"] = torch.cat(parts)
                rows, columns = self.base[f"{name}.weight"].shape
                if layer >= first_adapted:
                    self.trained[f"{name}.in"] = torch.randn(RANK, columns) / columns**0.5
                    self.trained[f"{name}.out"] = torch.zeros(rows, RANK)

    def add_head(self, name: str, outputs: int) -> None:
        self.trained[f"{name}.weight"] = 0.02 * torch.randn(outputs, self.width)
        self.trained[f"{name}.bias"] = torch.zeros(outputs)

    def head(self, name: str, states: torch.Tensor) -> torch.Tensor:
        return fn.linear(states, self.trained[f"{name}.weight"], self.trained[f"{name}.bias"])

    def _project(self, name: str, rows: torch.Tensor) -> torch.Tensor:
        weight, bias = self.base[f"{name}.weight"], self.base[f"{name}.bias"]
        if torch.is_grad_enabled() and name in self.coarse:
            out = self.coarse[name](rows) + bias
        else:
            out = fn.linear(rows, weight, bias)
        if f"{name}.in" not in self.trained:
            return out
        narrow = fn.linear(rows, self.trained[f"{name}.in"])
        return torch.addmm(out, narrow, self.trained[f"{name}.out"].T)

    def _normalise(self, name: str, rows: torch.Tensor) -> torch.Tensor:
        gain, bias = (self.base[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return fn.layer_norm(rows, gain.shape, gain, bias, self.config["layer_norm_eps"])

    def states(self, texts: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """The last hidden states, and the mask of those that are no padding."""
        count, length = len(texts), max(map(len, texts))
        ids = torch.tensor([text + [0] * (length - len(text)) for text in texts])
        mask = torch.arange(length) < torch.tensor([len(text) for text in texts])[:, None]
        first = 2 if self.config["model_type"] == "roberta" else 0
        rows = (
            self.base["embeddings.word_embeddings.weight"][ids]
            + self.base["embeddings.position_embeddings.weight"][first : first + length]
            + self.base["embeddings.token_type_embeddings.weight"][0]
        )
        rows = self._normalise("embeddings", rows).flatten(0, 1)
        rows = fn.dropout(rows, 0.1, torch.is_grad_enabled())
        for layer in range(self.config["num_hidden_layers"]):
            qkv = self._project(f"{layer}.qkv", rows)
            qkv = qkv.view(count, length, 3, self.config["num_attention_heads"], -1)
            attended = fn.scaled_dot_product_attention(
                *qkv.permute(2, 0, 3, 1, 4), attn_mask=mask[:, None, None]
            )
            attended = attended.transpose(1, 2).reshape(rows.shape)
            rows = rows + self._project(f"{layer}.attention_out", attended)
            rows = self._normalise(f"encoder.layer.{layer}.attention.output", rows)
            raised = fn.gelu(self._project(f"{layer}.up", rows))
            rows = rows + self._project(f"{layer}.down", raised)
            rows = self._normalise(f"encoder.layer.{layer}.output", rows)
        return rows.view(count, length, -1), mask

    def fit(self, steps: int, rate: float, loss_at: Callable[[int], torch.Tensor]) -> None:
        heads = [value for name, value in self.trained.items() if not name[0].isdigit()]
        inner = [value for name, value in self.trained.items() if name[0].isdigit()]
        for value in heads + inner:
            value.requires_grad_()
        groups = [{"params": heads, "lr": 2 * rate}, {"params": inner, "lr": rate}]
        optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 40, 1 - step / steps)
        )
        began, recent = time.time(), 0.0
        for step in range(steps):
            loss = loss_at(step)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(heads + inner, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            recent += loss.item() / 100
            if step % 100 == 99:
                print(
                    f"{step + 1} of {steps}: {recent:.3f}, {time.time() - began:.0f} s", flush=True
                )
                recent = 0.0

    def load(self, path: Path) -> None:
        """A head whose list of labels has grown or shrunk begins anew."""
        for name, value in load_file(path).items():
            if self.trained.get(name, value).shape == value.shape:
                self.trained[name] = value.float()

    def save(
        self, path: Path, labels: dict[str, list[str]], files: dict[str, str] | None = None
    ) -> None:
        """With the base's first gains, which tell it from others, and a hash of the values."""
        tensors = {name: value.detach().half() for name, value in sorted(self.trained.items())}
        values = hashlib.sha256(b"".join(value.numpy().tobytes() for value in tensors.values()))
        gains = self.base["embeddings.LayerNorm.weight"][:8].tolist()
        about = {"format": 1, "base": self.repository, "gains": gains, "labels": labels}
        about["files"] = files or {}
        save_file(tensors, path, {"townsfolk": json.dumps({**about, "sha256": values.hexdigest()})})


def in_sixteen_bits(weight: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return fn.linear(rows.bfloat16(), weight).float()


def pretrained(repository: str, first_adapted: int) -> Encoder:
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_text())
    weights = load_file(hf_hub_download(repository, "model.safetensors"))
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    model = Encoder(repository, config, weights, tokenizer, first_adapted)
    layers = range(config["num_hidden_layers"])
    for name in (f"{layer}.{product}" for layer in layers for product in PRODUCTS):
        weight = model.base[f"{name}.weight"]
        if torch.cpu._is_avx512_bf16_supported():
            model.coarse[name] = partial(in_sixteen_bits, weight.bfloat16())
        elif eight_bit.is_faster():
            model.coarse[name] = eight_bit.Linear(weight)
    return model
