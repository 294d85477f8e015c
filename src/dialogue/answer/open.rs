//! Answers a question that names no subject, such as "anything going on?".

use super::{Sources, distinct};
use crate::{
    config::Weights,
    dialogue::decision::{Decided, Decision},
    error::Result,
    memory::Recalled,
    model_set::Models,
    store::{MemoryId, Origin},
    understand::Act,
};

const CANDIDATES: usize = 12;
/// What a rating of 10 adds to a cosine. An author rates highest what a character has most on their mind.
const RATING: f32 = 0.15;

/// Such a question resembles no memory, so one is sought that resembles a typical answer.
fn typical_answer(act: Act) -> &'static str {
    match act {
        Act::Here => "This place is a town. Its inn, its square, its people and who runs it.",
        Act::Trouble => {
            "I am worried and upset. Something of mine is lost, stolen or broken, and I need help."
        }
        _ => {
            "Lately there has been trouble here. Something strange and dangerous has been seen, and things have been taken."
        }
    }
}

impl Sources<'_> {
    pub(super) fn decide_open(&mut self, act: Act, models: &mut Models) -> Result<Decided> {
        let (query, top) = (typical_answer(act), models.loader.config.recall);
        let weights = Weights { context: 0.0, words: 0.0, ..models.loader.config.weights };
        let mut found = self.memories.search(models, query, CANDIDATES * top.min(1), weights)?;
        if act == Act::Here {
            found.extend(self.described_near(query, models)?);
        }
        // What the player told or was just told is no news to them.
        found.retain(|Recalled { memory, .. }| {
            !matches!(memory.origin, Origin::Talk | Origin::Deal | Origin::Insight)
                && (act == Act::Trouble || !self.talk.has_used(memory))
        });
        let merit =
            |found: &Recalled| found.similarity + RATING * f32::from(found.memory.rating) / 10.0;
        found.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let Some(memory) = found.first().map(|best| best.memory.clone()) else {
            return self.admission(query, false, None, models).map(Decided::from);
        };
        found.retain(|found| found.memory.id != MemoryId(0));
        Ok(Decided::new(Decision::Tell(vec![memory]), distinct(found, top)))
    }
}
