//! Finds an action's arguments among the words of a line.

use std::{collections::BTreeMap, ops::Range};

use crate::{
    persona::{ActionRule, Argument, Free},
    store::Value,
    text::{
        Language,
        english::{PREPOSITIONS, is_grammar, is_word, listed, singular, words},
    },
    understand::{Act, Reading, Role, Word},
};

const MAX_TEXT_WORDS: usize = 8;

/// Where in a clause a text may begin.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// After a word that stands before its slot in an example.
    AsInExamples,
    /// Where that word is a preposition, after any other too.
    AfterPreposition,
    /// At the start too, as in a bare answer.
    Anywhere,
}

/// Of two values for one argument, the later stands: "Red, no wait, black."
pub fn arguments(reading: &Reading, rule: &ActionRule, place: Place) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    for clause in
        reading.clauses.iter().filter(|clause| !matches!(clause.act, Act::Kind | Act::Bye))
    {
        let said = clause.core();
        for (name, kind) in &rule.arguments {
            let value = match kind {
                Argument::Free(Free::Number) => number(&Word::lowered(&clause.words)),
                Argument::Choice(choices) => choice(&Word::lowered(&clause.words), choices),
                Argument::Free(Free::Text) => {
                    let span = text(&said, &markers(rule, name), place);
                    span.map(|span| Value::Text(Word::joined(&said[span])))
                }
            };
            found.extend(value.map(|value| (name.clone(), value)));
        }
    }
    found
}

fn number(said: &[String]) -> Option<Value> {
    let is_number = |word: &String| word != "-" && Language::En.number(&[word]).is_some();
    let run = said.chunk_by(|a, b| is_number(a) == is_number(b)).rfind(|run| is_number(&run[0]))?;
    let number = Language::En.number(run).filter(|n| n.fract() == 0.0 && (0.0..=1e9).contains(n));
    number.map(|number| Value::Number(number as i64))
}

fn choice(said: &[String], choices: &[String]) -> Option<Value> {
    let places = choices.iter().filter_map(|choice| {
        let wanted = Vec::from_iter(
            words(&choice.replace('_', " ").to_lowercase()).iter().map(|word| singular(word)),
        );
        let is_same = |(word, wanted): (&String, &String)| {
            strsim::damerau_levenshtein(&singular(word), wanted) <= usize::from(wanted.len() > 5)
        };
        let mut windows = said.windows(wanted.len().max(1));
        let at = windows.rposition(|words| words.iter().zip(&wanted).all(is_same))?;
        Some((at + wanted.len(), wanted.len(), choice))
    });
    places.max().map(|(.., choice)| Value::Text(choice.clone()))
}

/// The words that stand before a slot in the examples.
fn markers(rule: &ActionRule, name: &str) -> Vec<String> {
    let before = |example: &String| {
        let head = example.split_once(&format!("{{{name}}}"))?.0.to_lowercase();
        words(&head).into_iter().rfind(|word| !listed("the a an", word))
    };
    rule.examples.iter().filter_map(before).collect()
}

/// The words from `place` up to the next grammar word.
fn text(said: &[Word], markers: &[String], place: Place) -> Option<Range<usize>> {
    let lowered = Word::lowered(said);
    let is_preposition = |word: &String| listed(PREPOSITIONS, word);
    let marker = lowered.iter().rposition(|word| markers.contains(word)).or_else(|| {
        let is_loose = place != Place::AsInExamples && markers.iter().any(is_preposition);
        lowered.iter().rposition(is_preposition).filter(|_| is_loose)
    });
    let start = marker.map(|at| at + 1).or((place == Place::Anywhere).then_some(0))?;
    let is_matter =
        |word: &Word| is_word(&word.text) && !is_grammar(&word.text) && word.role != Role::Pronoun;
    let first = start + said[start..].iter().take(2).position(is_matter)?;
    let goes_on = |word: &&Word| is_matter(word) || ["of", "-"].contains(&word.text.as_str());
    Some(start..first + said[first..].iter().take(MAX_TEXT_WORDS).take_while(goes_on).count())
}
