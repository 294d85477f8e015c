//! One live NPC with one player: its persona, its memories and the talk in hand.

use std::rc::Rc;

use super::{
    WriteBack, Writing,
    acquaintance::Acquaintance,
    facts::{People, statements},
    hearers::Aloud,
    talk::{Exchange, Talk},
    transcript,
};
use crate::{
    Action, Error, Persona, Result, Value,
    memory::Memories,
    model::{Generation, Models, Slot},
    persona::{BUILT_IN, State},
    store::{Line, LineId, Owner, Revision, Side, Store, TalkId},
    trade::{Till, warm_up_actions},
    understand::{matcher, read},
};

/// Exchanges that stay word for word when the context fills.
const KEPT_EXCHANGES: usize = 2;
/// Tokens left free for the next line, so that room is made between turns and not in one.
const HEADROOM: usize = 160;

pub struct Mind {
    pub memories: Memories,
    pub till: Till,
    pub scene: Option<String>,
    /// The last turn, until the rest of the scene has heard it.
    pub aloud: Option<Aloud>,
    pub(super) persona: Persona,
    pub(super) player: Acquaintance,
    pub(super) talk: Talk,
    pub(super) slot: Slot,
    /// Turns so far, each of which has a seed of its own.
    pub(super) turns: u64,
    /// What has been written back and not yet reported.
    pub(super) written: WriteBack,
    /// An action that waits for an argument.
    pub(super) unfinished_action: Option<Action>,
    /// What the NPC has seen and not yet spoken of.
    pub(super) seen: Option<crate::Memory>,
    pub(super) saved_talk: Option<TalkId>,
    /// The store's count of resets when this was opened.
    resets: u64,
    is_warm: bool,
    /// The store's revision when the head of the prompt was written.
    head_revision: Revision,
}

impl Mind {
    pub fn open(store: Rc<Store>, owner: Owner, persona: Persona, slot: Slot) -> Result<Self> {
        store.set_authored(
            &owner,
            persona.memories.iter().map(|known| (known.text.as_str(), known.rating, known.sharing)),
        )?;
        let till =
            Till::open(Rc::clone(&store), owner.clone(), persona.shop.clone().unwrap_or_default())?;
        let resets = store.revision().resets;
        let mut memories = Memories::new(store, owner, &persona.name);
        let keyed = persona.memories.iter().filter(|known| !known.keys.is_empty());
        memories.keys = keyed.map(|known| (known.text.clone(), known.keys.clone())).collect();
        let player = Acquaintance::load(&memories)?;
        let mut mind = Self {
            memories,
            till,
            scene: None,
            aloud: None,
            resets,
            is_warm: false,
            unfinished_action: None,
            seen: None,
            persona,
            player,
            talk: Talk::default(),
            slot,
            turns: 0,
            written: WriteBack::default(),
            saved_talk: None,
            head_revision: Revision::default(),
        };
        mind.keep_secrets()?;
        Ok(mind)
    }

    /// Whether the save was restored from a snapshot, which ends the talk in hand.
    pub fn is_outdated(&self) -> bool {
        self.resets != self.memories.store.revision().resets
    }

    /// Starts afresh from the save, with the shop, the veto and the scene that the game gave.
    pub fn reopen(&mut self) -> Result<()> {
        self.resets = self.memories.store.revision().resets;
        let fresh = Self::open(
            Rc::clone(&self.memories.store),
            self.memories.owner.clone(),
            self.persona.clone(),
            self.slot,
        );
        self.close_talk();
        let old = std::mem::replace(self, fresh?);
        (self.till.shop, self.till.veto) = (old.till.shop, old.till.veto);
        (self.till.asks_first, self.scene) = (old.till.asks_first, old.scene);
        Ok(())
    }

    /// The persona's starting values, what has been set since, and what the engine keeps.
    pub fn state(&self) -> Result<State> {
        let Memories { store, owner, .. } = &self.memories;
        let mut state = self.persona.state.clone();
        state.extend(store.state(owner)?);
        let kept = [
            store.purse(owner, &self.till.shop.currency)? as i64,
            store.standing(owner)?.affinity.into(),
            store.talks(owner)?.into(),
        ];
        state.extend(BUILT_IN.map(String::from).into_iter().zip(kept.map(Value::Number)));
        Ok(state)
    }

    /// Hides the secrets whose conditions do not hold, also from the talk so far.
    pub fn keep_secrets(&mut self) -> Result<()> {
        if self.persona.memories.iter().all(|known| known.when.is_empty()) {
            return Ok(());
        }
        let state = self.state()?;
        let locked = self
            .persona
            .memories
            .iter()
            .filter(|known| !known.when.iter().all(|condition| condition.holds(&state)));
        let locked: std::collections::HashSet<String> =
            locked.map(|known| known.text.clone()).collect();
        self.talk
            .exchanges
            .iter_mut()
            .for_each(|exchange| exchange.notes.retain(|note| !locked.contains(&note.text)));
        self.memories.lock(locked);
        Ok(())
    }

