//! Every word that a model is prompted with.
//!
//! A small chat model that is asked for a bare reply soon answers as an AI assistant. Given
//! `Brenna: "` to continue, it stays Brenna. It also mixes up whose "my" is whose, so memories
//! are put to it in the third person.

use super::facts::Statement;
use crate::{
    Persona,
    model::{Message, Voice},
};

fn bullets(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("{heading}\n- {}", lines.join("\n- "))
}

/// The part of the prompt that is the same with every player, and so is cached on disk.
pub fn character(persona: &Persona, known: &[String]) -> Message {
    let Persona { name, description, .. } = persona;
    let known = bullets("\n\nFacts:", known);
    let wares = persona.shop.iter().flat_map(|shop| {
        shop.wares.iter().take(12).map(|(item, price)| format!("{item}, {price} {}", shop.currency))
    });
    let wares = bullets(&format!("\n\n{name} sells:"), &wares.collect::<Vec<String>>());
    let text = format!(
        "You are {name}. {description}{known}{wares}\n\n\
         Reply as {name} in one or two short sentences. Use only the facts. \
         If they hold no answer, {name} says so."
    );
    Message::new(Voice::System, text)
}

/// Who the NPC is talking with. `player` is `None` until they have given a name.
pub fn company(npc: &str, player: Option<&str>, remembered: &[String]) -> Message {
    let called = player.map(|name| format!(" called {name}")).unwrap_or_default();
    let remembered = bullets(&format!(" {npc} remembers:"), remembered);
    Message::new(Voice::System, format!("{npc} is talking with a visitor{called}.{remembered}"))
}

/// Opens a speaker's words. The closing quote ends a reply.
pub fn opening(speaker: &str) -> String {
    format!("{speaker}: \"")
}

/// Nobody can close the quotes around their own words, and so speak for another.
fn quoted(speaker: &str, words: &str) -> String {
    format!("{}{}\"", opening(speaker), words.replace(['"', '“', '”'], "'"))
}

pub fn player_line(player: Option<&str>, line: &str, notes: &[String]) -> Message {
    let notes =
        if notes.is_empty() { String::new() } else { format!("Facts: {}\n", notes.join(" ")) };
    Message::new(Voice::User, notes + &quoted(player.unwrap_or("Visitor"), line))
}

pub fn npc_line(npc: &str, reply: &str) -> Message {
    Message::new(Voice::Assistant, quoted(npc, reply))
}

/// Said when the model has offered nothing usable. Two, so that one need never repeat.
pub const AT_A_LOSS: [&str; 2] = ["Hm. Say that another way.", "I have nothing to add."];

pub const FACT: &str = "Fact:";
const REWORDING: &str = "Rewrite what the speaker said as one fact. Use names, never pronouns. Add nothing and leave nothing out.";
/// Speaker, listener, the question if there was one, what was said, and the fact.
const EXAMPLES: [[&str; 5]; 6] = [
    [
        "Ada",
        "Boll",
        "",
        "I am taking my goats to Fennwick.",
        "Ada is taking Ada's goats to Fennwick.",
    ],
    ["Cyr", "Dena", "", "I owe you six pence.", "Cyr owes Dena six pence."],
    ["Edda", "Finn", "Where were you born?", "Saltby.", "Edda was born in Saltby."],
    ["Gil", "Hana", "", "My uncle does not trust me.", "Gil's uncle does not trust Gil."],
    ["Ivo", "Jory", "", "The ferry sank last night.", "The ferry sank last night."],
    ["Kit", "Lise", "", "I keep bees and sell honey.", "Kit keeps bees and sells honey."],
];

fn to_reword(speaker: &str, listener: &str, question: &str, said: &str) -> String {
    match question {
        "" => format!("{speaker} to {listener}: {said}"),
        _ => format!("{listener} to {speaker}: {question}\n{speaker} to {listener}: {said}"),
    }
}

/// The same for every statement, and so cached on disk.
pub fn rewording_examples() -> Vec<Message> {
    let examples = EXAMPLES.iter().flat_map(|[speaker, listener, question, said, fact]| {
        [
            Message::new(Voice::User, to_reword(speaker, listener, question, said)),
            Message::new(Voice::Assistant, format!("{FACT} {fact}")),
        ]
    });
    [Message::new(Voice::System, REWORDING)].into_iter().chain(examples).collect()
}

pub fn rewording(statement: &Statement) -> Message {
    let Statement { speaker, listener, question, said, .. } = statement;
    Message::new(
        Voice::User,
        to_reword(speaker, listener, question.as_deref().unwrap_or_default(), said),
    )
}

/// The same request as one text, for a T5.
pub fn rewording_text(statement: &Statement) -> String {
    let messages = rewording_examples().into_iter().chain([rewording(statement)]);
    let parts = messages.map(|message| message.text).chain([FACT.into()]);
    parts.collect::<Vec<String>>().join(" ")
}
