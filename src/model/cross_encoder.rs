//! Small encoders that read two texts together, and so see what an embedding cannot: whether one
//! bears on the other, answers it, or contradicts it.

use serde_json::Value;
use tokenizers::{Encoding, Tokenizer, TruncationParams};

use super::{
    Slot,
    fetch::Source,
    network::{Network, Recent, Shape, Span},
    text::read_tokenizer,
    trained::Dense,
    weights::{Checkpoint, read_small},
};
use crate::{
    config::Config,
    error::{Error, Result},
};

/// Tokens of a pair. The rest of a longer one goes unread, which bounds a turn's wait.
const MAX_TOKENS: usize = 128;
/// A paragraph is read whole for an answer.
const MAX_READ_TOKENS: usize = 384;
const MAX_ANSWER_TOKENS: usize = 20;
const POOLERS: [&str; 2] = ["classifier.dense", "bert.pooler.dense"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Task {
    Rank,
    Read,
    Compare,
}

impl Task {
    pub const ALL: [Self; 3] = [Self::Rank, Self::Read, Self::Compare];

    pub fn model(self, config: &Config) -> Option<&str> {
        match self {
            Self::Rank => &config.ranker,
            Self::Read => &config.reader,
            Self::Compare => &config.comparer,
        }
        .as_deref()
    }

    /// What a model is for, going by its config.
    #[cfg(feature = "cli")]
    pub fn of(config: &Value) -> Option<Self> {
        match config["architectures"][0].as_str()? {
            name if name.ends_with("ForQuestionAnswering") => Some(Self::Read),
            name if name.ends_with("ForSequenceClassification") => {
                Some(if label(config, "entailment").is_some() { Self::Compare } else { Self::Rank })
            }
            _ => None,
        }
    }
}

/// How likely it is that one sentence follows from another, and that it cannot be true with it.
#[derive(Debug, Clone, Copy)]
pub struct Relation {
    pub follows: f32,
    pub conflicts: f32,
}

/// The first of `modules` that a checkpoint has, if it has that shape.
fn dense(source: &Source, modules: &[&str], rows: usize, width: usize) -> Result<Option<Dense>> {
    let floats =
        |checkpoint: &Checkpoint, suffix: &str, count: usize| -> Result<Option<Vec<f32>>> {
            let mut names = modules.iter().map(|module| format!("{module}.{suffix}"));
            let found = names.find_map(|name| checkpoint.find(&name).transpose()).transpose()?;
            let Some(tensor) = found.filter(|tensor| tensor.elem_count() == count) else {
                return Ok(None);
            };
            Ok(Some(tensor.to_dtype(candle_core::DType::F32)?.flatten_all()?.to_vec1()?))
        };
    let found = read_small(source, |checkpoint| {
        Ok(floats(checkpoint, "weight", rows * width)?.zip(floats(checkpoint, "bias", rows)?))
    })?;
    Ok(found.map(|(weights, biases)| Dense { weights, biases }))
}

pub(super) fn pooler(source: &Source, width: usize) -> Result<Dense> {
    dense(source, &POOLERS, width, width)?
        .ok_or_else(|| Error::damaged(&source.path, "it has no pooling layer"))
}

pub struct CrossEncoder {
    network: Recent,
    tokenizer: Tokenizer,
    width: usize,
    pooler: Option<Dense>,
    head: Dense,
    /// The outputs for entailment and contradiction.
    labels: [usize; 2],
}

fn label(config: &Value, name: &str) -> Option<usize> {
    let mut labels = config["id2label"].as_object()?.iter();
    labels
        .find(|(_, label)| label.as_str().is_some_and(|label| label.eq_ignore_ascii_case(name)))?
        .0
        .parse()
        .ok()
}

impl CrossEncoder {
    pub(super) fn new(
        source: &Source,
        config: &Value,
        shape: &Shape,
        network: Box<dyn Network>,
        task: Task,
    ) -> Result<Self> {
        let unfit = || {
            let kind = [
                "a cross-encoder with one score, such as ms-marco-minilm",
                "a model for extractive answers, such as tinyroberta-squad2",
                "a model for entailment, such as nli-minilm",
            ][task as usize];
            Error::model(format!("{} cannot fill this role; give {kind}", source.name))
        };
        let dense = |modules: &[&str], rows: usize| {
            dense(source, modules, rows, shape.width)?.ok_or_else(unfit)
        };
        let pooler = || dense(&POOLERS, shape.width).map(Some);
        let classifier = ["classifier.out_proj", "classifier"];
        let (pooler, head, labels) = match task {
            Task::Rank => (pooler()?, dense(&classifier, 1)?, [0; 2]),
            Task::Read => (None, dense(&["qa_outputs"], 2)?, [0; 2]),
            Task::Compare => {
                let place =
                    |name: &str| label(config, name).filter(|place| *place < 3).ok_or_else(unfit);
                (pooler()?, dense(&classifier, 3)?, [place("entailment")?, place("contradiction")?])
            }
        };
        let mut tokenizer = read_tokenizer(&source.path)?;
        if tokenizer.get_vocab_size(false) > shape.vocabulary {
            return Err(Error::damaged(
                &source.path,
                "its tokenizer has tokens that its weights lack",
            ));
        }
        let truncation = TruncationParams {
            max_length: if task == Task::Read { MAX_READ_TOKENS } else { MAX_TOKENS }
                .min(shape.positions.saturating_sub(2)),
            ..TruncationParams::default()
        };
        tokenizer
            .with_truncation(Some(truncation))
            .map_err(|cause| Error::damaged(&source.path, cause))?;
        Ok(Self {
            network: Recent::new(network),
            tokenizer,
            width: shape.width,
            pooler,
            head,
            labels,
        })
    }

    /// Each pair's tokens, and the states of the first `wanted` of them.
    fn states(
        &mut self,
        pairs: &[(&str, &str)],
        wanted: usize,
    ) -> Result<Vec<(Encoding, Vec<f32>)>> {
        let encode = |pair: &(&str, &str)| {
            self.tokenizer.encode(*pair, true).map_err(|cause| {
                Error::model(format!("a cross-encoder's tokenizer failed: {cause}"))
            })
        };
        let encodings: Vec<Encoding> = pairs.iter().map(encode).collect::<Result<_>>()?;
        let mut found = Vec::new();
        for batch in encodings.chunks(4) {
            let tokens: Vec<u32> = batch.iter().flat_map(Encoding::get_ids).copied().collect();
            let spans: Vec<Span> = batch
                .iter()
                .map(|pair| Span {
                    slot: Slot(0),
                    start: 0,
                    len: pair.len(),
                    wanted: wanted.min(pair.len()),
                })
                .collect();
            let mut states = Vec::new();
            self.network.forward(&tokens, &spans, &mut states)?;
            found.extend(
                spans
                    .iter()
                    .map(|span| states.drain(..span.wanted * self.width).collect::<Vec<f32>>()),
            );
        }
        Ok(encodings.into_iter().zip(found).collect())
    }

    fn classify(&mut self, pairs: &[(&str, &str)]) -> Result<Vec<Vec<f32>>> {
        let states = self.states(pairs, 1)?;
        let classify = |(_, first): &(Encoding, Vec<f32>)| {
            let pooled = self.pooler.as_ref().map_or(first.to_vec(), |pooler| {
                pooler.apply(first).into_iter().map(f32::tanh).collect()
            });
            self.head.apply(&pooled)
        };
        Ok(states.iter().map(classify).collect())
    }

    /// How well each text bears on `query`: about -11 for not at all, and 10 for exactly.
    pub fn rank(&mut self, query: &str, texts: &[&str]) -> Result<Vec<f32>> {
        let pairs: Vec<(&str, &str)> = texts.iter().map(|text| (query, *text)).collect();
        Ok(self.classify(&pairs)?.iter().map(|scores| scores[0]).collect())
    }

    pub fn compare(&mut self, premise: &str, claim: &str) -> Result<Relation> {
        let logits = self.classify(&[(premise, claim)])?.concat();
        let [follows, conflicts] = self.labels.map(|label| {
            logits.iter().map(|other| (other - logits[label]).exp()).sum::<f32>().recip()
        });
        Ok(Relation { follows, conflicts })
    }

    /// The part of `text` that best answers `question`, and by how many nats it beats "no answer".
    pub fn read<'t>(&mut self, question: &str, text: &'t str) -> Result<(f32, &'t str)> {
        let (encoding, states) = self.states(&[(question, text)], usize::MAX)?.swap_remove(0);
        let ends: Vec<Vec<f32>> =
            states.chunks_exact(self.width).map(|state| self.head.apply(state)).collect();
        let sides = encoding.get_sequence_ids();
        let within = sides.iter().position(|side| *side == Some(1)).unwrap_or(0)
            ..sides.iter().rposition(|side| *side == Some(1)).map_or(0, |last| last + 1);
        let spans = within.clone().flat_map(|first| {
            (first..within.end.min(first + MAX_ANSWER_TOKENS)).map(move |last| (first, last))
        });
        let scored = spans.map(|(first, last)| {
            let answer = text.get(encoding.get_offsets()[first].0..encoding.get_offsets()[last].1);
            (
                ends[first][0] + ends[last][1] - ends[0][0] - ends[0][1],
                answer.unwrap_or_default().trim(),
            )
        });
        Ok(scored.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f32::NEG_INFINITY, "")))
    }
}
