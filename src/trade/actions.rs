//! Which of a persona's actions a line asks for. Embeddings find the nearest example; the mood,
//! the verb and any negation must then agree, since embeddings are deaf to those.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    Verdict,
    hearing::plain_words,
    mood::{Mood, Utterance},
};
use crate::{
    Result, Value,
    model::{Embedder, Models},
    persona::{Argument, Deed, Free, State, filled},
    text::{
        english::{is_grammar, is_word, listed, singular, words},
        leading_number, sentences,
    },
};

/// Cosines with an example, set on `tests/cases/actions.jsonl`: the least that is looked at, what
/// is enough with a like verb, and what is enough alone.
const NOMINATED: f32 = 0.4;
const ALIKE_WITH_VERB: f32 = 0.5;
const ALIKE: f32 = 0.72;
/// How surely the example must otherwise follow from the line, and how many are tried.
const FOLLOWS: f32 = 0.6;
const COMPARED: usize = 4;
/// The cosine between two words for one thing.
const SAME_OBJECT: f32 = 0.55;
const MAX_CLAUSES: usize = 8;
const MAX_TEXT_WORDS: usize = 8;

/// A declared action that the player asked for.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Action {
    /// Its name in the persona.
    pub name: String,
    /// The arguments that the player gave. When it is done, that is all of them.
    pub arguments: BTreeMap<String, Value>,
    /// `Done`; `Refused` if its condition does not hold; `Unclear` if an argument is missing.
    pub outcome: Verdict,
}

struct Nominee {
    deed: usize,
    given: BTreeMap<String, Value>,
    cosine: f32,
    is_sure: bool,
    /// The clause and the example.
    pair: [String; 2],
}

fn utterance(example: &str) -> Utterance {
    let text = filled(example, |slot| slot.replace('_', " "));
    Utterance::read(&spoken(&text), text.ends_with('?'))
}

fn spoken(text: &str) -> Vec<String> {
    plain_words(text, |_| true).into_iter().filter(|word| is_word(word)).collect()
}

pub fn warm_up_actions(deeds: &[Deed], embedder: &mut Embedder) -> Result<()> {
    let cores: Vec<String> = deeds
        .iter()
        .flat_map(|deed| &deed.examples)
        .map(|example| utterance(example).core.join(" "))
        .collect();
    embedder.keep(&cores.iter().map(String::as_str).collect::<Vec<&str>>())
}

