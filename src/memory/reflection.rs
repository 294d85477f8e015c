//! Insights: general sentences that several memories bear out, each citing them. NPCs and
//! townspeople reflect alike, and differ only in when.

use super::{Index, KeyTerms};
use crate::{
    store::{Memory, MemoryId, Origin, UNNAMED},
    text::{
        english::{capitalised, is_capitalised, is_grammar, listed, number, words},
        sentences,
    },
};

pub const INSTRUCTION: &str =
    "Say what the facts show about the person, in one short general sentence.";
pub const EXAMPLES: [(&str, &str); 3] = [
    (
        "Ada owes Boll six pence. Ada sold Ada's last goat. Ada cannot pay the rent.",
        "So Ada is short of money.",
    ),
    (
        "Cyr fought a bear. Cyr pulled a child from the river. Cyr went alone into the crypt.",
        "So Cyr is brave.",
    ),
    (
        "Edda nurses Edda's father. Edda is seeking Edda's brother. Edda sends wages home.",
        "So Edda cares deeply for family.",
    ),
];
pub const MAX_TOKENS: usize = 24;
/// The sum of new memories' ratings from which there is something to reflect on.
pub const ENOUGH: u32 = 40;
/// Of the newest memories, how many are looked through.
const RECENT: usize = 60;
/// The cosine between two memories of one theme. Sharing a name alone gives about 0.5.
const RELATED: f32 = 0.58;
const EVIDENCE: std::ops::RangeInclusive<usize> = 3..=4;
const THEMES: usize = 2;
const MAX_WORDS: usize = 14;
const RATING: u8 = 7;

/// A few related memories about one person.
pub struct Theme {
    pub subject: String,
    pub evidence: Vec<Memory>,
}

/// The name that a memory begins with.
fn subject(memory: &Memory) -> Option<String> {
    let opening = memory.text.split(['\'', ',']).next()?;
    let names = opening.split(' ').take_while(|name| is_capitalised(name) && !is_grammar(name));
    let name = Some(Vec::from_iter(names).join(" ")).filter(|name| !name.is_empty());
    Some(capitalised(UNNAMED)).filter(|unnamed| opening.starts_with(unnamed)).or(name)
}

impl Index {
    /// The places of the newest memories that count as experience, newest first.
    pub fn experiences(&self, counts: impl Fn(&Memory) -> bool) -> Vec<usize> {
        let own = self
            .current()
            .rev()
            .filter(|(_, memory)| memory.origin != Origin::Insight && counts(memory));
        own.map(|(at, _)| at).take(RECENT).collect()
    }

    /// The weightiest themes among the memories at `places`, each around one that `is_new`.
    pub fn themes(&self, places: &[usize], is_new: impl Fn(MemoryId) -> bool) -> Vec<Theme> {
        let about = |&at: &usize| Some((at, subject(&self.memories[at])?));
        let (mut left, mut themes) = (Vec::from_iter(places.iter().filter_map(about)), Vec::new());
        while themes.len() < THEMES {
            let around = |(seed, subject): &(usize, String)| {
                let (vector, akin) =
                    (self.vectors.get(*seed), left.iter().filter(|(_, other)| other == subject));
                let mut near =
                    Vec::from_iter(akin.map(|(at, _)| (self.vectors.cosine(*at, &vector), *at)));
                near.retain(|(cosine, _)| *cosine >= RELATED);
                near.sort_by(|a, b| b.0.total_cmp(&a.0));
                near.truncate(*EVIDENCE.end());
                EVIDENCE.contains(&near.len()).then(|| (subject.clone(), near))
            };
            let weight = |near: &[(f32, usize)]| {
                near.iter()
                    .map(|(cosine, at)| cosine * f32::from(self.memories[*at].rating))
                    .sum::<f32>()
                    / near.len() as f32
            };
            let clusters =
                left.iter().filter(|(at, _)| is_new(self.memories[*at].id)).filter_map(around);
            let Some((subject, mut near)) =
                clusters.max_by(|a, b| weight(&a.1).total_cmp(&weight(&b.1)))
            else {
                break;
            };
            near.sort_by_key(|(_, at)| *at);
            left.retain(|(at, _)| near.iter().all(|(_, used)| used != at));
            themes.push(Theme {
                subject,
                evidence: near.iter().map(|(_, at)| self.memories[*at].clone()).collect(),
            });
        }
        themes
    }
}

impl Theme {
    /// What the language model is shown.
    pub fn facts(&self) -> String {
        Vec::from_iter(self.evidence.iter().map(|memory| memory.text.as_str())).join(" ")
    }

    /// How its answer begins.
    pub fn opening(&self) -> String {
        format!("So {}", self.subject)
    }

    /// The insight, if the words that follow the opening say something new and invent nothing.
    pub fn insight(&self, generated: &str) -> Option<Memory> {
        let text = capitalised(&format!("{}{generated}", self.subject));
        let text = sentences(&text).first().copied().filter(|text| text.ends_with('.'))?;
        let (known, said, key_terms) = (words(&self.facts()), words(text), KeyTerms::of(text));
        let invents = said.iter().any(|word| {
            ((is_capitalised(word) || number(word).is_some()) && !known.contains(word))
                || listed("I you he she his her him", word)
        });
        let repeats = self
            .evidence
            .iter()
            .map(|fact| KeyTerms::of(&fact.text))
            .any(|fact| key_terms.terms.iter().all(|term| fact.terms.contains(term)));
        let evidence = self.evidence.iter().map(|memory| memory.id).collect();
        (!invents && !repeats && said.len() <= MAX_WORDS)
            .then(|| Memory { evidence, ..Memory::unsaved(text, RATING, Origin::Insight) })
    }
}
