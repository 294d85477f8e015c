//! Memories with their vectors and words, and recall: how they are scored for a line.

use super::{
    dates::{Day, NamedDate, day},
    vectors::Vectors,
    words::{Term, Words},
};
use crate::{
    config::Weights,
    kernel::Cores,
    store::{Memory, Origin, seconds},
};

/// Every figure here was set by `townsfolk bench memory` on LoCoMo, in units of a cosine.
const WORDS: f32 = 0.04;
/// The shares that a memory gets of its neighbours' scores. An answer follows its question.
const NEIGHBOURS: [(isize, f32); 4] = [(-2, 0.3), (-1, 0.45), (1, 0.3), (2, 0.1)];
const AFTER_QUESTION: f32 = 0.15;
const NAMED: f32 = 0.4;
const LENGTH: f32 = 0.11;
/// Memories added further apart than this many seconds are not neighbours.
const NEIGHBOURLY: u64 = 3600;
/// The best by their own scores stay first, as facts added in a row may be unrelated.
const UNMOVED: usize = 2;
const MAX_LABEL_BYTES: usize = 80;

/// A memory, with how well it fits a line.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recalled {
    /// The memory.
    pub memory: Memory,
    /// The cosine between the memory and the line.
    pub similarity: f32,
    /// Its score by the [`Weights`].
    pub score: f32,
}

/// What scoring reads of a memory, kept small so that all of them pass quickly.
struct Traits {
    is_current: bool,
    rating: u8,
    importance: f32,
    time: i64,
    day: Day,
    /// Which run of neighbours it is in.
    run: u32,
    /// The name in a line of dialogue, "Name: words".
    speaker: Option<Term>,
    /// The logarithm of such a line's relative length, since a longer one tells more.
    length: f32,
    is_question: bool,
}

#[derive(Default)]
pub struct Index {
    pub memories: Vec<Memory>,
    pub vectors: Vectors,
    pub words: Words,
    traits: Vec<Traits>,
}

pub struct Query<'a> {
    pub text: &'a str,
    pub vector: &'a [f32],
    /// The memories that come first, whatever their scores.
    pub keyed: &'a [usize],
    /// If given, only those that it is true of.
    pub among: Option<&'a dyn Fn(&Memory) -> bool>,
    pub weights: Weights,
    pub now: i64,
    pub top: usize,
}

/// The places of the `top` highest finite scores, best first. Of equals, the newer comes first.
fn highest(scores: &[f32], top: usize) -> Vec<usize> {
    let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(b.cmp(a));
    let (mut best, mut bar) = (Vec::new(), f32::MIN);
    for (at, score) in scores.iter().enumerate() {
        if *score >= bar {
            best.push(at);
            if best.len() > top.saturating_mul(2).max(64) {
                best.select_nth_unstable_by(top, order);
                bar = scores[best[top]];
                best.truncate(top);
            }
        }
    }
    best.sort_unstable_by(order);
    best.truncate(top);
    best
}

impl Index {
    pub fn push(&mut self, cores: &Cores, memory: Memory, vector: &[f32]) {
        self.vectors.push(cores, vector);
        self.words.push(&memory.text);
        let time = seconds(memory.time);
        let follows = self.memories.last().is_some_and(|last| {
            (last.origin, last.talk) == (memory.origin, memory.talk)
                && memory.origin != Origin::Persona
                && seconds(last.time).abs_diff(time) <= NEIGHBOURLY
        });
        let label =
            memory.text.split_once(": ").filter(|(label, _)| label.len() <= MAX_LABEL_BYTES);
        let name = label.and_then(|(label, _)| {
            label.rsplit(' ').find(|word| word.starts_with(char::is_uppercase))
        });
        let speaker = name.and_then(|name| self.words.terms(name).pop());
        self.traits.push(Traits {
            is_current: true,
            rating: 0,
            importance: 0.0,
            time,
            day: day(time),
            run: self.traits.last().map_or(0, |last| last.run + u32::from(!follows)),
            speaker,
            length: speaker.map_or(0.0, |_| self.words.relative_length(self.memories.len()).ln()),
            is_question: memory.text.ends_with('?'),
        });
        self.memories.push(memory);
        self.note_change(self.memories.len() - 1);
    }

