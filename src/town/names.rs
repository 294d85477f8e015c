//! Comparing names as people type them.

use crate::{error::Error, text::one_line};

/// `name` without what differs between two spellings of it: case, spacing, marks and a first "the".
pub fn plain(name: &str) -> String {
    let lower = name.to_lowercase().replace(['\'', '’'], "").replace('&', " and ");
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.strip_prefix(&["the"]).filter(|rest| !rest.is_empty()).unwrap_or(&words).join(" ")
}

/// Always one of `choices`, if there are any.
pub fn closest<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given: String = plain(given).chars().take(100).collect();
    let likeness = |choice: &str| {
        let choice = plain(choice);
        strsim::jaro_winkler(&given, &choice) + strsim::sorensen_dice(&given, &choice)
    };
    choices.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

pub fn unknown<'a>(what: &str, given: &str, choices: impl IntoIterator<Item = &'a str>) -> Error {
    let cure = closest(given, choices)
        .map_or("there are none".into(), |near| format!("the nearest is \"{near}\""));
    Error::input(format!("there is no {what} \"{}\"; {cure}", clipped(given, 100)))
}

/// `text` on one line, cut at a word to at most `limit` characters.
pub fn clipped(text: &str, limit: usize) -> String {
    let text = one_line(text);
    match text.char_indices().nth(limit) {
        Some((end, _)) => text[..text[..end].rfind(' ').unwrap_or(end)].into(),
        None => text,
    }
}
