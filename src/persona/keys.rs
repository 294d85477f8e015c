//! The words that call up an entry of a card's lorebook.

use crate::text::{
    english::{singular, words},
    is_unspaced,
};

/// What a line must do with an entry's secondary keys, in the order of a card's `selectiveLogic`.
#[derive(Debug, Clone, Copy, Default)]
pub enum Logic {
    #[default]
    Any,
    NotAll,
    NotAny,
    All,
}

#[derive(Debug, Clone, Default)]
pub struct Keys {
    pub primary: Vec<String>,
    pub secondary: Vec<String>,
    pub logic: Logic,
    /// If there are any, the line must hold one of them too.
    pub additional: Vec<String>,
    /// The line must hold none of them.
    pub excluded: Vec<String>,
    pub is_case_sensitive: bool,
}

impl Keys {
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { primary, secondary, additional, excluded, .. } = self;
        [primary, secondary, additional, excluded].into_iter().flatten()
    }

    /// A key counts as a whole word or its plural.
    pub fn are_in(&self, line: &str) -> bool {
        let plain = |text: &str| {
            let words =
                words(&if self.is_case_sensitive { text.into() } else { text.to_lowercase() });
            format!(" {} ", Vec::from_iter(words.iter().map(|word| singular(word))).join(" "))
        };
        let said = plain(line);
        let is_said = |key: &String| {
            if key.contains(is_unspaced) {
                line.contains(key)
            } else {
                key.contains(char::is_alphanumeric) && said.contains(&plain(key))
            }
        };
        let mut secondary = self.secondary.iter();
        self.primary.iter().any(is_said)
            && (self.additional.is_empty() || self.additional.iter().any(is_said))
            && !self.excluded.iter().any(is_said)
            && match self.logic {
                _ if self.secondary.is_empty() => true,
                Logic::Any => secondary.any(is_said),
                Logic::NotAll => !secondary.all(is_said),
                Logic::NotAny => !secondary.any(is_said),
                Logic::All => secondary.all(is_said),
            }
    }
}
