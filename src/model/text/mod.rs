//! Between a talk and a model's tokens.

pub mod bytes;
mod frame;
mod vocabulary;

#[cfg(test)]
pub use frame::ChatTemplate;
pub use frame::{Message, Prompt, Voice};
pub use vocabulary::{Vocabulary, read_tokenizer};
