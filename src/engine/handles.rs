//! Handles to work on the engine's thread, which a game polls and a script waits on.

use std::{
    sync::{
        Mutex, PoisonError,
        mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    },
    time::Duration,
};

use crate::error::{Error, ErrorKind, Result};

pub(super) fn lost() -> Error {
    Error::new(
        ErrorKind::Internal,
        "the engine gave this work up; the save is safe, so try again, and report it if it recurs",
    )
}

/// Messages up to a last one. The mutex is never locked: it makes the handles `Sync`, as game
/// engines ask of their components.
#[derive(Debug)]
pub(super) struct Inbox<T>(Option<Mutex<Receiver<T>>>);

impl<T> Inbox<T> {
    pub fn new(receiver: Receiver<T>) -> Self {
        Self(Some(Mutex::new(receiver)))
    }

    pub fn is_over(&self) -> bool {
        self.0.is_none()
    }

    pub fn receive(
        &mut self,
        patience: Duration,
        if_lost: fn() -> T,
        is_last: fn(&T) -> bool,
    ) -> Option<T> {
        let receiver = self.0.as_mut()?.get_mut().unwrap_or_else(PoisonError::into_inner);
        let message = match receiver.recv_timeout(patience) {
            Err(RecvTimeoutError::Timeout) => return None,
            received => received.unwrap_or_else(|_| if_lost()),
        };
        self.0.take_if(|_| is_last(&message));
        Some(message)
    }
}

/// A result that is on its way. The work is done whether or not it is waited for.
#[derive(Debug)]
#[must_use = "an error would go unseen"]
pub struct Pending<T>(Inbox<Result<T>>);

impl<T> Pending<T> {
    pub(super) fn new() -> (Sender<Result<T>>, Self) {
        let (sender, receiver) = channel();
        (sender, Self(Inbox::new(receiver)))
    }

    /// The result, once and as soon as it is there. Never waits.
    pub fn poll(&mut self) -> Option<Result<T>> {
        self.0.receive(Duration::ZERO, || Err(lost()), |_| true)
    }

    /// Waits for the result.
    pub fn wait(mut self) -> Result<T> {
        let result = self.0.receive(Duration::MAX, || Err(lost()), |_| true);
        result.unwrap_or_else(|| Err(Error::input("`poll` has already returned this result")))
    }
}
