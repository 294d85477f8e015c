//! A GGUF file's metadata in the words of a hub `config.json`.

use serde_json::{Value, json};

use super::Gguf;
use crate::error::{Error, Result};

/// Hub config keys, and the GGUF keys (after the architecture's name) that hold the same.
const KEYS: [(&str, &str); 19] = [
    ("hidden_size", "embedding_length"),
    ("intermediate_size", "feed_forward_length"),
    ("num_hidden_layers", "block_count"),
    ("num_attention_heads", "attention.head_count"),
    ("num_key_value_heads", "attention.head_count_kv"),
    ("head_dim", "attention.key_length"),
    ("max_position_embeddings", "context_length"),
    ("rms_norm_eps", "attention.layer_norm_rms_epsilon"),
    ("rope_theta", "rope.freq_base"),
    ("rope_local_base_freq", "rope.freq_base_swa"),
    ("rope_dimensions", "rope.dimension_count"),
    ("sliding_window", "attention.sliding_window"),
    ("sliding_window_pattern", "attention.sliding_window_pattern"),
    ("attn_logit_softcapping", "attn_logit_softcapping"),
    ("final_logit_softcapping", "final_logit_softcapping"),
    ("attention_multiplier", "attention.scale"),
    ("embedding_multiplier", "embedding_scale"),
    ("residual_multiplier", "residual_scale"),
    ("logits_scaling", "logit_scale"),
];

impl Gguf {
    pub fn architecture(&self) -> &str {
        self.text("general.architecture").unwrap_or("unnamed")
    }

    pub fn config(&self) -> Result<Value> {
        let family = self.architecture();
        let own = |key: &str| self.number(&format!("{family}.{key}"));
        if own("expert_count").is_some_and(|experts| experts != 0) {
            return Err(Error::model(format!(
                "{} is a mixture of experts, which is not supported; choose a dense model",
                self.path.display()
            )));
        }
        let mut config = json!({
            "model_type": family,
            "vocab_size": self.tensors.get("token_embd.weight").map(|table| table.sides[0]),
            "tie_word_embeddings": !self.tensors.contains_key("output.weight"),
            "attention_bias": self.tensors.contains_key("blk.0.attn_q.bias"),
        });
        for (ours, theirs) in KEYS {
            if let Some(number) = own(theirs) {
                config[ours] = number;
            }
        }
        if let Some(kind) =
            self.text(&format!("{family}.rope.scaling.type")).filter(|kind| *kind != "none")
        {
            config["rope_scaling"] =
                json!({ "rope_type": kind, "factor": own("rope.scaling.factor") });
        }
        if let Some(divisors) = self.tensor("rope_freqs.weight")? {
            config["rope_divisors"] = json!(divisors.to_vec1::<f32>()?);
        }
        if let Some(factors) = self.tensor("rope_factors_short.weight")? {
            config["rope_scaling"] = json!({
                "rope_type": "longrope",
                "short_factor": factors.to_vec1::<f32>()?,
                "attention_factor": own("rope.scaling.attn_factor"),
                "original_max_position_embeddings": own("rope.scaling.original_context_length"),
            });
        }
        if matches!(family, "gemma2" | "gemma3") {
            complete_gemma(family, &mut config);
        }
        Ok(config)
    }
}

/// What the converter leaves out because llama.cpp knows it.
fn complete_gemma(family: &str, config: &mut Value) {
    let number = |key: &str| config[key].as_f64();
    // Only the 27B models, told by their depth, do not scale queries by the size of a head.
    let is_27b = config["num_hidden_layers"] == if family == "gemma2" { 46 } else { 62 };
    let share = number("hidden_size").zip(number("num_attention_heads")).map(|(a, b)| a / b);
    let scalar = if is_27b { share } else { number("head_dim") };
    if let Some(scalar) = scalar {
        config["query_pre_attn_scalar"] = scalar.into();
    }
    if family == "gemma3" && config["sliding_window"].is_null() {
        config["sliding_window_pattern"] = 1.into();
    }
}
