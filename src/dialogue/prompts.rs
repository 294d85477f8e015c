//! Every word that a model is prompted with.

use super::facts::Statement;
use crate::{
    Persona,
    model::{Message, Voice},
};

fn bullets(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("\n{heading}\n- {}", lines.join("\n- "))
}

/// The part of the prompt that is the same with every player, and so is cached on disk.
pub fn character(persona: &Persona, known: &[String]) -> Message {
    let Persona { name, description, .. } = persona;
    let known = bullets(&format!("\nWhat {name} knows, in {name}'s own words:"), known);
    let wares = persona.shop.iter().flat_map(|shop| {
        shop.wares.iter().take(12).map(|(item, price)| format!("{item}, {price} {}", shop.currency))
    });
    let wares = bullets(&format!("\nWhat {name} sells:"), &wares.collect::<Vec<String>>());
    let text = format!(
        "You are {name}. {description}{known}{wares}\n\n\
         Stay in character as {name}, a real person in this world. Answer in the first person, in one or two short \
         sentences. Write only the words that {name} says aloud, with no actions and no narration."
    );
    Message::new(Voice::System, text)
}

/// Who the NPC is talking with. `name` is `None` until the player has given one.
pub fn company(name: Option<&str>, remembered: &[String]) -> Message {
    let (who, short) = name.map_or(("a visitor", "the visitor"), |name| (name, name));
    let remembered =
        bullets(&format!("You remember from before what {short} told you:"), remembered);
    let text = match name {
        Some(_) => {
            format!("You are talking with a visitor. The visitor's name is {who}.{remembered}")
        }
        None => format!("You are talking with {who}.{remembered}"),
    };
    Message::new(Voice::System, text)
}

/// Stands beside the player's line.
pub fn recalled(memories: &[String]) -> Message {
    Message::new(Voice::System, format!("You remember: {}", memories.join(" ")))
}

/// Said when the model has offered nothing usable. Two, so that one need never repeat.
pub const AT_A_LOSS: [&str; 2] = ["Hm. Say that another way.", "I have nothing to add."];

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
            Message::new(Voice::Assistant, *fact),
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
    let parts =
        messages.map(
            |Message { voice, text }| {
                if voice == Voice::User { format!("Said: {text} Fact:") } else { text }
            },
        );
    parts.collect::<Vec<String>>().join(" ")
}
