//! One live NPC with one player: its persona, its memories and the talk in hand.

use std::rc::Rc;

use super::{
    Models, WriteBack, Writing,
    acquaintance::{Acquaintance, is_name_fact},
    lead, notes,
    talk::{Exchange, Talk},
    transcript,
};
use crate::{
    Error, Memory, MemoryId, Persona, Recalled, Result,
    memory::{Memories, is_follow_up},
    model::{Generation, Slot},
    store::{Line, Owner, Side, Store, TalkId},
};

/// Below this cosine a memory has nothing to do with the line, whatever its rating. The right
/// memories for the questions of `townsfolk bench` all pass it.
const RELEVANT: f32 = 0.2;
/// Exchanges that stay word for word when the context fills.
const KEPT_EXCHANGES: usize = 2;
/// Tokens left free for the next line, so that room is made between turns and not in one.
const HEADROOM: usize = 160;

pub struct Mind {
    pub memories: Memories,
    pub(super) persona: Persona,
    pub(super) player: Acquaintance,
    pub(super) talk: Talk,
    pub(super) slot: Slot,
    /// Turns so far, each of which has a seed of its own.
    pub(super) turns: u64,
    /// What has been written back and not yet reported.
    pub(super) written: WriteBack,
    saved_talk: Option<TalkId>,
    /// The store's revision when the head of the prompt was written.
    head_revision: u64,
}

impl Mind {
    pub fn open(store: Rc<Store>, owner: Owner, persona: Persona, slot: Slot) -> Result<Self> {
        store.set_authored(
            &owner,
            persona.memories.iter().map(|known| (known.text.as_str(), known.rating)),
        )?;
        let memories = Memories::new(store, owner);
        let player = Acquaintance::load(&memories)?;
        Ok(Self {
            memories,
            persona,
            player,
            talk: Talk::default(),
            slot,
            turns: 0,
            written: WriteBack::default(),
            saved_talk: None,
            head_revision: 0,
        })
    }

    /// A follow-up is looked up together with the line that it follows.
    pub(super) fn recall(&mut self, line: &str, models: &mut Models) -> Result<Vec<Recalled>> {
        let mut earlier =
            self.talk.exchanges.iter().rev().take(4).map(|exchange| exchange.line.as_str());
        let subject = earlier.find(|earlier| !is_follow_up(earlier)).filter(|_| is_follow_up(line));
        let query = subject.map_or_else(|| line.to_owned(), |subject| format!("{subject} {line}"));
        let top = models.loader.config.recall;
        self.memories.recall(models.embedder()?, &query, top, RELEVANT)
    }

    /// The exchange that `line` opens, and its prompt, making room for it if need be.
    pub(super) fn prompt(
        &mut self,
        line: &str,
        recalled: &[Recalled],
        models: &mut Models,
    ) -> Result<(Exchange, Vec<u32>)> {
        let room = self.room(models)?;
        let attempt =
            |mind: &Self, noted: bool, models: &mut Models| -> Result<(Exchange, Vec<u32>)> {
                let notes =
                    if noted { notes::choose(line, recalled, &mind.talk) } else { Vec::new() };
                let exchange = Exchange {
                    notes,
                    line: line.into(),
                    lead: lead::for_line(line, &mind.persona),
                    reply: String::new(),
                };
                let tokens = mind.talk.tokens(Some(&exchange), models.language()?)?;
                Ok((exchange, tokens))
            };
        self.ensure_head(models)?;
        let (exchange, tokens) = attempt(self, true, models)?;
        if tokens.len() <= room {
            return Ok((exchange, tokens));
        }
        // A line that could never fit is refused before any of the talk is given up for it.
        let bare = Exchange { notes: Vec::new(), ..exchange };
        let least = self.talk.head_only().tokens(Some(&bare), models.language()?)?.len();
        if least > room {
            return Err(Error::input(format!(
                "the line and the persona take {least} tokens, over the limit of {room}; shorten them or raise the context"
            )));
        }
        for kept in [KEPT_EXCHANGES, 0] {
            self.summarise(kept, models)?;
            let (exchange, tokens) = attempt(self, true, models)?;
            if tokens.len() <= room {
                return Ok((exchange, tokens));
            }
        }
        attempt(self, false, models)
    }