/// The action that `line` asks for, and its place in `deeds`. `asked` awaits an argument.
pub fn attempted(
    line: &str,
    deeds: &[Deed],
    asked: Option<&Action>,
    state: &State,
    models: &mut Models,
) -> Result<Option<(usize, Action)>> {
    let clauses = sentences(line).into_iter().flat_map(|sentence| {
        sentence.split([',', ';']).chain(sentence.contains([',', ';']).then_some(sentence))
    });
    // "Got a task for an able sword?" asks what "Got a task" does.
    let clauses = clauses.flat_map(|clause| {
        [" for a", " that "]
            .into_iter()
            .filter_map(|tail| Some(clause.split_once(tail)?.0))
            .filter(|head| head.split(' ').count() > 2)
            .chain([clause])
    });
    let clauses: Vec<(Vec<String>, bool)> =
        clauses.take(MAX_CLAUSES).map(|clause| (spoken(clause), clause.ends_with('?'))).collect();
    let (embedder, whole) = (models.embedder()?, spoken(line));
    let mut vectors: BTreeMap<String, Vec<f32>> = BTreeMap::new();
    let mut nominees: Vec<Nominee> = Vec::new();
    for (at, deed) in deeds.iter().enumerate() {
        let examples: Vec<Utterance> =
            deed.examples.iter().map(|example| utterance(example)).collect();
        for (said, is_question) in &clauses {
            let (mut given, general) = arguments(said, deed, false);
            let has_slots = !given.is_empty();
            // "There is a wolf, shoot it!"
            let elsewhere = arguments(&whole, deed, false).0.into_iter().filter(|(name, _)| {
                deed.arguments
                    .iter()
                    .any(|(own, kind)| own == name && matches!(kind, Argument::Choice(_)))
            });
            elsewhere.for_each(|(name, value)| _ = given.entry(name).or_insert(value));
            let said = Utterance::read(&general, *is_question);
            let text = said.core.join(" ");
            // "Open the chest" has the verb of "Open the gate", and no more.
            let object = said
                .core
                .get(1..3)
                .filter(|pair| listed("the that this your my", &pair[0]))
                .map(|_| said.core[2..].iter().take_while(|word| !is_grammar(word)));
            let object: Vec<&str> = object.into_iter().flatten().map(String::as_str).collect();
            let own: Vec<&str> = examples
                .iter()
                .flat_map(|example| &example.core)
                .filter(|word| !is_grammar(word))
                .map(String::as_str)
                .collect();
            let is_of_something_else = !object.is_empty()
                && !has_slots
                && embedder
                    .nearest_words(&object, &own)?
                    .iter()
                    .all(|cosine| *cosine < SAME_OBJECT);
            for example in examples.iter().filter(|example| {
                example.is_in_the_mood_of(&said) && !example.is_opposite(&said) && !text.is_empty()
            }) {
                if !vectors.contains_key(&text) {
                    vectors.insert(text.clone(), embedder.embed(&text)?);
                }
                let (wanted, has_like_verb) =
                    (example.core.join(" "), example.has_like_verb(&said));
                let cosine = embedder.cosine(&vectors[&text], &wanted)?;
                // A shared slot makes any two lines alike.
                // "Help me" is not "Can I help?"
                let is_turned = example.core.iter().any(|word| word == said.verb())
                    && said.core.last().is_some_and(|last| last == "me")
                    && !example.core.iter().any(|word| word == "me");
                if is_of_something_else || is_turned {
                    continue;
                }
                // A password is right or wrong.
                let is_word_for_word = example.core.iter().all(|word| {
                    is_grammar(word) || said.core.iter().any(|own| singular(own) == singular(word))
                });
                let is_sure = if example.mood == Mood::Statement {
                    is_word_for_word
                } else if has_like_verb {
                    cosine >= ALIKE_WITH_VERB
                } else {
                    cosine >= ALIKE && !has_slots
                };
                // With its text in a slot, "Put me to work" is as like "Take me to {place}" as any line.
                let is_hollow = !has_like_verb
                    && deed.arguments.iter().any(|(name, kind)| {
                        matches!(kind, Argument::Free(Free::Text)) && given.contains_key(name)
                    });
                nominees.extend((cosine >= NOMINATED && !is_hollow).then(|| Nominee {
                    deed: at,
                    given: given.clone(),
                    cosine,
                    is_sure,
                    pair: [general.join(" "), wanted],
                }));
            }
        }
    }
    nominees.sort_by(|a, b| b.is_sure.cmp(&a.is_sure).then(b.cosine.total_cmp(&a.cosine)));
    let mut best = None;
    for Nominee { deed, given, is_sure, pair: [said, wanted], .. } in
        nominees.into_iter().take(COMPARED)
    {
        let mut follows = || {
            models.comparer()?.map_or(Ok(0.0), |comparer| {
                comparer.compare(&said, &wanted).map(|relation| relation.follows)
            })
        };
        if is_sure || follows()? >= FOLLOWS {
            best = Some((deed, given));
            break;
        }
    }
    let answered = || {
        let asked = asked?;
        let at = deeds.iter().position(|deed| deed.name == asked.name)?;
        let said = spoken(line);
        let mut given = arguments(&said, &deeds[at], true).0;
        given.extend(asked.arguments.clone());
        let is_answer = given.len() > asked.arguments.len()
            && said.len() <= MAX_TEXT_WORDS
            && !line.contains('?')
            && !said.iter().any(|word| listed("no not never nothing forget", word));
        is_answer.then_some((at, given))
    };
    Ok(best.or_else(answered).map(|(at, mut arguments)| {
        let deed = &deeds[at];
        // "Red, no wait, black": the last word stands.
        if let Some(turn) = whole.iter().rposition(|word| listed("wait actually rather", word)) {
            arguments.extend(self::arguments(&whole[turn + 1..], deed, false).0);
        }
        restore_case(&mut arguments, deed, line);
        let outcome = match deed.when.iter().all(|condition| condition.holds(state)) {
            false => Verdict::Refused,
            true if arguments.len() < deed.arguments.len() => Verdict::Unclear,
            true => Verdict::Done,
        };
        (at, Action { name: deed.name.clone(), arguments, outcome })
    }))
}

