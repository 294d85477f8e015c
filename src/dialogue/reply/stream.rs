//! The last gate before the game: hands a growing reply on as text and as sentences, past the blocklist.

use super::{Blocked, Reply};
use crate::{
    config::Blocklist,
    dialogue::blocklist,
    error::Result,
    model_set::Models,
    text::{is_finished, sentences},
};

pub enum Piece {
    Text(String),
    Sentence(String),
    Blocked(Blocked),
}

#[derive(Default)]
pub struct Stream {
    /// Bytes of the reply that have gone out as text, and as sentences.
    text: usize,
    sentences: usize,
}

impl Stream {
    pub fn released(&self) -> usize {
        self.text
    }

    /// With a blocklist, only whole sentences go out. One that it stops gives way to the deflection.
    pub fn release(
        &mut self,
        reply: &mut Reply,
        is_over: bool,
        list: &Blocklist,
        models: &mut Models,
    ) -> Result<Vec<Piece>> {
        let mut pieces = Vec::from_iter(reply.blocked.clone().map(Piece::Blocked));
        while let Some(end) = self.next_end(&reply.text, is_over || reply.blocked.is_some()) {
            // A phrase can run on from the sentence before.
            let (before, sentence) = reply.text[..end].split_at(self.sentences);
            if reply.blocked.is_none()
                && let Some(rule) = blocklist::broken_rule(list, before, sentence, models)?
            {
                let blocked = reply.blocked.insert(Blocked { rule, by_player: false });
                pieces.push(Piece::Blocked(blocked.clone()));
                reply.scripted |= before.is_empty();
                reply.text = format!("{before} {}", list.deflection()).trim_start().into();
                continue;
            }
            pieces.extend(self.text_up_to(&reply.text, end));
            pieces.push(Piece::Sentence(sentence.trim().into()));
            self.sentences = end;
        }
        if list.is_empty() {
            pieces.extend(self.text_up_to(&reply.text, reply.text.len()));
        }
        Ok(pieces)
    }

    fn next_end(&self, text: &str, is_over: bool) -> Option<usize> {
        let rest = &text[self.sentences..];
        let found = sentences(rest);
        let next =
            found.first().filter(|first| is_over || found.len() > 1 || is_finished(first))?;
        Some(self.sentences + rest.find(next)? + next.len())
    }

    fn text_up_to(&mut self, text: &str, end: usize) -> Option<Piece> {
        let new = text.get(self.text..end).filter(|new| !new.is_empty())?;
        self.text = end;
        Some(Piece::Text(new.into()))
    }
}
