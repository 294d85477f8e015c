//! What a save holds.

use std::{fmt, time::SystemTime};

use crate::text::composed;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The player of a game that names none. The NPC then uses the name that they give.
pub const DEFAULT_PLAYER: &str = "player";
/// What stands for that name until then.
pub const UNNAMED: &str = "the visitor";
pub const DEFAULT_RATING: u8 = 5;
pub const MAX_MEMORY_CHARS: usize = 8000;
pub const MAX_NAME_CHARS: usize = 100;

/// Something an NPC knows.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Memory {
    /// Its number in the save.
    pub id: MemoryId,
    /// The id it was added with, if any.
    pub label: Option<Label>,
    /// Usually one short sentence.
    pub text: String,
    /// How much it matters, from 1 to 10.
    pub rating: u8,
    /// Where it came from.
    pub origin: Origin,
    /// Who can recall it.
    pub sharing: Sharing,
    /// When it was made or last heard, to the second.
    pub time: SystemTime,
    /// Who said it, if it is from a talk.
    pub speaker: Option<String>,
    /// The number of that talk.
    pub talk: Option<i64>,
    /// How often it has been heard.
    pub strength: u32,
    /// The memories that an insight rests on.
    pub evidence: Vec<MemoryId>,
    /// The memory that outdated it. It is then history, and is not recalled.
    pub replaced_by: Option<MemoryId>,
}

/// A memory's number. A save never uses one twice.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct MemoryId(pub i64);

impl fmt::Display for MemoryId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A caller's own id for a memory, given back as it came.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an id must be a string or a whole number")]
pub enum Label {
    /// A string.
    Text(String),
    /// A whole number.
    Number(i64),
}

/// Where a memory came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// The persona file.
    Persona,
    /// The game or the user added it.
    Added,
    /// It was said in a talk.
    Talk,
    /// It records a trade or an action.
    Deal,
    /// The game said that the NPC saw it.
    Seen,
    /// The NPC made it up, with its author's leave.
    Improvised,
    /// The NPC concluded it from other memories.
    Insight,
}

/// Who, within one save, can recall a memory.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sharing {
    /// This NPC, with this player.
    #[default]
    Private,
    /// This NPC, with any player.
    Players,
    /// Every NPC, with any player.
    Everyone,
}

/// One NPC with one player.
#[derive(Debug, Clone, PartialEq)]
pub struct Owner {
    pub npc: String,
    pub player: String,
}

impl Owner {
    pub fn new(npc: &str, player: &str) -> Self {
        Self { npc: composed(npc), player: composed(player) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct TalkId(pub i64);

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Default)]
pub struct LineId(pub i64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Side {
    Player,
    Npc,
    Other,
}

/// A line of the talk in hand.
#[derive(Debug, Clone, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Spoken {
    /// The name of whoever said it.
    pub speaker: String,
    /// Whether that is the player, and not an NPC.
    pub by_player: bool,
    /// The words.
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub id: LineId,
    pub talk: TalkId,
    /// It is from a given transcript, so the NPC's words in it are an author's.
    pub authored: bool,
    pub side: Side,
    pub speaker: String,
    pub text: String,

    pub time: SystemTime,
}

impl Line {
    /// A line that is not yet saved.
    pub fn new(side: Side, speaker: &str, text: &str) -> Self {
        Self {
            id: LineId::default(),
            talk: TalkId::default(),
            authored: false,
            side,
            speaker: speaker.into(),
            text: text.into(),
            time: SystemTime::UNIX_EPOCH,
        }
    }
}
