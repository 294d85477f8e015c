//! The three model roles: a causal language model, an embedder and a summary model.

mod embedder;
mod fetch;
mod generation;
mod language;
mod loader;
mod network;
mod prompt_cache;
mod sampler;
#[cfg(test)]
pub mod scripted;
mod t5;
#[cfg(test)]
mod tests;
mod text;
mod weights;

pub use embedder::Embedder;
#[cfg(any(test, feature = "cli"))]
pub use fetch::ModelInfo;
pub use generation::{Ending, Generation};
pub use language::{CHUNK, LanguageModel};
pub use loader::{Loader, Summariser};
pub use network::Slot;
pub use text::{Message, Prompt, Voice};

impl From<candle_core::Error> for crate::Error {
    fn from(cause: candle_core::Error) -> Self {
        let cause = cause.to_string();
        Self::model(format!(
            "the model could not run: {}",
            cause.lines().next().unwrap_or_default()
        ))
    }
}
