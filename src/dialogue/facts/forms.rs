//! Short forms that stand for a whole statement.

use super::clauses::starts_with;
use crate::text::english::{
    VERBS, is_capitalised, is_grammar, is_past, is_word, listed, listed_in, number,
};

/// What "Take this to Tove" asks for. "Take the candle" is for the moment, and no errand.
pub fn errand(tokens: &[String]) -> Option<Vec<String>> {
    let openings = [
        "you could",
        "you should",
        "you must",
        "please",
        "go and",
        "I want you to",
        "I need you to",
    ];
    let mut deed = tokens
        [openings.iter().find_map(|phrase| starts_with(tokens, phrase)).unwrap_or(0)..]
        .to_vec();
    deed.first_mut()?.make_ascii_lowercase();
    let is_named = deed.iter().any(|word| is_capitalised(word) && word != "I");
    let matter = deed.iter().filter(|word| is_word(word) && !is_grammar(word)).count();
    let is_sought = listed("buy fetch find deliver kill gather collect", &deed[0]) && matter > 2;
    let is_exact = is_named
        || deed.iter().any(|word| number(word).is_some())
        || matter > 3
        || deed.windows(2).any(|pair| pair == ["for", "me"]);
    (is_sought || (is_exact && deed.len() > 3 && listed("take bring carry give deliver find fetch kill meet warn get come question search save ring", &deed[0]))).then_some(deed)
}

/// "I am Rowan, a ranger" and "I am Rowan of Harrowgate" go on to say something more.
pub fn after_introduction(rest: &[String]) -> Option<Vec<String>> {
    let rest = if rest.first()? == "," { &rest[1..] } else { rest };
    let (opening, rest): (&[&str], _) = match rest.first()?.as_str() {
        "of" if rest.get(1).is_some_and(|place| is_capitalised(place)) => {
            (&["I", "am", "from"], &rest[1..])
        }
        "and"
            if rest.get(1).is_some_and(|verb| listed_in(&[VERBS, "am"], verb) || is_past(verb)) =>
        {
            (&["I"], &rest[1..])
        }
        word if listed("a an the from son daughter here", word) || word.ends_with("ing") => {
            (&["I", "am"], rest)
        }
        _ => return None,
    };
    Some(opening.iter().map(|word| word.to_string()).chain(rest.iter().cloned()).collect())
}

/// People drop the subject from "Looking for my sister" and "Lost my horse".
pub fn omitted_subject(tokens: &[String]) -> Option<&'static [&'static str]> {
    let tokens = &tokens[starts_with(tokens, "just").unwrap_or(0)..];
    let [first, second, _, ..] = tokens else { return None };
    let first = first.to_lowercase();
    if !listed("for to from my a an the in", second)
        || tokens[2..].iter().any(|word| listed("is was are were", word))
    {
        return None;
    }
    if listed(
        "looking searching heading going travelling traveling hunting carrying delivering seeking",
        &first,
    ) {
        Some(&["I", "am"])
    } else {
        (listed("need", &first)
            || (is_past(&first)
                && !listed("let put set cut hit read shut was were did had", &first)))
        .then_some(&["I"])
    }
}
