//! Keeps what an NPC has made up.

use crate::{
    dialogue::{
        facts::{People, statements},
        knowledge::Knowledge,
    },
    error::Result,
    model_set::Models,
    store::{Line, Memory, Origin, Side, TalkId},
};

const IMPROVISED_RATING: u8 = 6;

/// What was made up is a memory at once, so that it stays true. It is private, as the model made
/// it with this player's words and memories in its prompt. Returns the new ones.
pub fn keep_improvised(
    [line, reply]: [&str; 2],
    is_answer: bool,
    talk: Option<TalkId>,
    knowledge: &mut Knowledge,
    models: &mut Models,
) -> Result<Vec<String>> {
    let (npc, player) = (knowledge.persona.name.as_str(), knowledge.player.subject());
    let lines = [(Side::Player, line), (Side::Npc, reply)]
        .map(|(side, text)| Line { authored: true, ..Line::new(side, "", text) });
    let said = statements(
        &lines,
        &[models.read(line)?, models.read(reply)?],
        &People { npc, player },
        models,
    )?;
    let mut facts: Vec<String> = said
        .iter()
        .filter(|statement| statement.speaker == npc)
        .filter_map(|statement| statement.fact(None))
        .map(|fact| fact.text)
        .collect();
    if facts.is_empty() && is_answer && !reply.is_empty() {
        facts.push(format!("Asked \"{line}\" by {player}, {npc} said: {reply}"));
    }
    let memory = |text: &String| Memory {
        speaker: Some(npc.into()),
        talk: talk.map(|talk| talk.0),
        time: knowledge.memories.store.now(),
        ..Memory::unsaved(text, IMPROVISED_RATING, Origin::Improvised)
    };
    let before = knowledge.written.remembered.len();
    knowledge.write_down(facts.iter().map(memory).collect(), models)?;
    Ok(knowledge.written.remembered[before..].to_vec())
}
