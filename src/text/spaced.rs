//! Finds phrases in a text by whole words.

use super::english::words;

/// Words with a space on each side of every one.
#[derive(PartialEq, Eq, Hash)]
pub struct Spaced(String);

impl Spaced {
    /// In lower case, with contractions spelt out.
    pub fn of(text: &str) -> Self {
        Self(Self::of_words(&words(text)).0.to_lowercase())
    }

    pub fn of_words(words: &[String]) -> Self {
        Self(format!(" {} ", words.join(" ")))
    }

    pub fn has(&self, phrase: &str) -> bool {
        self.0.contains(&format!(" {phrase} "))
    }

    /// `phrases` are split by `|`.
    pub fn has_any(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.has(phrase))
    }
}