    /// The work that can be done before the player's next line: the talk so far, computed.
    pub fn read_ahead(&mut self, models: &mut Models) -> Result<Generation> {
        self.ensure_head(models)?;
        self.memories.refresh(models.embedder()?)?;
        let model = models.language()?;
        let tokens = self.talk.tokens(None, model)?;
        let mut generation = model.read_ahead(self.slot, tokens)?;
        model.keep_prefix(&mut generation, &self.talk.character_tokens(model)?);
        Ok(generation)
    }

    pub(super) fn make_headroom(&mut self, used: usize, models: &mut Models) -> Result<()> {
        if used + HEADROOM > self.room(models)? && self.talk.exchanges.len() > KEPT_EXCHANGES {
            self.summarise(KEPT_EXCHANGES, models)?;
        }
        Ok(())
    }

    fn room(&self, models: &mut Models) -> Result<usize> {
        let reply = models.loader.config.sampling.max_tokens;
        Ok(models.language()?.limits.context.saturating_sub(reply))
    }

    /// Turns the talk so far into memories, the best of which then head the prompt. Rules
    /// word them, since the player is waiting.
    fn summarise(&mut self, kept: usize, models: &mut Models) -> Result<()> {
        Writing::begin(self)?.finish(self, models)?;
        self.talk.exchanges.drain(..self.talk.exchanges.len().saturating_sub(kept));
        self.set_head(models)
    }

    fn ensure_head(&mut self, models: &mut Models) -> Result<()> {
        // Once a talk has begun, a new head would cost all of its cache.
        let is_stale =
            self.talk.exchanges.is_empty() && self.head_revision != self.memories.store.revision();
        if self.talk.has_head() && !is_stale { Ok(()) } else { self.set_head(models) }
    }

    fn set_head(&mut self, models: &mut Models) -> Result<()> {
        self.head_revision = self.memories.store.revision();
        self.talk.set_head(
            &self.persona,
            self.player.name(),
            self.memories.list()?,
            models.language()?,
        )
    }

    pub(super) fn save_line(&mut self, side: Side, text: &str) -> Result<()> {
        let Memories { store, owner, .. } = &self.memories;
        let speaker = if side == Side::Npc { &self.persona.name } else { &owner.player };
        self.saved_talk = Some(store.atomically(|| {
            let talk = self.saved_talk.map_or_else(|| store.begin_talk(owner, false), Ok)?;
            store.add_line(talk, &Line::new(side, speaker, text)).map(|_| talk)
        })?);
        Ok(())
    }

    /// Saves a transcript as a talk of its own, to be written back.
    pub fn save_transcript(&mut self, text: &str) -> Result<()> {
        let Memories { store, owner, .. } = &self.memories;
        let lines = transcript::parse(text, &self.persona.name, &self.player.names())?;
        store.atomically(|| {
            let talk = store.begin_talk(owner, true)?;
            lines.iter().try_for_each(|line| store.add_line(talk, line).map(drop))
        })
    }

    /// The next line opens a new talk.
    pub fn close_talk(&mut self) {
        (self.talk, self.saved_talk) = (Talk::default(), None);
    }

    pub fn take_written(&mut self) -> WriteBack {
        std::mem::take(&mut self.written)
    }

    pub fn forget(&mut self, id: MemoryId) -> Result<Memory> {
        let Memories { store, owner, .. } = &self.memories;
        let memory = self.memories.list()?.into_iter().find(|memory| memory.id == id);
        let memory = memory.ok_or_else(|| {
            Error::input(format!(
                "{} has no memory {id}; list the memories to see their numbers",
                self.persona.name
            ))
        })?;
        store.atomically(|| {
            if is_name_fact(&memory) {
                store.set_known_as(owner, None)?;
            }
            store.forget(&memory)
        })?;
        if is_name_fact(&memory) {
            self.player = Acquaintance::load(&self.memories)?;
        }
        self.talk.remove(id);
        Ok(memory)
    }
}
