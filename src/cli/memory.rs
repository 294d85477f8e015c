//! `townsfolk memory`.

use std::{
    io,
    sync::mpsc::{RecvTimeoutError, sync_channel},
    thread,
    time::{Duration, SystemTime},
};

use clap::{Args, Subcommand};
use serde::Deserialize;
use serde_json::json;

use super::{
    chat::{end_event, recalled_json, shown_id},
    input::{self, Line},
    options::{Opened, Roles, Who, one_of},
    output::{print, table},
};
use crate::{
    Config, Error, Label, Memory, MemoryId, NewMemory, Npc, Origin, Recalled, Result, Sharing,
    WriteBack, config::within,
};

/// Lines that come closer together than this are checked and stored as one batch.
const PAUSE: Duration = Duration::from_millis(150);

#[derive(Subcommand)]
pub enum Command {
    /// Add a memory for each line of stdin: plain text, or {"text":"…","rating":5}
    Add {
        /// Store a memory even if the NPC knows the same already
        #[arg(long)]
        keep_duplicates: bool,
        /// Who else recalls them: this NPC with all players, or every NPC in the save
        #[arg(long, value_name = "WITH", num_args = 0..=1, require_equals = true, default_missing_value = "players",
            value_parser = one_of(&[("players", Sharing::Players), ("everyone", Sharing::Everyone)]))]
        shared: Option<Sharing>,
        #[command(flatten)]
        common: Common,
    },
    /// Show the memories that best fit each line of stdin
    Search {
        /// How many for each line
        #[arg(long, value_name = "K", default_value_t = 5)]
        top: usize,
        #[command(flatten)]
        common: Common,
    },
    /// Show all the memories
    List(Common),
    /// Remember a talk from stdin, written as "Name: words", a line each
    Learn(Common),
    /// Remove a memory
    Forget {
        /// Its number in `memory list`
        #[arg(long)]
        number: i64,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    who: Who,
    /// Write JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    roles: Roles,
}

impl Common {
    /// A killed talk is written back on opening. Unless a model is named, rules word it, so
    /// that looking at a save never fetches a language model.
    fn open(&self) -> Result<Opened> {
        let config = self.roles.config();
        let summariser =
            config.summariser.clone().or(self.roles.model.is_none().then(|| "rules".into()));
        self.who.open(Config { summariser, ..config }).map_err(|error| match error.to_string() {
            message if message.starts_with("there is no persona") => {
                Error::new(error.kind(), format!("{message} Memories and queries go on stdin."))
            }
            _ => error,
        })
    }
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Add { keep_duplicates, shared, common } => {
                let template = NewMemory {
                    keep_duplicate: keep_duplicates,
                    sharing: shared.unwrap_or_default(),
                    ..NewMemory::new("")
                };
                add(&common.open()?.npc, &template, common.json)
            }
            Self::Search { top, common } => {
                common.who.warn_if_new();
                let npc = common.open()?.npc;
                input::lines()?.try_for_each(|line| {
                    let found = npc.search(line.text()?, top).wait()?;
                    if common.json {
                        print(json!({ "recalled": recalled_json(&found) }))
                    } else {
                        recall_table(&found)
                    }
                })
            }
            Self::List(common) => {
                common.who.warn_if_new();
                let memories = common.open()?.npc.memories().wait()?;
                if common.json {
                    memories.iter().try_for_each(print_json)
                } else {
                    memory_table(&memories)
                }
            }
            Self::Learn(common) => {
                let npc = common.who.open(common.roles.config())?.npc;
                let written = npc.learn(&input::whole(io::stdin())?).wait()?;
                if common.json { print(end_event(&written)) } else { report(&written) }
            }
            Self::Forget { number, common } => {
                let memory = common.open()?.npc.forget(MemoryId(number)).wait()?;
                if common.json {
                    print_json(&memory)
                } else {
                    print(format!("Forgot: {}", memory.text))
                }
            }
        }
    }
}

/// A line of `memory add`. The last keys are those that only `memory list` gives meaning to.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"text\":\"…\",\"rating\":5}")]
struct Entry {
    text: String,
    rating: Option<f64>,
    id: Option<Label>,
    time: Option<String>,
    shared: Option<Shared>,
    #[serde(rename = "number")]
    _number: Option<i64>,
    #[serde(rename = "origin")]
    _origin: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "shared must be true, false, \"private\", \"players\" or \"everyone\""
)]
enum Shared {
    Flag(bool),
    With(Sharing),
}

