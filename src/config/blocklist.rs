//! The words and topics that an author bans.

use serde::Deserialize;

use crate::{
    error::{Result, within},
    text::checked,
};

const DEFLECTION: &str = "Let us talk of something else.";
/// A deflection may be as long as a greeting.
pub const MAX_GREETING_CHARS: usize = 1000;
pub const MAX_WORDS: usize = 20_000;
pub const MAX_TOPICS: usize = 200;
pub const MAX_EXCEPTIONS: usize = 1000;
pub const MAX_ENTRY_CHARS: usize = 300;

/// What may be neither shown nor remembered. Start from `Blocklist::default()`.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Blocklist {
    /// Words and phrases, found in any case and common form. A `*` at the end stands for any ending.
    pub words: Vec<String>,
    /// Subjects, each in a few words, found by meaning.
    pub topics: Vec<String>,
    /// Phrases and lines that are on no topic, whatever they seem.
    pub exceptions: Vec<String>,
    /// What the NPC says instead.
    pub deflection: Option<String>,
}

impl Blocklist {
    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty() && self.topics.is_empty()
    }

    pub(crate) fn deflection(&self) -> &str {
        self.deflection.as_deref().unwrap_or(DEFLECTION)
    }

    /// Adds the game's list to a persona's, which keeps its own deflection.
    pub(crate) fn extend(&mut self, game: &Self) {
        self.words.extend_from_slice(&game.words);
        self.topics.extend_from_slice(&game.topics);
        self.exceptions.extend_from_slice(&game.exceptions);
        self.deflection = self.deflection.take().or(game.deflection.clone());
    }

    pub(crate) fn check(&self) -> Result<()> {
        within("the number of blocked words", self.words.len(), 0..=MAX_WORDS)?;
        within("the number of blocked topics", self.topics.len(), 0..=MAX_TOPICS)?;
        within("the number of exceptions", self.exceptions.len(), 0..=MAX_EXCEPTIONS)?;
        for entry in self.words.iter().chain(&self.topics).chain(&self.exceptions) {
            checked("a blocked word or topic", entry, MAX_ENTRY_CHARS)?;
        }
        self.deflection
            .iter()
            .try_for_each(|line| checked("the deflection", line, MAX_GREETING_CHARS).map(drop))
    }
}
