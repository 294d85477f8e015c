//! A talk: its prompts, its turns, and its write-back. A newcomer starts at [`turn`].

mod acquaintance;
mod facts;
mod lead;
mod mind;
mod models;
mod notes;
mod prompts;
mod speech;
mod talk;
mod transcript;
mod turn;
mod write_back;

#[cfg(feature = "cli")]
pub use acquaintance::DEFAULT_PLAYER;
pub use mind::Mind;
pub use models::Models;
pub use turn::{LiveTurn, Reply};
pub use write_back::{WriteBack, Writing};
