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

pub struct PromptCache {
    pub folder: PathBuf,
    /// Names the weights, the shape and the vector code, each of which changes the numbers.
    pub model: String,
    pub limit_bytes: u64,
}

impl PromptCache {
    fn path(&self, tokens: &[u32]) -> PathBuf {
        self.folder
            .join(fingerprint([self.model.as_bytes(), bytemuck::cast_slice(tokens)].concat()))
            .with_extension("2.kv")
    }

    /// `None` if the prefix is not on disk, else whether it was sound.
    pub fn load(&self, tokens: &[u32], cache: &mut KvCache) -> Option<bool> {
        let path = self.path(tokens);
        let file = File::options().read(true).write(true).open(&path).ok()?;
        let _ = file.set_modified(SystemTime::now());
        let (mut saved, mut sum) = (CrcReader::new(BufReader::new(file)), [0; 4]);
        let read = cache
            .load(tokens.len(), &mut saved)
            .and_then(|()| saved.get_mut().read_exact(&mut sum));
        let is_sound = read.is_ok() && saved.crc().sum() == u32::from_le_bytes(sum);
        if !is_sound {
            tracing::warn!("{} is damaged, and is being made again", path.display());
        }
        Some(is_sound)
    }

    /// The file ends in a checksum.
    pub fn store(&self, tokens: &[u32], cache: &KvCache) {
        if let Some(room) = self.limit_bytes.checked_sub(cache.saved_bytes(tokens.len())) {
            self.shrink_to(room);
            let _ = write_whole(&self.path(tokens), |out| {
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
