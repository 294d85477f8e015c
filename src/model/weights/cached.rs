//! The packed files of the cache folder, and the record beside each of what it was made from.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use super::{Adapter, Plan, Use, label::LAYOUT};
use crate::{
    config::Config,
    error::Result,
    files::fingerprint,
    model::{
        checksums::is_sound,
        fetch::{ModelInfo, Snapshot, Source},
    },
};

pub const PACKED: &str = "packed";
pub const CHECKSUM: &str = "crc";
pub const RECORD: &str = "json";

pub fn folder(config: &Config) -> PathBuf {
    config.cache_dir.join("weights")
}

/// Held by whoever writes or removes packed files.
pub fn lock_file(config: &Config) -> PathBuf {
    config.cache_dir.join("weights.lock")
}

pub fn stem_of(entry: &ModelInfo) -> String {
    entry.name.replace('.', "_")
}

pub fn path_of(source: &Source, fingerprint: &str, config: &Config) -> PathBuf {
    let name = source.name.rsplit(['/', '\\']).flat_map(str::chars).take(24);
    let stem =
        source.entry.map_or_else(|| name.filter(char::is_ascii_alphanumeric).collect(), stem_of);
    folder(config).join(format!("{stem}-{fingerprint}.{PACKED}"))
}

pub fn has_its_checksum(path: &Path, config: &Config) -> bool {
    let sum = fs::read_to_string(path.with_extension(CHECKSUM)).ok();
    sum.and_then(|sum| sum.parse().ok()).is_some_and(|sum| is_sound(path, sum, config))
}

/// The time of its file is the last use, as touching the packed file would have that read again.
#[derive(Serialize, Deserialize)]
pub struct Record {
    path: PathBuf,
    pub snapshot: Option<Snapshot>,
    pub stamp: String,
    pub layout: u32,
    /// What a user chooses, the quantisation and the adapter, without what a release may change.
    settings: String,
}

impl Record {
    pub fn new(source: &Source, plan: &Plan) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let matrices = plan.weights.iter().filter(|weight| weight.role != Use::Vector);
        let formats: BTreeSet<String> =
            matrices.map(|weight| format!("{:?} {:?}", weight.role, weight.format)).collect();
        let built_in = Adapter::built_in(source).map(|adapter| adapter.name);
        let adapter = match plan.adapter.as_ref().map(|adapter| &adapter.name) {
            name if name == built_in.as_ref() => "default".into(),
            Some(folder) => real(Path::new(folder)).display().to_string(),
            None => "none".into(),
        };
        Ok(Self {
            path: std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone()),
            snapshot: source.snapshot.clone(),
            stamp: source.stamp()?,
            layout: LAYOUT,
            settings: format!("{}; {adapter}", Vec::from_iter(formats).join(", ")),
        })
    }

    pub fn source(&self) -> Source {
        let (name, path) = (self.path.display().to_string(), self.path.clone());
        Source { name, path, entry: None, snapshot: self.snapshot.clone() }
    }

    /// Whether both are of one model, at whatever revision, and of the same settings.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|record| {
            record.snapshot.as_ref().map_or(&record.path, |snapshot| &snapshot.repository.root)
        });
        own == others && self.settings == other.settings
    }

    /// Tells packing for the same use again from packing for a second use.
    pub fn purpose(&self, config: &Config) -> String {
        fingerprint(format!("{} {}", config.cache_dir.display(), self.settings))
    }

    /// A cache that cannot be written to still serves.
    pub fn note_use(&self, packed: &Path) {
        let path = packed.with_extension(RECORD);
        let Ok(text) = serde_json::to_vec(self) else { return };
        let _ = if fs::read(&path).is_ok_and(|held| held == text) {
            let file = File::options().write(true).open(&path);
            file.and_then(|file| file.set_modified(SystemTime::now()))
        } else {
            fs::write(&path, text)
        };
    }
}

pub struct Cached {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_use: SystemTime,
    /// The first releases wrote none.
    pub record: Option<Record>,
}

impl Cached {
    /// The longest unused first.
    pub fn all(config: &Config) -> Vec<Self> {
        let packed = files(config).filter(|path| path.extension().is_some_and(|end| end == PACKED));
        let mut all = Vec::from_iter(packed.filter_map(Self::read));
        all.sort_by_key(|cached| cached.last_use);
        all
    }

    fn read(path: PathBuf) -> Option<Self> {
        let (about, record) = (fs::metadata(&path).ok()?, path.with_extension(RECORD));
        let last_use = fs::metadata(&record).as_ref().unwrap_or(&about).modified().ok()?;
        let record = fs::read(record).ok().and_then(|text| serde_json::from_slice(&text).ok());
        Some(Self { path, bytes: about.len(), last_use, record })
    }

    pub fn stem(&self) -> Option<&str> {
        name_parts(&self.path).map(|(stem, _)| stem)
    }

    /// Two names of one model lead to two files with the same fingerprint.
    pub fn fingerprint(&self) -> Option<&str> {
        name_parts(&self.path).map(|(_, fingerprint)| fingerprint)
    }
}

/// The model's part of a file's name, and the fingerprint.
fn name_parts(path: &Path) -> Option<(&str, &str)> {
    let (stem, hash) = path.file_name()?.to_str()?.split_once('.')?.0.rsplit_once('-')?;
    (hash.len() == fingerprint("").len() && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then_some((stem, hash))
}

/// The files that are ours by their names. The cache folder may be one that a user keeps others in.
pub fn files(config: &Config) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder(config)).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| name_parts(path).is_some())
}
