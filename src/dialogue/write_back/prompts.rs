//! Every word that a write-back or a reflection prompts a model with.

use crate::{
    dialogue::facts::Statement,
    memory::reflection::{self, Theme},
    model::{Message, Voice},
};

pub const FACT: &str = "Fact:";
const REWORDING: &str = "Rewrite what the speaker said as one fact. Use names, never pronouns. Add nothing and leave nothing out.";
/// Speaker, listener, the question if there was one, what was said, and the fact.
const EXAMPLES: [[&str; 5]; 7] = [
    [
        "Una",
        "Vik",
        "Una is sailing to Hythe. Is Una? With whom?",
        "A cook named Rolf.",
        "Una is sailing to Hythe with a cook named Rolf.",
    ],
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

fn rewording_examples() -> Vec<Message> {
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

const COMPLETING: &str = "Restate only the last remark, as one full sentence that stands alone. Put names in place of pronouns. Add nothing.";
const COMPLETIONS: [[&str; 2]; 8] = [
    ["Edda: Where was Finn born?\nFinn: Saltby.", "Finn was born in Saltby."],
    [
        "Ada: Is that Boll's cart?\nBoll: It is new.\nBoll: Boll won it at the fair.",
        "Boll won the cart at the fair.",
    ],
    [
        "Cyr: Who is that woman?\nDena: Marit.\nCyr: Marit looks cross.\nDena: She runs the tannery.",
        "Marit runs the tannery.",
    ],
    [
        "Gil: The bridge has a toll.\nHana: How much?\nGil: Two pence.",
        "The bridge toll is two pence.",
    ],
    [
        "Ivo: Jory likes the rain.\nJory: Wolves are raiding the high farms.",
        "Wolves are raiding the high farms.",
    ],
    ["Kit: Kit's horse is grey.\nKit: And Lise's?\nLise: Mine is black.", "Lise's horse is black."],
    [
        "Una: Trade?\nVik: Cooper.\nUna: Any children?\nVik: A son, Rolf.",
        "Vik has a son called Rolf.",
    ],
    [
        "Ada: Ada saw a heron.\nBoll: What is wrong with the mill?\nAda: The wheel is cracked.\nBoll: Who can fix it?\nAda: Osk can.",
        "Osk can fix the mill wheel.",
    ],
];

/// The examples, and last the request to make a fact of the last line of `excerpt`.
pub fn completing(excerpt: &str) -> Vec<Message> {
    let request = |excerpt: &str| {
        let (before, last) = excerpt.split_at(excerpt.rfind('\n').map_or(0, |at| at + 1));
        Message::new(Voice::User, format!("{before}Last, {last}"))
    };
    let examples = COMPLETIONS.iter().flat_map(|[excerpt, fact]| {
        [request(excerpt), Message::new(Voice::Assistant, format!("{FACT} {fact}"))]
    });
    [Message::new(Voice::System, COMPLETING)]
        .into_iter()
        .chain(examples)
        .chain([request(excerpt)])
        .collect()
}

pub fn reflecting(theme: &Theme) -> Vec<Message> {
    let examples = reflection::EXAMPLES.iter().flat_map(|(facts, insight)| {
        [Message::new(Voice::User, *facts), Message::new(Voice::Assistant, *insight)]
    });
    let messages =
        [Message::new(Voice::System, reflection::INSTRUCTION)].into_iter().chain(examples);
    messages.chain([Message::new(Voice::User, theme.facts())]).collect()
}
