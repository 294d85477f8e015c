//! From the lines of a talk and their readings to single, self-contained facts.
//!
//! Small models copy a transcript when asked to summarise it, and lose lines when allowed to skip
//! them. So the reader picks the statements, and a model is given only those that cannot stand
//! alone. Its sentence is kept only if it says what the statement said.

mod answers;
mod check;
mod excerpt;
mod pick;
mod promises;
mod references;
#[cfg(test)]
mod tests;

pub use pick::{Statement, statements};
pub use promises::is_promise_of;

use crate::{
    text::english::{capitalised, is_capitalised, listed, number, words},
    understand::Weight,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    pub text: String,
    pub rating: u8,
}

impl Statement {
    /// Whether its draft holds a number, or a name other than those of the two who talk.
    fn is_exact(&self) -> bool {
        let talkers = format!("{} {}", self.speaker, self.listener);
        words(self.draft.as_deref().unwrap_or_default()).iter().skip(1).any(|word| {
            (is_capitalised(word) && !listed(&talkers, word))
                || number(word).is_some_and(|number| number > 1)
        })
    }

    /// The fact, in the summary model's words if it offered faithful ones.
    pub fn fact(&self, offered: Option<&str>) -> Option<Fact> {
        let offered = offered
            .map(|text| text.trim().trim_matches('"'))
            .filter(|text| check::is_faithful(text, self));
        let text = offered.or(self.draft.as_deref())?.trim_end_matches(['.', '!']);
        // What someone says of the world is their word, and not the NPC's own knowledge.
        let is_hearsay = self.rewordable
            && !self.is_own
            && !text.to_lowercase().starts_with(&self.speaker.to_lowercase())
            && !check::is_about_speaker(text, self);
        let text = if is_hearsay {
            format!("{text}, according to {}.", self.speaker)
        } else {
            format!("{text}.")
        };
        let base = match self.weight {
            Weight::Minor => 3,
            Weight::Ordinary => 5,
            Weight::Major => 7,
        };
        Some(Fact {
            rating: base + u8::from(self.is_exact()) - u8::from(is_hearsay),
            text: capitalised(&text),
        })
    }
}
