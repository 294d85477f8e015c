//! Finds an answer in a memory of several sentences, such as a page of lore.

use super::question::Question;
use crate::{
    dialogue::decision::{Evidence, Needed},
    error::Result,
    memory::canonical,
    model_set::Models,
    store::Memory,
    text::{english::words, sentences},
};

/// A longer memory is a passage.
const SHORT_CHARS: usize = 250;
/// The most of one that is read, which fills the answer reader's window.
const READ_CHARS: usize = 1400;
/// The answer reader's margin from which a passage holds the answer. The tuning part of
/// `townsfolk bench understanding` set it.
const HOLDS: f32 = 0.0;

pub fn is_passage(memory: &Memory) -> bool {
    memory.text.len() > SHORT_CHARS
}

/// How many of the question's subjects a sentence has.
fn shared(question: &Question, sentence: &str) -> usize {
    let held = Vec::from_iter(words(sentence).iter().map(|word| canonical(word)));
    question.subjects.iter().filter(|subject| held.contains(&canonical(subject))).count()
}

/// The sentences of `text`, and the place of the one that shares most with the question.
fn nearest<'a>(question: &Question, text: &'a str) -> (Vec<&'a str>, usize) {
    let all = sentences(text);
    let best = (0..all.len()).rev().max_by_key(|at| shared(question, all[*at])).unwrap_or(0);
    (all, best)
}

pub fn nearest_sentence<'a>(question: &Question, text: &'a str) -> &'a str {
    let (all, best) = nearest(question, text);
    all.get(best).copied().unwrap_or(text)
}

/// The part of a passage that stands for it before the ranker.
pub fn excerpt(question: &Question, text: &str) -> String {
    let (all, best) = nearest(question, text);
    all[best..all.len().min(best + 2)].join(" ")
}

/// The sentence of `memory` that answers, if one does.
pub fn answer(
    question: &Question,
    memory: &Memory,
    models: &mut Models,
) -> Result<Option<Evidence>> {
    let (all, best) = nearest(question, &memory.text);
    let (mut first, mut end) = (0, all.len());
    while end - first > 1 && all[first..end].concat().len() > READ_CHARS {
        if best - first > end - 1 - best { first += 1 } else { end -= 1 }
    }
    let text = all[first..end].join(" ");
    let (margin, span) = match models.answer_finder()? {
        Some(reader) => reader.read(&question.literal, &text)?,
        // Without the answer model, a sentence must have every one of the question's subjects.
        None if shared(question, all[best]) == question.subjects.len() => (HOLDS, ""),
        None => return Ok(None),
    };
    let holding =
        [all[best]].into_iter().chain(all.iter().copied()).find(|sentence| sentence.contains(span));
    let evidence = Evidence {
        memory: Memory { text: holding.unwrap_or(span).into(), ..memory.clone() },
        answer: Needed::Phrase(span.into()),
        wanted: question.wanted,
        others: Vec::new(),
        gist: None,
    };
    Ok((margin >= HOLDS).then_some(evidence))
}
