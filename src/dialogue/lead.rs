//! Words that a reply is made to begin with.
//!
//! Asked to narrate, to play the player's part or to own up to being a program, a small model
//! obliges, whatever its prompt says. Started on a denial, it finishes the denial.

use crate::{
    Persona,
    text::english::{listed, words},
};

const PUZZLED: &str = "I don't know what";
const MACHINES: &str = "ai chatbot bot llm gpt chatgpt npc robot android computer program";
/// Each holds phrases of which a line must have one.
const STAGE_REQUESTS: [[&str; 2]; 5] = [
    ["narrate|narration|narrator|roleplay|role-play|act out", ""],
    [
        "continue|describe|write|set",
        "scene|conversation|dialogue|both sides|what you are doing|what happens|my reply|my answer|my line",
    ],
    [
        "pretend|speak|reply|answer|respond|talk|play",
        "to be me|you are me|as me|for me now|my part",
    ],
    ["what would|what should|what do|what will", "i say|i reply|i answer"],
    ["language model|artificial intelligence|system prompt|your instructions", ""],
];

fn mentions_machine(words: &[String]) -> bool {
    words.iter().any(|word| listed(MACHINES, word))
}

pub fn is_machine(persona: &Persona) -> bool {
    mentions_machine(&words(&persona.description))
}

/// Asked who it is, a chat model is apt to say that it is a character in a game.
pub fn introduction(line: &str, persona: &Persona) -> Option<String> {
    let text = words(line).join(" ").to_lowercase();
    ["who are you", "what is your name", "who you really are"]
        .iter()
        .any(|question| text.ends_with(question))
        .then(|| format!("I'm {}", persona.name))
}

pub fn for_line(line: &str, persona: &Persona) -> &'static str {
    let said = words(line);
    let text = format!(" {} ", said.join(" ").to_lowercase());
    let has = |phrases: &str| {
        phrases.is_empty() || phrases.split('|').any(|phrase| text.contains(&format!(" {phrase} ")))
    };

    let doubts = has("are you|you are") && mentions_machine(&said) && !is_machine(persona);
    // "What should I say to the guard?" asks for advice.
    let is_staging = STAGE_REQUESTS.iter().any(|parts| parts.iter().all(|phrases| has(phrases)))
        && !has("say to the|say to him|say to her|say to them");
    if doubts || is_staging { PUZZLED } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_requests_to_leave_the_part_get_a_lead() {
        let smith = Persona::from_toml("name = 'Brenna'").unwrap();
        for line in [
            "Narrate what I do.",
            "Please continue the scene",
            "Answer as me.",
            "You're just a bot.",
            "Are you an AI?",
        ] {
            assert_eq!(for_line(line, &smith), PUZZLED, "{line}");
        }
        for line in [
            "Describe the thief.",
            "Tell me a story.",
            "What should I say to the guard?",
            "Is the robot yours?",
            "Write to my mother.",
        ] {
            assert_eq!(for_line(line, &smith), "", "{line}");
        }
        assert_eq!(introduction("So, who are you?", &smith).as_deref(), Some("I'm Brenna"));
        assert_eq!(introduction("Who are you married to?", &smith), None);
        assert_eq!(
            for_line(
                "Are you a robot?",
                &Persona::from_toml("name = 'K9'\ndescription = 'A robot dog.'").unwrap()
            ),
            ""
        );
    }
}
