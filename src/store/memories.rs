//! The memories table.

use std::{collections::HashMap, time::SystemTime};

use rusqlite::{Row, params, types::Value};

use super::{Label, Memory, MemoryId, Origin, Owner, Revision, Sharing, Store, moment, seconds};
use crate::error::Result;

const ORIGINS: [(Origin, &str); 7] = [
    (Origin::Persona, "persona"),
    (Origin::Added, "added"),
    (Origin::Talk, "talk"),
    (Origin::Deal, "deal"),
    (Origin::Seen, "seen"),
    (Origin::Improvised, "improvised"),
    (Origin::Insight, "insight"),
];
/// The thirteen columns that [`read_memory`] reads.
pub(super) const COLUMNS: &str = "memories.id, label, text, rating, origin, npc IS NULL, player IS NULL, time, speaker, talk, strength, evidence, successor";
/// The `+` keeps SQLite to the order of ids, so that it never sorts the vectors.
const VISIBLE: &str = "id > ?4 AND (+npc = ?1 OR +npc IS NULL) AND (player = ?2 OR player IS NULL) AND NOT forgotten ORDER BY id LIMIT ?5";

/// A memory's vector, and the identity of the embedder that made it.
pub type Embedding<'a> = (&'a str, &'a [f32]);

impl Store {
    /// The next `limit` of `owner`'s memories, history included, each with its vector if `embedder` made it.
    pub fn memories_after(
        &self,
        owner: &Owner,
        embedder: &str,
        after: MemoryId,
        limit: i64,
    ) -> Result<Vec<(Memory, Option<Vec<f32>>)>> {
        self.sql(|connection| {
            let read = |row: &Row<'_>| {
                let floats = |bytes: &[u8]| {
                    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
                };
                Ok((read_memory(row)?, row.get_ref(13)?.as_blob_or_null()?.map(floats)))
            };
            connection
                .prepare_cached(&format!("SELECT {COLUMNS}, iif(embedder = ?3, vector, NULL) FROM memories WHERE {VISIBLE}"))?
                .query_map((&owner.npc, &owner.player, embedder, after.0, limit), read)?
                .collect()
        })
    }

    /// All of them, oldest first.
    pub fn memories(
        &self,
        owner: &Owner,
        embedder: &str,
    ) -> Result<Vec<(Memory, Option<Vec<f32>>)>> {
        self.memories_after(owner, embedder, MemoryId(0), i64::MAX)
    }

    /// Stores `memory` under a new id.
    pub fn add_memory(
        &self,
        owner: &Owner,
        memory: &Memory,
        embedding: Option<Embedding<'_>>,
    ) -> Result<MemoryId> {
        self.revision.update(|revision| Revision { additions: revision.additions + 1, ..revision });
        let origin =
            ORIGINS.iter().find(|(origin, _)| *origin == memory.origin).map(|(_, name)| name);
        let label = memory.label.clone().map(|label| match label {
            Label::Text(text) => Value::Text(text),
            Label::Number(number) => Value::Integer(number),
        });
        let values = params![
            (memory.sharing != Sharing::Everyone).then_some(&owner.npc),
            (memory.sharing == Sharing::Private).then_some(&owner.player),
            memory.text,
            memory.rating,
            origin,
            label,
            seconds(memory.time),
            memory.speaker,
            memory.talk,
            memory.strength,
            ids(&memory.evidence),
            embedding.map(|(embedder, _)| embedder),
            embedding.map(|(_, vector)| bytes(vector)),
        ];
        let insert = "INSERT INTO memories (npc, player, text, rating, origin, label, time, speaker, talk, strength, evidence, embedder, vector)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.sql(|connection| connection.prepare_cached(insert)?.insert(values).map(MemoryId))
    }

    pub fn set_vector(&self, id: MemoryId, (embedder, vector): Embedding<'_>) -> Result<()> {
        let update = "UPDATE memories SET embedder = ?, vector = ? WHERE id = ?";
        self.sql(|connection| {
            connection.prepare_cached(update)?.execute((embedder, bytes(vector), id.0)).map(drop)
        })
    }

    pub fn reword(&self, id: MemoryId, text: &str) -> Result<()> {
        self.change(
            "UPDATE memories SET text = ?, embedder = NULL, vector = NULL WHERE id = ?",
            params![text, id.0],
        )
    }

    /// Saves all that can change about a memory but its text.
    pub fn update(&self, memory: &Memory) -> Result<()> {
        let Memory { id, rating, strength, time, evidence, replaced_by, .. } = memory;
        self.change(
            "UPDATE memories SET rating = ?, strength = ?, time = ?, evidence = ?, successor = ? WHERE id = ?",
            params![rating, strength, seconds(*time), ids(evidence), replaced_by.map(|id| id.0), id.0],
        )
    }

    pub fn forget(&self, memory: &Memory) -> Result<()> {
        let change = match memory.origin {
            Origin::Persona => "UPDATE memories SET forgotten = 1 WHERE id = ?",
            _ => "DELETE FROM memories WHERE id = ?",
        };
        self.change(change, params![memory.id.0])
    }

    /// Makes the NPC's authored memories those given, as text and rating, and touches no others.
    pub fn set_authored<'a>(
        &self,
        owner: &Owner,
        wanted: impl Iterator<Item = (&'a str, u8, Sharing)>,
    ) -> Result<()> {
        let mut stored: HashMap<String, (i64, u8)> = self.sql(|connection| {
            let mut query = connection.prepare(
                "SELECT text, id, rating FROM memories WHERE npc = ? AND ifnull(player = ?, 1) AND origin = 'persona'",
            )?;
            query
                .query_map([&owner.npc, &owner.player], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
                .collect()
        })?;
        let mut seen = std::collections::HashSet::new();
        self.atomically(|| {
            for (text, rating, sharing) in wanted.filter(|(text, ..)| seen.insert(*text)) {
                match stored.remove(text) {
                    Some((_, old)) if old == rating => {}
                    Some((id, _)) => self.change(
                        "UPDATE memories SET rating = ? WHERE id = ?",
                        params![rating, id],
                    )?,
                    None => {
                        let memory =
                            Memory { sharing, ..Memory::unsaved(text, rating, Origin::Persona) };
                        self.add_memory(owner, &memory, None)?;
                    }
                }
            }
            stored.values().try_for_each(|(id, _)| {
                self.change("DELETE FROM memories WHERE id = ?", params![id])
            })
        })
    }

    fn change(&self, statement: &str, values: &[&dyn rusqlite::ToSql]) -> Result<()> {
        self.touch();
        self.sql(|connection| connection.prepare_cached(statement)?.execute(values).map(drop))
    }
}

