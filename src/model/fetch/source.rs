//! A model's files on disk.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use serde_json::Value;

use super::{ModelInfo, hub::is_plain_name};
use crate::error::{Error, Result};

/// The forms that weights come in, best first. An index lists the shards.
pub const WEIGHT_FILES: [&str; 4] = [
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
];
pub const REQUIRED_FILES: [&str; 2] = ["config.json", "tokenizer.json"];

#[cfg(any(feature = "download", feature = "cli"))]
pub const OPTIONAL_FILES: [&str; 4] = [
    "tokenizer_config.json",
    "chat_template.jinja",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
];

/// A model whose files are on disk.
pub struct Source {
    /// What to call it in messages.
    pub name: String,
    /// A folder, or a GGUF file.
    pub path: PathBuf,
    pub entry: Option<&'static ModelInfo>,
}

impl Source {
    pub fn is_complete(folder: &Path) -> bool {
        REQUIRED_FILES.iter().all(|file| folder.join(file).is_file())
            && weight_files(folder).is_ok_and(|files| files.iter().all(|file| file.is_file()))
    }

    pub fn is_gguf(&self) -> bool {
        self.path.is_file()
    }

    pub fn weight_files(&self) -> Result<Vec<PathBuf>> {
        if self.is_gguf() { Ok(vec![self.path.clone()]) } else { weight_files(&self.path) }
    }

    /// A JSON file that the model may lack, in which case every key reads as null.
    pub fn optional_json(&self, file: &str) -> Result<Value> {
        let path = self.path.join(file);
        if path.is_file() { read_json(&path) } else { Ok(Value::Null) }
    }

    /// Changes when the weights do, and is found without reading them.
    pub fn stamp(&self) -> Result<String> {
        let stamp = |file: &Path| -> io::Result<String> {
            let (real, about) = (fs::canonicalize(file)?, fs::metadata(file)?);
            let changed = about.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            Ok(format!("{} {} {};", real.display(), about.len(), changed.as_nanos()))
        };
        self.weight_files()?
            .iter()
            .map(|file| stamp(file).map_err(|cause| Error::io("read", file, cause)))
            .collect()
    }
}

pub fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).map_err(|cause| {
        Error::model(format!(
            "cannot read {}: {cause}; a model folder needs this file",
            path.display()
        ))
    })?;
    serde_json::from_slice(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes))
        .map_err(|cause| Error::damaged(path, cause))
}

pub fn weight_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(first) = WEIGHT_FILES.iter().map(|file| folder.join(file)).find(|file| file.is_file())
    else {
        return Err(Error::model(format!(
            "{} holds no weights: it needs {}",
            folder.display(),
            WEIGHT_FILES.join(" or ")
        )));
    };
    if first.extension().is_none_or(|extension| extension != "json") {
        return Ok(vec![first]);
    }
    let index = read_json(&first)?;
    let listed = index["weight_map"].as_object().into_iter().flat_map(|map| map.values());
    let shards: BTreeSet<&str> = listed.filter_map(Value::as_str).collect();
    if shards.is_empty() || !shards.iter().all(|shard| is_plain_name(shard)) {
        return Err(Error::damaged(&first, "its weight_map must name files beside it"));
    }
    Ok(shards.into_iter().map(|shard| folder.join(shard)).collect())
}
