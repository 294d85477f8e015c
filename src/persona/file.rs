//! The TOML form of a persona.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{
    Keys, Persona,
    action::ActionEntry,
    blocklist::BlockedEntry,
    shop::ShopEntry,
    source::Source,
    state::{Condition, StateEntry},
    voice::VoiceEntry,
};
use crate::{
    config::MAX_GREETING_CHARS,
    error::Result,
    store::{DEFAULT_RATING, MAX_MEMORY_CHARS, MAX_NAME_CHARS, Sharing},
};

const MAX_DESCRIPTION_CHARS: usize = 4000;

/// A memory that the author gave.
#[derive(Debug, Clone)]
pub struct Known {
    pub text: String,
    pub rating: u8,
    /// It is a secret until all of these hold.
    pub when: Vec<Condition>,
    /// Words that call it up.
    pub keys: Keys,
    /// It is private if it names the player.
    pub sharing: Sharing,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PersonaFile {
    name: Spanned<String>,
    id: Option<Spanned<String>>,
    description: Option<Spanned<String>>,
    greeting: Option<Spanned<String>>,
    #[serde(default)]
    improvise: bool,
    #[serde(default)]
    memories: Vec<MemoryEntry>,
    #[serde(default)]
    voice: VoiceEntry,
    shop: Option<ShopEntry>,
    #[serde(default)]
    blocked: BlockedEntry,
    #[serde(default)]
    actions: Vec<ActionEntry>,
    #[serde(default)]
    cues: Vec<Spanned<String>>,
    #[serde(default)]
    state: BTreeMap<Spanned<String>, StateEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a memory such as { text = \"…\", rating = 5 }")]
struct MemoryEntry {
    text: Spanned<String>,
    rating: Option<Spanned<i64>>,
    when: Option<Spanned<String>>,
}

pub fn parse(file: &str, text: &str) -> Result<Persona> {
    let source = Source { file, text };
    let entry: PersonaFile = source.parse()?;
    let name = source.text("the name", &entry.name, MAX_NAME_CHARS)?;
    let state = source.state(&entry.state)?;
    if let Some(greeting) = entry.greeting.as_ref().filter(|greeting| {
        [('*', '*'), ('{', '}')].iter().any(|&(open, close)| {
            !crate::text::enclosed(greeting.get_ref(), open, close).is_empty()
        })
    }) {
        return Err(source.fault(
            greeting.span(),
            "a greeting is said as it is, and can have no *cue* or {slot}; remove it",
        ));
    }
    let cues: Vec<String> = entry
        .cues
        .iter()
        .map(|cue| source.text("the cue", cue, MAX_NAME_CHARS))
        .collect::<Result<_>>()?;
    let memory = |memory: &MemoryEntry| {
        let rating = memory
            .rating
            .as_ref()
            .map(|rating| source.number("the rating", rating, 1, 10))
            .transpose()?;
        Ok(Known {
            text: source.text("the memory", &memory.text, MAX_MEMORY_CHARS)?,
            rating: rating.map_or(DEFAULT_RATING, |rating| rating as u8),
            when: source.conditions(&memory.when, &state)?,
            keys: Keys::default(),
            sharing: Sharing::Players,
        })
    };
    Ok(Persona {
        situation: Default::default(),
        id: source.optional("the id", &entry.id, MAX_NAME_CHARS)?.unwrap_or_else(|| name.clone()),
        description: source
            .optional("the description", &entry.description, MAX_DESCRIPTION_CHARS)?
            .unwrap_or_default(),
        greeting: source.optional("the greeting", &entry.greeting, MAX_GREETING_CHARS)?,
        voice: source.voice(&entry.voice)?,
        improvises: entry.improvise,
        memories: entry.memories.iter().map(memory).collect::<Result<_>>()?,
        shop: entry.shop.map(|shop| source.shop(&shop, &cues)).transpose()?,
        actions: source.actions(&entry.actions, &state, &cues)?,
        blocked: source.blocklist(&entry.blocked)?,
        card: None,
        cues,
        state,
        name,
    })
}
