//! What every step of loading needs: the settings, the cores, and somewhere to report to.

use std::{
    cell::Cell,
    path::PathBuf,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    config::{Config, Progress},
    error::{Error, ErrorKind, Result},
    kernel::Cores,
};

pub struct Context {
    pub config: Config,
    pub cores: Rc<Cores>,
    /// Setting it ends a download or a quantisation that is under way.
    pub(super) closing: Arc<AtomicBool>,
    /// The file of quantised weights that was opened last.
    pub(super) last_packed: Cell<Option<PathBuf>>,
}

impl Context {
    pub fn report(&self, task: &str, done: u64, total: u64) -> Result<()> {
        (self.config.observer.0)(&Progress { task: task.into(), done, total });
        if self.closing.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Internal, "the engine was dropped while it loaded"));
        }
        Ok(())
    }
}
