//! Removes a hub model's original weights, and remembers what a start must still know of them.
//!
//! The hub cache is shared, so a file counts as borrowed, and goes unasked, only if Townsfolk
//! fetched that very file in order to pack it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::hub::Snapshot;
use crate::{
    error::{Error, Result},
    files::write_whole,
};

/// Written before any file is removed, and kept if the files come back.
#[derive(Serialize, Deserialize)]
pub struct Dropped {
    /// The stamp that the weights had, which the names of their packed files are made from.
    pub stamp: String,
    pub excerpt_checksum: u32,
    /// The cache folder and the settings that they were packed for.
    pub purpose: String,
}

/// Tells a file from a later download of the same bytes, and outlasts a rename.
fn identity(file: &Path) -> io::Result<String> {
    let about = fs::metadata(file)?;
    let changed = about.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
    Ok(format!("{} {}", about.len(), changed.as_nanos()))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

impl Snapshot {
    /// A checkpoint of the few small tensors that are read at every start.
    pub fn excerpt(&self) -> PathBuf {
        self.notes().join("model.safetensors")
    }

    pub fn dropped(&self) -> Option<Dropped> {
        serde_json::from_slice(&fs::read(self.notes().join("dropped.json")).ok()?).ok()
    }

    pub fn note_dropped(&self, dropped: &Dropped) -> Result<()> {
        write_whole(&self.notes().join("dropped.json"), |out| {
            Ok(serde_json::to_writer(out, dropped)?)
        })
    }

    fn marks(&self) -> PathBuf {
        self.notes().join("borrowed")
    }

    /// `arrived` is about to become this snapshot's `file`.
    #[cfg(feature = "download")]
    pub fn mark_borrowed(&self, file: &str, arrived: &Path) -> Result<()> {
        let mark = self.marks().join(file);
        crate::files::create_parent(&mark)?;
        let written = identity(arrived).and_then(|identity| fs::write(&mark, identity));
        written.map_err(|cause| Error::io("write", &mark, cause))
    }

    pub fn borrowed(&self) -> Vec<PathBuf> {
        let borrowed = |mark: PathBuf| {
            let file = self.folder().join(mark.file_name()?);
            (fs::read_to_string(mark).ok()? == identity(&file).ok()?).then_some(file)
        };
        entries(&self.marks()).filter_map(borrowed).collect()
    }

    pub fn clear_marks(&self) {
        // Most snapshots have none.
        let _ = fs::remove_dir_all(self.marks());
    }

    /// Whether removing `file` would take nothing from another revision, or from outside the cache.
    pub fn holds_alone(&self, file: &Path) -> bool {
        let root = &self.repository.root;
        let (Ok(real), Ok(real_root)) = (file.canonicalize(), root.canonicalize()) else {
            return false;
        };
        let mut waiting = vec![root.join("snapshots")];
        while let Some(path) = waiting.pop() {
            if !path.is_symlink() {
                waiting.extend(entries(&path));
            } else if path != file && path.canonicalize().is_ok_and(|other| other == real) {
                return false;
            }
        }
        real.starts_with(real_root)
    }
}

/// Removes a snapshot's link and its blob or, where links are not to be had, the file itself.
pub fn remove_original(file: &Path) -> Result<()> {
    // The blob goes first: a kill then leaves a dead link, which takes no space.
    let removed = file.canonicalize().and_then(fs::remove_file);
    removed.map_err(|cause| Error::io("remove", file, cause))?;
    let _ = fs::remove_file(file);
    Ok(())
}
