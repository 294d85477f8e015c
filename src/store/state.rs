//! Game state: named values for each player.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Owner, Store};
use crate::{error::Result, text::checked};

const MAX_TEXT_CHARS: usize = 1000;

/// A value of game state, or an argument of an action.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a whole number or a string")]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A whole number.
    Number(i64),
    /// A string of at most 1,000 characters.
    Text(String),
}

impl Value {
    /// As typed in a condition or at a prompt.
    pub(crate) fn read(text: &str) -> Self {
        let text = text.trim();
        let typed = text
            .to_lowercase()
            .parse()
            .map(Self::Flag)
            .ok()
            .or(text.parse().map(Self::Number).ok());
        typed.unwrap_or_else(|| text.trim_matches(['"', '\'']).into())
    }

    pub(crate) fn checked(&self) -> Result<Self> {
        match self {
            Self::Text(text) if !text.is_empty() => {
                checked("the value", text, MAX_TEXT_CHARS).map(Self::Text)
            }
            other => Ok(other.clone()),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

impl Store {
    pub fn state(&self, owner: &Owner) -> Result<BTreeMap<String, Value>> {
        let rows: Vec<(String, String)> =
            self.rows("SELECT key, value FROM state WHERE player = ?", [&owner.player])?;
        Ok(rows
            .into_iter()
            .filter_map(|(key, json)| Some((key, serde_json::from_str(&json).ok()?)))
            .collect())
    }

    pub fn set_state(&self, owner: &Owner, key: &str, value: &Value) -> Result<()> {
        // State is shared by all NPCs, and a mood is one's own.
        if let ("mood", Value::Text(mood)) = (key, value) {
            self.run("REPLACE INTO moods VALUES (?, ?, ?)", (&owner.npc, &owner.player, mood))?;
        }
        self.run(
            "REPLACE INTO state VALUES (?, ?, ?)",
            (&owner.player, key, serde_json::json!(value).to_string()),
        )
    }
}
