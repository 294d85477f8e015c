//! Reads a line beside an author's words: does it do what an action's examples do, or touch a topic?

use crate::{
    error::Result,
    model::{Adapted, Builtin, Dense, Loader, Trained},
};

/// The matcher can be sure of a line that has little to do with the author's words, so cosines are
/// added to its log odds. These weights and bars were set on the `tuning` files of `tests/cases`
/// and the tuning part of the public data.
const ACTION_WORD: f32 = 3.0;
const ACTION: f32 = 1.3;
const TOPIC_SENTENCE: f32 = 10.0;
const TOPIC_WORD: f32 = 10.0;
const TOPIC: f32 = 10.1;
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

    /// By how much `line` clears the bar for doing what `examples` do, if it does. `cosine` is of
    /// their two nearest words.
    pub fn does(&mut self, line: &str, examples: &[&str], cosine: f32) -> Result<Option<f32>> {
        let margin = self.odds(line, &examples.join(" "))? + ACTION_WORD * cosine - ACTION;
        Ok(Some(margin).filter(|margin| *margin >= 0.0))
    }

    /// The cosines are the topic's with the whole line, and with its nearest word.
    pub fn is_about(&mut self, line: &str, topic: &str, [whole, word]: [f32; 2]) -> Result<bool> {
        Ok(self.odds(line, &format!("Topic: {topic}"))?
            + TOPIC_SENTENCE * whole
            + TOPIC_WORD * word
            >= TOPIC)
    }
}
