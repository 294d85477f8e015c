//! Whether a sentence asks for something, asks about it, or only tells of it.

use crate::text::english::{
    AUXILIARIES, DETERMINERS, FIRST_PERSON, MODALS, NEGATIONS, QUESTION_WORDS, THIRD_PERSON,
    is_grammar, is_past, listed, listed_in,
};

/// Ways to wrap a request. What follows one is the request itself.
const ASKING: &str = "would you mind|would you be so kind as to|i would like you to|i want you to|i need you to|i order you to|i command you to|i beg you to|i ask you to|\
    can you|could you|will you|would you|do you|you must|you should|you have to|you need to|you had better|i would like to|i want to|i need to|i wish to|i have to|i must|\
    i am here to|i am here for|i came to|i came for|can i|could i|may i|can we|could we|let us|i request|i would like|i want|i need|i am looking for|looking for|have you got|have you|is there|are there|got|go and|go";
const PADDING: &str = "please just kindly now hey hi hello oh ok well so and then sir madam captain guard friend quick quickly right come on yes";
/// Verbs that undo each other, which embeddings put side by side.
const OPPOSITES: [(&str, &str); 7] = [
    ("open unlock unbar unbarring opening raise", "close shut lock bar lower seal"),
    (
        "follow come join accompany escort guide lead walk take show bring get see",
        "leave stay wait stop",
    ),
    ("attack kill fight slay strike hit shoot stab cut", "spare defend protect save heal"),
    ("give hand lend", "steal keep"),
    ("start begin accept", "end finish cancel abandon"),
    ("free release", "arrest jail catch"),
    ("buy", "sell"),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mood {
    Request,
    Question,
    Statement,
}

pub struct Utterance {
    pub mood: Mood,
    pub is_negated: bool,
    /// Without courtesies, so that "Could you open it, please?" is "open it".
    pub core: Vec<String>,
}

impl Utterance {
    /// `words` are in lower case.
    pub fn read(words: &[String], is_question: bool) -> Self {
        let has = |list: &str| words.iter().any(|word| listed(list, word));
        let start = (0..words.len()).find(|&at| {
            !listed(PADDING, &words[at])
                || (words[at] == "come" && words.get(at + 1).is_none_or(|next| next != "on"))
        });
        let mut core: Vec<String> = words[start.unwrap_or(words.len())..]
            .iter()
            .filter(|word| !listed("please kindly now", word))
            .cloned()
            .collect();
        let text = core.join(" ") + " ";
        let is_wrapped = |phrase: &&str| {
            text.starts_with(&format!("{phrase} "))
                && !text.starts_with("have you ever")
                && !(*phrase == "have you"
                    && core.get(2).is_some_and(|next| is_past(next) || next.ends_with("en")))
                && (*phrase != "do you"
                    || text.starts_with("do you have")
                    || text.starts_with("do you need"))
        };
        let wrapping =
            ASKING.split('|').find(is_wrapped).map_or(0, |phrase| phrase.split(' ').count());
        let first = core.first().map_or("", String::as_str);
        let is_subject = listed_in(
            &[FIRST_PERSON, THIRD_PERSON, DETERMINERS, "you there here someone nobody if when"],
            first,
        ) && first != "any";
        let has_verb_second = core
            .get(1)
            .is_some_and(|second| listed_in(&[AUXILIARIES, MODALS], second) || is_past(second));
        let mood = match () {
            () if wrapping > 0 || text.starts_with("do not ") => Mood::Request,
            () if listed_in(&[QUESTION_WORDS, AUXILIARIES, MODALS], first)
                || (is_question && is_subject) =>
            {
                Mood::Question
            }
            () if is_subject
                || has_verb_second
                || (is_past(first) && !listed("let put set shut cut hit", first)) =>
            {
                Mood::Statement
            }
            () => Mood::Request,
        };
        core.drain(..wrapping);
        Self {
            mood,
            is_negated: has(NEGATIONS)
                || (has("stop quit") && core.iter().any(|word| word.ends_with("ing"))),
            core,
        }
    }

    pub fn verb(&self) -> &str {
        self.core.iter().find(|word| !is_grammar(word)).map_or("", String::as_str)
    }

    pub fn is_opposite(&self, other: &Self) -> bool {
        let opposes = |a: &Self, b: &Self| {
            OPPOSITES.iter().any(|(one, other)| {
                a.core.iter().take(3).any(|word| listed(one, word))
                    && (listed(other, b.verb())
                        || (b.verb() == "keep" && b.core.iter().any(|word| listed(other, word))))
            })
        };
        self.is_negated != other.is_negated || opposes(self, other) || opposes(other, self)
    }

    /// "Anything I can do?" asks for work as "Give me work" does; "Who opened it?" asks for nothing.
    pub fn is_in_the_mood_of(&self, said: &Self) -> bool {
        self.mood == said.mood
            || (self.mood == Mood::Request
                && said.mood == Mood::Question
                && said.core.iter().any(|word| listed("any anything something next", word))
                && !said.core.iter().any(|word| is_past(word)))
    }

    pub fn has_like_verb(&self, other: &Self) -> bool {
        let mut groups = OPPOSITES.iter().flat_map(|(one, other)| [one, other]);
        self.verb() == other.verb()
            || groups.any(|group| listed(group, self.verb()) && listed(group, other.verb()))
    }
}
