//! An owner's memories with their vectors, kept in step with the save.

use std::rc::Rc;

use super::{Gist, NewMemory, Outcome, Recalled, recall::best};
use crate::{
    Memory, Origin, Result, Sharing,
    kernel::dot,
    model::Embedder,
    store::{LineId, Owner, Store},
};

/// Below this cosine a memory is not even compared for sameness. The paraphrases in
/// `tests/cases/duplicates.jsonl` all pass it, which a test checks.
const NOMINATED: f32 = 0.7;

type Embedded = (Memory, Vec<f32>);
/// A memory to add, and the line that it was said in, if any.
type Request = (NewMemory, Option<LineId>);

pub struct Memories {
    pub store: Rc<Store>,
    pub owner: Owner,
    embedded: Vec<Embedded>,
    /// The store's revision when `embedded` matched it.
    revision: Option<u64>,
}

impl Memories {
    pub fn new(store: Rc<Store>, owner: Owner) -> Self {
        Self { store, owner, embedded: Vec::new(), revision: None }
    }

    /// All of them, oldest first. This needs no model.
    pub fn list(&self) -> Result<Vec<Memory>> {
        Ok(self.store.memories(&self.owner, "")?.into_iter().map(|(memory, _)| memory).collect())
    }

    /// Reloads if the save has changed, and embeds what is new or was embedded by another model.
    pub fn refresh(&mut self, embedder: &mut Embedder) -> Result<()> {
        if self.revision == Some(self.store.revision()) {
            return Ok(());
        }
        let mut stored = self.store.memories(&self.owner, &embedder.identity)?;
        let mut bare: Vec<&mut (Memory, Option<Vec<f32>>)> =
            stored.iter_mut().filter(|(_, vector)| vector.is_none()).collect();
        for batch in bare.chunks_mut(512) {
            let texts: Vec<&str> = batch.iter().map(|(memory, _)| memory.text.as_str()).collect();
            let vectors = embedder.embed_all(&texts)?;
            self.store.atomically(|| {
                batch.iter_mut().zip(vectors).try_for_each(|((memory, slot), vector)| {
                    self.store.set_vector(memory.id, (&embedder.identity, slot.insert(vector)))
                })
            })?;
        }
        self.embedded = stored
            .into_iter()
            .map(|(memory, vector)| (memory, vector.unwrap_or_default()))
            .collect();
        self.revision = Some(self.store.revision());
        Ok(())
    }

    pub fn recall(
        &mut self,
        embedder: &mut Embedder,
        line: &str,
        top: usize,
        floor: f32,
    ) -> Result<Vec<Recalled>> {
        self.refresh(embedder)?;
        Ok(best(&self.embedded, &embedder.embed(line)?, top, floor))
    }

    /// Adds all of `new`, or on any error none.
    pub fn add(&mut self, embedder: &mut Embedder, new: &[Request]) -> Result<Vec<Outcome>> {
        let origin =
            |line: &Option<LineId>| if line.is_some() { Origin::Talk } else { Origin::Added };
        let memories: Vec<Memory> =
            new.iter().map(|(memory, line)| memory.checked(origin(line))).collect::<Result<_>>()?;
        self.refresh(embedder)?;
        let vectors =
            embedder.embed_all(&memories.iter().map(|memory| &memory.text).collect::<Vec<_>>())?;
        let store = Rc::clone(&self.store);
        let add = |((mut memory, vector), (request, line)): (
            (Memory, Vec<f32>),
            &(NewMemory, Option<LineId>),
        )| {
            if !request.keep_duplicate && self.knows(&memory, &vector) {
                return Ok(Outcome::Duplicate);
            }
            memory.id = self.store.add_memory(
                &self.owner,
                &memory,
                *line,
                Some((&embedder.identity, &vector)),
            )?;
            self.embedded.push((memory, vector));
            self.revision = Some(self.store.revision());
            Ok(Outcome::Added)
        };
        store.atomically(|| memories.into_iter().zip(vectors).zip(new).map(add).collect())
    }

    fn knows(&self, new: &Memory, vector: &[f32]) -> bool {
        let reach = |sharing: Sharing| sharing as u8;
        let gist = Gist::of(&new.text);
        self.embedded.iter().any(|(old, old_vector)| {
            // A private memory cannot stand in for one that others are to know.
            reach(old.sharing) >= reach(new.sharing)
                && dot(vector, old_vector) >= NOMINATED
                && (old.text == new.text || gist.is_same_fact(&Gist::of(&old.text)))
        })
    }
}
