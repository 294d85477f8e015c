//! Handles to work on the engine's thread, which a game polls and a script waits on.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, RecvTimeoutError, Sender, channel},
    },
    time::Duration,
};

use crate::{Action, Error, ErrorKind, Reply, Result, Trade};

pub(super) fn lost() -> Error {
    Error::new(
        ErrorKind::Internal,
        "the engine gave this work up; the save is safe, so try again, and report it if it recurs",
    )
}

/// Messages up to a last one. The mutex is never locked: it makes the handles `Sync`, as game
/// engines ask of their components.
#[derive(Debug)]
struct Inbox<T>(Option<Mutex<Receiver<T>>>);

impl<T> Inbox<T> {
    fn new(receiver: Receiver<T>) -> Self {
        Self(Some(Mutex::new(receiver)))
    }

    fn receive(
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

/// Something that happened in a turn. The last event is `Done` or `Failed`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Event {
    /// More of the reply, to append to what came before. It is never taken back.
    Text(String),
    /// The engine's verdict on a trade. It comes before any text, and is saved already.
    Trade(Trade),
    /// Its verdict on a declared action, likewise.
    Action(Action),
    /// A gesture from the persona's `cues`.
    Cue(String),
    /// The reply is complete and saved.
    Done(Reply),
    /// There is no reply, or no more of it. After an [`ErrorKind::Input`] the talk goes on.
    Failed(Error),
}

/// A reply being spoken. Iterating waits for each [`Event`]. Dropping it cancels the reply.
#[derive(Debug)]
#[must_use = "dropping a turn cancels it"]
pub struct Turn {
    events: Inbox<Event>,
    cancelled: Arc<AtomicBool>,
}

/// The engine's end of a [`Turn`].
pub(super) struct Listener {
    events: Sender<Event>,
    cancelled: Arc<AtomicBool>,
}

impl Listener {
    pub fn send(&self, event: Event) {
        // A dropped turn has nobody to tell.
        let _ = self.events.send(event);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn has_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl Turn {
    pub(super) fn new() -> (Listener, Self) {
        let ((events, receiver), cancelled) = (channel(), Arc::new(AtomicBool::new(false)));
        (
            Listener { events, cancelled: Arc::clone(&cancelled) },
            Self { events: Inbox::new(receiver), cancelled },
        )
    }

    /// The next event, if there is one yet. Never waits.
    pub fn poll(&mut self) -> Option<Event> {
        self.poll_for(Duration::ZERO)
    }

    /// The next event, waiting for it at most `patience`.
    pub fn poll_for(&mut self, patience: Duration) -> Option<Event> {
        self.events.receive(
            patience,
            || Event::Failed(lost()),
            |event| matches!(event, Event::Done(_) | Event::Failed(_)),
        )
    }

    /// Stops the reply. `Done` still follows, with what had been said.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Waits for the whole reply.
    pub fn wait(self) -> Result<Reply> {
        self.stream(|_| {})
    }

    /// Waits for the whole reply, and gives `show` each piece of it as it comes.
    pub fn stream(self, mut show: impl FnMut(&str)) -> Result<Reply> {
        for event in self {
            match event {
                Event::Text(text) => show(&text),
                Event::Done(reply) => return Ok(reply),
                Event::Failed(error) => return Err(error),
                Event::Trade(_) | Event::Action(_) | Event::Cue(_) => {}
            }
        }
        Err(Error::input("this turn's last event has already been taken"))
    }
}

impl Iterator for Turn {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        self.poll_for(Duration::MAX)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.cancel();
    }
}
