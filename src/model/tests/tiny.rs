//! Small checkpoints with made-up weights, for architectures whose real ones are large.

use std::{collections::HashMap, fs, path::PathBuf};

use candle_core::{Device, Tensor};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{REFERENCE, tokens};
use crate::model::scripted::{TEMPLATE, byte_tokenizer};

pub struct Tiny {
    pub case: &'static Value,
    pub path: PathBuf,
    pub tensors: HashMap<String, Tensor>,
    _folder: TempDir,
}

/// The same numbers as `made_up_weights` in tests/reference/generate.py.
fn made_up_weights(name: &str, count: usize) -> Vec<f32> {
    let (low, high) = name.bytes().fold((1u32, 0u32), |(low, high), byte| {
        let low = (low + u32::from(byte)) % 65521;
        (low, (high + low) % 65521)
    });
    let mut state = high << 16 | low;
    let next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 24) as f32 - 128.0) / 512.0 + f32::from(name.contains("norm.weight"))
    };
    (0..count).map(next).collect()
}

pub fn made_up_tensors(shapes: &Value) -> HashMap<String, Tensor> {
    let tensor = |(name, shape): (&String, &Value)| {
        let shape: Vec<usize> = tokens(shape).into_iter().map(|side| side as usize).collect();
        let values = made_up_weights(name, shape.iter().product());
        (name.clone(), Tensor::from_vec(values, shape, &Device::Cpu).unwrap())
    };
    shapes.as_object().unwrap().iter().map(tensor).collect()
}

/// Writes the model in two shards, as large models come.
pub fn tiny(name: &str) -> Tiny {
    let (case, folder) =
        (REFERENCE["random"].get(name).unwrap_or(&REFERENCE[name]), tempfile::tempdir().unwrap());
    let path = folder.path().join("modèle");
    fs::create_dir(&path).unwrap();
    let mut tensors = made_up_tensors(&case["shapes"]);
    if case["config"]["model_type"].as_str().unwrap().starts_with("gemma") {
        let gains = tensors.iter_mut().filter(|(name, _)| name.contains("norm.weight"));
        gains.for_each(|(_, gain)| *gain = (&*gain - 1.0).unwrap());
    }
    let shard_of =
        |name: &str| if name.contains("layers.1") { "two.safetensors" } else { "one.safetensors" };
    for shard in ["one.safetensors", "two.safetensors"] {
        let own: HashMap<&String, Tensor> = tensors
            .iter()
            .filter(|(name, _)| shard_of(name) == shard)
            .map(|(name, tensor)| (name, tensor.clone()))
            .collect();
        candle_core::safetensors::save(&own, path.join(shard)).unwrap();
    }
    let index: HashMap<&String, &str> = tensors.keys().map(|name| (name, shard_of(name))).collect();
    fs::write(
        path.join("model.safetensors.index.json"),
        json!({ "weight_map": index }).to_string(),
    )
    .unwrap();
    fs::write(path.join("config.json"), case["config"].to_string()).unwrap();
    fs::write(path.join("tokenizer_config.json"), json!({ "chat_template": TEMPLATE }).to_string())
        .unwrap();
    byte_tokenizer().save(path.join("tokenizer.json"), false).unwrap();
    Tiny { case, path, tensors, _folder: folder }
}
