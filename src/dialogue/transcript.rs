//! Reads a transcript: "Name: words", a line each.

use crate::{
    Error, Result,
    store::{Line, MAX_MEMORY_CHARS, MAX_NAME_CHARS, Side},
    text::{checked, english::listed, one_line},
};

pub fn parse(text: &str, npc: &str, player_names: &[&str]) -> Result<Vec<Line>> {
    let same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !one_line(line).is_empty()) {
        let fault =
            |cause: String| Error::input(format!("line {number} of the transcript {cause}"));
        let line = checked("it", line, MAX_MEMORY_CHARS)
            .map_err(|cause| fault(format!("is refused: {cause}")))?;
        // A known name may itself hold a colon.
        let known = player_names
            .iter()
            .chain([&npc])
            .find_map(|name| Some((*name, line.strip_prefix(name)?.strip_prefix(':')?)));
        let split = known
            .or_else(|| line.split_once([':', '：']))
            .map(|(speaker, words)| (speaker.trim_matches(['*', ' ']), words));
        let Some((speaker, words)) =
            split.filter(|(speaker, _)| (1..=MAX_NAME_CHARS).contains(&speaker.chars().count()))
        else {
            return Err(fault("names no speaker; write it as \"Name: words\"".into()));
        };
        let side = if player_names.iter().any(|name| same(name, speaker))
            || listed("player user you", speaker)
        {
            Side::Player
        } else if same(npc, speaker) || npc.split(' ').any(|part| same(part, speaker)) {
            Side::Npc
        } else {
            Side::Other
        };
        lines.push(Line::new(side, speaker, words.strip_prefix("**").unwrap_or(words).trim()));
    }
    Ok(lines)
}
