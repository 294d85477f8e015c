//! Models for testing logic: one that says what it is told to, and an embedder that counts words.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use tokenizers::Tokenizer;

pub use super::text::bytes::TEMPLATE;

use super::{
    Embedder, LanguageModel, Slot,
    language::Limits,
    network::{Network, Span},
    text::bytes::{self, END, TOKENS},
};
use crate::error::Result;

const WIDTH: usize = 256;

pub fn byte_tokenizer() -> Tokenizer {
    bytes::tokenizer().unwrap()
}

#[derive(Default)]
pub struct Script {
    /// What to generate for the coming prompts. When they run out, it counts aloud.
    pub replies: VecDeque<String>,
    /// Each prompt that was answered, with control tokens in «».
    pub prompts: Vec<String>,
    pub tokens_computed: usize,
    pub largest_batch: usize,
    pub panics: bool,
    /// With no reply left, it says this of its prompt.
    pub echo: Option<fn(&str) -> String>,
}

#[derive(Default)]
struct Sequence {
    tokens: Vec<u32>,
    /// The prompt's length, and the prompt with its reply.
    planned: (usize, Vec<u32>),
}

struct Scripted {
    script: Arc<Mutex<Script>>,
    tokenizer: Tokenizer,
    sequences: HashMap<Slot, Sequence>,
}

impl Network for Scripted {
    fn forward(&mut self, mut tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        let panics = std::mem::take(&mut self.script.lock().unwrap().panics);
        assert!(!panics, "the script asked for a panic");
        let mut script = self.script.lock().unwrap();
        script.tokens_computed += tokens.len();
        script.largest_batch = script.largest_batch.max(spans.len());
        out.clear();
        for span in spans {
            let sequence = self.sequences.entry(span.slot).or_default();
            assert!(span.start <= sequence.tokens.len(), "a span skipped positions");
            sequence.tokens.truncate(span.start);
            sequence.tokens.extend(tokens.split_off(..span.len).unwrap());
            let first = sequence.tokens.len() + 1 - span.wanted;
            if span.wanted > 0
                && (first <= sequence.planned.0
                    || !sequence.planned.1.starts_with(&sequence.tokens[..first]))
            {
                let spell = |part: &[u32]| self.tokenizer.decode(part, false).unwrap();
                let parts = sequence.tokens[..first].chunk_by(|a, b| *a < 256 && *b < 256);
                script.prompts.push(
                    parts
                        .map(|part| {
                            if part[0] < 256 { spell(part) } else { format!("«{}»", spell(part)) }
                        })
                        .collect(),
                );
                let echo =
                    script.echo.zip(script.prompts.last()).map(|(echo, prompt)| echo(prompt));
                let reply = script
                    .replies
                    .pop_front()
                    .or(echo)
                    .unwrap_or_else(|| format!("That makes {} now.", script.prompts.len()));
                let reply = self.tokenizer.encode(reply, false).unwrap();
                sequence.planned =
                    (first, [&sequence.tokens[..first], reply.get_ids(), &[END]].concat());
            }
            for position in first..first + span.wanted {
                let next = sequence.planned.1.get(position).copied().unwrap_or(END);
                out.extend((0..TOKENS as u32).map(|token| if token == next { 100.0 } else { 0.0 }));
            }
        }
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.sequences.remove(&slot);
    }
}

pub fn language(script: Arc<Mutex<Script>>, context: usize, cached: usize) -> LanguageModel {
    let vocabulary = bytes::vocabulary().unwrap();
    let network = Scripted { script, tokenizer: byte_tokenizer(), sequences: HashMap::new() };
    LanguageModel::new(Box::new(network), vocabulary, Limits { context, tokens: TOKENS, cached })
}

/// Each word of four letters or more lights one dimension.
struct WordCounter(Tokenizer);

impl Network for WordCounter {
    fn forward(&mut self, mut tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        out.clear();
        for span in spans {
            let text =
                self.0.decode(tokens.split_off(..span.len).unwrap(), true).unwrap().to_lowercase();
            let mut rows = vec![0.0; span.len * WIDTH];
            for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3) {
                rows[word.bytes().fold(7, |hash, byte| (hash * 31 + usize::from(byte)) % 251)] =
                    1.0;
            }
            out.extend(rows);
        }
        Ok(())
    }
}

pub fn embedder() -> Embedder {
    let network = Box::new(WordCounter(byte_tokenizer()));
    Embedder {
        identity: "words".into(),
        network,
        tokenizer: byte_tokenizer(),
        width: WIDTH,
        first_token: false,
        remote: None,
        fixed: HashMap::new(),
    }
}
