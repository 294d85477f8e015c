//! Gestures that go with a reply, from the persona's list.

use super::{Answer, Reply};
use crate::{
    text::{
        enclosed,
        english::{listed, stem, words},
    },
    trade::Verdict,
    understand::Act,
};

/// Cues that the engine knows when to use, if a persona declares one by any of these names.
const AGREEING: &str = "nod";
const REFUSING: &str = "shake frown";
const PUZZLED: &str = "shrug";
const AMUSED: &str = "laugh chuckl";

/// The declared cues that the model's stage directions name, or that the reply calls for.
pub fn chosen(declared: &[String], generated: &str, reply: &Reply) -> Vec<String> {
    let directions = [('*', '*'), ('(', ')'), ('[', ']')]
        .into_iter()
        .flat_map(|(open, close)| enclosed(generated, open, close));
    let written: Vec<String> = directions.flat_map(words).map(|word| stem(&word)).collect();
    let verdict = reply
        .trade
        .as_ref()
        .map(|trade| trade.outcome)
        .or(reply.action.as_ref().map(|action| action.outcome));
    let first = words(&reply.text).into_iter().next().unwrap_or_default();
    let was =
        |wanted: Act| reply.reading.as_ref().is_some_and(|line| line.has(|act| act == wanted));
    let implied = match verdict {
        Some(Verdict::Done) => AGREEING,
        Some(Verdict::Refused) => REFUSING,
        Some(Verdict::Dropped) => PUZZLED,
        _ if reply.answer == Some(Answer::Unknown) => PUZZLED,
        _ if listed("ha hah haha hahaha heh hehe", &first) => AMUSED,
        None if was(Act::Insult) => REFUSING,
        None if was(Act::Kind) || listed("yes aye", &first) => AGREEING,
        _ => "",
    };
    let stems = |cue: &String| -> Vec<String> {
        words(&cue.replace('_', " ")).iter().map(|word| stem(word)).collect()
    };
    let named: Vec<String> = declared
        .iter()
        .filter(|cue| stems(cue).first().is_some_and(|head| written.contains(head)))
        .cloned()
        .collect();
    let fitting = declared.iter().find(|cue| stems(cue).iter().any(|word| listed(implied, word)));
    if named.is_empty() { fitting.into_iter().cloned().collect() } else { named }
}
