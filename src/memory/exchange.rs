//! Memories as JSON lines, to export and to import.

use std::{
    collections::{HashMap, HashSet},
    time::SystemTime,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Memories, NewMemory};
use crate::{
    error::{Error, Result, within},
    store::{Label, MAX_NAME_CHARS, Memory, MemoryId, Origin, Sharing, moment, rfc_3339, seconds},
    text::{checked, in_plain_words, one_line},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"text\":\"…\",\"rating\":5}")]
pub struct Entry {
    text: String,
    rating: Option<f64>,
    id: Option<Label>,
    time: Option<String>,
    shared: Option<Shared>,
    number: Option<MemoryId>,
    origin: Option<Origin>,
    speaker: Option<String>,
    talk: Option<i64>,
    strength: Option<u32>,
    evidence: Option<Vec<MemoryId>>,
    replaced_by: Option<MemoryId>,
}

#[derive(Deserialize, Clone, Copy, JsonSchema)]
#[serde(
    untagged,
    expecting = "shared must be true, false, \"private\", \"players\" or \"everyone\""
)]
enum Shared {
    Flag(bool),
    With(Sharing),
}

/// RFC 3339, or a date or time with no offset, which is taken as UTC.
pub fn parse_time(text: &str) -> Result<SystemTime> {
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.trim().parse().ok()?).ok();
    let time = text
        .trim()
        .parse::<jiff::Timestamp>()
        .ok()
        .or_else(in_utc)
        .map(|time| moment(time.as_second()));
    time.ok_or_else(|| {
        Error::input(format!(
            "{:?} is not a time; write it as 2024-05-01T09:30:00Z",
            text.chars().take(60).collect::<String>()
        ))
    })
}

/// A memory as JSON.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Memory")]
pub struct Exported {
    /// The id that it was added with, or else its number.
    id: Label,
    text: String,
    rating: u8,
    number: MemoryId,
    time: Option<String>,
    origin: Origin,
    shared: Sharing,
    speaker: Option<String>,
    talk: Option<i64>,
    strength: u32,
    evidence: Vec<MemoryId>,
    replaced_by: Option<MemoryId>,
}

impl From<Memory> for Exported {
    fn from(memory: Memory) -> Self {
        let (id, number, time, shared) =
            (memory.given_id(), memory.id, rfc_3339(memory.time), memory.sharing);
        let Memory { text, rating, origin, speaker, talk, strength, evidence, replaced_by, .. } =
            memory;
        Self {
            id,
            text,
            rating,
            number,
            time,
            origin,
            shared,
            speaker,
            talk,
            strength,
            evidence,
            replaced_by,
        }
    }
}

impl Entry {
    pub fn parse(line: &str) -> Result<Self> {
        if line.trim_start().starts_with('[') {
            return Err(Error::input(
                "this is a JSON array; give one object a line, as `memory export` writes and `jq -c '.[]'` makes",
            ));
        }
        serde_json::from_str(line).map_err(|cause| {
            let cause =
                in_plain_words(&cause.to_string()).replace(" at line 1 column", " at column");
            Error::input(format!("{cause}; each line must be one JSON object"))
        })
    }

    /// What the entry leaves out is taken from `template`.
    pub fn memory(&self, template: &NewMemory) -> Result<NewMemory> {
        let rating = self.rating.unwrap_or(template.rating.into());
        within("the rating", rating, 1.0..=10.0)?;
        if rating.fract() != 0.0 {
            return Err(Error::input("the rating must be a whole number"));
        }
        let sharing = match self.shared {
            Some(Shared::With(sharing)) => sharing,
            Some(Shared::Flag(true)) => Sharing::Players,
            Some(Shared::Flag(false)) => Sharing::Private,
            None => template.sharing,
        };
        let time = self.time.as_deref().map(parse_time).transpose()?;
        Ok(NewMemory {
            text: self.text.clone(),
            rating: rating as u8,
            label: self.id.clone(),
            time,
            sharing,
            ..*template
        })
    }

    /// With its source, and its links still by the exporting save's numbers.
    fn whole(self, now: SystemTime) -> Result<Memory> {
        let memory =
            self.memory(&NewMemory::new(""))?.checked(self.origin.unwrap_or(Origin::Added), now)?;
        Ok(Memory {
            id: self.number.unwrap_or(MemoryId(0)),
            label: self
                .id
                .filter(|label| self.number.is_none_or(|number| *label != Label::Number(number.0))),
            speaker: self
                .speaker
                .map(|speaker| checked("the speaker", &speaker, MAX_NAME_CHARS))
                .transpose()?,
            talk: self.talk,
            strength: self.strength.unwrap_or(1).max(1),
            evidence: self.evidence.unwrap_or_default(),
            replaced_by: self.replaced_by,
            ..memory
        })
    }
}

impl Memories {
    /// The persona's memories are left to the persona file.
    pub fn export(&self) -> Result<String> {
        let learnt = self.history()?.into_iter().filter(|memory| memory.origin != Origin::Persona);
        Ok(learnt.map(|memory| format!("{}\n", json!(Exported::from(memory)))).collect())
    }

    /// Stores every line or none, and returns those that were not there already.
    pub fn import(&self, text: &str) -> Result<Vec<Memory>> {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !one_line(line).is_empty());
        let read = |(number, line): (usize, &str)| {
            let entry = Entry::parse(line.trim_start_matches('\u{FEFF}'));
            let memory =
                entry.and_then(|entry| Ok((entry.time.is_some(), entry.whole(self.store.now())?)));
            memory.map_err(|cause| Error::input(format!("line {number} of the input: {cause}")))
        };
        let entries: Vec<(bool, Memory)> = lines.map(read).collect::<Result<_>>()?;
        let present = self.history()?;
        let ids: HashMap<(&str, Option<i64>), MemoryId> = present
            .iter()
            .flat_map(|old| {
                [Some(seconds(old.time)), None].map(|time| ((old.text.as_str(), time), old.id))
            })
            .collect();
        self.store.atomically(|| {
            let (mut renumbered, mut added) = (HashMap::new(), Vec::new());
            for (is_dated, memory) in
                entries.into_iter().filter(|(_, memory)| memory.origin != Origin::Persona)
            {
                let known = ids
                    .get(&(memory.text.as_str(), is_dated.then(|| seconds(memory.time))))
                    .copied();
                let id =
                    known.map_or_else(|| self.store.add_memory(&self.owner, &memory, None), Ok)?;
                renumbered.insert(memory.id, id);
                added.extend(known.is_none().then_some(Memory { id, ..memory }));
            }
            for memory in added
                .iter_mut()
                .filter(|memory| memory.replaced_by.is_some() || !memory.evidence.is_empty())
            {
                let mut seen = HashSet::new();
                memory.evidence = memory
                    .evidence
                    .iter()
                    .filter_map(|id| renumbered.get(id).copied())
                    .filter(|id| seen.insert(*id))
                    .collect();
                // Its successor may since have been forgotten, and it is outdated all the same.
                memory.replaced_by =
                    memory.replaced_by.map(|id| renumbered.get(&id).copied().unwrap_or(memory.id));
                self.store.update(memory)?;
            }
            Ok(added)
        })
    }
}
