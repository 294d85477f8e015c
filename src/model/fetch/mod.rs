//! From a model's name to its files on disk.

mod catalogue;
#[cfg(feature = "download")]
mod download;
mod hub;
mod source;

pub use catalogue::ModelInfo;
pub use source::{Source, read_json};
