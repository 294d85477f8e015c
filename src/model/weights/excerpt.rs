//! The few tensors that are read from a checkpoint at every start, which must outlast it.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::Checkpoint;
use crate::{
    error::{Error, Result},
    files::write_whole,
    model::{
        checksums::checksum,
        fetch::{Dropped, Snapshot, Source, remove_original},
    },
};

/// Whether a tensor is of the layers that follow a cross-encoder, which are not packed.
pub fn is_head(name: &str) -> bool {
    ["bert.pooler.", "classifier.", "qa_outputs."].iter().any(|module| name.starts_with(module))
}

/// An encoder's gains and biases, which an embedder's sample is taken from.
fn is_sampled(name: &str) -> bool {
    name.contains("LayerNorm") || name.contains("encoder.layer.") && name.ends_with(".bias")
}

/// Runs `read` on the checkpoint or, if that is dropped before or meanwhile, on its excerpt.
pub fn read_small<T>(source: &Source, read: impl Fn(&Checkpoint) -> Result<T>) -> Result<T> {
    let read = |source: &Source| read(&Checkpoint::open(source)?);
    read(source).or_else(|error| source.excerpt().map_or(Err(error), |excerpt| read(&excerpt)))
}

pub fn write_tensors(source: &Source, is_wanted: fn(&str) -> bool, path: &Path) -> Result<()> {
    let tensors = read_small(source, |checkpoint| {
        let mut tensors = Vec::new();
        for name in checkpoint.names().into_iter().filter(|name| is_wanted(name)) {
            tensors.extend(checkpoint.find(&name)?.map(|tensor| (name, tensor)));
        }
        Ok(tensors)
    })?;
    let bytes = safetensors::serialize(tensors, None)
        .map_err(|cause| Error::damaged(&source.path, cause))?;
    write_whole(path, |out| out.write_all(&bytes))
}

/// Leaves an excerpt in place of `files`. The caller holds the repository's lock.
pub fn drop_originals(
    source: &Source,
    snapshot: &Snapshot,
    files: &[PathBuf],
    purpose: String,
) -> Result<()> {
    let (stamp, excerpt) = (source.stamp()?, snapshot.excerpt());
    write_tensors(source, |name| is_head(name) || is_sampled(name), &excerpt)?;
    let excerpt_checksum =
        checksum(&excerpt).map_err(|cause| Error::io("read", &excerpt, cause))?;
    snapshot.note_dropped(&Dropped { stamp, excerpt_checksum, purpose })?;
    files.iter().try_for_each(|file| remove_original(file))
}
