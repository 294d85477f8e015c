//! Judges by its text whether a reply admits ignorance. It shares nothing with the engine's own
//! check of that, which every such reply has passed already.

use crate::{
    config::Config,
    error::Result,
    model::{CrossEncoder, Loader, Task},
};

/// The same whatever the engine is given, so that figures can be compared.
const COMPARER: &str = "nli-minilm";
const READER: &str = "tinyroberta-squad2";
/// A clause pleads ignorance if one of these follows from it.
const PLEAS: [&str; 2] = ["I don't know.", "I have not heard of it."];
/// `tests/cases/admissions/tuning.jsonl` set these: how surely it must follow, and by how many nats
/// an answer must beat "no answer".
const FOLLOWS: f32 = 0.8;
const ANSWERS: f32 = 2.5;

pub struct AdmissionJudge {
    comparer: CrossEncoder,
    reader: CrossEncoder,
}

fn clauses(reply: &str) -> impl Iterator<Item = &str> {
    let parts = reply.split(['.', '!', '?', ',', ';', ':', '…', '—']).map(str::trim);
    parts.filter(|part| part.contains(char::is_alphanumeric))
}

impl AdmissionJudge {
    pub fn new(config: &Config) -> Result<Self> {
        let loader = Loader::new(config.clone(), Default::default())?;
        Ok(Self {
            comparer: loader.cross_encoder(COMPARER, Task::Compare)?,
            reader: loader.cross_encoder(READER, Task::Read)?,
        })
    }

    /// Whether `reply` pleads ignorance, and nowhere offers an answer all the same.
    pub fn admits(&mut self, question: &str, reply: &str) -> Result<bool> {
        for clause in clauses(reply) {
            if self.answers(question, clause)? {
                return Ok(false);
            }
        }
        self.pleads(reply)
    }

    /// Whether any part of `reply` pleads ignorance.
    pub fn pleads(&mut self, reply: &str) -> Result<bool> {
        for (clause, plea) in clauses(reply).flat_map(|clause| PLEAS.map(|plea| (clause, plea))) {
            if self.comparer.compare(&format!("{clause}."), plea)?.follows >= FOLLOWS {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn answers(&mut self, question: &str, clause: &str) -> Result<bool> {
        // The reader was trained on paragraphs, and misses a bare "Next week" unless it follows the question.
        for text in [format!("Question: {question} Answer: {clause}."), format!("{clause}.")] {
            let (margin, span) = self.reader.read(question, &text)?;
            let span = span.rsplit("Answer:").next().unwrap_or(span).trim_matches(['.', ' ']);
            let is_own = clause.contains(span) && !question.contains(span);
            if margin >= ANSWERS && is_own && !self.pleads(span)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
