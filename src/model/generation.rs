//! One text being generated, a step at a time.

use super::{Slot, remote::Streaming, sampler::Sampler};
use crate::config::Sampling;

/// Tokens guessed ahead at a step. Four rows cost little more than one, as decoding waits on memory.
const DRAFT: usize = 3;
/// How many of the last tokens must have occurred before for what followed them to be a guess.
const MATCH: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The model ended its turn.
    Finished,
    /// It ran out of tokens.
    CutOff,
}

pub struct Generation {
    pub(super) slot: Slot,
    /// The prompt, then what has been drawn.
    pub(super) tokens: Vec<u32>,
    pub prompt_tokens: usize,
    /// How many of the prompt's tokens were computed already.
    pub reused_tokens: usize,
    /// Tokens that the text must not begin with.
    pub banned_openings: Vec<u32>,
    /// Tokens that it must not hold anywhere.
    pub banned: Vec<u32>,
    /// Tokens that it must not hold among its first so many.
    pub banned_early: (Vec<u32>, usize),
    /// Tokens that were taken back, each with its place.
    taken_back: Vec<(usize, u32)>,
    pub ending: Option<Ending>,
    /// The same text may be asked for again, so its logits are kept.
    pub is_rehearsal: bool,
    /// Two tokens to weigh, and by how many nats the first beat the second at the last draw.
    pub contest: Option<([u32; 2], f32)>,
    /// How many leading tokens to keep on disk once they are computed.
    pub(super) to_keep: Option<usize>,
    /// For a remote model, which gives no logits: it then writes one of these.
    pub choices: Vec<String>,
    pub(super) streaming: Option<Streaming>,
    sampler: Sampler,
}

impl Generation {
    pub(super) fn new(
        slot: Slot,
        mut tokens: Vec<u32>,
        reused_tokens: usize,
        sampling: Sampling,
    ) -> Self {
        let prompt_tokens = tokens.len();
        tokens.reserve(sampling.max_tokens + DRAFT);
        Self {
            slot,
            tokens,
            prompt_tokens,
            reused_tokens,
            banned_openings: Vec::new(),
            banned: Vec::new(),
            banned_early: Default::default(),
            taken_back: Vec::new(),
            ending: None,
            is_rehearsal: false,
            contest: None,
            to_keep: None,
            choices: Vec::new(),
            streaming: None,
            sampler: Sampler::new(sampling),
        }
    }

    pub fn drawn(&self) -> &[u32] {
        &self.tokens[self.prompt_tokens..]
    }

    /// Keeps `kept` drawn tokens, and has another than the next one drawn in its place.
    pub fn rewind(&mut self, kept: usize) {
        self.taken_back.extend(self.drawn().get(kept).map(|&token| (kept, token)));
        self.tokens.truncate(self.prompt_tokens + kept);
        (self.ending, self.streaming) = (None, None);
    }

    /// Whether it goes on although the step that it was in has failed.
    pub fn is_spared(&self) -> bool {
        self.streaming.is_some()
    }

    pub(super) fn sampling(&self) -> Sampling {
        self.sampler.settings
    }

    /// Tokens that may still be drawn. With none, the prompt is only read into the cache.
    pub(super) fn allowance(&self) -> usize {
        self.sampler.settings.max_tokens - self.drawn().len()
    }

    /// What followed the last tokens when they last occurred: replies quote memories, and
    /// facts quote the talk.
    pub(super) fn draft(&self) -> &[u32] {
        if self.drawn().len() < MATCH {
            return &[];
        }
        let last = self.tokens.len() - MATCH;
        let found = self.tokens[..last + MATCH - 1]
            .windows(MATCH)
            .rposition(|window| window == &self.tokens[last..]);
        let following = found.map_or(&[][..], |at| &self.tokens[at + MATCH..]);
        &following[..following.len().min(DRAFT).min(self.allowance() - 1)]
    }

    /// Draws from one row of logits, and returns the token unless the text has ended.
    pub(super) fn draw(
        &mut self,
        logits: &mut [f32],
        ends_turn: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        if let Some((tokens, margin)) = &mut self.contest {
            let [first, second] =
                tokens.map(|token| logits.get(token as usize).copied().unwrap_or(0.0));
            *margin = first - second;
        }
        let place = self.drawn().len();
        let openings = self.banned_openings.iter().filter(|_| place == 0);
        let early = self.banned_early.0.iter().filter(|_| place < self.banned_early.1);
        let taken_back =
            self.taken_back.iter().filter(|(at, _)| *at == place).map(|(_, token)| token);
        for &token in openings.chain(early).chain(&self.banned).chain(taken_back) {
            if let Some(logit) = logits.get_mut(token as usize) {
                *logit = f32::NEG_INFINITY;
            }
        }
        let token = self.sampler.draw(logits, &self.tokens[self.prompt_tokens..]);
        if ends_turn(token) {
            self.ending = Some(Ending::Finished);
            return None;
        }
        self.tokens.push(token);
        self.ending = (self.allowance() == 0).then_some(Ending::CutOff);
        self.ending.is_none().then_some(token)
    }
}
