//! From a model's name to its files on disk.

mod catalogue;
#[cfg(feature = "download")]
mod download;
mod hub;
mod locate;
mod source;

pub use catalogue::ModelInfo;
#[cfg(feature = "cli")]
pub use source::{OPTIONAL_FILES, REQUIRED_FILES, WEIGHT_FILES};
pub use source::{Source, read_json};
