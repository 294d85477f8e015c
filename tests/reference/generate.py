"""Write outputs.json: what the Python libraries compute, for the Rust tests to match.

Only the cases that the file lacks are computed; delete one to have it made again.

Needs: pip install torch transformers peft sentence-transformers gguf sentencepiece
"""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from gguf_sample import tensor_names, write_sample

TEXT = "The smith of Eldermoor sold 3 swords in 1204, and told Rowan: keep off the road."
SENTENCES = [
    "Rowan is looking for his sister.",
    "Hm.",
    "Café 🙂 いらっしゃい [SEPIA]",
    "The mine at Greyfell is flooded, so there is no iron. " * 40,
]
T5_PROMPT = (
    "Translate to German: The old smith of the village lives with her daughter in a small "
    "house by the river, and she works every day from early morning until late at night."
)
CHAT = [
    {"role": "system", "content": "You are Brenna."},
    {"role": "assistant", "content": "Mind the sparks."},
    {"role": "user", "content": "Have you 12 nails, friend? 🙂"},
]
PAIRS = [
    ["What is the smith's dog called?", "The smith's dog is called Clinker."],
    [
        "Where does Rowan sleep?",
        "Wolves have been taking sheep by the north road, café owners say.",
    ],
    ["The mine is flooded.", "The mine is dry."],
    ["Wolves frighten Rowan.", "Rowan is afraid of wolves."],
]
BART = {
    "model_type": "bart",
    "vocab_size": 300,
    "d_model": 32,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 48,
    "decoder_ffn_dim": 48,
    "max_position_embeddings": 64,
    "bos_token_id": 0,
    "eos_token_id": 2,
    "decoder_start_token_id": 2,
}
TINY = {
    "vocab_size": 300,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 4096,
}
LLAMA3_SCALING = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
LORA = {"r": 3, "lora_alpha": 4, "target_modules": ["k_proj", "o_proj", "up_proj", "down_proj"]}
# Windows are shorter than the text, and caps are low, so that both change the logits.
GEMMA = {"num_key_value_heads": 2, "head_dim": 32, "query_pre_attn_scalar": 32, "sliding_window": 9}
GEMMA2 = GEMMA | {
    "model_type": "gemma2",
    "attn_logit_softcapping": 1.5,
    "final_logit_softcapping": 2.0,
}
PHI3 = {"model_type": "phi3", "num_key_value_heads": 2, "pad_token_id": 0, "eos_token_id": 2}
# Architectures whose real weights are too large for tests, as the hub's configs spell them.
RANDOM_MODELS: dict[str, dict[str, Any]] = {
    "qwen2": {"model_type": "qwen2", "num_key_value_heads": 2, "tie_word_embeddings": True},
    "qwen3": {"model_type": "qwen3", "num_key_value_heads": 2, "head_dim": 32},
    "llama3": {
        "model_type": "llama",
        "num_key_value_heads": 1,
        "rope_theta": 500000.0,
        "rope_scaling": LLAMA3_SCALING,
    },
    "dolly": {"model_type": "gpt_neox", "hidden_size": 160, "num_attention_heads": 2},
    "sequential-neox": {"model_type": "gpt_neox", "use_parallel_residual": False},
    "smollm3": {
        "model_type": "smollm3",
        "num_key_value_heads": 2,
        "no_rope_layers": [0, 1],
        "rope_theta": 5000000.0,
        "pad_token_id": 0,
    },
    "granite": {
        "model_type": "granite",
        "num_key_value_heads": 2,
        "tie_word_embeddings": True,
        "attention_multiplier": 0.0625,
        "embedding_multiplier": 12.0,
        "residual_multiplier": 0.22,
        "logits_scaling": 8.0,
    },
    "odd-width": {"model_type": "llama", "hidden_size": 40, "num_key_value_heads": 2},
    "deep-smollm3": {
        "model_type": "smollm3",
        "num_key_value_heads": 2,
        "num_hidden_layers": 4,
        "rope_theta": 5000000.0,
        "pad_token_id": 0,
    },
    "mistral": {"model_type": "mistral", "num_key_value_heads": 2, "sliding_window": None},
    "sliding-mistral": {"model_type": "mistral", "num_key_value_heads": 2, "sliding_window": 20},
    "gemma2": GEMMA2,
    "scaled-gemma2": GEMMA2 | {"query_pre_attn_scalar": 16},
    "gemma3": GEMMA
    | {
        "model_type": "gemma3_text",
        "num_hidden_layers": 6,
        "rope_theta": 1000000.0,
        "rope_scaling": {"rope_type": "linear", "factor": 8.0},
    },
    "multimodal-gemma3": {
        "model_type": "gemma3",
        "text_config": TINY
        | GEMMA
        | {
            "query_pre_attn_scalar": 20,
            "layer_types": ["full_attention", "sliding_attention"],
            "rope_parameters": {
                "full_attention": {"rope_type": "linear", "factor": 4.0, "rope_theta": 50000.0},
                "sliding_attention": {"rope_type": "default", "rope_theta": 100.0},
            },
        },
        "vision_config": {"hidden_size": 12, "intermediate_size": 8, "num_hidden_layers": 1},
    },
    "phi3": PHI3 | {"sliding_window": 33},
    "long-phi3": PHI3
    | {
        "tie_word_embeddings": True,
        "partial_rotary_factor": 0.75,
        "original_max_position_embeddings": 512,
        "rope_scaling": {
            "type": "longrope",
            "short_factor": [1.0, 1.1, 1.3, 1.7, 2.2, 3.0],
            "long_factor": [1.0, 2.0, 4.0, 8.0, 16.0, 32.0],
        },
    },
}


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 5) for value in values.tolist()]


