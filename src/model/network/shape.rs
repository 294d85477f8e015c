//! A transformer's dimensions, read from its `config.json`.

use std::f32::consts::TAU;

use serde_json::Value;

use super::rotary::Rotation;
use crate::{
    error::{Error, Result},
    kernel::{Activation, Heads},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    Llama,
    Qwen2,
    Qwen3,
    NeoX,
    Bert,
}

#[derive(Debug, Clone)]
pub struct Shape {
    pub family: Family,
    pub vocabulary: usize,
    pub width: usize,
    pub inner: usize,
    pub layers: usize,
    pub heads: Heads,
    pub positions: usize,
    pub epsilon: f32,
    pub activation: Activation,
    pub rotations: Vec<Rotation>,
    pub attention_bias: bool,
    pub mlp_bias: bool,
    /// Attention and the MLP both read the layer's input.
    pub parallel: bool,
    /// The output head is the embedding table.
    pub tied: bool,
    pub attention: Vec<LayerAttention>,
    /// Attention scores and logits are softened to stay within these.
    pub score_cap: Option<f32>,
    pub logit_cap: Option<f32>,
    pub scales: Scales,
}

#[derive(Debug, Clone, Copy)]
pub struct LayerAttention {
    /// Which of the model's rotations it uses.
    pub rotation: usize,
    /// How many positions a token sees at most, its own among them.
    pub window: Option<usize>,
}

/// Granite's constants, which are 1 in any other model.
#[derive(Debug, Clone, Copy)]
pub struct Scales {
    pub embedding: f64,
    pub queries: f64,
    pub updates: f64,
    pub logits: f64,
}

impl Shape {
    pub fn decoder(model: &str, config: &Value) -> Result<Self> {
        let family = match config["model_type"].as_str().unwrap_or("unnamed") {
            "llama" | "smollm3" | "granite" => Family::Llama,
            "qwen2" => Family::Qwen2,
            "qwen3" => Family::Qwen3,
            "gpt_neox" => Family::NeoX,
            other => {
                return Err(Error::model(format!(
                    "{model} is a {other} model; the language model must be a Llama, SmolLM2, SmolLM3, Granite, Qwen2, Qwen3 or GPT-NeoX"
                )));
            }
        };
        Self::read(family, model, config)
    }

    pub fn encoder(model: &str, config: &Value) -> Result<Self> {
        match config["model_type"].as_str().unwrap_or("unnamed") {
            "bert" | "roberta" => Self::read(Family::Bert, model, config),
            other => Err(Error::model(format!(
                "{model} is a {other} model; an embedder or a cross-encoder must be a BERT or a RoBERTa, such as minilm"
            ))),
        }
    }

