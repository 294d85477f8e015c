//! Writes tiny models as llama.cpp's converter would.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use candle_core::{
    Device, Tensor,
    quantized::{
        GgmlDType, QTensor,
        gguf_file::{
            self,
            Value::{Array, F32, I32, String as Text, U16, U32},
        },
    },
};
use serde_json::Value;

use super::{REFERENCE, numbers, tiny::Tiny};
use crate::model::scripted::{TEMPLATE, byte_tokenizer};

type Metadata = BTreeMap<String, gguf_file::Value>;

pub struct Converted {
    pub metadata: Metadata,
    tensors: Vec<(String, QTensor)>,
}

const SIZES: [(&str, &str); 7] = [
    ("context_length", "max_position_embeddings"),
    ("embedding_length", "hidden_size"),
    ("feed_forward_length", "intermediate_size"),
    ("block_count", "num_hidden_layers"),
    ("attention.head_count", "num_attention_heads"),
    ("attention.head_count_kv", "num_key_value_heads"),
    ("attention.key_length", "head_dim"),
];
const CONSTANTS: [(&str, &str); 7] = [
    ("rope.freq_base", "rope_theta"),
    ("attn_logit_softcapping", "attn_logit_softcapping"),
    ("final_logit_softcapping", "final_logit_softcapping"),
    ("attention.scale", "attention_multiplier"),
    ("embedding_scale", "embedding_multiplier"),
    ("residual_scale", "residual_multiplier"),
    ("logit_scale", "logits_scaling"),
];

