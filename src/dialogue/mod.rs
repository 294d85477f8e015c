//! A talk: its prompts, its turns, and its write-back. A newcomer starts at [`turn`].

mod acquaintance;
mod business;
mod content;
mod control;
mod cues;
mod facts;
mod grounding;
mod hearers;
mod lead;
mod mind;
mod notes;
mod outlet;
mod plan;
mod prompts;
mod reflection;
mod relationship;
mod reply;
mod screen;
mod speech;
mod summary;
mod summary_prompts;
mod talk;
mod transcript;
mod turn;
mod write_back;

pub use content::Blocked;
pub use mind::Mind;
pub use outlet::Piece;
pub use relationship::Relationship;
pub use reply::{Answer, Reply};
pub use speech::spoken;
pub use turn::{Asked, LiveTurn, TurnId};
pub use write_back::{WriteBack, Writing};
