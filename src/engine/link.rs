//! The callers' end of the worker: starts its thread, sends it commands, and stops it.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
        mpsc::{Sender, channel},
    },
    thread::{self, JoinHandle, ThreadId},
};

use super::{
    handles::{Pending, lost},
    worker::{Command, Worker},
};
use crate::{error::Result, model::Slot, model_set::Models, sync::locked};

/// Dropping it stops the thread, within one step of a model.
pub struct Link {
    pub commands: Sender<Command>,
    slots: AtomicU64,
    pub stopper: Arc<Stopper>,
}

/// Ends the thread whatever handles are left, which closes its saves.
pub struct Stopper {
    commands: Sender<Command>,
    closing: Arc<AtomicBool>,
    worker: ThreadId,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Stopper {
    /// Every caller waits until the thread has ended.
    pub fn stop(&self) {
        self.closing.store(true, Ordering::Relaxed);
        let _ = self.commands.send(Box::new(|_| {}));
        // The last handle can die on the worker itself, inside a result that nobody took.
        if self.worker != thread::current().id() {
            locked(&self.thread).take().map(JoinHandle::join);
        }
    }
}

impl Link {
    pub fn spawn(
        make_models: impl FnOnce(Arc<AtomicBool>) -> Result<Models> + Send + 'static,
    ) -> Result<Self> {
        let ((commands, inbox), (started, pending)) = (channel::<Command>(), Pending::new());
        let closing = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&closing);
        let body = move || match make_models(Arc::clone(&flag)) {
            Ok(models) => {
                let _ = started.send(Ok(()));
                Worker::new(models).run(&inbox, &flag);
            }
            Err(error) => drop(started.send(Err(error))),
        };
        let thread =
            thread::Builder::new().name("townsfolk".into()).spawn(body).map_err(|_| lost())?;
        pending.wait()?;
        let stopper = Stopper {
            commands: commands.clone(),
            closing,
            worker: thread.thread().id(),
            thread: Mutex::new(Some(thread)),
        };
        Ok(Self { commands, slots: AtomicU64::new(1), stopper: Arc::new(stopper) })
    }

    pub fn new_slot(&self) -> Slot {
        Slot(self.slots.fetch_add(1, Ordering::Relaxed))
    }

    /// If the worker is gone the command is dropped, and whoever waits on it is told so.
    pub fn send(&self, command: impl FnOnce(&mut Worker) + Send + 'static) {
        let _ = self.commands.send(Box::new(command));
    }

    pub fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let (result, pending) = Pending::new();
        self.send(move |worker| drop(result.send(work(worker))));
        pending
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.stopper.stop();
    }
}
