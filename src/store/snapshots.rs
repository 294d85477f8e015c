//! Copies of a whole save, for a game's save slots.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::backup::Backup;

use super::{APPLICATION_ID, Store, not_a_save};
use crate::{
    error::{Error, ErrorKind, Result},
    files::create_parent,
};

/// A database beside another, removed with its log when dropped.
struct Scratch(PathBuf);

impl Scratch {
    fn beside(path: &Path) -> Self {
        Self(path.with_added_extension(format!("{:08x}.part", rand::random::<u32>())))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
        let _ = fs::remove_file(log(&self.0));
    }
}

fn log(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

impl Store {
    /// Refuses this save itself, another that is open, and a file that is no save.
    fn check_slot(&self, slot: &Path) -> Result<()> {
        if slot.canonicalize().ok() == self.path.canonicalize().ok() || log(slot).exists() {
            let message = format!(
                "{} is a save in use, or one that was not closed; choose another file for the snapshot",
                slot.display()
            );
            return Err(Error::new(ErrorKind::InUse, message));
        }
        let mut header = [0; 72];
        let file = fs::File::open(slot).map_err(|cause| Error::io("read", slot, cause))?;
        let is_save = file.take(72).read_exact(&mut header).is_ok()
            && header[68..] == APPLICATION_ID.to_be_bytes();
        if is_save { Ok(()) } else { Err(not_a_save(slot)) }
    }

    /// An earlier snapshot there is replaced only by a whole new one.
    pub fn snapshot(&self, slot: &Path) -> Result<()> {
        if slot.metadata().is_ok_and(|about| about.len() > 0) {
            self.check_slot(slot)?;
        }
        create_parent(slot)?;
        let scratch = Scratch::beside(slot);
        self.copy_into(&Self::open(&scratch.0)?)?;
        fs::rename(&scratch.0, slot).map_err(|cause| Error::io("write", slot, cause))
    }

    fn copy_into(&self, other: &Self) -> Result<()> {
        let copied = Backup::new(&self.connection.borrow(), &mut other.connection.borrow_mut())
            .and_then(|backup| backup.run_to_completion(i32::MAX, Duration::ZERO, None));
        other.sql(|_| copied)
    }

    /// The snapshot is only read: an older one is migrated in a copy.
    pub fn restore(&self, slot: &Path) -> Result<()> {
        self.check_slot(slot)?;
        let scratch = Scratch::beside(&self.path);
        let mut files = fs::File::open(slot)
            .and_then(|from| Ok((from, fs::File::create(&scratch.0)?)))
            .map_err(|cause| Error::io("copy", slot, cause))?;
        std::io::copy(&mut files.0, &mut files.1)
            .map_err(|cause| Error::io("copy", slot, cause))?;
        drop(files);
        let named = |error: Error| {
            Error::new(
                error.kind(),
                error
                    .to_string()
                    .replace(&scratch.0.display().to_string(), &slot.display().to_string()),
            )
        };
        let copy = Self::open(&scratch.0).map_err(named)?;
        let verdict: Vec<(String,)> = copy.rows("PRAGMA quick_check(1)", []).map_err(named)?;
        if verdict != [("ok".to_owned(),)] {
            return Err(Error::new(
                ErrorKind::Save,
                format!("the snapshot {} is damaged; choose another", slot.display()),
            ));
        }
        copy.copy_into(self)?;
        self.reset();
        self.load_clock()
    }
}
