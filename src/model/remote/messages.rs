//! Messages in the one order that every chat template takes.

use serde_json::{Value, json};

use crate::model::{Message, Voice};

/// The user's turn before a greeting, and after an assistant's message that came last.
const BEGIN: &str = "(The talk begins.)";
const GO_ON: &str = "(Go on.)";

/// At most one system message, then user and assistant by turns. The user is first and last, and
/// no message is blank.
pub fn alternating(messages: Vec<Message>) -> Vec<Message> {
    let mut ordered: Vec<Message> = Vec::new();
    for mut message in messages.into_iter().filter(|message| !message.text.trim().is_empty()) {
        let last = ordered.last().map_or(Voice::System, |last| last.voice);
        match (last, message.voice) {
            (Voice::System, Voice::Assistant) => ordered.push(Message::new(Voice::User, BEGIN)),
            (Voice::User | Voice::Assistant, Voice::System) => message.voice = Voice::User,
            _ => {}
        }
        match ordered.last_mut().filter(|last| last.voice == message.voice) {
            Some(last) => last.text += &format!("\n\n{}", message.text),
            None => ordered.push(message),
        }
    }
    match ordered.last().map(|last| last.voice) {
        Some(Voice::User) => {}
        Some(Voice::Assistant) => ordered.push(Message::new(Voice::User, GO_ON)),
        _ => ordered.push(Message::new(Voice::User, BEGIN)),
    }
    ordered
}

pub fn as_json(messages: &[Message]) -> Value {
    let one = |message: &Message| json!({ "role": message.voice.role(), "content": message.text });
    messages.iter().map(one).collect()
}

/// Moves the system message to the head of the user's first.
pub fn fold_system(messages: &mut Vec<Value>) {
    if let [system, user, ..] = &mut messages[..]
        && system["role"] == Voice::System.role()
    {
        let texts = [&*system, &*user].map(|message| message["content"].as_str().unwrap_or(""));
        user["content"] = texts.join("\n\n").into();
        messages.remove(0);
    }
}