    fn read(family: Family, model: &str, config: &Value) -> Result<Self> {
        let unsupported = |what: String| {
            Error::model(format!(
                "the config of {model} {what}; correct it or choose another model"
            ))
        };
        let size = |key: &str, default: Option<usize>, limit: usize| {
            let given = config[key]
                .as_u64()
                .map(|size| size as usize)
                .or(default.filter(|_| config[key].is_null()));
            given
                .filter(|size| (1..=limit).contains(size))
                .ok_or_else(|| unsupported(format!("needs {key} from 1 to {limit}")))
        };
        let flag = |key: &str, default: bool| config[key].as_bool().unwrap_or(default);
        let gated = !matches!(family, Family::NeoX | Family::Bert);

        let width = size("hidden_size", None, 1 << 16)?;
        let queries = size("num_attention_heads", None, 1024)?;
        let heads = Heads {
            queries,
            shared: size("num_key_value_heads", Some(queries), queries)?,
            size: size("head_dim", Some(width / queries), 1024)?,
        };
        if !queries.is_multiple_of(heads.shared) {
            return Err(unsupported(
                "has attention heads that are no multiple of its key heads".into(),
            ));
        }
        let activation = match (config["hidden_act"].as_str(), gated) {
            (None | Some("silu"), true) => Activation::GatedSilu,
            (None | Some("gelu"), false) => Activation::Gelu,
            (Some("gelu_new" | "gelu_fast" | "gelu_pytorch_tanh"), false) => Activation::GeluTanh,
            (Some(other), _) => {
                return Err(unsupported(format!("asks for the activation {other}")));
            }
        };
        let epsilon = config["rms_norm_eps"].as_f64().or(config["layer_norm_eps"].as_f64());
        let layers = size("num_hidden_layers", None, 256)?;
        let is_smollm3 = config["model_type"] == "smollm3";
        let interval = size("no_rope_layer_interval", Some(4), 256)?;
        let is_rotary = |layer: usize| {
            let listed = config["no_rope_layers"][layer].as_u64().map(|flag| flag == 1);
            !is_smollm3 || listed.unwrap_or(!(layer + 1).is_multiple_of(interval))
        };
        let scale = |key: &str| config[key].as_f64().filter(|scale| *scale > 0.0);
        let scales = Scales {
            embedding: scale("embedding_multiplier").unwrap_or(1.0),
            queries: scale("attention_multiplier")
                .map_or(1.0, |own| own * (heads.size as f64).sqrt()),
            updates: scale("residual_multiplier").unwrap_or(1.0),
            logits: scale("logits_scaling").map_or(1.0, f64::recip),
        };
        Ok(Self {
            family,
            attention: (0..layers)
                .map(|layer| LayerAttention {
                    rotation: usize::from(is_rotary(layer)),
                    window: None,
                })
                .collect(),
            score_cap: None,
            logit_cap: None,
            scales,
            vocabulary: size("vocab_size", None, 1 << 20)?,
            width,
            inner: size("intermediate_size", None, 1 << 18)?,
            layers,
            heads,
            positions: size("max_position_embeddings", Some(2048), 1 << 24)?,
            epsilon: epsilon.unwrap_or(match family {
                Family::NeoX => 1e-5,
                Family::Bert => 1e-12,
                _ => 1e-6,
            }) as f32,
            activation,
            // The first turns nothing, for layers that see no positions.
            rotations: [vec![0.0], frequencies(family, config, heads.size).map_err(unsupported)?]
                .map(|frequencies| Rotation { frequencies, amplitude: 1.0 })
                .into(),
            attention_bias: family == Family::Qwen2 || flag("attention_bias", !gated),
            mlp_bias: flag("mlp_bias", !gated),
            parallel: family == Family::NeoX && flag("use_parallel_residual", true),
            tied: flag("tie_word_embeddings", is_smollm3),
        })
    }
}

/// Radians a position for each rotary pair. `transformers` 5 moved these keys into
/// `rope_parameters`, and GGUF stores Llama 3's scaling as ready divisors.
fn frequencies(
    family: Family,
    config: &Value,
    head_size: usize,
) -> std::result::Result<Vec<f32>, String> {
    let homes = [&config["rope_parameters"], &config["rope_scaling"], config];
    let number = |keys: &[&str]| {
        homes.iter().flat_map(|home| keys.iter().filter_map(|key| home[key].as_f64())).next()
    };
    let required = |key: &str| {
        number(&[key]).map(|value| value as f32).ok_or(format!("lacks the rotary setting {key}"))
    };
    let base = number(&["rope_theta", "rotary_emb_base"]).unwrap_or(10_000.0) as f32;
    let share = number(&["partial_rotary_factor", "rotary_pct"])
        .unwrap_or(if family == Family::NeoX { 0.25 } else { 1.0 });
    let pairs = (head_size as f64 * share.clamp(0.0, 1.0)) as usize / 2;
    let kind =
        homes[..2].iter().find_map(|home| home["rope_type"].as_str().or(home["type"].as_str()));
    if pairs == 0 {
        return Err("has no rotary positions".into());
    }
    let frequency = |pair: usize| {
        let plain = base.powf(pair as f32 / pairs as f32).recip()
            / config["rope_divisors"][pair].as_f64().unwrap_or(1.0) as f32;
        match kind {
            None | Some("default") => Ok(plain),
            Some("linear") => Ok(plain / required("factor")?),
            Some("llama3") => {
                let (low, high) = (required("low_freq_factor")?, required("high_freq_factor")?);
                let cycles = required("original_max_position_embeddings")? * plain / TAU;
                let kept = ((cycles - low) / (high - low)).clamp(0.0, 1.0);
                Ok(plain * (kept + (1.0 - kept) / required("factor")?))
            }
            Some(other) => Err(format!("asks for {other} rotary scaling")),
        }
    };
    (0..pairs).map(frequency).collect()
}
