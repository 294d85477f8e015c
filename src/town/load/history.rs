//! A history file: for each person, what they know at the start.

use std::path::Path;

use super::{
    Draft, MAX_TEXT_CHARS,
    files::{fault, rows},
};
use crate::{
    error::Result,
    store::DEFAULT_RATING,
    text::{
        checked,
        english::{
            FIRST_PERSON, SECOND_PERSON, capitalised, is_capitalised, listed, listed_in, tokens,
        },
        one_line, rewrite,
    },
    town::{names::plain, setting::Setting},
};

const STRESSED: u8 = 9;

/// A thought in the first or second person, as a sentence about `name`.
pub fn about(thought: &str, name: &str) -> String {
    let thought = one_line(&thought.replace('*', ""))
        .replace("you two", "the two")
        .replace("You two", "The two");
    let tokens = tokens(&thought);
    let is_personal = tokens
        .iter()
        .any(|token| listed_in(&[SECOND_PERSON, FIRST_PERSON], token) && token != "mine");
    let text = capitalised(&if is_personal { rewrite(&tokens, name, name) } else { thought });
    if text.is_empty() || text.ends_with(['.', '!', '?', '"']) { text } else { text + "." }
}

/// The memories in a list with semicolons or line breaks between them.
pub fn memories(list: &str, name: &str) -> Result<Vec<(String, u8)>> {
    let memory = |entry: &str| {
        let entry = checked("a memory", entry, MAX_TEXT_CHARS)?;
        Ok(match entry.split_once("--").filter(|(preface, _)| preface.contains("important")) {
            Some((_, stressed)) => (about(stressed, name), STRESSED),
            None => (about(&entry, name), DEFAULT_RATING),
        })
    };
    list.split([';', '\n'])
        .filter(|entry| entry.contains(char::is_alphanumeric))
        .map(memory)
        .collect()
}

/// Each pair of capitalised words that is one slip from exactly one person's name, with that name.
fn slips<'a>(text: &str, setting: &'a Setting) -> Vec<(String, &'a str)> {
    let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).collect();
    let pairs = words
        .windows(2)
        .filter(|pair| pair.iter().all(|word| is_capitalised(word)))
        .map(|pair| pair.join(" "));
    let slip = |given: String| {
        let names = setting.people.iter().map(|person| &*person.name);
        let near: Vec<&str> = names
            .filter(|name| {
                name.len().abs_diff(given.len()) < 2
                    && strsim::damerau_levenshtein(name, &given) <= 1
            })
            .collect();
        (near.len() == 1 && near[0] != given).then(|| (given, near[0]))
    };
    pairs.filter_map(slip).collect()
}

pub fn read(path: &Path, Draft { setting, notes, .. }: &mut Draft) -> Result<()> {
    let (file, mut rows) = (path.display().to_string(), rows(path)?);
    let column =
        |cells: &[String], names: &str| cells.iter().position(|cell| listed(names, &plain(cell)));
    let header = rows.iter().enumerate().find_map(|(at, (_, cells))| {
        Some((
            at,
            column(cells, "name agent persona person")?,
            column(cells, "whisper whispers history memories memory")?,
            cells.clone(),
        ))
    });
    let (skipped, names, whispers, header) = header
        .map_or((0, 0, 1, Vec::new()), |(at, names, whispers, cells)| {
            (at + 1, names, whispers, cells)
        });
    for (line, cells) in rows.drain(skipped..).filter(|(_, cells)| *cells != header) {
        let place = format!("{file}:{line}");
        let agent = setting
            .find_person(cells.get(names).map_or("", String::as_str))
            .map_err(|cause| fault(&place, cause))?;
        // An unquoted comma spills the last column into further ones.
        let end = if whispers + 1 >= header.len() { cells.len() } else { whispers + 1 };
        let cells = cells.get(whispers..end.min(cells.len())).unwrap_or_default();
        let is_spilt_at_semicolons = !cells.iter().any(|cell| cell.contains(';'))
            && cells.iter().skip(1).all(|cell| is_capitalised(cell));
        let mut list = cells.join(if is_spilt_at_semicolons { "; " } else { ", " });
        for (given, name) in slips(&list, setting) {
            list = list.replace(&given, name);
            notes.push(format!("{place}: read \"{given}\" as \"{name}\""));
        }
        let person = &mut setting.people[agent];
        person
            .memories
            .extend(memories(&list, &person.name).map_err(|cause| fault(&place, cause))?);
    }
    Ok(())
}
