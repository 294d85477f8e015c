//! Turns text into unit vectors, as sentence-transformers does.

use std::collections::HashMap;

use tokenizers::{Tokenizer, TruncationParams};

use super::{
    Slot,
    fetch::{SENTENCE_FILE, Source},
    network::{Absent, Network, Shape, Span},
    pooling::reads_first_token,
    remote::Remote,
    text::{bytes, read_tokenizer},
};
use crate::{
    error::{Error, Result},
    files::fingerprint,
    kernel::dot,
};

/// Tokens in a batch, whose activations then stay in the second-level cache.
const BATCH_TOKENS: usize = 96;
const MAX_FIXED: usize = 30_000;

pub struct Embedder {
    /// Differs between embedders whose vectors differ, wherever their files are kept.
    pub identity: String,
    pub(super) network: Box<dyn Network>,
    pub(super) remote: Option<Remote>,
    pub(super) tokenizer: Tokenizer,
    pub(super) width: usize,
    /// The model is made to be read at its first token, and not by the mean of all.
    pub(super) first_token: bool,
    /// The vectors of texts that are compared with again and again.
    pub(super) fixed: HashMap<String, Vec<f32>>,
}

impl Embedder {
    pub(super) fn new(
        source: &Source,
        shape: &Shape,
        network: Box<dyn Network>,
        sample: &[f32],
    ) -> Result<Self> {
        let mut tokenizer = read_tokenizer(&source.path)?;
        if tokenizer.get_vocab_size(false) > shape.vocabulary {
            return Err(Error::damaged(
                &source.path,
                "its tokenizer has tokens that its weights lack",
            ));
        }
        // Newer models state their length only with the tokenizer.
        let stated = match source.optional_json(SENTENCE_FILE)?["max_seq_length"].as_u64() {
            None => source.optional_json("tokenizer_config.json")?["model_max_length"].as_u64(),
            stated => stated,
        };
        let max_length = stated
            .map_or(usize::MAX, |length| length.max(8) as usize)
            .min(shape.positions.saturating_sub(2));
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        tokenizer
            .with_truncation(Some(truncation))
            .map_err(|cause| Error::damaged(&source.path, cause))?;
        let first_token = reads_first_token(source)?;
        // A save's vectors are made again when this changes, as after a mended pooling.
        let identity = fingerprint(format!("{max_length} {first_token} {sample:?}"));
        Ok(Self {
            identity,
            network,
            remote: None,
            tokenizer,
            width: shape.width,
            first_token,
            fixed: HashMap::new(),
        })
    }

    pub fn at(remote: Remote) -> Result<Self> {
        let (identity, network, tokenizer) =
            (remote.identity(), Box::new(Absent), bytes::tokenizer()?);
        Ok(Self {
            identity,
            network,
            remote: Some(remote),
            tokenizer,
            width: 0,
            first_token: false,
            fixed: HashMap::new(),
        })
    }

    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        Ok(self.embed_all(&[text])?.swap_remove(0))
    }

    /// Embeds single words, or an author's texts, once.
    pub fn keep(&mut self, fixed: &[&str]) -> Result<()> {
        if self.fixed.len() > MAX_FIXED {
            self.fixed.clear();
        }
        let new: Vec<&str> =
            fixed.iter().copied().filter(|text| !self.fixed.contains_key(*text)).collect();
        let vectors = self.embed_all(&new)?;
        self.fixed.extend(new.into_iter().map(str::to_owned).zip(vectors));
        Ok(())
    }

    /// For each of `words`, its highest cosine with any of `others`.
    pub fn nearest_words(&mut self, words: &[&str], others: &[&str]) -> Result<Vec<f32>> {
        self.keep(&[words, others].concat())?;
        let nearest = |word: &&str| {
            others
                .iter()
                .map(|other| dot(&self.fixed[*word], &self.fixed[*other]))
                .fold(0.0, f32::max)
        };
        Ok(words.iter().map(nearest).collect())
    }

    pub fn cosine(&mut self, vector: &[f32], fixed: &str) -> Result<f32> {
        self.keep(&[fixed])?;
        Ok(dot(vector, &self.fixed[fixed]))
    }

    /// The cosine of `text` with each of `fixed`.
    pub fn cosines(&mut self, text: &str, fixed: &[&str]) -> Result<Vec<f32>> {
        self.keep(fixed)?;
        let vector = self.embed(text)?;
        fixed.iter().map(|other| self.cosine(&vector, other)).collect()
    }

    /// The vector of `text`, without the direction that those of `fixed` share.
    pub fn embed_apart_from(&mut self, text: &str, fixed: &[&str]) -> Result<Vec<f32>> {
        self.keep(fixed)?;
        let vector = self.embed(text)?;
        let sum = |at: usize| fixed.iter().map(|other| self.fixed[*other][at]).sum();
        let shared = unit(Vec::from_iter((0..vector.len()).map(sum)));
        let along = dot(&vector, &shared);
        Ok(unit(vector.iter().zip(shared).map(|(own, shared)| own - along * shared).collect()))
    }

    pub fn embed_all(&mut self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>> {
        if let Some(remote) = &self.remote {
            return remote.embed(texts);
        }
        let (mut vectors, mut tokens, mut spans, mut states) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, text) in texts.iter().enumerate() {
            let encoding = self.tokenizer.encode_fast(text.as_ref(), true);
            let encoding = encoding.map_err(|cause| {
                Error::model(format!("the embedder's tokenizer failed: {cause}"))
            })?;
            tokens.extend(encoding.get_ids());
            spans.push(Span {
                slot: Slot(0),
                start: 0,
                len: encoding.len(),
                wanted: encoding.len(),
            });
            if tokens.len() >= BATCH_TOKENS || index + 1 == texts.len() {
                self.network.forward(&tokens, &spans, &mut states)?;
                let mut rest = &states[..];
                for span in spans.drain(..) {
                    let own;
                    (own, rest) = rest.split_at(span.len * self.width);
                    vectors.push(self.pool(own));
                }
                tokens.clear();
            }
        }
        Ok(vectors)
    }

    fn pool(&self, states: &[f32]) -> Vec<f32> {
        let mut vector = vec![0.0; self.width];
        for state in
            states.chunks_exact(self.width).take(if self.first_token { 1 } else { usize::MAX })
        {
            vector.iter_mut().zip(state).for_each(|(sum, value)| *sum += value);
        }
        unit(vector)
    }
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| value / length).collect()
}
