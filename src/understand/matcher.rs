//! Reads a line beside an author's words: does it do what an action's examples do, or touch a topic?

use crate::{
    Result,
    model::{Adapted, Builtin, Dense, Loader, Trained},
};

/// The log odds from which an action fires and a topic is blocked. `training/matcher.py` set them.
const ACTION: f32 = 1.0;
const TOPIC: f32 = 2.0;
/// The rest of a longer text goes unread, which bounds a turn's wait.
const MAX_CHARS: usize = 300;

pub struct Matcher {
    encoder: Adapted,
    pooler: Dense,
    head: Dense,
}

impl Matcher {
    pub(super) fn new(loader: &Loader) -> Result<Option<Self>> {
        let trained = Trained::builtin(Builtin::Matcher)?;
        let Some((encoder, pooler)) = loader.adapted_comparer(&trained)? else { return Ok(None) };
        let (head, _) = trained.head("match", encoder.width, |_| Some(()))?;
        Ok(Some(Self { encoder, pooler, head }))
    }

    fn odds(&mut self, line: &str, claim: &str) -> Result<f32> {
        let [line, claim] = [line.trim_end_matches(['.', '!']), claim]
            .map(|text| text.chars().take(MAX_CHARS).collect::<String>().to_lowercase());
        let pooled = self.pooler.apply(&self.encoder.read_pair(&line, &claim)?);
        Ok(self.head.apply(&Vec::from_iter(pooled.into_iter().map(f32::tanh)))[0])
    }

    /// By how much `line` clears the bar for doing what `examples` do, if it does.
    pub fn does(&mut self, line: &str, examples: &[&str]) -> Result<Option<f32>> {
        Ok(Some(self.odds(line, &examples.join(" "))? - ACTION).filter(|margin| *margin >= 0.0))
    }

    pub fn is_about(&mut self, line: &str, topic: &str) -> Result<bool> {
        Ok(self.odds(line, &format!("Topic: {topic}"))? >= TOPIC)
    }
}
