//! What one NPC can recall with one player.

mod changes;
mod dates;
mod exchange;
mod gist;
mod index;
mod recall;
#[cfg(test)]
mod tests;
mod vectors;
mod weights;
mod words;

use std::time::SystemTime;

pub use changes::{is_claim, is_reversed, without_source};
#[cfg(any(feature = "cli", feature = "ffi"))]
pub use exchange::{Entry, exported, parse_time};

pub use gist::{Gist, canonical};
pub use index::Memories;
pub use recall::Recalled;
use serde::Serialize;
pub use weights::Weights;

use crate::{
    Label, Memory, Origin, Result, Sharing,
    config::within,
    store::{DEFAULT_RATING, MAX_MEMORY_CHARS},
    text::checked,
};

/// A memory to add.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewMemory {
    /// At most 8,000 characters; one short sentence is recalled best.
    pub text: String,
    /// How much it matters, from 1 to 10.
    pub rating: u8,
    /// Your own id for it.
    pub label: Option<Label>,
    /// When it happened. `None` is now, on the save's clock.
    pub time: Option<SystemTime>,
    /// Who can recall it.
    pub sharing: Sharing,
    /// Store it as it is: it neither merges with an older memory nor replaces one.
    pub keep_duplicate: bool,
}

impl NewMemory {
    /// A private memory rated 5.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            rating: DEFAULT_RATING,
            label: None,
            time: None,
            sharing: Sharing::Private,
            keep_duplicate: false,
        }
    }

    pub(crate) fn checked(&self, origin: Origin, now: SystemTime) -> Result<Memory> {
        within("the rating", self.rating, 1..=10)?;
        let memory = Memory::unsaved(
            &checked("the memory", &self.text, MAX_MEMORY_CHARS)?,
            self.rating,
            origin,
        );
        Ok(Memory {
            label: self.label.clone(),
            time: self.time.unwrap_or(now),
            sharing: self.sharing,
            ..memory
        })
    }
}

/// What became of a memory that was added.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// It was stored.
    Added,
    /// The NPC knew it already, and now knows it better.
    Duplicate,
    /// It was stored, and an outdated memory made way for it.
    Replaced,
}
