//! Insights: general sentences that several memories bear out, each citing them.

use super::{Mind, acquaintance::is_name_fact, summary_prompts};
use crate::{
    Memory, MemoryId, Origin, Result, Sharing,
    memory::{Gist, Memories},
    model::{Message, Models},
    text::{
        english::{capitalised, is_capitalised, is_grammar, listed, number, words},
        sentences,
    },
};

/// The sum of new memories' ratings from which an NPC reflects.
const ENOUGH: u32 = 40;
/// Of the newest memories, how many are looked through.
const RECENT: usize = 60;
/// The cosine between two memories of one theme. Sharing a name alone gives about 0.5.
const RELATED: f32 = 0.58;
const EVIDENCE: std::ops::RangeInclusive<usize> = 3..=4;
const THEMES: usize = 2;
const MAX_WORDS: usize = 14;
/// An insight goes beyond its evidence, but must be less likely than this to conflict with it.
const DOUBTFUL: f32 = 0.1;
const RATING: u8 = 7;

pub struct Theme {
    subject: String,
    evidence: Vec<Memory>,
}

/// The name that a memory begins with.
fn subject(memory: &Memory) -> Option<&str> {
    let name = memory.text.split([' ', '\'', ',']).next()?;
    if memory.text.starts_with("The visitor") {
        Some("The visitor")
    } else {
        Some(name).filter(|name| is_capitalised(name) && !is_grammar(name))
    }
}

impl Mind {
    /// What there is to reflect on, if enough has happened since the last time.
    pub(super) fn themes(&mut self, models: &mut Models) -> Result<Vec<Theme>> {
        self.memories.refresh(models)?;
        let Memories { store, owner, .. } = &self.memories;
        let reflected = store.standing(owner)?.reflected;
        let is_experience = |memory: &Memory| {
            memory.sharing == Sharing::Private
                && memory.origin != Origin::Insight
                && !is_name_fact(memory)
        };
        let mut recent: Vec<(usize, &Memory)> = self
            .memories
            .current()
            .rev()
            .filter(|(_, memory)| is_experience(memory))
            .take(RECENT)
            .collect();
        let fresh = recent.iter().filter(|(_, memory)| memory.id > reflected);
        if fresh.map(|(_, memory)| u32::from(memory.rating)).sum::<u32>() < ENOUGH {
            return Ok(Vec::new());
        }
        let newest = recent.first().map_or(MemoryId(0), |(_, memory)| memory.id);
        store.change_standing(owner, |standing| standing.reflected = newest)?;
        let mut themes = Vec::new();
        while themes.len() < THEMES {
            let around = |&(seed, memory): &(usize, &Memory)| {
                let is_akin =
                    |other: &Memory| subject(other).is_some() && subject(other) == subject(memory);
                let mut near: Vec<(f32, &Memory)> = recent
                    .iter()
                    .filter(|(_, other)| is_akin(other))
                    .map(|&(at, other)| (self.memories.cosine(seed, at), other))
                    .filter(|(cosine, _)| *cosine >= RELATED)
                    .collect();
                near.sort_by(|a, b| b.0.total_cmp(&a.0));
                near.truncate(*EVIDENCE.end());
                near
            };
            let clusters = recent
                .iter()
                .filter(|(_, memory)| memory.id > reflected)
                .map(around)
                .filter(|near| EVIDENCE.contains(&near.len()));
            let weight = |near: &Vec<(f32, &Memory)>| {
                near.iter().map(|(cosine, memory)| cosine * f32::from(memory.rating)).sum::<f32>()
                    / near.len() as f32
            };
            let Some(best) = clusters.max_by(|a, b| weight(a).total_cmp(&weight(b))) else { break };
            let mut evidence: Vec<Memory> =
                best.into_iter().map(|(_, memory)| memory.clone()).collect();
            evidence.sort_by_key(|memory| memory.id);
            recent.retain(|(_, memory)| !evidence.iter().any(|used| used.id == memory.id));
            themes.push(Theme {
                subject: subject(&evidence[0]).unwrap_or_default().into(),
                evidence,
            });
        }
        Ok(themes)
    }
}

impl Theme {
    fn texts(&self) -> Vec<&str> {
        self.evidence.iter().map(|memory| memory.text.as_str()).collect()
    }

    pub fn request(&self) -> (Vec<Message>, String) {
        summary_prompts::reflection(&self.subject, &self.texts())
    }

    /// The insight, if the model's words say something new that the evidence bears out.
    pub fn insight(&self, generated: &str, models: &mut Models) -> Result<Option<Memory>> {
        let text = capitalised(&format!("{}{generated}", self.subject));
        let Some(text) = sentences(&text).first().copied().filter(|text| text.ends_with('.'))
        else {
            return Ok(None);
        };
        let (grounds, said) = (self.texts().join(" "), words(text));
        let known = words(&grounds);
        let invents = said.iter().any(|word| {
            ((is_capitalised(word) || number(word).is_some()) && !known.contains(word))
                || listed("I you he she his her him", word)
        });
        let gist = Gist::of(text);
        let repeats = self
            .texts()
            .iter()
            .any(|fact| gist.terms.iter().all(|term| Gist::of(fact).terms.contains(term)));
        if invents || repeats || said.len() > MAX_WORDS {
            return Ok(None);
        }
        let relation =
            models.comparer()?.map(|comparer| comparer.compare(&grounds, text)).transpose()?;
        let evidence = self.evidence.iter().map(|memory| memory.id).collect();
        Ok(relation
            .is_none_or(|relation| relation.conflicts < DOUBTFUL)
            .then(|| Memory { evidence, ..Memory::unsaved(text, RATING, Origin::Insight) }))
    }
}
