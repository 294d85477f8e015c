//! What every step of loading needs: the settings, the cores, and somewhere to report to.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    rc::{Rc, Weak},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use memmap2::Mmap;

use crate::{
    config::{Config, Progress},
    error::{Error, ErrorKind, Result},
    files::create_parent,
    kernel::Cores,
};

pub struct Context {
    pub config: Config,
    pub cores: Rc<Cores>,
    /// Setting it ends a download or a quantisation that is under way.
    pub(super) closing: Arc<AtomicBool>,
    /// The file of quantised weights that was opened last.
    pub(super) last_packed: Cell<Option<PathBuf>>,
    /// The files of weights that are in use, so that the roles of one model share its pages.
    pub(super) mapped: RefCell<HashMap<PathBuf, Weak<Mmap>>>,
}

impl Context {
    pub fn report(&self, task: &str, done: u64, total: u64) -> Result<()> {
        (self.config.observer.0)(&Progress { task: task.into(), done, total });
        self.check_open()
    }

    /// Waits until no other process holds `path`, and holds it until the result is dropped.
    pub(super) fn wait_for(&self, path: &Path) -> Result<File> {
        let failure = |cause| Error::io("lock", path, cause);
        create_parent(path)?;
        let file = File::options().create(true).write(true).truncate(false).open(path);
        let file = file.map_err(failure)?;
        // The other may be fetching gigabytes, and a game must be able to quit meanwhile.
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => self.check_open()?,
                Err(TryLockError::Error(cause)) => return Err(failure(cause)),
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn check_open(&self) -> Result<()> {
        if self.closing.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Internal, "the engine was dropped while it loaded"));
        }
        Ok(())
    }
}
