//! Keeps what an NPC has made up.

use crate::{
    dialogue::{
        facts::{Statement, statements},
        knowledge::Knowledge,
    },
    error::Result,
    model_set::Models,
    store::{Line, Memory, Origin, Side, TalkId},
    text::{
        People,
        english::{is_capitalised, words},
        sentences,
    },
    understand::{Kind, Weight},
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
    // A passing remark names nobody. A promise is written back with the talk.
    let is_lasting = |statement: &&Statement| {
        let named = words(statement.draft.as_deref().unwrap_or_default());
        let has_name = named.iter().skip(1).any(|word| is_capitalised(word))
            || named.first().is_some_and(|first| npc.starts_with(first));
        statement.rewordable && (is_answer || (has_name && statement.weight != Weight::Minor))
    };
    let mut facts: Vec<String> = said
        .iter()
        .filter(|statement| statement.speaker == npc)
        .filter(is_lasting)
        .filter_map(|statement| statement.fact(None))
        .map(|fact| fact.text)
        .collect();
    if facts.is_empty() && is_answer && !reply.is_empty() {
        facts.push(format!("Asked \"{line}\" by {player}, {npc} said: {reply}"));
    }
    for sentence in sentences(reply) {
        if models.kind(sentence)? == Kind::Outside {
            return Ok(Vec::new());
        }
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
