//! One text being generated, a step at a time.

use std::time::Duration;

use super::{
    Slot,
    draft::{DRAFT, Phrases, WORTH, WORTH_BESIDE_PROMPT},
    remote::Streaming,
    sampler::Sampler,
};
use crate::config::Sampling;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The model ended its turn.
    Finished,
    /// It ran out of tokens.
    CutOff,
}

/// What the passes after the prompt's have drawn, and in what time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Decoded {
    pub tokens: usize,
    pub time: Duration,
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
    /// Ways that the text may go, each after the prompt's last tokens. They only save time.
    expected: Vec<Vec<u32>>,
    pub decoded: Decoded,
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
            expected: Vec::new(),
            decoded: Decoded::default(),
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

    /// Notes that the text may well be `tokens`, or share a part with them. The last such is the likeliest.
    pub fn expect(&mut self, tokens: &[u32]) {
        let before = &self.tokens[self.prompt_tokens.saturating_sub(2)..self.prompt_tokens];
        self.expected.push([before, tokens].concat());
    }

    /// Appends guesses at the next tokens to `out`.
    pub(super) fn draft(&mut self, phrases: &Phrases, out: &mut Vec<u32>) {
        let (len, most) = (self.tokens.len(), self.allowance() - 1);
        match (self.drawn(), &self.expected[..]) {
            // The prompt's last words are those of every turn, and so are no guide.
            ([], []) => {}
            ([], expected) => phrases.extend(&mut self.tokens, expected, most, WORTH_BESIDE_PROMPT),
            (_, expected) => phrases.extend(&mut self.tokens, expected, most, WORTH),
        }
        out.extend(self.tokens.drain(len..));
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
