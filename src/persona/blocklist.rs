//! A blocklist in TOML.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::source::Source;
use crate::{
    config::{
        Blocklist, MAX_ENTRY_CHARS, MAX_EXCEPTIONS, MAX_GREETING_CHARS, MAX_TOPICS, MAX_WORDS,
    },
    error::Result,
    files::read_text,
};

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
        let list = source.blocklist(&source.parse()?)?;
        if list.is_empty() {
            tracing::warn!("{file} lists no words or topics, so nothing is blocked");
        }
        Ok(list)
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
