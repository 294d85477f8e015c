//! Turns text into unit vectors, as sentence-transformers does.

use tokenizers::{Tokenizer, TruncationParams};

use super::{
    Slot,
    fetch::Source,
    network::{Network, Shape, Span},
    text::read_tokenizer,
};
use crate::{Error, Result, files::fingerprint, kernel::dot};

/// Tokens in a batch, whose activations then stay in the second-level cache.
const BATCH_TOKENS: usize = 96;

pub struct Embedder {
    /// Differs between embedders whose vectors differ, wherever their files are kept.
    pub identity: String,
    pub(super) network: Box<dyn Network>,
    pub(super) tokenizer: Tokenizer,
    pub(super) width: usize,
    /// The model is made to be read at its first token, and not by the mean of all.
    pub(super) first_token: bool,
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
        let stated = source.optional_json("sentence_bert_config.json")?["max_seq_length"].as_u64();
        let max_length =
            stated.map_or(usize::MAX, |length| length.max(8) as usize).min(shape.positions);
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        tokenizer
            .with_truncation(Some(truncation))
            .map_err(|cause| Error::damaged(&source.path, cause))?;
        let first_token =
            source.optional_json("1_Pooling/config.json")?["pooling_mode_cls_token"] == true;
        let identity = fingerprint(format!("{max_length} {first_token} {sample:?}"));
        Ok(Self { identity, network, tokenizer, width: shape.width, first_token })
    }

    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        Ok(self.embed_all(&[text])?.swap_remove(0))
    }

    pub fn embed_all(&mut self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>> {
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
        let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
        vector.iter().map(|value| value / length).collect()
    }
}
