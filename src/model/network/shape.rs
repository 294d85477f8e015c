//! A transformer's dimensions, read from its `config.json`.

use serde_json::{Value, json};

use super::rotary::{RotarySettings, Rotation};
use crate::{
    error::{Error, Result},
    kernel::{Activation, Heads},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    Llama,
    Qwen2,
    Qwen3,
    Gemma2,
    Gemma3,
    Phi3,
    NeoX,
    Bert,
}

impl Family {
    pub fn is_gemma(self) -> bool {
        matches!(self, Self::Gemma2 | Self::Gemma3)
    }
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

/// Granite's and Gemma's constants, which are 1 in any other model.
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
            "llama" | "mistral" | "smollm3" | "granite" => Family::Llama,
            "qwen2" => Family::Qwen2,
            "qwen3" => Family::Qwen3,
            "gemma2" => Family::Gemma2,
            "gemma3" | "gemma3_text" => Family::Gemma3,
            "phi3" => Family::Phi3,
            "gpt_neox" => Family::NeoX,
            other => {
                return Err(Error::model(format!(
                    "{model} is a {other} model; the language model must be a Llama, Mistral, SmolLM2, SmolLM3, Granite, Qwen2, Qwen3, Gemma 2, Gemma 3, Phi-3 or GPT-NeoX"
                )));
            }
        };
        Self::read(family, model, &with_defaults(family, config))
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
        if family.is_gemma() && flag("use_bidirectional_attention", false) {
            return Err(unsupported("is that of an embedder, which writes no text".into()));
        }
        let activation = if family.is_gemma() { "hidden_activation" } else { "hidden_act" };
        let activation = match (config[activation].as_str(), gated) {
            (Some("gelu_pytorch_tanh"), true) => Activation::GatedGelu,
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
        let (embedding, queries) = if family.is_gemma() {
            (
                Some((width as f64).sqrt()),
                scale("query_pre_attn_scalar").map(|own| own.sqrt().recip()),
            )
        } else {
            (scale("embedding_multiplier"), scale("attention_multiplier"))
        };
        let scales = Scales {
            embedding: embedding.unwrap_or(1.0),
            queries: queries.map_or(1.0, |own| own * (heads.size as f64).sqrt()),
            updates: scale("residual_multiplier").unwrap_or(1.0),
            logits: scale("logits_scaling").map_or(1.0, f64::recip),
        };
        let window = scale("sliding_window").map(|window| window.ceil() as usize);
        let period = size("sliding_window_pattern", Some(1), 256)?;
        let slides = |layer: usize| match config["layer_types"][layer].as_str() {
            _ if !family.is_gemma() => family == Family::Phi3 || config["model_type"] == "mistral",
            Some(kind) => kind == "sliding_attention",
            None => !(layer + 1).is_multiple_of(period),
        };
        let (rotations, reach) = rotations(family, config, heads.size).map_err(unsupported)?;
        let positions = size("max_position_embeddings", Some(2048), 1 << 24)?;
        let positions = reach.map_or(positions, |reach| reach.min(positions));
        let attention = |layer: usize| LayerAttention {
            rotation: if slides(layer) {
                rotations.len() - 1
            } else {
                usize::from(is_rotary(layer))
            },
            window: window.filter(|window| slides(layer) && *window < positions),
        };
        let cap = |key: &str| scale(key).map(|cap| cap as f32);
        Ok(Self {
            family,
            attention: (0..layers).map(attention).collect(),
            score_cap: cap("attn_logit_softcapping").filter(|_| family == Family::Gemma2),
            logit_cap: cap("final_logit_softcapping").filter(|_| family.is_gemma()),
            scales,
            vocabulary: size("vocab_size", None, 1 << 20)?,
            width,
            inner: size("intermediate_size", None, 1 << 18)?,
            layers,
            heads,
            positions,
            epsilon: epsilon.unwrap_or(match family {
                Family::NeoX | Family::Phi3 => 1e-5,
                Family::Bert => 1e-12,
                _ => 1e-6,
            }) as f32,
            activation,
            rotations,
            attention_bias: family == Family::Qwen2 || flag("attention_bias", !gated),
            mlp_bias: flag("mlp_bias", !gated),
            parallel: family == Family::NeoX && flag("use_parallel_residual", true),
            tied: flag("tie_word_embeddings", is_smollm3),
        })
    }
}

/// The text model's config, with what `transformers` assumes for the keys that it leaves out.
fn with_defaults(family: Family, config: &Value) -> Value {
    let mut whole = match family {
        Family::Gemma2 => json!({
            "vocab_size": 256_000, "max_position_embeddings": 8192, "sliding_window_pattern": 2,
            "attn_logit_softcapping": 50, "final_logit_softcapping": 30,
        }),
        Family::Gemma3 => json!({
            "vocab_size": 262_208, "max_position_embeddings": 131_072, "sliding_window_pattern": 6,
            "rope_theta": 1_000_000,
        }),
        _ if config["model_type"] == "mistral" => json!({ "sliding_window": 4096 }),
        _ => return config.clone(),
    };
    let gemma = family.is_gemma().then(|| {
        json!({
            "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 256,
            "query_pre_attn_scalar": 256, "sliding_window": 4096, "tie_word_embeddings": true,
            "hidden_activation": "gelu_pytorch_tanh",
        })
    });
    let given = gemma.iter().chain([config, &config["text_config"]]);
    for (key, value) in given.filter_map(Value::as_object).flatten() {
        whole[key] = value.clone();
    }
    whole
}

/// The first turns nothing, for layers that see no positions, and the last is for layers with a
/// window. With them comes how many positions they serve, if that has a limit.
fn rotations(
    family: Family,
    config: &Value,
    head_size: usize,
) -> std::result::Result<(Vec<Rotation>, Option<usize>), String> {
    let parameters = &config["rope_parameters"];
    let full = parameters.get("full_attention").unwrap_or(parameters);
    let full = RotarySettings([full, &config["rope_scaling"], config]);
    let mut rotations = vec![
        Rotation { frequencies: vec![0.0], amplitude: 1.0 },
        full.rotation(head_size, if family == Family::NeoX { 0.25 } else { 1.0 })?,
    ];
    if family == Family::Gemma3 {
        let older = json!({ "rope_theta": config["rope_local_base_freq"] });
        let sliding = RotarySettings([&parameters["sliding_attention"], &Value::Null, &older]);
        rotations.push(sliding.rotation(head_size, 1.0)?);
    }
    Ok((rotations, full.reach()))
}