impl Memory {
    /// The id that it was added with, or else its number.
    pub(crate) fn given_id(&self) -> Label {
        self.label.clone().unwrap_or(Label::Number(self.id.0))
    }

    pub(crate) fn unsaved(text: &str, rating: u8, origin: Origin) -> Self {
        Self {
            id: MemoryId(0),
            label: None,
            text: text.into(),
            rating,
            origin,
            sharing: Sharing::Private,
            time: SystemTime::now(),
            speaker: None,
            talk: None,
            strength: 1,
            evidence: Vec::new(),
            replaced_by: None,
        }
    }
}

fn ids(ids: &[MemoryId]) -> String {
    ids.iter().map(MemoryId::to_string).collect::<Vec<String>>().join(" ")
}

fn bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(super) fn read_memory(row: &Row<'_>) -> rusqlite::Result<Memory> {
    let origin = row.get_ref(4)?.as_str()?;
    Ok(Memory {
        id: MemoryId(row.get(0)?),
        label: match row.get(1)? {
            Value::Text(text) => Some(Label::Text(text)),
            Value::Integer(number) => Some(Label::Number(number)),
            _ => None,
        },
        text: row.get(2)?,
        rating: row.get(3)?,
        origin: ORIGINS
            .iter()
            .find(|(_, name)| *name == origin)
            .map_or(Origin::Added, |(origin, _)| *origin),
        sharing: match (row.get(5)?, row.get(6)?) {
            (true, _) => Sharing::Everyone,
            (false, true) => Sharing::Players,
            (false, false) => Sharing::Private,
        },
        time: moment(row.get(7)?),
        speaker: row.get(8)?,
        talk: row.get(9)?,
        strength: row.get(10)?,
        evidence: row
            .get_ref(11)?
            .as_str()?
            .split(' ')
            .filter_map(|id| id.parse().ok().map(MemoryId))
            .collect(),
        replaced_by: row.get::<_, Option<i64>>(12)?.map(MemoryId),
    })
}
