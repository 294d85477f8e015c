//! Passes an attempt's text on to the engine, once it is known to be the answer.

use std::sync::mpsc::Sender;

use serde_json::Value;

use super::{
    dialect::{Dialect, THINKING_TOKENS},
    thinking::Answer,
};
use crate::error::Result;

/// A little over what English takes, so that an answer is not cut sooner than a server would cut it.
const BYTES_A_TOKEN: usize = 5;

pub enum Part {
    /// More of a model's answer, with no thinking in it.
    Text(String),
    /// The answer ran out of tokens.
    Cut,
    /// What a route other than chat returns.
    Json(Value),
}

pub struct Relay<'a> {
    pub answer: Answer,
    /// Tokens that the attempt has for thinking.
    pub extra: u64,
    parts: &'a Sender<Result<Part>>,
    is_chat: bool,
    /// The text cannot begin inside a thought.
    is_trusted: bool,
    /// Neither a schema nor first words were given, so the model began as it likes to.
    is_free: bool,
    /// Tokens that thinking leaves over must not lengthen the answer.
    most_bytes: usize,
}

/// The most tokens that a chat request allows.
pub fn reply_tokens(body: &Value) -> Option<u64> {
    body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64())
}

impl<'a> Relay<'a> {
    pub fn new(
        sent: &Value,
        dialect: &Dialect,
        extra: u64,
        parts: &'a Sender<Result<Part>>,
    ) -> Self {
        let (tokens, continues) = (reply_tokens(sent), sent["continue_final_message"] == true);
        let asked = tokens.filter(|_| extra > 0).map(|tokens| (tokens - extra) as usize);
        Self {
            answer: Answer::default(),
            extra,
            parts,
            is_chat: tokens.is_some(),
            is_trusted: dialect.begins_plainly || continues,
            is_free: tokens.is_some() && !continues && sent["response_format"].is_null(),
            most_bytes: asked.map_or(usize::MAX, |tokens| tokens * BYTES_A_TOKEN),
        }
    }

    pub fn pass(&mut self, part: Value) {
        if !self.is_chat {
            return self.send(Part::Json(part));
        }
        self.answer.read(&part);
        if !self.is_held() {
            self.release();
        }
    }

    /// The text may be an unmarked thought, or an answer that thinking has left no room for.
    fn is_held(&self) -> bool {
        let Answer { taken, is_parted, has_thought, .. } = self.answer;
        taken == 0 && (!(self.is_trusted || is_parted) || (has_thought && self.extra == 0))
    }

    /// At the end of the attempt: whether there is an answer, or a refusal, to pass on.
    pub fn is_answered(&mut self) -> bool {
        // Thinking that the server hides may show only as tokens that brought nothing.
        self.answer.has_thought |= self.answer.is_cut && self.answer.is_empty();
        let Answer { is_cut, has_thought, .. } = self.answer;
        let is_lacking = (has_thought && self.answer.is_empty()) || (is_cut && self.is_held());
        !is_lacking || !self.answer.refusal.is_empty()
    }

    /// Passes on the rest. What is held when the endpoint refuses may be a thought.
    pub fn finish(&mut self) {
        if self.answer.refusal.is_empty() {
            self.release();
        }
        if self.answer.is_cut {
            self.send(Part::Cut);
        }
    }

    /// What an answer shows of the model, for later calls.
    pub fn teach(&self, dialect: &mut Dialect) {
        let Answer { began_in_thought, has_thought, .. } = self.answer;
        if (self.is_free && self.answer.refusal.is_empty()) || began_in_thought {
            dialect.begins_plainly = !began_in_thought;
        }
        if has_thought && std::mem::replace(&mut dialect.curbs_thinking, true) {
            dialect.allow_thinking(self.extra.max(THINKING_TOKENS[0]));
        }
    }

    fn release(&mut self) {
        let text = self.answer.take(self.most_bytes);
        if !text.is_empty() {
            self.send(Part::Text(text));
        }
        if self.answer.taken > self.most_bytes {
            self.send(Part::Cut);
        }
    }

    /// Nobody may be listening any more, and the call is still read to its end.
    fn send(&self, part: Part) {
        drop(self.parts.send(Ok(part)));
    }
}
