//! Plain text: reading it as people save it, and a little English.

mod clean;
pub mod english;
mod language;
mod prompts;
mod second_person;
mod sentences;
mod slots;
mod spaced;
mod third_person;

pub use clean::{checked, composed, decode, first_marks, in_plain_words, marks, nearest, one_line};
pub use language::Language;
pub use prompts::{People, template};
pub use second_person::second_person;
pub use sentences::{ends_in_abbreviation, is_finished, is_terminator, is_unspaced, sentences};
pub use slots::{enclosed, filled};
pub use spaced::Spaced;
pub use third_person::{retold, rewrite, verb_place};
