//! What counts in recall.

use std::time::Duration;

use crate::error::{Result, within};

/// A memory's score is the sum of these parts, each times its weight. `townsfolk bench memory`
/// set the defaults.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Weights {
    /// The cosine between the line and the memory.
    pub meaning: f32,
    /// Exact words, names and numbers: BM25, over 25.
    pub words: f32,
    /// The memory's context: its neighbours' scores, and a speaker or a date that the line names.
    pub context: f32,
    /// The rating, over 10, plus a tenth for each doubling of the times it was heard.
    pub rating: f32,
    /// 1 for now, halving with each `half_life`.
    pub recency: f32,
    /// On the save's clock.
    pub half_life: Duration,
    pub(crate) is_product: bool,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            meaning: 1.0,
            words: 1.0,
            context: 1.0,
            rating: 0.1,
            recency: 0.05,
            half_life: Duration::from_secs(7 * 24 * 3600),
            is_product: false,
        }
    }
}

impl Weights {
    /// Plain cosine × rating / 10, in place of the sum.
    pub fn cosine_times_rating() -> Self {
        Self { is_product: true, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let parts = [
            ("meaning", self.meaning),
            ("words", self.words),
            ("context", self.context),
            ("rating", self.rating),
            ("recency", self.recency),
        ];
        parts.into_iter().try_for_each(|(name, weight)| {
            within(&format!("the weight of {name}"), weight, 0.0..=100.0)
        })?;
        within("the half-life in seconds", self.half_life.as_secs(), 1..=u64::MAX)
    }
}
