//! An agent's memory stream: adding to it, recalling from it, and wandering through it.

use std::{collections::HashSet, sync::Arc, time::Instant};

use super::{Life, befalls};
use crate::{
    Origin, Result,
    kernel::dot,
    store::Recollection,
    town::{clock::HOUR, setting::AgentId},
};

/// What a game hour unused leaves of a memory's recency.
const DECAY: f32 = 0.995;
/// In contention are the newest so many memories, and as many more that are notable.
const CONTENDERS: usize = 64;
const NOTABLE: u8 = 5;
/// In percent.
const WANDERING: u64 = 50;
/// The newest so many memories are what is on the mind, which wandering gets away from.
const ON_THE_MIND: usize = 4;
const MAX_VECTORS: usize = 50_000;

/// Each of recency, importance and relevance is scaled to run from 0 to 1, and they are added.
pub fn scores(measures: &[[f32; 3]]) -> Vec<f32> {
    let range = |at: usize| {
        measures
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it[at]), high.max(it[at])))
    };
    let ranges = [0, 1, 2].map(range);
    let scaled = |(value, (low, high)): (&f32, (f32, f32))| {
        if high > low { (value - low) / (high - low) } else { 0.5 }
    };
    measures.iter().map(|measures| measures.iter().zip(ranges).map(scaled).sum()).collect()
}

impl Life {
    pub(super) fn remember(&mut self, agent: AgentId, text: String, rating: u8, origin: Origin) {
        self.take_in(agent, self.recollection(text, rating, origin));
    }

    pub(super) fn recollection(&self, text: String, rating: u8, origin: Origin) -> Recollection {
        let seconds = self.setting.clock.seconds(self.state.step);
        Recollection {
            agent: 0,
            number: 0,
            step: 0,
            text,
            rating,
            origin,
            seconds,
            speaker: None,
            evidence: Vec::new(),
            stored: None,
        }
    }

    pub(super) fn take_in(&mut self, agent: AgentId, memory: Recollection) {
        let own = &mut self.state.agents[agent];
        let memory = Recollection {
            agent: agent as u32,
            number: own.remembered,
            step: self.state.step,
            ..memory
        };
        own.remembered += 1;
        own.unreflected.0 += u32::from(memory.rating);
        self.new_memories.push(memory.clone());
        self.streams[agent].push(memory);
    }

    pub(super) fn embed(&mut self, texts: &[impl AsRef<str>]) -> Result<Vec<Arc<[f32]>>> {
        if self.vectors.len() > MAX_VECTORS {
            self.vectors.clear();
        }
        let mut seen = HashSet::new();
        let new = texts
            .iter()
            .map(AsRef::as_ref)
            .filter(|text| !self.vectors.contains_key(*text) && seen.insert(*text));
        let new: Vec<String> = new.map(Into::into).collect();
        if !new.is_empty() {
            let began = Instant::now();
            let vectors = self.thinker.embed(new.clone())?;
            self.model_time += began.elapsed();
            self.vectors.extend(new.into_iter().zip(vectors.into_iter().map(Arc::from)));
        }
        Ok(texts
            .iter()
            .map(|text| self.vectors.get(text.as_ref()).cloned().unwrap_or_default())
            .collect())
    }

    /// Newest first, and each text once.
    fn contenders(
        &self,
        agent: AgentId,
        fits: impl Fn(&Recollection) -> bool,
    ) -> Vec<Recollection> {
        let (mut newest, mut seen) = (self.streams[agent].iter().rev(), HashSet::new());
        let recent: Vec<&Recollection> = newest.by_ref().take(CONTENDERS).collect();
        let notable = newest.filter(|memory| memory.rating >= NOTABLE).take(CONTENDERS);
        recent
            .into_iter()
            .chain(notable)
            .filter(|memory| fits(memory) && seen.insert(&memory.text))
            .cloned()
            .collect()
    }

    /// The best `top` of the memories that fit. They then count as just used.
    pub(super) fn recall(
        &mut self,
        agent: AgentId,
        query: &str,
        top: usize,
        fits: impl Fn(&Recollection) -> bool,
    ) -> Result<Vec<Recollection>> {
        let (now, memories) = (self.now(), self.contenders(agent, fits));
        let texts: Vec<&str> = memories.iter().map(|memory| &*memory.text).chain([query]).collect();
        let vectors = self.embed(&texts)?;
        let used = &mut self.state.agents[agent].recalled;
        let measure = |(memory, vector): (&Recollection, &Arc<[f32]>)| {
            let idle = now - used.get(&memory.number).copied().unwrap_or(memory.seconds / 60);
            [
                DECAY.powf(idle.max(0) as f32 / HOUR as f32),
                memory.rating.into(),
                dot(vector, &vectors[memories.len()]),
            ]
        };
        let measures: Vec<[f32; 3]> = memories.iter().zip(&vectors).map(measure).collect();
        let mut ranked: Vec<(f32, Recollection)> =
            scores(&measures).into_iter().zip(memories).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(top);
        used.extend(ranked.iter().map(|(_, memory)| (memory.number, now)));
        Ok(ranked.into_iter().map(|(_, memory)| memory).collect())
    }

    /// Now and then, a memory from the third that is least like what is on the agent's mind.
    pub(super) fn wander(&mut self, agent: AgentId) -> Result<Option<String>> {
        let roll = self.roll(agent, "wander");
        if !self.state.thrift.mind_wandering || !befalls(roll, WANDERING) {
            return Ok(None);
        }
        let texts: Vec<String> =
            self.contenders(agent, |_| true).into_iter().map(|memory| memory.text).collect();
        let vectors = self.embed(&texts)?;
        let nearness = |vector: &Arc<[f32]>| {
            vectors.iter().take(ON_THE_MIND).map(|near| dot(near, vector)).fold(f32::MIN, f32::max)
        };
        let mut far: Vec<(f32, String)> =
            vectors.iter().map(nearness).zip(texts).skip(ON_THE_MIND).collect();
        far.sort_by(|a, b| a.0.total_cmp(&b.0));
        let third = far.len().div_ceil(3).max(1);
        Ok(far.into_iter().nth((roll >> 32) as usize % third).map(|(_, text)| text))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn recency_importance_and_relevance_count_alike() {
        let scores = super::scores(&[[1.0, 2.0, 0.25], [0.5, 10.0, 0.25], [0.75, 6.0, 0.75]]);
        assert_eq!(scores, [1.0, 1.0, 2.0]);
    }
}
