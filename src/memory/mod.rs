//! What one NPC can recall with one player.

mod duplicates;
mod index;
mod recall;

use std::time::SystemTime;

pub use duplicates::Gist;
pub use index::Memories;
pub use recall::{Recalled, is_follow_up};
use serde::Serialize;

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
    /// When it happened. `None` is now.
    pub time: Option<SystemTime>,
    /// Who can recall it.
    pub sharing: Sharing,
    /// Store it even if the NPC knows the same already.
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

    pub(crate) fn checked(&self, origin: Origin) -> Result<Memory> {
        within("the rating", self.rating, 1..=10)?;
        let memory = Memory::unsaved(
            &checked("the memory", &self.text, MAX_MEMORY_CHARS)?,
            self.rating,
            origin,
        );
        Ok(Memory {
            label: self.label.clone(),
            time: self.time.unwrap_or(memory.time),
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
    /// The NPC knew it already.
    Duplicate,
}
