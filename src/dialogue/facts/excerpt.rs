//! A clause with the talk that led up to it, for a language model to make one sentence of.

use std::collections::VecDeque;

use crate::{
    text::{
        english::{
            FIRST_PERSON, SECOND_PERSON, THIRD_PERSON, is_grammar, listed, listed_in, stem, tokens,
            words,
        },
        rewrite, sentences, verb_place,
    },
    understand::Act,
};

/// Earlier clauses that are shown, and how long one may be.
const REACH: usize = 5;
const MAX_TOKENS: usize = 30;
/// Stems that a sentence may need to join an answer to its question.
const JOINING: &str = "name call year old cost speak";

const POINTING: &str = "he she it they him them";

#[derive(Debug, Clone)]
pub struct Excerpt {
    /// A line for each clause, in the third person, ending with the one in question.
    pub text: String,
    pub clause: String,
    /// The two who talk, if the clause is a sentence. "He" and "her" are neither of them.
    talkers: Vec<String>,
}

pub fn has_third_person(tokens: &[String]) -> bool {
    tokens.iter().any(|word| listed(THIRD_PERSON, word) || listed(POINTING, word))
}

/// The last clauses of a talk.
#[derive(Default)]
pub struct Thread {
    recent: VecDeque<String>,
    /// A model's question. Only a bare answer is shown it, so that its words change no other fact.
    overheard: Option<String>,
}

impl Thread {
    pub fn overhear(&mut self, speaker: &str, listener: &str, question: &[String]) {
        self.overheard = Some(format!("{speaker}: {}?", rewrite(question, speaker, listener)));
    }

    pub fn follow(&mut self, [speaker, listener]: [&str; 2], said: &[String], act: Act) -> Excerpt {
        let clause = rewrite(said, speaker, listener);
        let line = format!("{speaker}: {clause}{}", if act.is_question() { '?' } else { '.' });
        let question = self.overheard.take().filter(|_| act == Act::Answer);
        let lines = self.recent.iter().chain(&question).chain([&line]);
        let text = Vec::from_iter(lines.map(String::as_str)).join("\n");
        self.recent.extend((said.len() <= MAX_TOKENS).then_some(line));
        self.recent.drain(..self.recent.len().saturating_sub(REACH));
        let talkers =
            if act != Act::Answer { vec![speaker.into(), listener.into()] } else { Vec::new() };
        Excerpt { text, clause, talkers }
    }
}

impl Excerpt {
    /// The words before its first pronoun. Begun with them, a model keeps to this clause.
    pub fn prefix(&self) -> String {
        let all: Vec<&str> = self.clause.split(' ').collect();
        let at = all.iter().position(|word| has_third_person(&tokens(word)));
        all[..at.filter(|_| !self.talkers.is_empty()).unwrap_or(0)].join(" ")
    }

    /// The sentence of `offered` that stands alone, holds all of the clause, and adds only what led up to it.
    pub fn completion<'a>(&self, offered: &'a str) -> Option<&'a str> {
        sentences(offered)
            .into_iter()
            .find(|sentence| stands_alone(sentence) && self.bears_out(sentence))
    }

    fn bears_out(&self, offered: &str) -> bool {
        let stems = |text: &str| -> Vec<String> {
            words(text).iter().filter(|word| !is_grammar(word)).map(|word| stem(word)).collect()
        };
        let denies =
            |text: &str| words(text).iter().any(|word| listed("not never cannot no", word));
        let (said, stated, known) = (stems(&self.clause), stems(offered), stems(&self.text));
        let takes_part = |text: &str, name: &str| {
            text.matches(name).count() - text.matches(&format!("{name}'s")).count()
        };
        // A "his" of the model's own would be a guess.
        let owns = |text: &str| words(text).iter().any(|word| listed("his her", word));
        // "He stole it" is of two things, so one word cannot stand for both.
        let plain = offered.trim_end_matches('.').to_lowercase();
        let is_doubled = |word: &str| {
            !is_grammar(word)
                && !said.contains(&stem(word))
                && plain.split(' ').filter(|other| *other == word).count() > 1
        };
        denies(offered) == denies(&self.clause)
            && !plain.split(' ').any(is_doubled)
            && (owns(&self.clause) || !owns(offered))
            && said.iter().all(|term| stated.contains(term))
            && stated.iter().all(|term| known.contains(term) || listed(JOINING, term))
            && self
                .talkers
                .iter()
                .all(|name| takes_part(offered, name) <= takes_part(&self.clause, name))
    }
}

fn stands_alone(sentence: &str) -> bool {
    let own = words(sentence);
    sentence.ends_with('.')
        && verb_place(&tokens(sentence)).is_some()
        && own.first().is_some_and(|first| !listed("this that his her their", first))
        && !own.iter().any(|word| listed_in(&[FIRST_PERSON, SECOND_PERSON, POINTING], word))
}
