//! Reads a transcript: "Name: words", a line each.

use crate::{
    dialogue::knowledge::Knowledge,
    error::{Error, Result},
    memory::Memories,
    store::{Line, MAX_MEMORY_CHARS, MAX_NAME_CHARS, Side},
    text::{checked, english::listed, one_line},
};

fn parse(text: &str, npc: &str, player_names: &[&str]) -> Result<Vec<Line>> {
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

/// Saves a transcript as a talk of its own, to be written back.
pub fn save_transcript(text: &str, knowledge: &Knowledge) -> Result<()> {
    let Memories { store, owner, .. } = &knowledge.memories;
    let lines = parse(text, &knowledge.persona.name, &knowledge.player.names())?;
    store.atomically(|| {
        let talk = store.begin_talk(owner, true)?;
        lines.iter().try_for_each(|line| store.add_line(talk, line).map(drop))
    })
}
