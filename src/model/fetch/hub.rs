//! The layout of the standard Hugging Face cache, shared with the Python tools.

use std::{fs, path::PathBuf};

use crate::files::env_path;

pub struct Repository {
    pub id: String,
    pub root: PathBuf,
}

/// The folder that holds the cache and the login token.
pub fn home() -> PathBuf {
    env_path("HF_HOME").unwrap_or_else(|| {
        let fallback = || dirs::home_dir().unwrap_or_else(std::env::temp_dir).join(".cache");
        env_path("XDG_CACHE_HOME").unwrap_or_else(fallback).join("huggingface")
    })
}

/// Whether `name` can be one part of a path without leaving its folder.
pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

impl Repository {
    pub fn new(id: &str) -> Self {
        let cache = env_path("HF_HUB_CACHE").or_else(|| env_path("HUGGINGFACE_HUB_CACHE"));
        let root = cache
            .unwrap_or_else(|| home().join("hub"))
            .join(format!("models--{}", id.replace('/', "--")));
        Self { id: id.into(), root }
    }

    pub fn is_id(name: &str) -> bool {
        name.split_once('/')
            .is_some_and(|(owner, model)| is_plain_name(owner) && is_plain_name(model))
    }

    /// The lock that the Python tools too hold while they fetch a blob.
    #[cfg(feature = "download")]
    pub fn lock_file(&self, hash: &str) -> PathBuf {
        let name = self.root.file_name().unwrap_or_default();
        self.root.with_file_name(".locks").join(name).join(format!("{hash}.lock"))
    }

    /// The folder of the main branch as last fetched.
    pub fn snapshot(&self) -> Option<PathBuf> {
        let commit = fs::read_to_string(self.root.join("refs/main")).ok()?;
        is_plain_name(commit.trim()).then(|| self.root.join("snapshots").join(commit.trim()))
    }
}