/// Free text is given back as the player spelt it.
fn restore_case(arguments: &mut BTreeMap<String, Value>, deed: &Deed, line: &str) {
    let typed = words(line);
    for (name, _) in
        deed.arguments.iter().filter(|(_, kind)| matches!(kind, Argument::Free(Free::Text)))
    {
        if let Some(Value::Text(text)) = arguments.get_mut(name) {
            let spelt = text.split(' ').map(|word| {
                typed
                    .iter()
                    .rfind(|typed| typed.to_lowercase() == word)
                    .map_or(word, String::as_str)
            });
            *text = spelt.collect::<Vec<&str>>().join(" ").replace(" 's", "'s");
        }
    }
}

/// The arguments in `said`, and `said` with their names in their place, as in the examples.
/// In a bare answer, all of the words can be a text.
fn arguments(
    said: &[String],
    deed: &Deed,
    is_answer: bool,
) -> (BTreeMap<String, Value>, Vec<String>) {
    let (mut found, mut general) = (BTreeMap::new(), said.to_vec());
    for (name, kind) in &deed.arguments {
        let place = match kind {
            Argument::Free(Free::Number) => (0..general.len())
                .find_map(|at| Some((at, leading_number(&general[at..])?)))
                .filter(|(_, (number, _))| number.fract() == 0.0 && (0.0..=1e9).contains(number))
                .map(|(at, (number, len))| (at..at + len, Value::Number(number as i64))),
            Argument::Choice(choices) => {
                let places = choices.iter().filter_map(|choice| {
                    let wanted: Vec<String> = spoken(&choice.replace('_', " "))
                        .iter()
                        .map(|word| singular(word))
                        .collect();
                    let is_same = |(word, wanted): (&String, &String)| {
                        strsim::damerau_levenshtein(&singular(word), wanted)
                            <= usize::from(wanted.len() > 5)
                    };
                    let at = general
                        .windows(wanted.len().max(1))
                        .position(|words| words.iter().zip(&wanted).all(is_same))?;
                    Some((at..at + wanted.len(), Value::Text(choice.clone())))
                });
                places.max_by_key(|(range, _)| range.len())
            }
            Argument::Free(Free::Text) => {
                let before = |example: &String| {
                    spoken(example.split_once(&format!("{{{name}}}"))?.0)
                        .into_iter()
                        .rfind(|word| !listed("the a an", word))
                };
                let markers: Vec<String> = deed.examples.iter().filter_map(before).collect();
                let start = general
                    .iter()
                    .rposition(|word| {
                        markers.contains(word)
                            || (word == "as"
                                && markers.contains(&"to".to_owned())
                                && general.contains(&"far".to_owned()))
                    })
                    .map(|at| at + 1)
                    .or(is_answer.then_some(0));
                start.and_then(|start| {
                    let len = general[start..]
                        .iter()
                        .take_while(|word| !listed("please now and for i we would will", word))
                        .take(MAX_TEXT_WORDS)
                        .count();
                    let text = &general[start..start + len];
                    (text.iter().any(|word| !is_grammar(word)) && !listed("be have", &text[0]))
                        .then(|| (start..start + len, Value::Text(text.join(" "))))
                })
            }
        };
        if let Some((range, value)) = place {
            general.splice(range, [name.replace('_', " ")]);
            found.insert(name.clone(), value);
        }
    }
    (found, general)
}
