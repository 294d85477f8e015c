//! The memories table.

use std::{
    collections::HashMap,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rusqlite::{Row, params, types::Value};

use super::{Label, LineId, Memory, MemoryId, Origin, Owner, Sharing, Store, seconds};
use crate::Result;

/// A memory's vector, and the identity of the embedder that made it.
pub type Embedding<'a> = (&'a str, &'a [f32]);

impl Store {
    /// All that `owner` can recall, oldest first, each with its vector if `embedder` made it.
    pub fn memories(
        &self,
        owner: &Owner,
        embedder: &str,
    ) -> Result<Vec<(Memory, Option<Vec<f32>>)>> {
        let query = "SELECT id, label, text, rating, origin, npc IS NULL, player IS NULL, time, iif(embedder = ?3, vector, NULL)
            FROM memories WHERE (npc = ?1 OR npc IS NULL) AND (player = ?2 OR player IS NULL) AND NOT forgotten ORDER BY id";
        self.sql(|connection| {
            let read = |row: &Row<'_>| {
                let floats = |bytes: Vec<u8>| {
                    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
                };
                Ok((memory(row)?, row.get::<_, Option<Vec<u8>>>(8)?.map(floats)))
            };
            connection
                .prepare_cached(query)?
                .query_map((&owner.npc, &owner.player, embedder), read)?
                .collect()
        })
    }

    /// Stores `memory` under a new id.
    pub fn add_memory(
        &self,
        owner: &Owner,
        memory: &Memory,
        line: Option<LineId>,
        embedding: Option<Embedding<'_>>,
    ) -> Result<MemoryId> {
        self.touch();
        let origin = match memory.origin {
            Origin::Persona => "persona",
            Origin::Added => "added",
            Origin::Talk => "talk",
        };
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
            line.map(|line| line.0),
            embedding.map(|(embedder, _)| embedder),
            embedding.map(|(_, vector)| bytes(vector)),
        ];
        let insert = "INSERT INTO memories (npc, player, text, rating, origin, label, time, line, embedder, vector)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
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
        wanted: impl Iterator<Item = (&'a str, u8)>,
    ) -> Result<()> {
        let mut stored: HashMap<String, (i64, u8)> = self.sql(|connection| {
            let mut query = connection.prepare(
                "SELECT text, id, rating FROM memories WHERE npc = ? AND origin = 'persona'",
            )?;
            query
                .query_map([&owner.npc], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
                .collect()
        })?;
        let mut seen = std::collections::HashSet::new();
        self.atomically(|| {
            for (text, rating) in wanted.filter(|(text, _)| seen.insert(*text)) {
                match stored.remove(text) {
                    Some((_, old)) if old == rating => {}
                    Some((id, _)) => self.change(
                        "UPDATE memories SET rating = ? WHERE id = ?",
                        params![rating, id],
                    )?,
                    None => {
                        let memory = Memory {
                            sharing: Sharing::Players,
                            ..Memory::unsaved(text, rating, Origin::Persona)
                        };
                        self.add_memory(owner, &memory, None, None)?;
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
    pub(crate) fn unsaved(text: &str, rating: u8, origin: Origin) -> Self {
        Self {
            id: MemoryId(0),
            label: None,
            text: text.into(),
            rating,
            origin,
            sharing: Sharing::Private,
            time: SystemTime::now(),
        }
    }
}

fn bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn memory(row: &Row<'_>) -> rusqlite::Result<Memory> {
    let time: i64 = row.get(7)?;
    let distance = Duration::from_secs(time.unsigned_abs());
    Ok(Memory {
        id: MemoryId(row.get(0)?),
        label: match row.get(1)? {
            Value::Text(text) => Some(Label::Text(text)),
            Value::Integer(number) => Some(Label::Number(number)),
            _ => None,
        },
        text: row.get(2)?,
        rating: row.get(3)?,
        origin: match row.get_ref(4)?.as_str()? {
            "persona" => Origin::Persona,
            "talk" => Origin::Talk,
            _ => Origin::Added,
        },
        sharing: match (row.get(5)?, row.get(6)?) {
            (true, _) => Sharing::Everyone,
            (false, true) => Sharing::Players,
            (false, false) => Sharing::Private,
        },
        time: if time < 0 {
            UNIX_EPOCH.checked_sub(distance)
        } else {
            UNIX_EPOCH.checked_add(distance)
        }
        .unwrap_or(UNIX_EPOCH),
    })
}
