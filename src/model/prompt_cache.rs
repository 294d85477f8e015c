//! Computed prompt prefixes on disk. It only saves time, so its failures are not errors.

use std::{
    fs::{self, File},
    io::{BufReader, Read, Write},
    path::PathBuf,
    time::SystemTime,
};

use flate2::{CrcReader, CrcWriter};

use crate::{
    files::{fingerprint, write_whole},
    kernel::KvCache,
};

/// The folder of prefixes, in the cache and beside a bundled model.
pub const PROMPTS: &str = "prompts";

pub struct PromptCache {
    pub folder: PathBuf,
    /// Prefixes that came with the model, which are only read.
    pub bundled: PathBuf,
    /// Names the weights and the shape, each of which changes the numbers.
    pub model: String,
    /// With none, `folder` is not used.
    pub limit_bytes: u64,
}

impl PromptCache {
    fn name(&self, tokens: &[u32]) -> String {
        fingerprint([self.model.as_bytes(), bytemuck::cast_slice(tokens)].concat()) + ".3.kv"
    }

    /// `None` if the prefix is not on disk, else whether it was sound.
    pub fn load(&self, tokens: &[u32], cache: &mut KvCache) -> Option<bool> {
        let name = self.name(tokens);
        let (own, bundled) = (self.folder.join(&name), self.bundled.join(&name));
        // The cache comes first, as it holds what stands in for a damaged file of the bundle.
        let cached =
            (self.limit_bytes > 0).then(|| File::options().read(true).write(true).open(&own));
        let (file, path) = match cached {
            Some(Ok(file)) => {
                let _ = file.set_modified(SystemTime::now());
                (file, own)
            }
            _ => (File::open(&bundled).ok()?, bundled),
        };
        let (mut saved, mut sum) = (CrcReader::new(BufReader::new(file)), [0; 4]);
        let read = cache
            .load(tokens.len(), &mut saved)
            .and_then(|()| saved.get_mut().read_exact(&mut sum));
        let is_sound = read.is_ok() && saved.crc().sum() == u32::from_le_bytes(sum);
        if is_sound {
            tracing::debug!("{} tokens were read from {}", tokens.len(), path.display());
        } else {
            tracing::warn!("{} is damaged, and is being made again", path.display());
        }
        Some(is_sound)
    }

    /// The file ends in a checksum.
    pub fn store(&self, tokens: &[u32], cache: &KvCache) {
        if let Some(room) = self.limit_bytes.checked_sub(cache.saved_bytes(tokens.len())) {
            self.shrink_to(room);
            let _ = write_whole(&self.folder.join(self.name(tokens)), |out| {
                let mut out = CrcWriter::new(out);
                cache.save(tokens.len(), &mut out)?;
                let sum = out.crc().sum();
                out.write_all(&sum.to_le_bytes())
            });
        }
    }

    /// Deletes the files that were used longest ago.
    fn shrink_to(&self, room: u64) {
        let about = |entry: fs::DirEntry| {
            let about = entry.metadata().ok()?;
            Some((about.modified().ok()?, about.len(), entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(about).collect();
        files.sort();
        let mut total = 0;
        for (_, size, path) in files.into_iter().rev() {
            total += size;
            if total > room {
                let _ = fs::remove_file(path);
            }
        }
    }
}
