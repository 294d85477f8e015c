//! Reads a transcript: "Name: words", a line each.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{
    dialogue::knowledge::Knowledge,
    error::{Error, Result},
    memory::Memories,
    store::{Line, MAX_MEMORY_CHARS, MAX_NAME_CHARS, Side},
    text::{checked, composed, english::listed, one_line},
};

/// A time of day, with any date before it, as chat logs have one before or after the speaker.
static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}[T,]?\s*)?\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?(?:\s*(?i:[ap]\.?m\b\.?)|Z|[+-]\d\d:\d\d)?";
    let stamp = format!(r"\[[^\[\]]*\d[:.]\d\d[^\[\]]*\]|\([^()]*\d[:.]\d\d[^()]*\)|{time}");
    Regex::new(&format!(r"^(?:{stamp})[-–—|: ]*|^([^:\[(]+?)[-–—|,@ ]*(?:{stamp})\s*:"))
        .expect("the pattern is valid")
});

/// The colon may instead be that of a time, or lie within brackets.
fn is_speaker(speaker: &str, words: &str) -> bool {
    let is_time = speaker.ends_with(|c: char| c.is_ascii_digit())
        && words.starts_with(|c: char| c.is_ascii_digit());
    !is_time && speaker.matches(['[', '(']).count() == speaker.matches([']', ')']).count()
}

fn parse(text: &str, npc: &str, player_names: &[&str]) -> Result<Vec<Line>> {
    let same = |a: &str, b: &str| composed(a).to_lowercase() == composed(b).to_lowercase();
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !one_line(line).is_empty()) {
        let fault =
            |cause: String| Error::input(format!("line {number} of the transcript {cause}"));
        let line = checked("it", line, MAX_MEMORY_CHARS)
            .map_err(|cause| fault(format!("is refused: {cause}")))?;
        let line = TIMESTAMP.replace(&line, |found: &Captures<'_>| {
            found.get(1).map_or(String::new(), |speaker| format!("{}:", speaker.as_str()))
        });
        // A known name may itself hold a colon.
        let known = player_names
            .iter()
            .chain([&npc])
            .find_map(|name| Some((*name, line.strip_prefix(name)?.strip_prefix(':')?)));
        let split = known
            .or_else(|| line.strip_prefix('<')?.split_once('>'))
            .or_else(|| {
                line.split_once([':', '：']).filter(|(speaker, words)| is_speaker(speaker, words))
            })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timestamp_is_no_part_of_the_speaker_or_the_words() {
        for opening in [
            "Rowan:",
            "[10:32] Rowan:",
            "10:32 Rowan:",
            "Rowan (10:32):",
            "Rowan [10:32:05]:",
            "Rowan 10:32:",
            "(10:32 PM) Rowan:",
            "10:32pm - Rowan:",
            "2024-05-01T10:32:00Z Rowan:",
            "[1/5/24, 10:32:11] Rowan:",
            "01.05.24, 10:32 - Rowan:",
            "[Mon 10:32] <Rowan>",
            "**Rowan** (today at 10:32):",
        ] {
            let line =
                &parse(&format!("{opening} We meet at 11:45: be there."), "Brenna", &["Rowan"])
                    .unwrap()[0];
            assert_eq!(
                (line.side, line.text.as_str()),
                (Side::Player, "We meet at 11:45: be there."),
                "{opening}"
            );
        }
        for unclear in ["Rowan at 10:32 said hello", "[10:32 Rowan: hello", "10:32 hello"] {
            assert!(
                parse(unclear, "Brenna", &["Rowan"]).unwrap_err().to_string().contains("line 1"),
                "{unclear}"
            );
        }
    }
}
