"""Trains the standalone reader: a tiny encoder of our own, for machines that cannot get MiniLM.

python training/standalone.py DATA/human models/reader-standalone.safetensors
"""

import argparse
import json
import random
from pathlib import Path

import examples
import reader
import torch
from adapter import PRODUCTS, Encoder
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import BertConfig, BertModel

CONFIG = {
    "model_type": "bert",
    "vocab_size": 3200,
    "hidden_size": 96,
    "intermediate_size": 256,
    "num_hidden_layers": 3,
    "num_attention_heads": 6,
    "max_position_embeddings": 192,
    "type_vocab_size": 1,
    "hidden_act": "gelu",
    "layer_norm_eps": 1e-12,
}


def tokenizer_for(texts: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[UNK]", "[CLS]", "[SEP]"]
    trainer = trainers.WordPieceTrainer(
        vocab_size=CONFIG["vocab_size"], special_tokens=special, limit_alphabet=80
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--lines", type=int, default=150_000)
    given, chance = parser.parse_args(), random.Random(0)
    torch.manual_seed(0)
    lines = examples.draw(given.data, examples.ENGLISH_MIX, given.lines, chance)
    tokenizer = tokenizer_for([line.text for line in lines[:50_000]])
    weights = dict(BertModel(BertConfig(**CONFIG), add_pooling_layer=False).state_dict())
    model = Encoder("", CONFIG, dict(weights), tokenizer, first_adapted=3)
    reader.add_heads(model)
    # All of it is trained. The encoder runs its products fused, and the file holds them apart.
    fused = {name for name in model.base if name[0].isdigit()}
    whole = {name for name in weights if "LayerNorm" in name or name.startswith("embeddings")}
    heads = dict(model.trained)
    model.trained |= {name: model.base[name] for name in fused | whole}
    reader.train(model, lines, 1.5e-3, chance)
    reader.report(model, given.data)
    for name in fused:
        layer, product, kind = name.split(".")
        parts = model.base[name].chunk(len(PRODUCTS[product]))
        for module, part in zip(PRODUCTS[product], parts, strict=True):
            weights[f"encoder.layer.{layer}.{module}.{kind}"] = part
    model.trained = heads | weights
    model.base["embeddings.LayerNorm.weight"] = weights["embeddings.LayerNorm.weight"].half()
    files = {"config.json": json.dumps(CONFIG), "tokenizer.json": tokenizer.to_str()}
    model.save(given.out, reader.WORD_HEADS | reader.LINE_HEADS, files)


if __name__ == "__main__":
    main()
