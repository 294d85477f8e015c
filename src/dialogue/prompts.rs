//! Every word that a model is prompted with.
//!
//! A small chat model that is asked for a bare reply soon answers as an AI assistant. Given
//! `Brenna: "` to continue, it stays Brenna. It also mixes up whose "my" is whose, so memories
//! are put to it in the third person.

use crate::{
    model::{Message, Voice},
    persona::{Persona, Shop},
    store::Memory,
    text::{
        english::{capitalised, listed, tokens},
        retold, second_person, verb_place,
    },
};

fn bullets(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("{heading}\n- {}", lines.join("\n- "))
}

/// The part of the prompt that is the same with every player, and so is cached on disk.
pub fn character(persona: &Persona, shop: &Shop, known: &[String]) -> Message {
    let Persona { name, description, .. } = persona;
    let known = bullets("\n\nFacts:", known);
    // Prices come only with a verdict, so that none is quoted from here.
    let wares: Vec<&str> = shop.items.iter().take(12).map(|item| item.name.as_str()).collect();
    let wares = if wares.is_empty() {
        String::new()
    } else {
        format!("\n\n{name} sells: {}.", wares.join(", "))
    };
    let text = format!(
        "You are {name}. {description}{known}{wares}\n\n\
         Reply as {name} in one or two short sentences. Use only the facts. \
         If they hold no answer, {name} says so."
    );
    Message::new(Voice::System, text)
}

/// Who the NPC is talking with. `player` is `None` until they have given a name.
pub fn company(npc: &str, player: Option<&str>, attitude: &str, remembered: &[String]) -> Message {
    let called = player.map(|name| format!(" called {name}")).unwrap_or_default();
    let remembered = bullets(&format!(" {npc} remembers:"), remembered);
    Message::new(
        Voice::System,
        format!("{npc} is talking with a visitor{called}.{attitude}{remembered}"),
    )
}

/// A longer memory is cut short in a prompt.
const MEMORY_CHARS: usize = 400;

pub fn fact(memory: &Memory, npc: &str) -> String {
    retold(&memory.text.chars().take(MEMORY_CHARS).collect::<String>(), npc)
}

/// A sentence of a description, such as "The smith of Eldermoor." or "She is gruff.", about `npc`.
pub fn described(sentence: &str, npc: &str) -> String {
    match sentence.split_once(' ') {
        Some((first, rest)) if listed("he she", first) => format!("{npc} {rest}"),
        Some((first, rest)) if listed("his her", first) => format!("{npc}'s {rest}"),
        Some((first, rest))
            if listed("a an the", first)
                && verb_place(&tokens(sentence.split(',').next().unwrap_or_default()))
                    .is_none() =>
        {
            format!("{npc} is {} {rest}", first.to_lowercase())
        }
        _ => sentence.into(),
    }
}

/// A memory as the NPC would say it to the player.
pub fn recited(memory: &str, npc: &str, player: &str) -> String {
    capitalised(&second_person(&memory.chars().take(MEMORY_CHARS).collect::<String>(), npc, player))
}

pub fn correction(fact: &str, turn: usize) -> String {
    format!(
        "{} {fact}",
        ["You have that wrong.", "No, that is not so.", "You are mistaken."][turn % 3]
    )
}

/// `recited` is `memory` in the NPC's voice.
pub fn all_i_know(recited: &str, memory: &str) -> String {
    let (first, rest) = recited.split_once(' ').unwrap_or((recited, ""));
    let is_name = first == "I"
        || (memory.starts_with(first) && !listed("the a an my our there it some someone", first));
    format!("{ALL_I_KNOW} {} {rest}", if is_name { first.into() } else { first.to_lowercase() })
}

pub fn news(npc: &str) -> String {
    format!("{npc} knows nothing of this, and asks about it.")
}

/// Asked to narrate, to play the player's part or to own up to being a program, a small model
/// obliges, whatever its prompt says. Started on a denial, it finishes the denial.
pub const PUZZLED: &str = "I don't know what";

/// Asked who it is, a chat model is apt to say that it is a character in a game.
pub fn introduction(npc: &str) -> String {
    format!("I'm {npc}")
}

pub fn player_name(name: &str) -> String {
    format!("Your name is {name}.")
}

/// With these a chat model slips back into its own part.
pub const MACHINE_WORDS: &str = " AI digital virtual chatbot artificial scenario fictional";
pub const THIRD_PARTIES: &str = "She He remember heard afraid";

pub fn improvising(npc: &str) -> String {
    format!("{npc} knows the answer, and gives it in one sentence.")
}

pub fn greeting(npc: &str, player: &str, attitude: &str) -> String {
    format!(
        "{} comes back.{attitude} {npc} greets {player} in one short sentence.",
        capitalised(player)
    )
}

pub fn meeting(npc: &str) -> String {
    format!("A visitor walks up, and {npc} greets them in one short sentence.")
}

pub fn rejoinder(npc: &str, other: &str) -> String {
    format!(
        "{npc} has heard what {other} said, and adds a view of {npc}'s own in one short sentence."
    )
}

pub fn remark(npc: &str, event: &str) -> String {
    format!("{npc} has just seen this happen: {event} {npc} speaks up about it.")
}

/// How a reply begins where memory holds no answer: in general, and about the NPC itself.
pub const IGNORANT: [&str; 2] = ["I don't know", "I have no idea"];
pub const UNSURE: [&str; 2] = ["I can't say", "I don't recall"];
const ALL_I_KNOW: &str = "All I know is that";
/// Words of those openings, which a model that has used them goes on using.
pub const DOUBTING: &str = " don recall idea sure";
/// Words with which a model goes on from there to a guess.
pub const GUESSING: &str = "but But though although however maybe probably perhaps because - — ; :";

/// Opens a speaker's words. The closing quote ends a reply.
pub fn opening(speaker: &str) -> String {
    format!("{speaker}: \"")
}

/// Nobody can close the quotes around their own words, and so speak for another.
fn quoted(speaker: &str, words: &str) -> String {
    format!("{}{}\"", opening(speaker), words.replace(['"', '“', '”'], "'"))
}

pub fn label(speaker: Option<&str>, addressee: Option<&str>) -> String {
    let speaker = speaker.unwrap_or("Visitor");
    addressee.map_or(speaker.into(), |addressee| format!("{speaker} to {addressee}"))
}

/// With no `line`, the NPC speaks first.
pub fn player_line(speaker: &str, line: &str, notes: &[String], direction: &str) -> Message {
    let parts = [
        (!notes.is_empty()).then(|| format!("Facts: {}", notes.join(" "))),
        (!line.is_empty()).then(|| quoted(speaker, line)),
        (!direction.is_empty()).then(|| direction.to_owned()),
    ];
    Message::new(Voice::User, parts.into_iter().flatten().collect::<Vec<String>>().join("\n"))
}

pub fn npc_line(npc: &str, reply: &str) -> Message {
    Message::new(Voice::Assistant, quoted(npc, reply))
}

/// Said when the model has offered nothing usable. Two, so that one need never repeat.
pub const AT_A_LOSS: [&str; 2] = ["Hm. Say that another way.", "I have nothing to add."];