    pub fn note_change(&mut self, at: usize) {
        let (memory, traits) = (&self.memories[at], &mut self.traits[at]);
        traits.is_current &= memory.replaced_by.is_none();
        traits.rating = memory.rating;
        traits.importance =
            (f32::from(memory.rating) + (memory.strength.max(1) as f32).log2()) / 10.0;
        traits.time = seconds(memory.time);
    }

    pub fn set_hidden(&mut self, at: usize, hidden: bool) {
        self.traits[at].is_current = !hidden;
    }

    pub fn is_current(&self, at: usize) -> bool {
        self.traits[at].is_current
    }

    /// Those that are neither outdated nor hidden, each with its place.
    pub fn current(&self) -> impl DoubleEndedIterator<Item = (usize, &Memory)> {
        self.memories.iter().enumerate().filter(|(at, _)| self.is_current(*at))
    }

    pub fn best(&mut self, cores: &Cores, query: &Query<'_>) -> Vec<Recalled> {
        let Weights { meaning, words, context, rating, recency, half_life, is_product } =
            query.weights;
        let cosines = self.vectors.cosines(cores, query.vector);
        let terms = self.words.terms(query.text);
        let mut fits: Vec<f32> = cosines.iter().map(|cosine| meaning * cosine).collect();
        self.words.score(&terms, WORDS * words, &mut fits);

        let (date, per_second) = (NamedDate::find(query.text), half_life.as_secs_f32().recip());
        let own = |((traits, fit), cosine): ((&Traits, &f32), &f32)| {
            if !traits.is_current || is_product {
                return if traits.is_current {
                    cosine * f32::from(traits.rating) / 10.0
                } else {
                    f32::NEG_INFINITY
                };
            }
            let named = f32::from(traits.speaker.is_some_and(|speaker| terms.contains(&speaker)))
                + date.as_ref().map_or(0.0, |date| date.fit(traits.day));
            let freshness =
                halved(query.now.saturating_sub(traits.time).max(0) as f32 * per_second);
            fit + context * (NAMED * named + LENGTH * traits.length)
                + rating * traits.importance
                + recency * freshness
        };
        let mut scores: Vec<f32> = self.traits.iter().zip(&fits).zip(&cosines).map(own).collect();
        if !is_product && context > 0.0 {
            let leaders = highest(&scores, UNMOVED);
            self.share(&fits, context, &mut scores);
            let mut lead = scores.iter().copied().fold(f32::MIN, f32::max);
            for at in leaders.into_iter().rev() {
                lead += 1e-3;
                scores[at] = lead;
            }
        }
        if !query.keyed.is_empty() {
            let best = scores.iter().copied().fold(0.0, f32::max);
            query.keyed.iter().for_each(|&at| scores[at] = scores[at].max(0.0) + best + 1e-3);
        }
        if let Some(fits) = query.among {
            let others = scores.iter_mut().zip(&self.memories).filter(|(_, memory)| !fits(memory));
            others.for_each(|(score, _)| *score = f32::NEG_INFINITY);
        }
        let recalled = |at: usize| Recalled {
            memory: self.memories[at].clone(),
            similarity: cosines[at],
            score: scores[at],
        };
        highest(&scores, query.top).into_iter().map(recalled).collect()
    }

    /// Each memory that fits better than the average passes a share of that to its neighbours.
    fn share(&self, fits: &[f32], weight: f32, scores: &mut [f32]) {
        let average = fits.iter().sum::<f32>() / fits.len() as f32;
        for (from, (fit, giver)) in fits.iter().zip(&self.traits).enumerate() {
            let excess = if giver.is_current { weight * (fit - average).max(0.0) } else { 0.0 };
            for (offset, share) in NEIGHBOURS {
                let to = from.wrapping_add_signed(-offset);
                if self.traits.get(to).is_some_and(|taker| taker.run == giver.run) {
                    scores[to] += excess
                        * (share
                            + if offset == -1 && giver.is_question { AFTER_QUESTION } else { 0.0 });
                }
            }
        }
    }
}

/// 2 to the power of minus `times`, straight between whole numbers, which is far quicker.
fn halved(times: f32) -> f32 {
    let whole = times.min(60.0) as u32;
    (1.0 - 0.5 * (times.min(60.0) - whole as f32)) * f32::from_bits((127 - whole) << 23)
}
