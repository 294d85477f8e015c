//! The handle to a live character.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::Arc,
    time::{Instant, SystemTime},
};

use super::{Pending, Turn, seat::Task, worker::Link};
use crate::{
    Counter, Deal, Item, Memory, MemoryId, NewMemory, Outcome, Recalled, Relationship, Result,
    Trade, Value, WriteBack,
    dialogue::{Asked, Mind},
    model::{Models, Slot},
    store::{MAX_MEMORY_CHARS, MAX_NAME_CHARS},
    text::checked,
};

/// A character talking with one player. Every call returns at once, and calls take effect in order.
///
/// Dropping it in mid-talk loses nothing: the talk is written back when the NPC is next opened.
pub struct Npc {
    pub(super) slot: Slot,
    link: Arc<Link>,
}

impl Npc {
    pub(super) fn new(link: Arc<Link>) -> Self {
        Self { slot: link.new_slot(), link }
    }

    /// Says a line of at most 2,000 characters to the NPC.
    pub fn say(&self, line: &str) -> Turn {
        self.turn(Some(line.into()))
    }

    /// Has the NPC speak unasked: on what it last observed or overheard, or else a greeting that
    /// fits the relationship. Such a reply gives way to those that answer a player.
    pub fn speak_first(&self) -> Turn {
        self.turn(None)
    }

    /// Tells the NPC what it has just seen, such as "Rowan stole an apple." It remembers that.
    pub fn observe(&self, event: &str) -> Pending<()> {
        let event = event.to_owned();
        self.call(move |mind, models| mind.observe(&event, models))
    }

    fn turn(&self, line: Option<String>) -> Turn {
        let (listener, turn) = Turn::new(self.slot, self.link.commands.clone());
        self.queue(Task::Say(
            Asked { id: listener.id, line, began: Instant::now(), is_forbidden: false },
            listener,
        ));
        turn
    }

    /// Puts the NPC in a scene, or with `None` takes it out. NPCs of one scene, save and player
    /// speak one at a time, and hear each other's talk.
    pub fn set_scene(&self, scene: Option<&str>) -> Pending<()> {
        let scene =
            scene.map(|scene| checked("the scene's name", scene, MAX_NAME_CHARS)).transpose();
        self.call(move |mind, _| scene.map(|scene| mind.scene = scene))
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
        let new: Vec<NewMemory> = memories.into_iter().collect();
        self.call(move |mind, models| mind.remember(&new, models))
    }

    /// The `top` memories that best fit `query`, however poorly.
    pub fn search(&self, query: &str, top: usize) -> Pending<Vec<Recalled>> {
        let query = checked("the query", query, MAX_MEMORY_CHARS);
        self.call(move |mind, models| {
            let weights = models.loader.config.weights;
            mind.memories.search(models, &query?, top, weights)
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

    /// Changes a memory's text, its rating or both, and returns it. The persona's are edited in its file.
    pub fn edit(&self, id: MemoryId, text: Option<&str>, rating: Option<u8>) -> Pending<Memory> {
        let text = text.map(str::to_owned);
        self.call(move |mind, _| mind.edit(id, text.as_deref(), rating))
    }

    /// Removes this NPC's memories of the player, with their talks, deals and relationship, and
    /// says how many memories that was. The player keeps their purse and goods.
    pub fn forget_player(&self) -> Pending<usize> {
        self.call(|mind, _| mind.forget_player())
    }

    /// The same as [`memories`](Self::memories), with those that were replaced.
    pub fn history(&self) -> Pending<Vec<Memory>> {
        self.call(|mind, _| mind.memories.history())
    }

    /// The history, but for the persona's memories, as JSON lines.
    pub fn export(&self) -> Pending<String> {
        self.call(|mind, _| mind.memories.export())
    }

    /// Stores exported lines, all or none, and says how many were not there already.
    pub fn import(&self, lines: &str) -> Pending<usize> {
        let lines = lines.to_owned();
        self.call(move |mind, _| mind.import(&lines))
    }

    /// Copies the whole save, with all its NPCs, to the file `slot`.
    pub fn snapshot(&self, slot: impl AsRef<Path>) -> Pending<()> {
        let slot = slot.as_ref().to_owned();
        self.call(move |mind, _| mind.memories.store.snapshot(&slot))
    }

    /// Makes the whole save what it was at a snapshot. Every talk in it ends.
    pub fn restore(&self, slot: impl AsRef<Path>) -> Pending<()> {
        let slot = slot.as_ref().to_owned();
        self.call(move |mind, _| mind.memories.store.restore(&slot))
    }

    /// Sets the save's clock, which dates memories and ages them. It stands until it is set again.
    pub fn set_time(&self, time: SystemTime) -> Pending<()> {
        self.call(move |mind, _| mind.memories.store.set_clock(time))
    }

    /// How the NPC stands with the player.
    pub fn relationship(&self) -> Pending<Relationship> {
        self.call(|mind, _| mind.relationship())
    }

    /// The game state that conditions read.
    pub fn state(&self) -> Pending<BTreeMap<String, Value>> {
        self.call(|mind, _| mind.state())
    }

    /// Sets a value for this player, with every NPC in the save; or `affinity`, with this one.
    pub fn set_state(&self, key: &str, value: impl Into<Value>) -> Pending<()> {
        let (key, value) = (key.to_owned(), value.into());
        self.call(move |mind, _| mind.set_state(&key, &value))
    }

    /// The shop's stock, and the player's purse and goods.
    pub fn counter(&self) -> Pending<Counter> {
        self.call(|mind, _| mind.till.counter())
    }

    /// Every deal between this NPC and this player, oldest first.
    pub fn ledger(&self) -> Pending<Vec<Deal>> {
        self.call(|mind, _| mind.memories.store.ledger(&mind.memories.owner))
    }

    /// Sets the player's money, in this shop's currency, for every shop that takes it.
    pub fn set_purse(&self, amount: u64) -> Pending<()> {
        self.call(move |mind, _| mind.till.set_purse(amount))
    }

    /// Sets all that the player carries, as names and counts.
    pub fn set_goods(
        &self,
        goods: impl IntoIterator<Item = (impl Into<String>, u64)>,
    ) -> Pending<()> {
        let goods: Vec<(String, u64)> =
            goods.into_iter().map(|(name, count)| (name.into(), count)).collect();
        self.call(move |mind, _| mind.till.set_goods(&goods))
    }

    /// Replaces the persona's items while this NPC is open. Their stock is saved.
    pub fn set_items(&self, items: impl IntoIterator<Item = Item>) -> Pending<()> {
        let items: Vec<Item> = items.into_iter().collect();
        self.call(move |mind, _| mind.till.set_items(&items))
    }

    /// Has `forbids` asked, on the engine's thread, before each offer and each deal. True refuses it.
    pub fn set_veto(&self, forbids: impl FnMut(&Trade) -> bool + Send + 'static) {
        self.queue(Task::Call(Box::new(|mind, _| mind.till.veto = Some(Box::new(forbids)))));
    }

    /// A veto with no callback: each offer and each deal first comes as an
    /// [`Event::Proposal`](crate::Event::Proposal), and waits for [`Turn::decide`].
    pub fn ask_before_deals(&self, ask: bool) -> Pending<()> {
        self.call(move |mind, _| {
            mind.till.asks_first = ask;
            Ok(())
        })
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
        self.queue(Task::Call(Box::new(move |mind, models| {
            drop(result.send(mind.keep_secrets().and_then(|()| work(mind, models))))
        })));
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
