//! What a game or a user does to an NPC's memory directly.

use super::{
    Knowledge,
    acquaintance::{Acquaintance, is_name_fact, name_in},
};
use crate::{
    error::{Error, Result},
    memory::{Memories, NewMemory, Outcome},
    model_set::Models,
    persona::BUILT_IN,
    store::{MAX_MEMORY_CHARS, MAX_NAME_CHARS, Memory, MemoryId, Origin, Value},
    text::{
        checked,
        english::{capitalised, words},
    },
};

const SEEN_RATING: u8 = 7;

impl Knowledge {
    pub fn remember(&mut self, new: &[NewMemory], models: &mut Models) -> Result<Vec<Outcome>> {
        let now = self.memories.store.now();
        let checked = new
            .iter()
            .map(|memory| Ok((memory.checked(Origin::Added, now)?, memory.keep_duplicate)));
        self.memories.add(models, checked.collect::<Result<_>>()?)
    }

    pub fn observe(&mut self, event: &str, models: &mut Models) -> Result<()> {
        let player = self.player.subject();
        let event = checked("the event", event, MAX_MEMORY_CHARS)?
            .replace("The player", &capitalised(player))
            .replace("the player", player);
        let memory = NewMemory { rating: SEEN_RATING, ..NewMemory::new(event) }
            .checked(Origin::Seen, self.memories.store.now())?;
        std::rc::Rc::clone(&self.memories.store).atomically(|| {
            self.memories.add(models, vec![(memory.clone(), false)])?;
            self.take_to_heart(&memory.text, models)
        })?;
        self.seen = Some(memory);
        Ok(())
    }

    pub fn set_state(&mut self, key: &str, value: &Value) -> Result<()> {
        let Memories { store, owner, .. } = &self.memories;
        match (checked("the key", key, MAX_NAME_CHARS)?.as_str(), value) {
            ("affinity", Value::Number(affinity)) => self.set_affinity(*affinity),
            (key, _) if BUILT_IN.contains(&key) => Err(Error::input(format!(
                "{key} is kept by the engine, and cannot be set to {value} here; choose another key"
            ))),
            (key, _) => match self.persona.state.get(key) {
                Some(start) if std::mem::discriminant(start) != std::mem::discriminant(value) => {
                    Err(Error::input(format!(
                        "{key} starts as {start} in the persona, which is of another type than {value}; make them agree"
                    )))
                }
                _ => store.set_state(owner, key, &value.checked()?),
            },
        }
    }

    fn find(&self, id: MemoryId) -> Result<Memory> {
        let found = self.memories.history()?.into_iter().find(|memory| memory.id == id);
        found.ok_or_else(|| {
            Error::input(format!(
                "{} has no memory {id}; list the memories to see their numbers",
                self.persona.name
            ))
        })
    }

    pub fn edit(&mut self, id: MemoryId, text: Option<&str>, rating: Option<u8>) -> Result<Memory> {
        let (old, store) = (self.find(id)?, &self.memories.store);
        if old.origin == Origin::Persona {
            return Err(Error::input(format!(
                "memory {id} comes from the persona file; edit it there"
            )));
        }
        let new = NewMemory {
            rating: rating.unwrap_or(old.rating),
            ..NewMemory::new(text.unwrap_or(&old.text))
        }
        .checked(old.origin, old.time)?;
        let memory = Memory { text: new.text, rating: new.rating, ..old.clone() };
        store.atomically(|| {
            if is_name_fact(&old) {
                store.set_known_as(&self.memories.owner, name_in(&memory))?;
            }
            store.reword(id, &memory.text).and_then(|()| store.update(&memory))
        })?;
        self.reload_name(&old).map(|()| memory)
    }

    /// An insight goes with its evidence.
    pub fn forget(&mut self, id: MemoryId) -> Result<Memory> {
        let (memory, Memories { store, owner, .. }) = (self.find(id)?, &self.memories);
        let insights: Vec<Memory> = self
            .memories
            .history()?
            .into_iter()
            .filter(|other| other.evidence.contains(&id))
            .collect();
        store.atomically(|| {
            if is_name_fact(&memory) {
                store.set_known_as(owner, None)?;
            }
            insights.iter().chain([&memory]).try_for_each(|memory| store.forget(memory))
        })?;
        self.reload_name(&memory).map(|()| memory)
    }

    fn reload_name(&mut self, memory: &Memory) -> Result<()> {
        if is_name_fact(memory) {
            self.player = Acquaintance::load(&self.memories)?;
        }

        Ok(())
    }

    /// Also this NPC's shared memories that name the player. Returns how many memories went.
    pub fn forget_player(&mut self) -> Result<usize> {
        let (Memories { store, owner, .. }, names) = (&self.memories, self.player.names());
        let is_about = |memory: &Memory| {
            let text = format!(" {} ", words(&memory.text).join(" "));
            names.iter().any(|name| text.contains(&format!(" {} ", words(name).join(" "))))
        };
        let mut gone = self.memories.history()?;
        gone.retain(|memory| match memory.sharing {
            crate::store::Sharing::Private => true,
            crate::store::Sharing::Players => memory.origin != Origin::Persona && is_about(memory),
            crate::store::Sharing::Everyone => false,
        });
        store.atomically(|| {
            gone.iter()
                .try_for_each(|memory| store.forget(memory))
                .and_then(|()| store.erase_player(owner))
        })?;
        Ok(gone.len())
    }

    /// Returns how many memories were new.
    pub fn import(&mut self, text: &str) -> Result<usize> {
        let Memories { store, owner, .. } = &self.memories;
        let added = store.atomically(|| {
            let added = self.memories.import(text)?;
            added
                .iter()
                .rev()
                .find_map(name_in)
                .map_or(Ok(()), |name| store.set_known_as(owner, Some(name)))
                .map(|()| added.len())
        })?;
        self.player = Acquaintance::load(&self.memories)?;
        Ok(added)
    }
}
