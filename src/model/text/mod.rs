//! Between a talk and a model's tokens.

pub mod bytes;
mod frame;
mod gguf;
mod sentencepiece;
mod vocabulary;

#[cfg(test)]
pub use frame::ChatTemplate;
pub use frame::{Message, Prompt, Voice};
#[cfg(test)]
pub use gguf::tokenizer as gguf_tokenizer;
pub use vocabulary::{Vocabulary, read_tokenizer};
