//! Shops and actions. The engine reads the player's line and decides; a model only voices that.

mod actions;
mod audit;
mod deal;
mod hearing;
mod mood;
mod records;
mod sense;
#[cfg(test)]
mod tests;
mod till;
mod wording;

pub use actions::{Action, attempted, warm_up_actions};
pub use audit::{Audit, Stance};
pub use deal::{Bargain, Ruling};
pub use records::{Counter, Intent, Refusal, Trade, Verdict};
pub use sense::Sense;
pub use till::Till;
pub use wording::{Names, Wording, goods};
