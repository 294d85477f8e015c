//! Keeps an NPC from saying itself over. A small model that has once said a sentence tacks it on to
//! every later reply, and each time makes the next more likely.

use super::plan::Plan;
use crate::{
    dialogue::{reply::Speech, talk::Talk},
    persona::Persona,
    text::{english::words, is_finished, sentences},
};

/// A reply that is any shorter, such as "Aye, friend", may well be given twice.
const ECHO_LETTERS: usize = 16;
/// The replies whose sentences are not said again, however short.
const RECENT_REPLIES: usize = 6;
/// The fewest words of such a sentence that small talk may not open with.
const OPENING_WORDS: usize = 3;

#[derive(PartialEq)]
pub enum Novelty {
    New,
    /// It could still turn out to be an earlier reply.
    Undecided,
    Repeated,
}

/// What was said is kept as [`letters`].
pub struct Repeats {
    previous: String,
    /// The NPC's longer replies in this talk, and its voice's examples.
    earlier: Vec<String>,
    /// The sentences of its last few replies without its habit of speech, and their numbers of words.
    recent: Vec<(String, usize)>,
    /// The player's line, which an answer does not begin with.
    asked: String,
    habit: Option<String>,
}

/// What two texts must share to count as the same.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Repeats {
    pub fn new(line: &str, talk: &Talk, persona: &Persona) -> Self {
        let replies = || talk.exchanges.iter().map(|exchange| &exchange.reply);
        let earlier = replies().chain(&persona.voice.examples).map(|line| letters(line));
        let mut repeats = Self {
            previous: letters(talk.last_reply().or(persona.greeting()).unwrap_or_default()),
            earlier: earlier.filter(|line| line.len() > ECHO_LETTERS).collect(),
            recent: Vec::new(),
            asked: letters(line),
            habit: persona.habit(),
        };
        let recent = replies().rev().take(RECENT_REPLIES).flat_map(|reply| sentences(reply));
        repeats.recent = recent.map(|own| (repeats.matter(own), words(own).len())).collect();
        repeats
    }

    pub fn is_previous(&self, text: &str) -> bool {
        letters(text) == self.previous
    }

    /// The letters of `text` without the habit, and with "I'm" spelt out.
    fn matter(&self, text: &str) -> String {
        let spelt = |text: &str| letters(&words(text).concat());
        self.habit.iter().fold(spelt(text), |said, habit| said.replace(&spelt(habit), ""))
    }

    /// Ends `speech` before a later sentence that has been said.
    pub fn without_echo(&self, speech: Speech) -> Speech {
        let all = sentences(&speech.text);
        // What follows an opening "Hmph." or "Aye." may be a verdict, which can be due twice.
        let chief = all.iter().position(|sentence| words(sentence).len() > 1).unwrap_or(0);
        let is_echo = |at: &usize| {
            let said = letters(all[*at]);
            let is_long_echo = said.len() > ECHO_LETTERS
                && self.earlier.iter().chain([&self.previous]).any(|line| line.contains(&said));
            let is_whole = speech.over || is_finished(all[*at]);
            is_long_echo || (is_whole && *at > chief && self.is_worn(all[*at], &all[..*at]))
        };
        match (1..all.len()).find(is_echo) {
            Some(at) => {
                let kept = all[..at].iter().fold(0, |end, own| {
                    end + speech.text[end..].find(own).unwrap_or(0) + own.len()
                });
                Speech { text: speech.text[..kept].into(), over: true }
            }
            None => speech,
        }
    }

    /// The habit alone is worn if this reply or the last one had it.
    fn is_worn(&self, sentence: &str, before: &[&str]) -> bool {
        match (self.matter(sentence), self.habit.as_deref().map(letters)) {
            (matter, Some(habit)) if matter.is_empty() => {
                self.previous.contains(&habit) || letters(&before.join(" ")).contains(&habit)
            }
            (matter, _) => self.recent.iter().any(|(said, _)| *said == matter),
        }
    }

    /// Of a reply so far, of which nothing has been shown.
    pub fn novelty(&self, text: &str, is_over: bool, plan: &Plan) -> Novelty {
        let said = letters(text);
        let is_small_talk = plan.line.is_none() || plan.is_lively;
        let is_question = self.asked.len() > ECHO_LETTERS && plan.line.is_some();
        let worn = self.earlier.iter().filter(|_| is_small_talk).chain([&self.previous]);
        let worn = Vec::from_iter(worn.chain(is_question.then_some(&self.asked)));
        let first = sentences(text).into_iter().find(|own| !self.matter(own).is_empty());
        let opening = first.filter(|_| plan.line.is_none()).map(|own| (own, self.matter(own)));
        let openings = self.recent.iter().filter(|(_, words)| *words >= OPENING_WORDS);
        let mut openings = openings.map(|(matter, _)| matter);
        let (is_same, may_be_same) = match opening {
            Some((own, matter)) if is_over || is_finished(own) => {
                (openings.any(|said| *said == matter), false)
            }
            Some((_, matter)) => (false, openings.any(|said| said.starts_with(&matter))),
            None => (false, false),
        };
        // The start of an older line, such as "Aye.", is a reply in its own right.
        if is_same
            || worn.iter().any(|line| line.len() > ECHO_LETTERS && said.starts_with(*line))
            || (is_over && self.previous.starts_with(&said))
        {
            Novelty::Repeated
        } else if !is_over && (may_be_same || worn.iter().any(|line| line.starts_with(&said))) {
            Novelty::Undecided
        } else {
            Novelty::New
        }
    }
}
