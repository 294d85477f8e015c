//! Plain text: reading it as people save it, and a little English.

mod clean;
pub mod english;
mod sentences;

pub use clean::{checked, decode, nearest, one_line};
pub use sentences::{ends_in_abbreviation, is_terminator, is_unspaced, sentences};
