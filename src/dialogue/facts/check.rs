//! Whether a summary model's sentence says what was said, no more and no less.

use super::Statement;
use crate::{
    memory::KeyTerms,
    text::{
        english::{
            FIRST_PERSON, SECOND_PERSON, THIRD_PERSON, is_grammar, listed, listed_in, stem, tokens,
            words,
        },
        sentences, verb_place,
    },
};

pub fn is_faithful(offered: &str, statement: &Statement) -> bool {
    let own = words(offered);
    let draft = statement.draft.as_deref().unwrap_or_default();
    let drafted = words(draft);
    // A pronoun may stay only where the rules found it clear: it would else guess someone's sex.
    let has_pronoun = own.iter().any(|word| {
        listed_in(&[FIRST_PERSON, SECOND_PERSON, THIRD_PERSON], word) && !drafted.contains(word)
    });
    if sentences(offered).len() != 1
        || !offered.ends_with('.')
        || has_pronoun
        || verb_place(&tokens(offered)).is_none()
    {
        return false;
    }
    let Some(question) = &statement.question else {
        let prepositions = |words: &[String]| -> Vec<String> {
            words.iter().filter(|word| listed("for in on at of about by", word)).cloned().collect()
        };
        return KeyTerms::of(offered).is_same_fact(&KeyTerms::of(draft))
            && prepositions(&own) == prepositions(&drafted);
    };
    let substance = |text: &str| -> Vec<String> {
        words(text)
            .iter()
            .filter(|word| !is_grammar(word) || listed("not no", word))
            .map(|word| stem(word))
            .collect()
    };
    let (said, stated) = (substance(&statement.said), substance(offered));
    let allowed = substance(&format!(
        "{question} {} {} {}",
        statement.said, statement.speaker, statement.listener
    ));
    stated.len() > said.len() + 1
        && said.iter().all(|term| stated.contains(term))
        && stated.iter().all(|term| allowed.contains(term))
}

/// Whether the speaker takes part in a fact that is not a claim about the listener.
pub fn is_about_speaker(fact: &str, statement: &Statement) -> bool {
    let fact = fact.to_lowercase();
    fact.contains(&statement.speaker.to_lowercase())
        && !fact.starts_with(&statement.listener.to_lowercase())
}
