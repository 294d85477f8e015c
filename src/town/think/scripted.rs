//! Answers with no model: written lines, and choices by lot. For trying a map, and for benchmarks.

use super::{Answers, Thinker, Turn, hash};
use crate::{
    error::Result,
    model::{Said, Want},
};

const WIDTH: usize = 128;

pub struct Scripted;

impl Thinker for Scripted {
    fn answer(&mut self, turns: Vec<Turn>) -> Result<Answers> {
        let said = turns.into_iter().map(|(ask, ..)| match ask.want {
            Want::Words { .. } => Said::Words(ask.stand_in),
            Want::Choice(choices) => Said::Choice(Some(ask.seed as usize % choices.len().max(1))),
        });
        Ok(Answers { said: said.collect(), tokens: 0, form_tokens: 0 })
    }

    /// Each word lights one dimension.
    fn embed(&mut self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let vector = |text: &String| {
            let mut vector = vec![0.0f32; WIDTH];
            for word in text
                .to_lowercase()
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| word.len() > 2)
            {
                vector[hash(word) as usize % WIDTH] = 1.0;
            }
            let length = vector.iter().sum::<f32>().sqrt().max(1.0);
            vector.iter().map(|value| value / length).collect()
        };
        Ok(texts.iter().map(vector).collect())
    }
}
