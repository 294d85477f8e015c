//! GGUF files, and checkpoints that are not what they should be.

use std::{fs, path::PathBuf};

use candle_core::quantized::{GgmlDType, QTensor, gguf_file};

use super::{
    tiny::{Tiny, tiny},
    *,
};
use crate::model::scripted::{TEMPLATE, byte_tokenizer};

const RENAMED: [(&str, &str); 15] = [
    ("model.embed_tokens", "token_embd"),
    ("model.layers", "blk"),
    ("model.norm", "output_norm"),
    ("lm_head", "output"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("self_attn.q_norm", "attn_q_norm"),
    ("self_attn.k_norm", "attn_k_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

/// Writes a tiny model as llama.cpp's converter would.
fn to_gguf(tiny: &Tiny, family: &str, kind: GgmlDType) -> PathBuf {
    use gguf_file::Value::{Array, F32, String as Text, U32};
    let config = &tiny.case["config"];
    let size = |key: &str| U32(config[key].as_u64().unwrap_or(16) as u32);
    let tokenizer = byte_tokenizer();
    let shape = [
        ("embedding_length", size("hidden_size")),
        ("feed_forward_length", size("intermediate_size")),
        ("block_count", size("num_hidden_layers")),
        ("attention.head_count", size("num_attention_heads")),
        ("attention.head_count_kv", size("num_key_value_heads")),
        ("attention.key_length", size("head_dim")),
        ("rope.freq_base", F32(config["rope_theta"].as_f64().unwrap_or(1e4) as f32)),
    ];
    let general = [
        ("general.architecture", Text(family.into())),
        ("tokenizer.ggml.model", Text("gpt2".into())),
        ("tokenizer.ggml.pre", Text(if family == "llama" { "llama-bpe" } else { "qwen2" }.into())),
        (
            "tokenizer.ggml.tokens",
            Array((0..258).map(|id| Text(tokenizer.id_to_token(id).unwrap())).collect()),
        ),
        (
            "tokenizer.ggml.token_type",
            Array((0..258).map(|id| U32(if id < 256 { 1 } else { 3 })).collect()),
        ),
        ("tokenizer.ggml.merges", Array(Vec::new())),
        ("tokenizer.chat_template", Text(TEMPLATE.into())),
    ];
    let metadata: Vec<_> = shape
        .map(|(key, value)| (format!("{family}.{key}"), value))
        .into_iter()
        .chain(general.map(|(key, value)| (key.into(), value)))
        .collect();
    let mut tensors = Vec::new();
    for (name, tensor) in &tiny.tensors {
        let paired = family == "llama" && (name.contains("q_proj") || name.contains("k_proj"));
        let tensor = if paired {
            tensor
                .reshape(((), 2, 8, 64))
                .unwrap()
                .transpose(1, 2)
                .unwrap()
                .reshape(tensor.shape())
                .unwrap()
        } else {
            tensor.clone()
        };
        let name = RENAMED.iter().fold(name.clone(), |name, (hub, gguf)| name.replace(hub, gguf));
        tensors.push((
            name,
            QTensor::quantize(&tensor, if tensor.rank() == 1 { GgmlDType::F32 } else { kind })
                .unwrap(),
        ));
    }
    if family == "llama" {
        // Wavelengths of 6, 32 and 167 or more, against the limits of 16 and 64.
        let middle = 1.0
            / (0.125
                + 0.875 * (64.0 / (std::f32::consts::TAU * 500_000f32.powf(0.125)) - 1.0) / 3.0);
        let divisors = candle_core::Tensor::new(
            &[1.0, middle, 8.0, 8.0, 8.0, 8.0, 8.0, 8.0],
            &candle_core::Device::Cpu,
        )
        .unwrap();
        tensors.push((
            "rope_freqs.weight".into(),
            QTensor::quantize(&divisors, GgmlDType::F32).unwrap(),
        ));
    }
    let path = tiny.path.join(format!("{family}-{kind:?}.gguf"));
    let metadata: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
    gguf_file::write(&mut fs::File::create(&path).unwrap(), &metadata, &tensors).unwrap();
    path
}

fn refusal(path: &Path) -> String {
    load_local(path, Route::Kernels, None).err().unwrap().to_string()
}

#[test]
fn gguf_files_run_as_their_checkpoints_do() {
    for (name, family) in [("llama3", "llama"), ("qwen2", "qwen2"), ("qwen3", "qwen3")] {
        let tiny = tiny(name);
        let mut model =
            load_local(&to_gguf(&tiny, family, GgmlDType::F16), Route::Kernels, None).unwrap();
        assert!(distance_from(tiny.case, &mut model) < 3e-3, "{name}");
        assert_eq!(model.vocabulary.encode("é <|im_end|>").unwrap().len(), "é <|im_end|>".len());
        for kind in [GgmlDType::Q8_0, GgmlDType::Q4_0, GgmlDType::Q4_1, GgmlDType::Q5_0] {
            let path = to_gguf(&tiny, family, kind);
            let [ours, exact] = [Route::Kernels, Route::Exact].map(|route| {
                logits(&mut load_local(&path, route, None).unwrap(), &[5, 90, 33]).concat()
            });
            assert!(distance(&ours, &exact) < 0.06, "{name} {kind:?}");
        }
    }
}

#[test]
fn unsupported_and_cut_off_gguf_files_are_refused_by_name() {
    let tiny = tiny("qwen2");
    assert!(
        refusal(&to_gguf(&tiny, "mamba", GgmlDType::F16))
            .contains("mamba-F16.gguf is a mamba model")
    );
    let path = to_gguf(&tiny, "qwen2", GgmlDType::Q8_0);
    let whole = fs::read(&path).unwrap();
    for len in [8, 30, 2000, whole.len() / 2, whole.len() - 100] {
        fs::write(&path, &whole[..len]).unwrap();
        assert!(
            refusal(&path).contains("qwen2-Q8_0.gguf is damaged or cut off"),
            "{len}: {}",
            refusal(&path)
        );
    }
    assert!(refusal(&tiny.path.join("config.json")).contains("is not a GGUF file"));
}

#[test]
fn faulty_folders_are_refused_by_name() {
    let faults = [
        ("two.safetensors", "", "two.safetensors is damaged or cut off"),
        ("config.json", "{", "config.json is damaged"),
        ("tokenizer.json", "{}", "tokenizer.json is damaged"),
        ("config.json", r#"{"model_type":"gpt2"}"#, "is a gpt2 model"),
        ("config.json", r#"{"model_type":"llama","hidden_size":0}"#, "needs hidden_size from 1"),
        (
            "model.safetensors.index.json",
            r#"{"weight_map":{"a":"../b"}}"#,
            "must name files beside it",
        ),
    ];
    for (file, content, expected) in faults {
        let tiny = tiny("qwen2");
        fs::write(tiny.path.join(file), content).unwrap();
        assert!(refusal(&tiny.path).contains(expected), "{}", refusal(&tiny.path));
    }
    let (tiny, mut config) = (tiny("qwen2"), REFERENCE["random"]["qwen2"]["config"].clone());
    config["intermediate_size"] = 128.into();
    fs::write(tiny.path.join("config.json"), config.to_string()).unwrap();
    assert!(refusal(&tiny.path).contains("gate_proj.weight as [96, 64], not 128 by 64"));
}

#[test]
fn a_cut_off_packed_file_is_made_again() {
    let tiny = tiny("qwen2");
    let expected = logits(&mut load_local(&tiny.path, Route::Kernels, None).unwrap(), &[1, 2]);
    let packed = fs::read_dir(tiny.path.with_file_name("cache/weights"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(packed, "cut off").unwrap();
    assert_eq!(
        logits(&mut load_local(&tiny.path, Route::Kernels, None).unwrap(), &[1, 2]),
        expected
    );
}
