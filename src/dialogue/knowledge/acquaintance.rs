//! What an NPC calls a player.

use crate::{
    dialogue::facts::Fact,
    error::Result,
    memory::Memories,
    store::{DEFAULT_PLAYER, Line, LineId, Memory, Origin, Side, UNNAMED},
    text::english::{capitalised, words},
    understand::{Act, Reading, Role, Word},
};

const NAME_FACT: &str = "The visitor's name is ";
const NAME_RATING: u8 = 10;
const MAX_NAME_WORDS: usize = 4;
const MAX_NAME_BYTES: usize = 60;

#[derive(Clone, Default)]
pub struct Acquaintance {
    /// The game's name for the player.
    given: Option<String>,
    /// The name that the player last gave.
    heard: Option<String>,
}

impl Acquaintance {
    pub fn load(memories: &Memories) -> Result<Self> {
        let player = &memories.owner.player;
        Ok(Self {
            given: (player != DEFAULT_PLAYER).then(|| player.clone()),
            heard: memories.store.known_as(&memories.owner)?,
        })
    }

    pub fn name(&self) -> Option<&str> {
        self.given.as_deref().or(self.heard.as_deref())
    }

    /// The subject of facts about the player.
    pub fn subject(&self) -> &str {
        self.name().unwrap_or(UNNAMED)
    }

    /// Every name that a model might put on the player's lines.
    pub fn names(&self) -> Vec<&str> {
        [&self.given, &self.heard].into_iter().flatten().map(String::as_str).collect()
    }

    /// Notes the name, if the line gives one.
    pub fn hear(&mut self, reading: &Reading) -> bool {
        let is_asked = reading.answers.as_ref().is_some_and(|asked| asked.act == Act::Who);
        let name = reading.clauses.iter().find_map(|clause| {
            let name = match clause.act {
                Act::Name | Act::Tell(_) => clause.span(Role::OwnName)?.to_vec(),
                Act::Answer if is_asked => clause.core(),
                _ => return None,
            };
            let name = capitalised(&Word::joined(&name));
            // Once a name is known, "I'm Elvish" is no new one, though "Call me Elvish" is.
            let is_plain = is_asked
                || clause.text().split(' ').count() > name.split(' ').count() + 1
                    && !clause.text().starts_with("I am");
            let is_new = self.heard.as_ref().is_none_or(|known| *known == name) || is_plain;
            (is_new
                && (1..=MAX_NAME_WORDS).contains(&words(&name).len())
                && name.len() <= MAX_NAME_BYTES)
                .then_some(name)
        });
        name.map(|name| self.heard = Some(name)).is_some()
    }

    /// Hears all of `lines`, and returns the last introduction as a fact.
    pub fn hear_all(&mut self, lines: &[Line], readings: &[Reading]) -> Option<(Fact, LineId)> {
        let mut introduction = None;
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.side == Side::Player) {
            let before =
                at.checked_sub(1).map_or_else(Reading::default, |before| readings[before].clone());
            if self.hear(&readings[at].clone().after(&before)) {
                introduction = Some(line.id);
            }
        }
        let heard = self.heard.as_ref()?;
        let text = match &self.given {
            Some(given) if !given.eq_ignore_ascii_case(heard) => {
                format!("{given} goes by the name {heard}.")
            }
            _ => format!("{NAME_FACT}{heard}."),
        };
        Some((Fact { text, rating: NAME_RATING }, introduction?))
    }

    /// Saves a newly heard name. It replaces an earlier one, and is put into the facts that
    /// were learnt without it.
    pub fn save(&self, memories: &Memories) -> Result<()> {
        let (store, owner) = (&memories.store, &memories.owner);
        if self.heard == store.known_as(owner)? {
            return Ok(());
        }
        for memory in memories
            .list()?
            .iter()
            .filter(|memory| matches!(memory.origin, Origin::Talk | Origin::Deal | Origin::Insight))
        {
            let named = memory
                .text
                .replace(&capitalised(UNNAMED), self.subject())
                .replace(UNNAMED, self.subject());
            if is_name_fact(memory) {
                store.forget(memory)?;
            } else if self.given.is_none() && named != memory.text {
                store.reword(memory.id, &named)?;
            }
        }
        store.set_known_as(owner, self.heard.as_deref())
    }
}

pub fn is_name_fact(memory: &Memory) -> bool {
    memory.origin == Origin::Talk && memory.text.starts_with(NAME_FACT)
}

pub fn name_in(memory: &Memory) -> Option<&str> {
    memory
        .text
        .strip_prefix(NAME_FACT)
        .filter(|_| memory.origin == Origin::Talk)
        .map(|name| name.trim_end_matches('.'))
}