    /// The prompt that ends in `exchange`, making room for it if need be.
    pub(super) fn prompt(
        &mut self,
        exchange: &mut Exchange,
        models: &mut Models,
    ) -> Result<Vec<u32>> {
        let room = self.room(models)?;
        let tokens = self.talk.tokens(Some(exchange), models.language()?)?;
        if tokens.len() <= room {
            return Ok(tokens);
        }
        // A line that could never fit is refused before any of the talk is given up for it.
        let bare = Exchange { notes: Vec::new(), ..exchange.clone() };
        let least = self.talk.head_only().tokens(Some(&bare), models.language()?)?.len();
        if least > room {
            return Err(Error::input(format!(
                "the line and the persona take {least} tokens, over the limit of {room}; shorten them or raise the context"
            )));
        }
        for kept in [KEPT_EXCHANGES, 0] {
            self.summarise(kept, models)?;
            let tokens = self.talk.tokens(Some(exchange), models.language()?)?;
            if tokens.len() <= room {
                return Ok(tokens);
            }
        }
        *exchange = bare;
        self.talk.tokens(Some(exchange), models.language()?)
    }

    /// The work that can be done before the player's next line: the talk so far, computed.
    pub fn read_ahead(&mut self, models: &mut Models) -> Result<Generation> {
        self.ensure_head(models)?;
        self.memories.refresh(models)?;
        if !std::mem::replace(&mut self.is_warm, true) {
            self.till.warm_up(models)?;
            warm_up_actions(&self.persona.actions, models)?;
            if !self.persona.blocked.topics.is_empty() {
                matcher(models)?;
            }
            models.ranker()?;
            models.reader()?;
            models.comparer()?;
        }
        read(self.talk.last_reply(), models)?;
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

    /// Turns the talk so far into memories, the best of which then head the prompt. No language
    /// model helps, since the player is waiting.
    fn summarise(&mut self, kept: usize, models: &mut Models) -> Result<()> {
        Writing::begin(self)?.finish(self, models)?;
        self.talk.exchanges.drain(..self.talk.exchanges.len().saturating_sub(kept));
        self.set_head(models)
    }

    pub(super) fn ensure_head(&mut self, models: &mut Models) -> Result<()> {
        // Once a talk has begun, a new head would cost all of its cache.
        let is_stale =
            self.talk.exchanges.is_empty() && self.head_revision != self.memories.store.revision();
        if self.talk.has_head() && !is_stale { Ok(()) } else { self.set_head(models) }
    }

    fn set_head(&mut self, models: &mut Models) -> Result<()> {
        self.memories.refresh(models)?;
        self.head_revision = self.memories.store.revision();
        // A secret differs from player to player, so it is only ever recalled.
        let is_secret = |text: &str| {
            self.persona.memories.iter().any(|known| !known.when.is_empty() && known.text == text)
        };
        let open =
            self.memories.current().map(|(_, memory)| memory).filter(|memory| {
                memory.origin != crate::Origin::Persona || !is_secret(&memory.text)
            });
        let attitude = self.attitude()?;
        self.talk.set_head(
            (&self.persona, &self.till.shop),
            (self.player.name(), &attitude),
            open.collect(),
            models.language()?,
        )
    }

    /// Saves the line together with whatever `also` saves. A line that `is_spent` is not written back.
    pub(super) fn save_line_of(
        &mut self,
        (side, speaker): (Side, &str),
        text: &str,
        is_spent: bool,
        also: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<LineId> {
        let Memories { store, owner, .. } = &self.memories;
        let (talk, line) = store.atomically(|| {
            let talk = self.saved_talk.map_or_else(|| store.begin_talk(owner, false), Ok)?;
            let line = store.add_line(talk, &Line::new(side, speaker, text))?;
            if is_spent {
                store.mark_written(line)?;
            }
            also(self).map(|()| (talk, line))
        })?;
        self.saved_talk = Some(talk);
        Ok(line)
    }

    /// The facts in the lines that are not yet written back, so that they can be asked about.
    pub(super) fn heard(&self, models: &mut Models) -> Result<Vec<String>> {
        let lines = self.memories.store.unwritten_lines(&self.memories.owner)?;
        let english = |line: &Line| {
            read(self.talk.translations.get(&line.text).unwrap_or(&line.text), models)
        };
        let readings: Vec<_> = lines.iter().map(english).collect::<Result<_>>()?;
        let found = statements(
            &lines,
            &readings,
            &People { npc: &self.persona.name, player: self.player.subject() },
            models,
        )?;
        Ok(found
            .iter()
            .filter_map(|statement| statement.fact(None))
            .map(|fact| fact.text)
            .collect())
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
        (self.till.bargain, self.unfinished_action) = Default::default();
    }

    pub fn take_written(&mut self) -> WriteBack {
        std::mem::take(&mut self.written)
    }
}
