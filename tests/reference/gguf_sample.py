"""What the `gguf` and `sentencepiece` libraries write and compute, for generate.py."""

import io
from pathlib import Path
from typing import Any

import gguf
import numpy
import sentencepiece

CORPUS = Path(__file__).parents[2] / "src/model/calibration.txt"
TEXTS = [
    "The smith of Eldermoor sold 3 swords in 1204, and told Rowan: keep off the road.",
    "  two before,   three within,       seven and one after ",
    "Café 🙂🙂 いらっしゃい",
    "one line\nanother\n\nand\ta tab",
    "there thethere inn nnn lll ooo eeee",
    "a@@b @@ <s> </s> <0x41> [INST]",
]
ARCHITECTURES = ["llama", "qwen2", "qwen3", "granite", "smollm3", "gemma2", "gemma3", "phi3"]
OUTER_MODULES = ["model.embed_tokens", "model.norm", "lm_head"]
LAYER_MODULES = [
    "input_layernorm",
    *(f"{place}_layernorm" for place in ["post_attention", "pre_feedforward", "post_feedforward"]),
    *(f"self_attn.{part}_proj" for part in ["q", "k", "v", "qkv", "o"]),
    *(f"self_attn.{part}_norm" for part in ["q", "k"]),
    *(f"mlp.{part}_proj" for part in ["gate", "up", "gate_up", "down"]),
]


def tensor_names() -> dict[str, dict[str, str]]:
    """The converter's name for each module, without the layer's number."""
    kinds = {name: kind for kind, name in gguf.MODEL_ARCH_NAMES.items()}
    found = {}
    for architecture in ARCHITECTURES:
        renamed = gguf.get_tensor_name_map(kinds[architecture], 1).get_name
        names = {module: renamed(module) for module in OUTER_MODULES}
        names |= {module: renamed(f"model.layers.0.{module}") for module in LAYER_MODULES}
        found[architecture] = {
            module: name.removeprefix("blk.0.") for module, name in names.items() if name
        }
    return found


def trained_pieces() -> Any:
    """A small vocabulary with the settings of Llama 2's."""
    model = io.BytesIO()
    lines = CORPUS.read_text(encoding="utf-8").splitlines() + ["a  b   c     d        e"] * 9
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        model_type="bpe",
        vocab_size=520,
        byte_fallback=True,
        split_digits=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
        control_symbols=["[INST]", "[/INST]", "<|user|>", "<|assistant|>", "<|end|>"],
        user_defined_symbols=["@@", "\n\n", "<start_of_turn>", "<end_of_turn>"],
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def token_type(pieces: Any, token: int) -> int:
    kinds = {
        gguf.TokenType.UNKNOWN: pieces.is_unknown(token),
        gguf.TokenType.CONTROL: pieces.is_control(token),
        gguf.TokenType.BYTE: pieces.is_byte(token),
        # The markers stay plain words, as they are in many Gemma files.
        gguf.TokenType.USER_DEFINED: pieces.id_to_piece(token) in ["@@", "\n\n"],
    }
    return int(next((kind for kind, holds in kinds.items() if holds), gguf.TokenType.NORMAL))


def write_sample(path: Path) -> dict[str, Any]:
    """Write a file with a vocabulary and two IQ4 tensors, and return what they should give."""
    pieces, writer = trained_pieces(), gguf.GGUFWriter(path, "llama")
    tokens = range(pieces.vocab_size())
    writer.add_tokenizer_model("llama")
    writer.add_token_list([pieces.id_to_piece(token) for token in tokens])
    writer.add_token_scores([pieces.get_score(token) for token in tokens])
    writer.add_token_types([token_type(pieces, token) for token in tokens])
    writer.add_bos_token_id(pieces.bos_id())
    writer.add_eos_token_id(pieces.eos_id())

    tensors, random = {}, numpy.random.default_rng(1)
    for kind in [gguf.GGMLQuantizationType.IQ4_NL, gguf.GGMLQuantizationType.IQ4_XS]:
        weights, size = gguf.GGML_QUANT_SIZES[kind]
        blocks = random.integers(256, size=(512 // weights, size), dtype=numpy.uint8)
        scales = random.integers(1, 9, size=(len(blocks), 1)) / -4
        blocks[:, :2] = scales.astype(numpy.float16).view(numpy.uint8)
        rows = blocks.reshape(2, -1)
        writer.add_tensor(kind.name, rows, raw_dtype=kind)
        tensors[kind.name] = gguf.dequantize(rows, kind).flatten()[::3].tolist()
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    texts = [{"text": text, "tokens": pieces.encode(text)} for text in TEXTS]
    return {"texts": texts, "step": 3, "tensors": tensors}
