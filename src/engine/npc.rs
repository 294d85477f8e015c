//! The handle to a live character.

use std::{sync::Arc, time::Instant};

use super::{Pending, Turn, seat::Task, worker::Link};
use crate::{
    Memory, MemoryId, NewMemory, Outcome, Recalled, Result, WriteBack,
    dialogue::{Mind, Models},
    model::Slot,
    store::MAX_MEMORY_CHARS,
    text::checked,
};

/// A character talking with one player. Every call returns at once, and calls take effect in order.
///
/// Dropping it in mid-talk loses nothing: the talk is written back when the NPC is next opened.
pub struct Npc {
    slot: Slot,
    link: Arc<Link>,
}

impl Npc {
    pub(super) fn new(slot: Slot, link: Arc<Link>) -> Self {
        Self { slot, link }
    }

    /// Says a line of at most 2,000 characters to the NPC.
    pub fn say(&self, line: &str) -> Turn {
        let (listener, turn) = Turn::new();
        self.queue(Task::Say { line: line.into(), listener, began: Instant::now() });
        turn
    }

    /// Ends the talk and writes it back as memories. The next line opens a new talk.
    pub fn end_talk(&self) -> Pending<WriteBack> {
        self.write_back(|mind| {
            mind.close_talk();
            Ok(())
        })
    }

    /// Writes back a talk held elsewhere, given as `Name: words`, a line each.
    pub fn learn(&self, transcript: &str) -> Pending<WriteBack> {
        let transcript = transcript.to_owned();
        self.write_back(move |mind| mind.save_transcript(&transcript))
    }

    /// Adds memories: all of them, or on an error none.
    pub fn remember(&self, memories: impl IntoIterator<Item = NewMemory>) -> Pending<Vec<Outcome>> {
        let new: Vec<_> = memories.into_iter().map(|memory| (memory, None)).collect();
        self.call(move |mind, models| mind.memories.add(models.embedder()?, &new))
    }

    /// The `top` memories that best fit `query`, however poorly.
    pub fn search(&self, query: &str, top: usize) -> Pending<Vec<Recalled>> {
        let query = checked("the query", query, MAX_MEMORY_CHARS);
        self.call(move |mind, models| {
            mind.memories.recall(models.embedder()?, &query?, top, f32::NEG_INFINITY)
        })
    }

    /// All that the NPC can recall with this player, oldest first.
    pub fn memories(&self) -> Pending<Vec<Memory>> {
        self.call(|mind, _| mind.memories.list())
    }

    /// Removes a memory, for all who shared it, and returns it.
    pub fn forget(&self, id: MemoryId) -> Pending<Memory> {
        self.call(move |mind, _| mind.forget(id))
    }

    fn write_back(
        &self,
        prepare: impl FnOnce(&mut Mind) -> Result<()> + Send + 'static,
    ) -> Pending<WriteBack> {
        let (report, pending) = Pending::new();
        self.queue(Task::WriteBack { prepare: Box::new(prepare), report: Some(report) });
        pending
    }

    fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Mind, &mut Models) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let (result, pending) = Pending::new();
        self.queue(Task::Call(Box::new(move |mind, models| drop(result.send(work(mind, models))))));
        pending
    }

    fn queue(&self, task: Task) {
        let slot = self.slot;
        self.link.send(move |worker| worker.queue(slot, task));
    }
}

impl Drop for Npc {
    fn drop(&mut self) {
        let slot = self.slot;
        self.link.send(move |worker| worker.leave(slot));
    }
}

impl std::fmt::Debug for Npc {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Npc").finish_non_exhaustive()
    }
}
