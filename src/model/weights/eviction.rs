//! Which files of the cache of packed weights are no longer worth their space.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;

use super::{
    cached::{self, CHECKSUM, Cached, PACKED, RECORD, Record},
    label::LAYOUT,
};
use crate::{
    config::Config,
    error::{Error, Result},
    model::checksums::forget,
};

/// Up to this many bytes of packed files, those that are merely unused stay until `models prune`.
const BUDGET: u64 = 8_000_000_000;
const LONG_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// Of a packing that was cut off.
    Leftover,
    /// Its checkpoint has changed, or a newer file serves the same model and settings.
    Superseded,
    /// Its checkpoint is gone.
    Orphaned,
    Unused,
    /// A download that is packed already.
    #[cfg(feature = "cli")]
    Original,
}

pub struct Surplus {
    pub path: PathBuf,
    pub bytes: u64,
    pub reason: Reason,
}

impl Surplus {
    /// Windows refuses while a program has the file mapped, and it then stays whole and usable.
    pub fn remove(&self, config: &Config) -> Result<()> {
        fs::remove_file(&self.path).map_err(|cause| Error::io("remove", &self.path, cause))?;
        if self.reason != Reason::Leftover {
            forget(&self.path, config);
            for ending in [CHECKSUM, RECORD] {
                let _ = fs::remove_file(self.path.with_extension(ending));
            }
        }
        Ok(())
    }
}

/// Frees space around a packing. The caller holds the cache's lock.
pub fn evict(config: &Config, in_use: &Path) {
    for surplus in surplus(config, false, &[]).iter().filter(|surplus| surplus.path != in_use) {
        let Surplus { path, bytes, reason } = surplus;
        match surplus.remove(config) {
            Ok(()) => tracing::debug!("removed {} ({reason:?}, {bytes} bytes)", path.display()),
            Err(error) => tracing::debug!("{error}"),
        }
    }
}

/// The caller holds the cache's lock, so a half-written file has no writer. `bare` names the
/// models that are losing their originals.
pub fn surplus(config: &Config, is_thorough: bool, bare: &[String]) -> Vec<Surplus> {
    let is_leftover = |path: &PathBuf| match path.extension().and_then(|ending| ending.to_str()) {
        Some("part" | "partial") => true,
        Some(CHECKSUM | RECORD) => !path.with_extension(PACKED).exists(),
        _ => false,
    };
    let leftover = |path: PathBuf| {
        Some(Surplus { bytes: fs::metadata(&path).ok()?.len(), path, reason: Reason::Leftover })
    };
    let mut found = Vec::from_iter(cached::files(config).filter(is_leftover).filter_map(leftover));

    let all = Cached::all(config);
    let is_precious = |cached: &Cached| {
        bare.iter().any(|stem| cached.stem() == Some(stem)) || saves_a_download(cached, &all)
    };
    let stale = Vec::from_iter(all.iter().map(|cached| {
        match &cached.record {
            Some(record) => staleness(cached, record, &all, is_thorough),
            // Only its name and size tell its settings, which is too little to act on unasked.
            None => (is_thorough && has_twin(cached, &all) && !is_precious(cached))
                .then_some(Reason::Superseded),
        }
    }));
    let sound = all.iter().zip(&stale).filter(|(_, reason)| reason.is_none());
    let mut total: u64 = sound.map(|(cached, _)| cached.bytes).sum();
    for (cached, mut reason) in all.iter().zip(stale) {
        if reason.is_none()
            && (is_thorough || total > BUDGET)
            && cached.last_use.elapsed().is_ok_and(|idle| idle > LONG_UNUSED)
            && !is_precious(cached)
        {
            (reason, total) = (Some(Reason::Unused), total - cached.bytes);
        }
        let (path, bytes) = (cached.path.clone(), cached.bytes);
        found.extend(reason.map(|reason| Surplus { path, bytes, reason }));
    }
    found
}

fn of_this_layout(all: &[Cached]) -> impl Iterator<Item = (&Cached, &Record)> {
    let recorded = all.iter().filter_map(|cached| Some((cached, cached.record.as_ref()?)));
    recorded.filter(|(_, record)| record.layout == LAYOUT)
}

fn has_twin(cached: &Cached, all: &[Cached]) -> bool {
    of_this_layout(all)
        .any(|(other, _)| (other.stem(), other.bytes) == (cached.stem(), cached.bytes))
}

fn staleness(
    cached: &Cached,
    record: &Record,
    all: &[Cached],
    is_thorough: bool,
) -> Option<Reason> {
    // A newer layout is left to the newer Townsfolk, or the two would undo each other's work.
    let is_replaced = of_this_layout(all).any(|(other, newer)| {
        newer.is_like(record)
            && other.fingerprint() != cached.fingerprint()
            && (LAYOUT, other.last_use) > (record.layout, cached.last_use)
    });
    match record.source().stamp() {
        _ if is_replaced => Some(Reason::Superseded),
        Ok(stamp) => (stamp != record.stamp).then_some(Reason::Superseded),
        Err(_) => (is_thorough && !is_hub_away(record)).then_some(Reason::Orphaned),
    }
}

/// As on a drive that is unplugged.
fn is_hub_away(record: &Record) -> bool {
    let hub = record.snapshot.as_ref().and_then(|snapshot| snapshot.repository.root.parent());
    hub.is_some_and(|hub| !hub.is_dir())
}

fn saves_a_download(cached: &Cached, all: &[Cached]) -> bool {
    let lacks_originals =
        |record: &Record| record.snapshot.is_some() && !record.source().has_weights();
    let namesakes = all.iter().filter(|other| other.stem() == cached.stem());
    match &cached.record {
        Some(record) => lacks_originals(record),
        None => namesakes.filter_map(|other| other.record.as_ref()).any(lacks_originals),
    }
}
