//! One live NPC with one player: what it knows, its shop, and the talk in hand.

mod context;
mod overhearing;

use std::rc::Rc;

pub use overhearing::{Aloud, has_number};

use super::{knowledge::Knowledge, talk::Talk};
use crate::{
    error::Result,
    model::Slot,
    persona::Persona,
    store::{Memory, MemoryId, Owner, Revision, Store},
    trade::Checkout,
};

pub struct NpcState {
    pub knowledge: Knowledge,
    pub checkout: Checkout,
    pub talk: Talk,
    pub scene: Option<String>,
    /// No player waits for its replies.
    pub is_background: bool,
    /// The last turn, until the rest of the scene has heard it.
    pub aloud: Option<Aloud>,
    /// The player's next line, as far as it is typed.
    pub typed: Option<String>,
    pub(super) slot: Slot,
    /// Stands in where the game gives no seed, so that a turn draws what its rehearsal did.
    pub(super) seed: u64,
    /// Turns so far, each of which has a seed of its own.
    pub(super) turns: u64,
    /// The store's count of resets when this was opened.
    resets: u64,
    is_warm: bool,
    /// The store's revision when the head of the prompt was written.
    head_revision: Revision,
}

impl NpcState {
    pub fn open(store: Rc<Store>, owner: Owner, persona: Persona, slot: Slot) -> Result<Self> {
        let shop = persona.shop.clone().unwrap_or_default();
        let mut npc = Self {
            resets: store.revision().resets,
            knowledge: Knowledge::open(Rc::clone(&store), owner.clone(), persona)?,
            checkout: Checkout::open(store, owner, shop)?,
            talk: Talk::default(),
            scene: None,
            is_background: false,
            aloud: None,
            typed: None,
            slot,
            seed: rand::random(),
            turns: 0,
            is_warm: false,
            head_revision: Revision::default(),
        };
        npc.keep_secrets().map(|()| npc)
    }

    /// Whether the save was restored from a snapshot, which ends the talk in hand.
    pub fn is_outdated(&self) -> bool {
        self.resets != self.knowledge.memories.store.revision().resets
    }

    /// Starts afresh from the save, with the shop, the veto, the scene and the priority that the game gave.
    pub fn reopen(&mut self) -> Result<()> {
        let Knowledge { memories, persona, .. } = &self.knowledge;
        self.resets = memories.store.revision().resets;
        let fresh = Self::open(
            Rc::clone(&memories.store),
            memories.owner.clone(),
            persona.clone(),
            self.slot,
        );
        self.close_talk();
        let old = std::mem::replace(self, fresh?);
        (self.checkout.shop, self.checkout.veto) = (old.checkout.shop, old.checkout.veto);
        (self.checkout.asks_first, self.scene) = (old.checkout.asks_first, old.scene);
        self.is_background = old.is_background;
        Ok(())
    }

    /// Hides the secrets whose conditions do not hold, also from the talk so far.
    pub fn keep_secrets(&mut self) -> Result<()> {
        let locked = self.knowledge.lock_secrets()?;
        for exchange in &mut self.talk.exchanges {
            exchange.notes.retain(|note| !locked.contains(&note.text));
        }
        Ok(())
    }

    pub fn edit(&mut self, id: MemoryId, text: Option<&str>, rating: Option<u8>) -> Result<Memory> {
        self.knowledge.edit(id, text, rating).inspect(|_| self.talk.remove(id))
    }

    pub fn forget(&mut self, id: MemoryId) -> Result<Memory> {
        self.knowledge.forget(id).inspect(|_| self.talk.remove(id))
    }

    pub fn forget_player(&mut self) -> Result<usize> {
        let count = self.knowledge.forget_player()?;
        self.reopen().map(|()| count)
    }

    /// The next line opens a new talk.
    pub fn close_talk(&mut self) {
        (self.talk, self.checkout.bargain, self.typed) = Default::default();
    }
}
