//! An agent's memories: adding to them, recalling from them, and wandering through them.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Life, befalls};
use crate::{
    config::Weights,
    error::Result,
    kernel::Cores,
    memory::Query,
    store::{Memory, MemoryId, Origin, Sharing, StreamEntry, moment},
    town::setting::AgentId,
};

/// Most of what an agent sees is trivial and soon stale, so rating and recency count for more than with an NPC.
const WEIGHTS: Weights = Weights {
    meaning: 1.0,
    words: 1.0,
    context: 0.0,
    rating: 0.5,
    recency: 0.5,
    half_life: Duration::from_hours(12),
    is_product: false,
};
/// In percent.
const WANDERING: u64 = 50;
/// The newest so many memories are what is on the mind, which wandering gets away from, and it goes back so far.
const ON_THE_MIND: usize = 4;
const WITHIN_REACH: usize = 128;
const MAX_VECTORS: usize = 50_000;

impl Life {
    pub(super) fn remember(&mut self, agent: AgentId, text: String, rating: u8, origin: Origin) {
        self.take_in(agent, Memory::unsaved(&text, rating, origin));
    }

    /// Adds a memory that is made now.
    pub(super) fn take_in(&mut self, agent: AgentId, memory: Memory) {
        let time = moment(self.setting.clock.seconds(self.state.step));
        self.append(agent, Memory { time, sharing: Sharing::Players, ..memory }, None);
    }

    pub(super) fn append(&mut self, agent: AgentId, memory: Memory, stored: Option<MemoryId>) {
        let own = &mut self.state.agents[agent];
        let memory = Memory { id: MemoryId(own.remembered.into()), ..memory };
        own.remembered += 1;
        own.unreflected.0 += u32::from(memory.rating);
        self.new_memories.push(StreamEntry {
            agent: agent as u32,
            step: self.state.step,
            memory: memory.clone(),
            stored,
        });
        self.streams[agent].unindexed.push(memory);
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

    /// Memories are embedded only when one is needed, and so in batches.
    pub(super) fn catch_up(&mut self, agent: AgentId) -> Result<()> {
        // The town's talks and insights are shared with every player, so none draws on a private memory.
        self.streams[agent].unindexed.retain(|memory| memory.sharing != Sharing::Private);
        let texts =
            Vec::from_iter(self.streams[agent].unindexed.iter().map(|memory| memory.text.clone()));
        let (vectors, stream, cores) =
            (self.embed(&texts)?, &mut self.streams[agent], Cores::alone());
        for (memory, vector) in stream.unindexed.drain(..).zip(vectors) {
            if let Some(earlier) =
                stream.places.insert(memory.text.clone(), stream.index.memories.len())
            {
                stream.index.set_hidden(earlier, true);
            }
            stream.index.push(&cores, memory, &vector);
        }
        Ok(())
    }

    /// The texts of the best `top` of the memories that fit.
    pub(super) fn recall(
        &mut self,
        agent: AgentId,
        text: &str,
        top: usize,
        fits: impl Fn(&Memory) -> bool,
    ) -> Result<Vec<String>> {
        self.catch_up(agent)?;
        let (vector, now) = (&self.embed(&[text])?[0], self.setting.clock.seconds(self.state.step));
        let query =
            Query { text, vector, keyed: &[], among: Some(&fits), weights: WEIGHTS, now, top };
        let found = self.streams[agent].index.best(&Cores::alone(), &query);
        Ok(found.into_iter().map(|found| found.memory.text).collect())
    }

    /// Now and then, a memory from the third that is least like what is on the agent's mind.
    pub(super) fn wander(&mut self, agent: AgentId) -> Result<Option<String>> {
        let roll = self.roll(agent, "wander");
        if !self.state.thrift.mind_wandering || !befalls(roll, WANDERING) {
            return Ok(None);
        }
        self.catch_up(agent)?;
        let index = &self.streams[agent].index;
        let mut newest = index.current().rev().take(WITHIN_REACH);
        let on_the_mind =
            Vec::from_iter(newest.by_ref().take(ON_THE_MIND).map(|(at, _)| index.vectors.get(at)));
        let nearness = |at: usize| {
            on_the_mind.iter().map(|near| index.vectors.cosine(at, near)).fold(f32::MIN, f32::max)
        };
        let mut far = Vec::from_iter(newest.map(|(at, memory)| (nearness(at), &memory.text)));
        far.sort_by(|a, b| a.0.total_cmp(&b.0));
        let third = far.len().div_ceil(3).max(1);
        Ok(far.get((roll >> 32) as usize % third).map(|(_, text)| text.to_string()))
    }
}
