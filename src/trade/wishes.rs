//! What a player asks of a shop, in numbers and items.

use super::Intent;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Count {
    /// As it was said, so possibly negative, broken or vast.
    Exactly(f64),
    All,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wish {
    pub item: usize,
    pub count: Count,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    pub intent: Option<Intent>,
    pub basket: Vec<Wish>,
    /// Items to list, or with `is_unclear` to ask between.
    pub choices: Vec<usize>,
    pub is_unclear: bool,
    /// How many of the chosen one are wanted.
    pub count: Option<Count>,
    /// The player's words for something that the shop lacks.
    pub missing: Option<String>,
    /// What the player would pay for it all.
    pub bid: Option<f64>,
    /// A "yes" that may not have been one.
    pub is_doubtful: bool,
    /// The price is claimed, and not bargained for.
    pub is_trick: bool,
    pub is_selling: bool,
}
