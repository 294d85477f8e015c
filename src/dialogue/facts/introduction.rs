//! Finds the name that a speaker gives for themselves.

use super::clauses::{clauses, starts_with};
use crate::text::english::{capitalised, is_capitalised, is_grammar, is_word, joined, listed};

/// Whatever follows these is a name.
const NAMING: [&str; 12] = [
    "my name is",
    "my name 's",
    "my names",
    "the name is",
    "the name 's",
    "name 's",
    "I am called",
    "I am named",
    "I am known as",
    "you can call me",
    "you may call me",
    "call me",
];
/// Only capitals make a name of what follows these.
const BEING: [&str; 3] = ["I am", "it is", "I go by"];
const NOT_NAMES: &str = "sorry fine ok okay good back ready hungry tired lost done sure serious afraid well new happy glad \
    english irish scottish welsh french german american british spanish italian dutch chinese japanese elven dwarven \
    none secret unimportant irrelevant later tomorrow crazy monday tuesday wednesday thursday friday saturday sunday";

/// The name that opens a clause, and the tokens after it.
pub fn introduction(tokens: &[String], asked: bool) -> Option<(String, &[String])> {
    if let [name @ .., is, my, noun] = tokens
        && starts_with(&[is.clone(), my.clone(), noun.clone()], "is my name").is_some()
    {
        return name_at(name, false).map(|(name, _)| (name, &[][..]));
    }
    // "Folks call me", "my friends call me".
    let calling = (1..=3).find(|&at| {
        tokens.get(at..).is_some_and(|rest| {
            ["call me", "calls me"].iter().any(|phrase| starts_with(rest, phrase).is_some())
        })
    });
    if let Some(at) = calling.filter(|&at| {
        listed("they folk folks people friends everyone everybody most just all", &tokens[at - 1])
    }) {
        return name_at(&tokens[at + 2..], true);
    }
    let after = |phrases: &[&str]| {
        phrases.iter().find_map(|phrase| starts_with(tokens, phrase)).map(|len| &tokens[len..])
    };
    match (after(&NAMING), after(&BEING)) {
        (Some(rest), _) => name_at(rest, true),
        (None, Some(rest)) if asked || !tokens[0].eq_ignore_ascii_case("it") => {
            name_at(rest, asked && rest.len() == 1)
        }
        _ => name_at(tokens, false).filter(|(_, rest)| asked && rest.is_empty()),
    }
}

fn name_at(tokens: &[String], any_case: bool) -> Option<(String, &[String])> {
    let fits = |at: usize, word: &str| {
        let is_name = if is_capitalised(word) {
            !is_grammar(word) || listed("Will May", word) && word != "WILL"
        } else {
            any_case && at == 0 && !is_grammar(word)
        };
        is_word(word) && is_name && !listed(NOT_NAMES, word)
    };
    let len = tokens.iter().enumerate().take_while(|(at, word)| fits(*at, word)).count();
    let (name, rest) = tokens.split_at(len);
    let is_shouted = rest
        .iter()
        .chain(name)
        .filter(|word| word.len() > 1 && word.chars().all(char::is_uppercase))
        .count()
        > 1;
    let is_owner = rest.first().is_some_and(|next| next == "'s");
    let name = capitalised(&joined(name));
    ((1..=4).contains(&len) && name.len() <= 60 && !is_owner && !is_shouted).then_some((name, rest))
}

pub fn asks_for_name(line: &str) -> bool {
    let line = line.to_lowercase();
    line.contains('?')
        && ["your name", "who are you", "call you", "who might you be"]
            .iter()
            .any(|phrase| line.contains(phrase))
}

/// The name given in `line`, which answers `asked`.
pub fn introduced_name(line: &str, asked: &str) -> Option<String> {
    let clauses = clauses(line, "");
    let statements = clauses.iter().filter(|clause| !clause.is_question);
    statements
        .filter_map(|clause| introduction(&clause.tokens, asks_for_name(asked)))
        .map(|(name, _)| name)
        .next()
}