fn settings(config: &Value, family: &str) -> Vec<(&'static str, gguf_file::Value)> {
    let size = |key: &str| config[key].as_u64().map(|size| U32(size as u32));
    let constant = |value: &Value| value.as_f64().map(|value| F32(value as f32));
    let mut settings = Vec::from(SIZES.map(|(key, hub)| (key, size(hub))));
    settings.extend(CONSTANTS.map(|(key, hub)| (key, constant(&config[hub]))));
    if family.starts_with("gemma") || family == "phi3" {
        settings.push(("attention.sliding_window", size("sliding_window").or(Some(U32(0)))));
    }
    let scaling = &config["rope_scaling"];
    if scaling["rope_type"] == "linear" {
        settings.push(("rope.scaling.type", Some(Text("linear".into()))));
        settings.push(("rope.scaling.factor", constant(&scaling["factor"])));
    }
    if family == "phi3" {
        let original = size("original_max_position_embeddings").or(Some(U32(4096)));
        let turned = 16.0 * config["partial_rotary_factor"].as_f64().unwrap_or(1.0);
        let amplitude = F32((1.0 + 8f32.ln() / 512f32.ln()).sqrt());
        settings.extend([
            ("rope.scaling.original_context_length", original),
            ("rope.dimension_count", Some(U32(turned as u32))),
            ("rope.scaling.attn_factor", scaling.is_object().then_some(amplitude)),
        ]);
    }
    settings.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn rotary_tensors(scaling: &Value) -> Vec<(&'static str, Vec<f32>)> {
    if scaling["rope_type"] == "llama3" {
        // Wavelengths of 6, 32 and 167 or more, against the limits of 16 and 64.
        let cycles = 64.0 / (std::f32::consts::TAU * 500_000f32.powf(0.125));
        let middle = 1.0 / (0.125 + 0.875 * (cycles - 1.0) / 3.0);
        vec![("rope_freqs.weight", vec![1.0, middle, 8.0, 8.0, 8.0, 8.0, 8.0, 8.0])]
    } else if scaling["type"] == "longrope" {
        vec![
            ("rope_factors_long.weight", numbers(&scaling["long_factor"])),
            ("rope_factors_short.weight", numbers(&scaling["short_factor"])),
        ]
    } else {
        Vec::new()
    }
}

fn renamed(name: &str, family: &str) -> String {
    let (module, ending) = name.rsplit_once('.').unwrap();
    let own = |module: &str| REFERENCE["gguf_names"][family][module].as_str().unwrap();
    match module.strip_prefix("model.layers.").and_then(|rest| rest.split_once('.')) {
        Some((layer, module)) => format!("blk.{layer}.{}.{ending}", own(module)),
        None => format!("{}.{ending}", own(module)),
    }
}

impl Converted {
    pub fn new(tiny: &Tiny, family: &str, kind: GgmlDType) -> Self {
        let (config, tokenizer) = (&tiny.case["config"], byte_tokenizer());
        let splitting = match family {
            "llama" => "llama-bpe",
            "granite" => "refact",
            "smollm3" => "smaug-bpe",
            "phi3" => "gpt-4o",
            _ => "qwen2",
        };
        let tokens = (0..258).map(|id| Text(tokenizer.id_to_token(id).unwrap()));
        let kinds = (0..258).map(|id| I32(if id < 256 { 1 } else { 3 }));
        let general = [
            ("general.architecture", Text(family.into())),
            ("tokenizer.ggml.model", Text("gpt2".into())),
            ("tokenizer.ggml.pre", Text(splitting.into())),
            ("tokenizer.ggml.tokens", Array(tokens.collect())),
            ("tokenizer.ggml.token_type", Array(kinds.collect())),
            ("tokenizer.ggml.merges", Array(Vec::new())),
            ("tokenizer.chat_template", Text(TEMPLATE.into())),
        ];
        let own = settings(config, family).into_iter();
        let own = own.map(|(key, value)| (format!("{family}.{key}"), value));
        let metadata = own.chain(general.map(|(key, value)| (key.into(), value))).collect();

        let is_llama = ["llama", "granite", "smollm3"].contains(&family);
        let convert = |(name, tensor): (&String, &Tensor)| {
            let tensor = if is_llama && (name.contains("q_proj") || name.contains("k_proj")) {
                let halves = tensor.reshape(((), 2, 8, 64)).unwrap();
                halves.transpose(1, 2).unwrap().reshape(tensor.shape()).unwrap()
            } else if family.starts_with("gemma") && name.ends_with("norm.weight") {
                (tensor + 1.0).unwrap()
            } else {
                tensor.clone()
            };
            (renamed(name, family), tensor)
        };
        let rotary = rotary_tensors(&config["rope_scaling"]).into_iter();
        let rotary =
            rotary.map(|(name, own)| (name.into(), Tensor::new(own, &Device::Cpu).unwrap()));
        let tensors = tiny.tensors.iter().map(convert).chain(rotary).map(|(name, tensor)| {
            let kind = if tensor.rank() == 1 { GgmlDType::F32 } else { kind };
            (name, QTensor::quantize(&tensor, kind).unwrap())
        });
        Self { metadata, tensors: tensors.collect() }
    }

    pub fn write(&self, path: PathBuf) -> PathBuf {
        write(&path, &self.metadata, &self.tensors);
        path
    }

    /// Only the first part has the model's metadata.
    pub fn write_in_three(&self, folder: &Path) -> Vec<PathBuf> {
        let part = |(index, tensors): (usize, &[(String, QTensor)])| {
            let mut metadata = if index == 0 { self.metadata.clone() } else { Metadata::new() };
            metadata.extend([
                ("split.no".into(), U16(index as u16)),
                ("split.count".into(), U16(3)),
                ("split.tensors.count".into(), I32(self.tensors.len() as i32)),
            ]);
            let path = folder.join(format!("best-of-all-{:05}-of-00003.gguf", index + 1));
            write(&path, &metadata, tensors);
            path
        };
        self.tensors.chunks(self.tensors.len().div_ceil(3)).enumerate().map(part).collect()
    }
}

fn write(path: &Path, metadata: &Metadata, tensors: &[(String, QTensor)]) {
    let metadata: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();
    gguf_file::write(&mut File::create(path).unwrap(), &metadata, &tensors).unwrap();
}
