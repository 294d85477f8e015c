//! The words and topics that an author bans.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::{file::MAX_GREETING_CHARS, source::Source};
use crate::{Result, config::within, files::read_text, text::checked};

const DEFLECTION: &str = "Let us talk of something else.";
const MAX_WORDS: usize = 20_000;
const MAX_TOPICS: usize = 200;
const MAX_EXCEPTIONS: usize = 1000;
const MAX_ENTRY_CHARS: usize = 300;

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

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, expecting = "a [blocked] table")]
pub struct BlockedEntry {
    words: Vec<Spanned<String>>,
    topics: Vec<Spanned<String>>,
    exceptions: Vec<Spanned<String>>,
    deflection: Option<Spanned<String>>,
}

impl Blocklist {
    /// Reads a TOML file with the keys `words`, `topics`, `exceptions` and `deflection`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (file, text) = (path.as_ref().display().to_string(), read_text(path.as_ref())?);
        // The table of a persona can be pasted whole. Its line stays, so that numbers hold.
        let text = text.replacen("[blocked]", "", 1);
        let source = Source { file: &file, text: &text };
        source.blocklist(&toml::from_str(&text).map_err(|fault| source.syntax_fault(&fault))?)
    }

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

impl Source<'_> {
    pub fn blocklist(&self, entry: &BlockedEntry) -> Result<Blocklist> {
        let all = |what: &str, entries: &[Spanned<String>], most: usize| {
            if let Some(extra) = entries.get(most) {
                return Err(self.fault(
                    extra.span(),
                    format!("the list is over its limit of {most}; shorten it"),
                ));
            }
            entries.iter().map(|entry| self.text(what, entry, MAX_ENTRY_CHARS)).collect()
        };
        Ok(Blocklist {
            words: all("the blocked word", &entry.words, MAX_WORDS)?,
            topics: all("the blocked topic", &entry.topics, MAX_TOPICS)?,
            exceptions: all("the exception", &entry.exceptions, MAX_EXCEPTIONS)?,
            deflection: self.optional("the deflection", &entry.deflection, MAX_GREETING_CHARS)?,
        })
    }
}
