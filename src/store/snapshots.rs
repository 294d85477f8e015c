//! Copies of a whole save, for a game's save slots.

use std::{fs, io::Read, path::Path, time::Duration};

use rusqlite::backup::Backup;

use super::{
    Store,
    faults::{not_a_save, read_only},
    open::{APPLICATION_ID, log_of},
};
use crate::{
    error::{Error, ErrorKind, Result},
    files::{create_parent, identity, rename},
};

impl Store {
    /// Refuses this save itself, another that is open, and a file that is no save.
    fn check_slot(&self, slot: &Path) -> Result<()> {
        if identity(slot) == identity(&self.path) || log_of(slot).exists() {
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
        self.snapshot_with(slot, |_| Ok(()))
    }

    /// The same, with `change` made to the copy.
    pub(super) fn snapshot_with(
        &self,
        slot: &Path,
        change: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        if slot.metadata().is_ok_and(|about| about.len() > 0) {
            self.check_slot(slot)?;
        }
        create_parent(slot)?;
        let unwritten = |cause| Error::io("write", slot, cause);
        let beside = std::path::absolute(slot).map_err(unwritten)?.with_file_name("");
        let folder = tempfile::tempdir_in(beside).map_err(unwritten)?;
        let partial = folder.path().join("snapshot");
        let copy = Self::connect(&partial, slot)?;
        self.copy_into(&copy).and_then(|()| change(&copy))?;
        drop(copy);
        rename(&partial, slot).map_err(unwritten)
    }

    fn copy_into(&self, other: &Self) -> Result<()> {
        let copied = Backup::new(&self.connection.borrow(), &mut other.connection.borrow_mut())
            .and_then(|backup| backup.run_to_completion(i32::MAX, Duration::ZERO, None));
        other.sql(|_| copied)?;
        other.run("DELETE FROM checksum", [])
    }

    pub fn restore(&self, slot: &Path) -> Result<()> {
        if self.copy.is_some() {
            return Err(read_only(&self.path));
        }
        self.check_slot(slot)?;
        Self::open_copy(slot)?.copy_into(self)?;
        self.reset();
        self.load_clock()
    }
}
