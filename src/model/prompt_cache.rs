//! Computed prompt prefixes on disk. It only saves time, so its failures are not errors.

use std::{
    fs::{self, File},
    io::BufReader,
    path::PathBuf,
    time::SystemTime,
};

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
            .with_extension("kv")
    }

    /// `None` if the prefix is not on disk, else whether it was read whole.
    pub fn load(&self, tokens: &[u32], cache: &mut KvCache) -> Option<bool> {
        let file = File::options().read(true).write(true).open(self.path(tokens)).ok()?;
        if file.metadata().ok()?.len() != cache.saved_bytes(tokens.len()) {
            return None;
        }
        let _ = file.set_modified(SystemTime::now());
        Some(cache.load(tokens.len(), &mut BufReader::new(file)).is_ok())
    }

    pub fn store(&self, tokens: &[u32], cache: &KvCache) {
        if let Some(room) = self.limit_bytes.checked_sub(cache.saved_bytes(tokens.len())) {
            self.shrink_to(room);
            let _ = write_whole(&self.path(tokens), |out| cache.save(tokens.len(), out));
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
