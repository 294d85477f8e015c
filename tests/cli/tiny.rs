//! Models with made-up weights, small enough for the mock hub to serve.

use candle_core::{Device, Tensor};
use serde_json::{Map, Value, json};

use crate::hub::Hub;

const WIDTH: usize = 64;
const TOKENS: usize = 96;

/// A token for each printable ASCII character.
fn tokenizer() -> Value {
    let vocab: Map<_, _> = (' '..='~').zip(0..).map(|(c, id)| (c.to_string(), json!(id))).collect();
    json!({ "decoder": { "type": "Fuse" }, "model": { "type": "BPE", "vocab": vocab, "merges": [] } })
}

fn checkpoint(shapes: Vec<(String, Vec<usize>)>) -> Vec<u8> {
    let mut state = 1u32;
    let tensors = shapes.into_iter().map(|(name, shape)| {
        let gain = f32::from(name.to_lowercase().ends_with("norm.weight"));
        let values = Vec::from_iter((0..shape.iter().product()).map(|_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((state >> 24) as f32 - 128.0) / 512.0 + gain
        }));
        (name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap())
    });
    safetensors::serialize(tensors, None).unwrap()
}

impl Hub {
    pub fn put(&mut self, id: &str, file: &str, content: impl Into<Vec<u8>>) {
        self.files.insert(format!("{id}/{file}").to_lowercase(), content.into());
    }

    fn put_model(&mut self, id: &str, mut config: Value, shapes: Vec<(String, Vec<usize>)>) {
        let sizes = [
            ("vocab_size", TOKENS),
            ("hidden_size", WIDTH),
            ("intermediate_size", WIDTH),
            ("num_hidden_layers", 1),
            ("num_attention_heads", 2),
            ("max_position_embeddings", 512),
        ];
        sizes.into_iter().for_each(|(key, size)| config[key] = size.into());
        self.put(id, "config.json", config.to_string());
        self.put(id, "tokenizer.json", tokenizer().to_string());
        self.put(id, "model.safetensors", checkpoint(shapes));
    }

    pub fn put_llama(&mut self, id: &str) {
        let attention = ["q", "k", "v", "o"].map(|part| format!("self_attn.{part}_proj"));
        let mlp = ["gate", "up", "down"].map(|part| format!("mlp.{part}_proj"));
        let layer = |module: &str| format!("model.layers.0.{module}.weight");
        let mut shapes = vec![
            ("model.embed_tokens.weight".into(), vec![TOKENS, WIDTH]),
            ("model.norm.weight".into(), vec![WIDTH]),
            (layer("input_layernorm"), vec![WIDTH]),
            (layer("post_attention_layernorm"), vec![WIDTH]),
        ];
        shapes.extend(attention.iter().chain(&mlp).map(|name| (layer(name), vec![WIDTH; 2])));
        self.put_model(id, json!({ "model_type": "llama", "tie_word_embeddings": true }), shapes);
    }

    /// A ranker, or else an embedder.
    pub fn put_bert(&mut self, id: &str, ranks: bool) {
        let tables = [("word", TOKENS), ("position", 512), ("token_type", 2)];
        let mut shapes =
            Vec::from(tables.map(|(of, rows)| {
                (format!("embeddings.{of}_embeddings.weight"), vec![rows, WIDTH])
            }));
        let mut add = |module: &str, shape: &[usize]| {
            shapes.push((format!("{module}.weight"), shape.to_vec()));
            shapes.push((format!("{module}.bias"), vec![shape[0]]));
        };
        let attention = ["self.query", "self.key", "self.value", "output.dense"];
        for module in attention {
            add(&format!("encoder.layer.0.attention.{module}"), &[WIDTH; 2]);
        }
        for module in ["intermediate", "output"] {
            add(&format!("encoder.layer.0.{module}.dense"), &[WIDTH; 2]);
        }
        for module in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
            add(&format!("{module}.LayerNorm"), &[WIDTH]);
        }
        add("bert.pooler.dense", &[WIDTH; 2]);
        add("classifier", &[1, WIDTH]);
        let kind = if ranks { "BertForSequenceClassification" } else { "BertModel" };
        self.put_model(id, json!({ "model_type": "bert", "architectures": [kind] }), shapes);
    }
}
