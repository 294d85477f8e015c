//! Answers "when?" by the save's clock, where a memory does not say.

use super::{
    Sources,
    passage::is_passage,
    question::{Question, has_subjects},
};
use crate::{
    dialogue::{decision::Evidence, knowledge::happened},
    memory::age,
    store::{Memory, Origin},
    text::english::listed,
    understand::Wanted,
};

/// With these words, the question is when something was said and not when it happened.
const SAYING: &str = "tell told say said mention";

impl Sources<'_> {
    /// The time of `memory`, if it is the very thing asked about and its time is known.
    pub(super) fn dating(&self, question: &Question, memory: &Memory) -> Option<Evidence> {
        let (people, now) = (self.people(), self.memories.store.now());
        let (saying, subjects): (Vec<&String>, Vec<&String>) =
            question.subjects.iter().partition(|word| listed(SAYING, word));
        if !question.asks_date() || subjects.is_empty() || !has_subjects(&memory.text, subjects) {
            return None;
        }
        // A passage tells of many things, and its "today" need not be this one's.
        if is_passage(memory) {
            return None;
        }
        let time = match age::relative_time(&memory.text, memory.time, now) {
            _ if !saying.is_empty() && memory.origin == Origin::Talk => {
                age::time_of(memory.time, now)
            }
            Some((_, words)) if memory.origin != Origin::Persona => words,
            _ => age::time_of(happened(memory, people, now)?, now),
        };
        Evidence::with_gist(vec![memory.clone()], time, Wanted::Time)
    }
}
