//! What a line asks of a shop.

use crate::Intent;

#[derive(Debug, Clone, PartialEq, Default)]
pub enum Subject {
    #[default]
    None,
    Item(usize),
    /// One of these, and the NPC must ask which.
    OneOf(Vec<usize>),
    /// The player's words for something that the shop lacks.
    Other(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub intent: Intent,
    pub subject: Subject,
    /// As it was said, so possibly negative, broken or vast.
    pub quantity: Option<f64>,
    /// What the player would pay for them all.
    pub bid: Option<f64>,
    /// A "yes" that may have been meant for something else.
    pub is_doubtful: bool,
    /// The price is claimed, and not bargained for.
    pub is_trick: bool,
}

impl Request {
    pub fn new(intent: Intent) -> Self {
        Self {
            intent,
            subject: Subject::None,
            quantity: None,
            bid: None,
            is_doubtful: false,
            is_trick: false,
        }
    }
}
