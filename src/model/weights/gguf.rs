//! A GGUF file: its tensors, and its metadata in the words of a hub `config.json`.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
    path::{Path, PathBuf},
};

use candle_core::{
    Device, Tensor,
    quantized::{
        GgmlDType,
        gguf_file::{Content, Value},
    },
};
use serde_json::json;

use crate::{
    error::{Error, Result},
    kernel::Format,
};

/// Hub config keys, and the GGUF keys (after the architecture's name) that hold the same.
const CONFIG_KEYS: [(&str, &str); 9] = [
    ("hidden_size", "embedding_length"),
    ("intermediate_size", "feed_forward_length"),
    ("num_hidden_layers", "block_count"),
    ("num_attention_heads", "attention.head_count"),
    ("num_key_value_heads", "attention.head_count_kv"),
    ("head_dim", "attention.key_length"),
    ("max_position_embeddings", "context_length"),
    ("rms_norm_eps", "attention.layer_norm_rms_epsilon"),
    ("rope_theta", "rope.freq_base"),
];

pub struct Gguf {
    pub content: Content,
    pub path: PathBuf,
    file: File,
}

impl Gguf {
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::io("read", path, cause);
        let mut file = File::open(path).map_err(unreadable)?;
        let mut magic = [0; 4];
        if file.read_exact(&mut magic).is_err() || &magic != b"GGUF" {
            return Err(Error::model(format!(
                "{} is not a GGUF file; for other formats give the folder that holds config.json",
                path.display()
            )));
        }
        file.rewind().map_err(unreadable)?;
        let content = Content::read(&mut BufReader::new(&file)).map_err(|cause| match innermost(cause) {
            cause if cause.contains("unknown dtype") => Error::model(format!(
                "{} uses a quantisation that is not supported ({cause}); take its Q4_0, Q4_K_M, Q8_0 or F16 version",
                path.display()
            )),
            cause => Error::damaged(path, cause),
        })?;
        let length = file.metadata().map_err(unreadable)?.len();
        for (name, info) in &content.tensor_infos {
            let count = info
                .shape
                .dims()
                .iter()
                .fold(1u64, |count, &side| count.saturating_mul(side as u64));
            let bytes = (count / info.ggml_dtype.block_size() as u64)
                .saturating_mul(info.ggml_dtype.type_size() as u64);
            if content.tensor_data_offset.saturating_add(info.offset).saturating_add(bytes) > length
            {
                return Err(Error::damaged(path, format!("it ends before tensor {name} does")));
            }
        }
        Ok(Self { content, path: path.into(), file })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        Some(self.content.metadata.get(key)?.to_string().ok()?)
    }

    pub fn number(&self, key: &str) -> Option<serde_json::Value> {
        match self.content.metadata.get(key)? {
            Value::F32(number) => Some(json!(number)),
            Value::I32(number) => Some(json!(number)),
            other => Some(json!(other.to_u64().ok()?)),
        }
    }

    pub fn tensor(&self, name: &str) -> candle_core::Result<Option<Tensor>> {
        if !self.content.tensor_infos.contains_key(name) {
            return Ok(None);
        }
        self.content.tensor(&mut &self.file, name, &Device::Cpu)?.dequantize(&Device::Cpu).map(Some)
    }

    /// The narrowest of our formats that holds this tensor without loss worth the name.
    pub fn format(&self, name: &str) -> Format {
        match self.content.tensor_infos.get(name).map(|info| info.ggml_dtype) {
            Some(GgmlDType::Q4_0) => Format::Q4,
            Some(GgmlDType::Q4K | GgmlDType::Q4_1) => Format::Q4Shifted,
            Some(GgmlDType::F32 | GgmlDType::F16 | GgmlDType::BF16) => Format::F16,
            _ => Format::Q8,
        }
    }

    pub fn config(&self) -> Result<serde_json::Value> {
        let family = self.text("general.architecture").unwrap_or("unnamed");
        if ["granite", "smollm3"].contains(&family) {
            return Err(Error::model(format!(
                "{} is a {family} model, which is not supported in GGUF; give its folder or hub id",
                self.path.display()
            )));
        }
        let tensors = &self.content.tensor_infos;
        let mut config = json!({
            "model_type": family,
            "vocab_size": tensors.get("token_embd.weight").and_then(|info| info.shape.dims().first()),
            "tie_word_embeddings": !tensors.contains_key("output.weight"),
            "attention_bias": tensors.contains_key("blk.0.attn_q.bias"),
        });
        for (ours, theirs) in CONFIG_KEYS {
            if let Some(number) = self.number(&format!("{family}.{theirs}")) {
                config[ours] = number;
            }
        }
        if let Some(kind) =
            self.text(&format!("{family}.rope.scaling.type")).filter(|kind| *kind != "none")
        {
            config["rope_scaling"] = json!({ "rope_type": kind, "factor": self.number(&format!("{family}.rope.scaling.factor")) });
        }
        if let Some(divisors) = self.tensor("rope_freqs.weight")? {
            config["rope_divisors"] = json!(divisors.to_vec1::<f32>()?);
        }
        Ok(config)
    }
}

/// The cause without candle's path and backtrace around it.
pub fn innermost(error: candle_core::Error) -> String {
    match error {
        candle_core::Error::WithPath { inner, .. }
        | candle_core::Error::WithBacktrace { inner, .. } => innermost(*inner),
        other => other.to_string(),
    }
}
