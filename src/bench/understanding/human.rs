//! Public data, cut by each line's hash as `training/human.py` cuts it.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::text;
use crate::{
    bench::Input,
    error::Result,
    files::{hex, read_text},
};

pub type Row = Value;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slice {
    /// Neither trained nor tuned on.
    Test,
    /// What thresholds are set on.
    Tuning,
}

pub struct Data<'a> {
    pub folder: &'a Path,
    pub slice: Slice,
    pub most: usize,
}

/// The same for lines that differ only in case and punctuation.
pub fn digest(line: &str) -> String {
    let plain: String = line.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
    hex(&Sha256::digest(plain))
}

impl Data<'_> {
    /// The slice's rows of a set, each text once, in an order that has nothing to do with their matter.
    pub fn rows(&self, set: &str, key: impl Fn(&Row) -> String) -> Result<Vec<Row>> {
        let path = self.folder.join(format!("{set}.jsonl"));
        let rows: Vec<Row> =
            Input { name: path.display().to_string(), text: read_text(&path)? }.cases()?;
        let wanted = if self.slice == Slice::Test { 0..2 } else { 2..3 };
        let keyed = rows
            .into_iter()
            .filter(|row| row["split"] != "test")
            .map(|row| (digest(&key(&row)), row));
        let own = keyed.filter(|(hash, _)| {
            u8::from_str_radix(&hash[..2], 16).is_ok_and(|byte| wanted.contains(&(byte % 10)))
        });
        Ok(BTreeMap::from_iter(own.map(|(hash, row)| (hash[2..].to_owned(), row)))
            .into_values()
            .collect())
    }

    pub fn lines(&self, set: &str) -> Result<Vec<Row>> {
        self.rows(set, |row| text(row, "text").into())
    }

    pub fn chats(&self) -> Result<Vec<Row>> {
        self.rows("personachat", |chat| {
            [text(&chat["turns"][0], "self"), text(&chat["turns"][0], "partner")].concat()
        })
    }

    /// Lines of PersonaChat, a few from each chat.
    pub fn chat_lines(&self) -> Result<Vec<String>> {
        let chats = self.chats()?;
        let turn =
            |at: usize| chats.iter().map(move |chat| text(&chat["turns"][at], "self").to_owned());
        Ok((0..8).rev().flat_map(turn).filter(|line| !line.is_empty()).collect())
    }
}

pub fn texts(rows: &[Row], is_wanted: impl Fn(&Row) -> bool) -> Vec<String> {
    rows.iter().filter(|row| is_wanted(row)).map(|row| text(row, "text").to_owned()).collect()
}

/// Up to `most` lines, taken from each list in turn.
pub fn mixed(lists: &[Vec<String>], most: usize) -> Vec<String> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest)
        .flat_map(|at| lists.iter().filter_map(move |list| list.get(at).cloned()))
        .take(most)
        .collect()
}
