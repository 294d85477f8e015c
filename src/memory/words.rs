//! Which memories hold which words, for BM25 and for finding likely duplicates.

use std::collections::HashMap;

use super::key_terms::canonical;
use crate::text::english::{is_grammar, listed, number};

/// BM25's saturation, and its penalty for length, which `bench memory` set on LoCoMo.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.3;
/// How many of a word's newest memories are looked at for a duplicate, so that adding stays linear.
const RECENT: usize = 200;

pub type Term = u32;

#[derive(Default)]
pub struct Words {
    /// Each spelling met so far, as stemming is slow. `None` for grammar.
    spellings: HashMap<String, Option<Term>>,
    terms: HashMap<String, Term>,
    /// For each term: the memories with it, and how often.
    postings: Vec<Vec<(u32, u16)>>,
    lengths: Vec<u16>,
    total_length: usize,
    /// Memories by the sum of their terms' hashes.
    bags: HashMap<u64, Vec<u32>>,
}

fn bag(terms: &[Term]) -> u64 {
    let mix = |term: &Term| {
        (u64::from(*term) + 1)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(31)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9)
    };
    terms.iter().map(mix).fold(0, u64::wrapping_add)
}

impl Words {
    /// In rising order, with repeats.
    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        let lower = text.to_lowercase();
        let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut terms: Vec<Term> = words.filter_map(|word| self.term(word)).collect();
        terms.sort_unstable();
        terms
    }

    fn term(&mut self, word: &str) -> Option<Term> {
        if let Some(known) = self.spellings.get(word) {
            return *known;
        }
        let term = (!is_grammar(word) && !listed("s t m d ll re ve", word)).then(|| {
            let next = self.terms.len() as Term;
            *self
                .terms
                .entry(number(word).map_or_else(|| canonical(word), |number| number.to_string()))
                .or_insert(next)
        });
        self.postings.resize_with(self.terms.len(), Vec::new);
        self.spellings.insert(word.into(), term);
        term
    }

    pub fn push(&mut self, text: &str) {
        let (terms, at) = (self.terms(text), self.lengths.len() as u32);
        for same in terms.chunk_by(|a, b| a == b) {
            self.postings[same[0] as usize].push((at, same.len() as u16));
        }
        self.bags.entry(bag(&terms)).or_default().push(at);
        self.lengths.push(terms.len() as u16);
        self.total_length += terms.len();
    }

    /// A memory's length over the average.
    pub fn relative_length(&self, at: usize) -> f32 {
        (f32::from(self.lengths[at]) + 1.0)
            / (self.total_length as f32 / self.lengths.len() as f32 + 1.0)
    }

    /// Adds `weight` times each memory's BM25 to `scores`.
    pub fn score(&self, query: &[Term], weight: f32, scores: &mut [f32]) {
        for same in query.chunk_by(|a, b| a == b) {
            let postings = &self.postings[same[0] as usize];
            let rarity = ((self.lengths.len() as f32 + 1.0) / (postings.len() as f32 + 0.5)).ln();
            for &(at, count) in postings {
                let damping = SATURATION
                    * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * self.relative_length(at as usize));
                scores[at as usize] += weight * rarity * f32::from(count) * (SATURATION + 1.0)
                    / (f32::from(count) + damping);
            }
        }
    }

    /// Memories with the same terms, then up to `top` that share the rarest ones.
    pub fn alike(&self, terms: &[Term], top: usize) -> Vec<usize> {
        let mut shared: HashMap<u32, f32> = HashMap::new();
        for same in terms.chunk_by(|a, b| a == b) {
            let postings = &self.postings[same[0] as usize];
            for (at, _) in postings.iter().rev().take(RECENT) {
                *shared.entry(*at).or_default() += (postings.len() as f32).sqrt().recip();
            }
        }
        let mut shared: Vec<(u32, f32)> = shared.into_iter().collect();
        shared.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let same = self
            .bags
            .get(&bag(terms))
            .into_iter()
            .flat_map(|same| same.iter().rev().take(top).copied());
        same.chain(shared.into_iter().take(top).map(|(at, _)| at)).map(|at| at as usize).collect()
    }
}