fn parse(line: &Line, template: &NewMemory, json: bool) -> Result<NewMemory> {
    let text = line.text()?;
    let mut memory = NewMemory { text: text.into(), ..template.clone() };
    if json || text.starts_with('{') {
        let entry: Entry = serde_json::from_str(text).map_err(|cause| {
            line.fault(format!(
                "{}; each line must be one JSON object",
                cause
                    .to_string()
                    .replace(" at line 1 column", " at column")
                    .replace("f64", "a number")
            ))
        })?;
        if let Some(rating) = entry.rating {
            within("the rating", rating, 1.0..=10.0).map_err(|cause| line.fault(cause))?;
            memory.rating = Some(rating as u8)
                .filter(|_| rating.fract() == 0.0)
                .ok_or_else(|| line.fault("the rating must be a whole number"))?;
        }
        let unreadable = |time: &str| {
            line.fault(format!("{time:?} is not a time; write it as 2024-05-01T09:30:00Z"))
        };
        memory.time = entry
            .time
            .map(|time| parse_time(&time).ok_or_else(|| unreadable(&time)))
            .transpose()?;
        memory.sharing = match entry.shared {
            Some(Shared::With(sharing)) => sharing,
            Some(Shared::Flag(shared)) => {
                if shared {
                    Sharing::Players
                } else {
                    Sharing::Private
                }
            }
            None => memory.sharing,
        };
        (memory.text, memory.label) = (entry.text, entry.id);
    }
    memory.checked(Origin::Added).map_err(|cause| line.fault(cause))?;
    Ok(memory)
}

/// RFC 3339, or a date or time with no offset, which is taken as UTC.
fn parse_time(text: &str) -> Option<SystemTime> {
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.trim().parse().ok()?).ok();
    text.trim().parse::<jiff::Timestamp>().ok().or_else(in_utc)?.try_into().ok()
}

/// A file is stored whole or not at all, while a program that waits for each answer gets it.
fn add(npc: &Npc, template: &NewMemory, json: bool) -> Result<()> {
    let (sender, lines) = sync_channel(1024);
    let reader = thread::spawn(move || {
        input::lines().map(|mut lines| drop(lines.try_for_each(|line| sender.send(line))))
    });
    let mut batch = Vec::new();
    loop {
        let received = lines.recv_timeout(if batch.is_empty() { Duration::MAX } else { PAUSE });
        if let Ok(line) = &received {
            batch.push(parse(line, template, json)?);
            continue;
        }
        if !batch.is_empty() {
            for outcome in npc.remember(batch.drain(..)).wait()? {
                let outcome = json!({ "outcome": outcome });
                if json {
                    print(outcome)?
                } else {
                    print(outcome["outcome"].as_str().unwrap_or_default())?
                }
            }
        }
        if matches!(received, Err(RecvTimeoutError::Disconnected)) {
            return reader.join().unwrap_or(Ok(()));
        }
    }
}

fn print_json(memory: &Memory) -> Result<()> {
    let time = jiff::Timestamp::try_from(memory.time).ok().map(|time| time.to_string());
    let Memory { id, text, rating, origin, sharing, .. } = memory;
    print(
        json!({ "id": shown_id(memory), "text": text, "rating": rating, "number": id, "time": time, "origin": origin, "shared": sharing }),
    )
}

fn titled(header: &[&str], rows: impl Iterator<Item = Vec<String>>, if_none: &str) -> Result<()> {
    let rows: Vec<Vec<String>> =
        [header.iter().map(|title| title.to_string()).collect()].into_iter().chain(rows).collect();
    if rows.len() == 1 { print(if_none) } else { table(&rows) }
}

pub fn memory_table(memories: &[Memory]) -> Result<()> {
    let row = |memory: &Memory| {
        let origin = format!("{:?}", memory.origin).to_lowercase();
        vec![memory.id.to_string(), memory.rating.to_string(), origin, memory.text.clone()]
    };
    titled(&["number", "rating", "from", "memory"], memories.iter().map(row), "No memories.")
}

pub fn recall_table(recalled: &[Recalled]) -> Result<()> {
    let row = |Recalled { memory, similarity, score }: &Recalled| {
        vec![
            memory.id.to_string(),
            format!("{score:.2}"),
            format!("{similarity:.2}"),
            memory.rating.to_string(),
            memory.text.clone(),
        ]
    };
    titled(
        &["number", "score", "cosine", "rating", "memory"],
        recalled.iter().map(row),
        "Nothing was recalled.",
    )
}

pub fn report(written: &WriteBack) -> Result<()> {
    print(if written.remembered.is_empty() { "Nothing new to remember." } else { "Remembered:" })?;
    written.remembered.iter().try_for_each(|fact| print(format!("  {fact}")))
}