def sample_logits(model: Any, tokens: list[int], step: int) -> dict[str, Any]:
    """Every step-th logit and the likeliest token, at the middle and at the end."""
    logits = model(torch.tensor([tokens])).logits[0]
    rows = [
        {"position": at, "best": int(logits[at].argmax()), "logits": rounded(logits[at, ::step])}
        for at in (len(tokens) // 2, len(tokens) - 1)
    ]
    return {"tokens": tokens, "step": step, "rows": rows}


def real_model(name: str) -> dict[str, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    found = {"text": TEXT, **sample_logits(model, tokenizer(TEXT).input_ids, 997)}
    if tokenizer.chat_template:
        chat = tokenizer.apply_chat_template(CHAT, add_generation_prompt=True, tokenize=False)
        found |= {"chat": CHAT, "chat_tokens": tokenizer(chat).input_ids}
    return found


def made_up_weights(name: str, count: int) -> torch.Tensor:
    """The same numbers as `made_up_weights` in src/model/tests/tiny.rs."""
    state, values = zlib.adler32(name.encode()), []
    for _ in range(count):
        state = (state * 1664525 + 1013904223) % 2**32
        values.append(((state >> 24) - 128) / 512)
    return torch.tensor(values) + ("norm.weight" in name)


def random_model(changes: dict[str, Any], is_adapted: bool = False) -> dict[str, Any]:
    config: dict[str, Any] = changes if "text_config" in changes else TINY | changes
    settings = transformers.AutoConfig.for_model(**json.loads(json.dumps(config)))
    # The faster kinds of attention leave Gemma 2's scores uncapped.
    causal = transformers.AutoModelForCausalLM
    model = causal.from_config(settings, attn_implementation="eager").eval()
    shapes = {}
    for name, weight in model.named_parameters():
        if "vision_tower" in name or "projector" in name:
            continue
        if config["model_type"] == "gpt_neox":
            name = name.replace("lm_head", "embed_out")
        name = name.replace("model.language_model", "language_model.model")
        weight.copy_(made_up_weights(name, weight.numel()).reshape(weight.shape))
        if config["model_type"].startswith("gemma") and "norm.weight" in name:
            weight -= 1
        shapes[name] = list(weight.shape)
    found = {"config": config, "shapes": shapes}
    if is_adapted:
        model = peft.get_peft_model(model, peft.LoraConfig(**LORA)).eval()
        saved = peft.get_peft_model_state_dict(model)
        for name, weight in saved.items():
            weight.copy_(made_up_weights(name, weight.numel()).reshape(weight.shape))
        found |= {"lora": LORA, "lora_shapes": {name: own.shape for name, own in saved.items()}}
    tokens = [(at * 37 + 11) % 256 for at in range(70)]
    return {**found, **sample_logits(model, tokens, 11)}


def t5_answer(name: str) -> dict[str, str]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    tokens = model.generate(**tokenizer(T5_PROMPT, return_tensors="pt"), max_new_tokens=60)
    return {"prompt": T5_PROMPT, "answer": tokenizer.decode(tokens[0], skip_special_tokens=True)}


def judged() -> list[dict[str, Any]]:
    def run(name: str, kind: Any, pair: list[str]) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        tokens = tokenizer(*pair, return_tensors="pt")
        return tokenizer, tokens, kind.from_pretrained(name).eval()(**tokens)

    cases = []
    classifier = transformers.AutoModelForSequenceClassification
    for pair in PAIRS:
        rank = run("cross-encoder/ms-marco-MiniLM-L6-v2", classifier, pair)[2].logits[0]
        shares = run("cross-encoder/nli-MiniLM2-L6-H768", classifier, pair)[2].logits[0].softmax(0)
        reader = transformers.AutoModelForQuestionAnswering
        _, tokens, read = run("deepset/tinyroberta-squad2", reader, pair)
        spans = read.start_logits[0][:, None] + read.end_logits[0][None, :]
        inside = [at for at, side in enumerate(tokens.sequence_ids()) if side == 1]
        best = max(
            float(spans[first, last]) for first in inside for last in inside if last >= first
        )
        margin = round(best - float(spans[0, 0]), 5)
        cases.append(
            {"pair": pair, "rank": rounded(rank), "nli": rounded(shares), "margin": margin}
        )
    return cases


def random_bart() -> dict[str, Any]:
    settings = transformers.AutoConfig.for_model(**json.loads(json.dumps(BART)))
    model = transformers.AutoModelForSeq2SeqLM.from_config(settings).eval()
    shapes = {}
    for name, weight in model.named_parameters():
        weight.copy_(made_up_weights(name, weight.numel()).reshape(weight.shape))
        shapes[name] = list(weight.shape)
    tokens, output = [(at * 37 + 11) % 256 for at in range(20)], [2, 0]
    for _ in range(12):
        logits = model(torch.tensor([tokens]), decoder_input_ids=torch.tensor([output])).logits
        output.append(int(logits[0, -1].argmax()))
    return {"config": BART, "shapes": shapes, "tokens": tokens, "output": output[2:]}


def embedded() -> list[dict[str, Any]]:
    from sentence_transformers import SentenceTransformer

    embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    vectors = embedder.encode(SENTENCES, convert_to_tensor=True)
    return [
        {"text": text, "vector": rounded(vector[::4])}
        for text, vector in zip(SENTENCES, vectors, strict=True)
    ]


def main() -> None:
    torch.set_grad_enabled(False)
    path = Path(__file__).with_name("outputs.json")
    outputs = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    cases: dict[str, Callable[[], Any]] = {
        "transformers": lambda: transformers.__version__,
        "smollm2-135m": lambda: real_model("HuggingFaceTB/SmolLM2-135M-Instruct"),
        "pythia-160m": lambda: real_model("EleutherAI/pythia-160m"),
        "random": dict,
        "minilm": embedded,
        "flan-t5-small": lambda: t5_answer("google/flan-t5-small"),
        "judges": judged,
        "adapted": lambda: random_model(RANDOM_MODELS["qwen2"], is_adapted=True),
        "bart": random_bart,
        "gguf_names": tensor_names,
        "gguf_sample": lambda: write_sample(path.with_name("sample.gguf")),
    }
    outputs |= {name: compute() for name, compute in cases.items() if name not in outputs}
    for name, changes in RANDOM_MODELS.items():
        if name not in outputs["random"]:
            outputs["random"][name] = random_model(changes)
    path.write_text(json.dumps(outputs, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
