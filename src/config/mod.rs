//! The settings of an engine.

mod blocklist;
mod endpoints;
mod settings;
mod weights;

pub use blocklist::{
    Blocklist, MAX_ENTRY_CHARS, MAX_EXCEPTIONS, MAX_GREETING_CHARS, MAX_TOPICS, MAX_WORDS,
};
pub use endpoints::{Endpoint, Endpoints};
pub use settings::{Config, Device, Languages, Progress, Sampling};
pub use weights::Weights;
