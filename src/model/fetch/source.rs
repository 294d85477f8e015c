//! A model's files on disk.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use serde_json::Value;

use super::{
    ModelInfo,
    hub::{Snapshot, is_plain_name},
};
use crate::{
    config::Config,
    error::{Error, Result},
    model::checksums::is_sound,
};

/// The forms that weights come in, best first. An index lists the shards.
pub const WEIGHT_FILES: [&str; 4] = [
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
];
pub const REQUIRED_FILES: [&str; 2] = ["config.json", "tokenizer.json"];
pub const SENTENCE_FILE: &str = "sentence_bert_config.json";
pub const POOLING_FILE: &str = "1_Pooling/config.json";

#[cfg(any(feature = "download", feature = "cli"))]
pub const OPTIONAL_FILES: [&str; 4] =
    ["tokenizer_config.json", "chat_template.jinja", SENTENCE_FILE, POOLING_FILE];

/// A model whose files are on disk.
pub struct Source {
    /// What to call it in messages.
    pub name: String,
    /// A folder, or a GGUF file.
    pub path: PathBuf,
    pub entry: Option<&'static ModelInfo>,
    /// Where it is in the hub cache, unless a user gave its path.
    pub snapshot: Option<Snapshot>,
}

impl Source {
    pub fn has_weights(&self) -> bool {
        self.weight_files().is_ok_and(|files| files.iter().all(|file| file.is_file()))
    }

    /// Whether it is whole, or lacks only originals that were dropped.
    pub fn is_usable(&self, config: &Config) -> bool {
        let has_excerpt = |snapshot: &Snapshot| {
            let dropped = snapshot.dropped();
            dropped.is_some_and(|note| is_sound(&snapshot.excerpt(), note.excerpt_checksum, config))
        };
        REQUIRED_FILES.iter().all(|file| self.path.join(file).is_file())
            && (self.has_weights() || self.snapshot.as_ref().is_some_and(has_excerpt))
    }

    /// What is left of weights that were dropped, as a model of its own.
    pub fn excerpt(&self) -> Option<Self> {
        let path = self.snapshot.as_ref().filter(|snapshot| snapshot.dropped().is_some())?.notes();
        Some(Self { name: self.name.clone(), path, entry: self.entry, snapshot: None })
    }

    pub fn is_gguf(&self) -> bool {
        self.path.is_file()
    }

    pub fn weight_files(&self) -> Result<Vec<PathBuf>> {
        if self.is_gguf() { Ok(vec![self.path.clone()]) } else { weight_files(&self.path) }
    }

    /// The files that hold the weights. Unlike `weight_files`, that is every part of a split GGUF.
    pub fn parts(&self) -> Result<Vec<PathBuf>> {
        if !self.is_gguf() {
            return self.weight_files();
        }
        // It is for the reader to say that a part is missing.
        Ok(gguf_parts(&self.path).into_iter().filter(|part| part.is_file()).collect())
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
        let found = self.parts().and_then(|parts| {
            let stamp =
                |file: &PathBuf| stamp(file).map_err(|cause| Error::io("read", file, cause));
            parts.iter().map(stamp).collect()
        });
        // A commit's files never change, so their first stamp holds if they go or come back. It is
        // read last, as another process writes it before it removes them.
        self.snapshot.as_ref().and_then(Snapshot::dropped).map_or(found, |note| Ok(note.stamp))
    }
}

/// All the names of a file such as `NAME-00001-of-00003.gguf`, or else only its own.
pub fn gguf_parts(path: &Path) -> Vec<PathBuf> {
    let number = |digits: &str| {
        let is_plain = digits.len() == 5 && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse::<u32>().ok().filter(|_| is_plain)
    };
    let parts = || {
        let (name, ending) = path.file_name()?.to_str()?.rsplit_once('.')?;
        let (name, count) = name.rsplit_once("-of-")?;
        let (name, own) = name.rsplit_once('-')?;
        let all = 1..=number(count)?;
        let part = |at: u32| path.with_file_name(format!("{name}-{at:05}-of-{count}.{ending}"));
        all.contains(&number(own)?).then(|| all.map(part).collect())
    };
    parts().unwrap_or_else(|| vec![path.into()])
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
