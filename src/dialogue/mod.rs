//! A talk: its prompts, its turns, and its write-back. A newcomer starts at [`turn`].

mod acquaintance;
mod commit;
mod content;
mod control;
mod cues;
mod decide;
mod facts;
mod grounding;
mod hearers;
mod listen;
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
mod translate;
mod turn;
mod write_back;

pub use content::Blocked;
#[cfg(feature = "cli")]
pub use content::broken_rule;
pub use mind::Mind;
pub use outlet::Piece;
pub use relationship::Relationship;
pub use reply::{Answer, Reply};
pub use speech::spoken;
pub use turn::{Asked, LiveTurn, TurnId};
pub use write_back::{WriteBack, Writing};
