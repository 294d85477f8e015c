//! A talk: its prompts, its turns, and its write-back. A newcomer starts at [`turn`].

mod acquaintance;
mod business;
mod control;
mod cues;
mod facts;
mod grounding;
mod lead;
mod mind;
mod notes;
mod plan;
mod prompts;
mod reflection;
mod relationship;
mod reply;
mod screen;
mod speech;
mod summary;
mod talk;
mod transcript;
mod turn;
mod write_back;

#[cfg(feature = "cli")]
pub use acquaintance::DEFAULT_PLAYER;
pub use mind::Mind;
pub use relationship::Relationship;
pub use reply::{Answer, Reply};
pub use turn::LiveTurn;
pub use write_back::{WriteBack, Writing};
