//! Tells clauses that state a fact from those that only keep a talk going.

use super::clauses::starts_with;
use crate::text::{
    english::{
        AUXILIARIES, MODALS, PREPOSITIONS, QUESTION_WORDS, is_capitalised, is_grammar, is_word,
        listed, listed_in, number, stem,
    },
    verb_place,
};

/// Words that make a clause a fancy, a guess or a pleasantry.
const UNREAL: &str =
    "would could might maybe perhaps suppose imagine wish wishes pretend hopefully";
/// Stems of the talk itself.
const OF_THE_TALK: &str =
    "question answer joke chat turn word lip manner compliment chatter convers interrupt kid fun";
const OPENINGS: [&str; 11] = [
    "you are",
    "I will think",
    "I will be",
    "you will",
    "I will see",
    "I will have",
    "you have",
    "I have got",
    "I am being",
    "I have been",
    "we will",
];
/// Stems of what someone can be at for more than a moment.
const LASTING: &str = "look search seek hunt save build make mend forg learn plan go head travel leav move marri expect carri deliv stay live work train write owe die hide";

/// A guess, a pleasantry or a supposition.
pub fn is_fancy(tokens: &[String]) -> bool {
    let has = |list: &str| tokens.iter().any(|word| listed(list, word));
    let has_pair = |first: &str, second: &str| {
        tokens.windows(2).any(|pair| listed(first, &pair[0]) && listed(second, &pair[1]))
    };
    let is_wish = has_pair("would", "like love") || has_pair("could", "not");
    // A promise with a condition is worth keeping; other conditions are play.
    let is_promise = has_pair("if", "I you we") && has("will") && !has("ever one");
    (has(UNREAL) && !is_wish) || (has("if") && !is_promise)
}

/// Before pronouns are replaced.
pub fn is_banter(tokens: &[String], is_npc: bool, opens_line: bool) -> bool {
    let words: Vec<&String> = tokens.iter().filter(|token| is_word(token)).collect();
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    let opens = |phrase: &str| starts_with(tokens, phrase).is_some();
    let is_vague = listed_in(&["that this these those any", QUESTION_WORDS], &tokens[0])
        && !listed("when", &tokens[0])
        && tokens.get(1).is_none_or(|next| {
            is_grammar(next) || next.ends_with('s') || listed(QUESTION_WORDS, &tokens[0])
        });

    let breaks_off = words.last().is_some_and(|last| listed_in(&[AUXILIARIES, MODALS, "to"], last))
        || listed("never not", &tokens[0]);
    let matter: Vec<&&String> = words.iter().filter(|word| !is_grammar(word)).collect();
    let is_of_talk =
        matter.len() <= 3 && matter.iter().any(|word| listed(OF_THE_TALK, &stem(word)));
    let is_exact = words.iter().skip(1).any(|word| {
        (is_capitalised(word) && *word != "I") || number(word).is_some_and(|number| number > 1)
    });
    let is_stock = (OPENINGS.iter().any(|phrase| opens(phrase))
        && matter.len() <= 1 + usize::from(opens("you")))
        || opens("I will try")
        || (listed("there here", &tokens[0])
            && words.get(1).is_some_and(|next| listed("you we it I", next)));
    let is_impression =
        words.iter().take(4).any(|word| listed("look looks seem seems sound sounds", word))
            && !has("for after at");
    // "It is very large": a word on whatever is at hand. In mid-line it goes on from something told.
    let is_pointing = (opens("it is") || opens("they are") || opens("it has"))
        && (opens_line || matter.len() > 1 || has("your here there"));
    let going_on =
        words.windows(2).find(|pair| listed("am are", pair[0]) && pair[1].ends_with("ing"));
    let is_passing =
        going_on.is_some_and(|pair| opens("you") || (is_npc && !listed(LASTING, &stem(pair[1]))));
    let verb = verb_place(tokens).unwrap_or(0);
    let is_ragged = tokens[..verb].iter().any(|word| listed(", that who", word))
        && !listed_in(&[PREPOSITIONS, "if when once last every yesterday"], &tokens[0]);
    is_vague
        || is_fancy(tokens)
        || breaks_off
        || (!is_exact
            && (is_of_talk || is_stock || is_impression || is_pointing || is_passing || is_ragged))
}

/// Whether the clause has a subject and a verb. "A man called Hale" and "Six coins a day" have none.
pub fn is_sentence(tokens: &[String]) -> bool {
    verb_place(tokens).is_some_and(|verb| {
        let is_counted = number(&tokens[verb - 1]).is_some()
            && !listed_in(&[AUXILIARIES, MODALS], &tokens[verb]);
        let is_naming = listed("called named", &tokens[verb]) && listed("a an", &tokens[0]);
        !(is_counted || is_naming)
            || tokens[verb + 1..]
                .iter()
                .any(|word| listed(AUXILIARIES, word) || crate::text::english::is_past(word))
    })
}
