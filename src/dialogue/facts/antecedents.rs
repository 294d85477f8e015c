//! Replaces "she" and "it" with what a speaker has just mentioned.

use super::clauses::verb_place;
use crate::text::english::{
    PREPOSITIONS, is_capitalised, is_grammar, is_past, is_word, listed, listed_in,
};

const WOMEN: &str = "sister mother daughter wife aunt niece grandmother granddaughter queen lady girl woman widow princess mum mom";
const MEN: &str =
    "brother father son husband uncle nephew grandfather grandson king lord boy man prince dad";
const EITHER: &str = "friend cousin child baby mayor master captain guard partner neighbour neighbor teacher priest merchant healer \
    apprentice thief bandit horse mare dog cat mule pony donkey companion doctor baker miller innkeeper wizard witch boss";
const NOT_THINGS: &str = "way time day night morning week month year lot bit name while moment";

#[derive(Clone)]
struct Mention {
    tokens: Vec<String>,
    /// The subject pronouns that can stand for it.
    pronouns: &'static str,
}

/// What one speaker has mentioned, the likeliest antecedent last.
#[derive(Default)]
pub struct Antecedents {
    /// A list for each recent clause.
    recent: Vec<Vec<Mention>>,
}

fn subject_form(word: &str) -> Option<&'static str> {
    let forms =
        [("she", "she her"), ("he", "he him his"), ("it", "it its"), ("they", "they them their")];
    forms.into_iter().find(|(_, forms)| listed(forms, word)).map(|(subject, _)| subject)
}

impl Antecedents {
    /// The clause with its pronouns replaced, or `None` if its subject stays unknown.
    pub fn resolve(&mut self, tokens: &[String]) -> Option<Vec<String>> {
        let mut resolved: Vec<String> = Vec::new();
        let mut known = true;
        for (at, token) in tokens.iter().enumerate() {
            let fits = |mention: &&Mention| {
                subject_form(token).is_some_and(|subject| listed(mention.pronouns, subject))
            };
            // Within one clause, as in "Mira lost her ring", the pronoun is clear as it is.
            if subject_form(token).is_none()
                || mentions(&resolved).iter().any(|mention| fits(&mention))
            {
                resolved.push(token.clone());
                continue;
            }
            match self.recent.iter().rev().find_map(|clause| clause.iter().find(fits)) {
                Some(mention) => {
                    resolved.extend_from_slice(&mention.tokens);
                    let owns = tokens.get(at + 1).is_some_and(|next| {
                        is_word(next)
                            && !is_grammar(next)
                            && !listed("last yesterday today home", next)
                    });
                    if listed("his its their", token) || (listed("her", token) && owns) {
                        resolved.push("'s".into());
                    }
                }
                // An "it" that is not the subject is often no thing at all: "I made it home".
                None if at > 0 && token == "it" => resolved.push(token.clone()),
                None => known = false,
            }
        }
        self.recent.push(mentions(&resolved));
        self.recent.drain(..self.recent.len().saturating_sub(3));
        known.then_some(resolved)
    }
}

/// The people and things in a clause, in order.
fn mentions(tokens: &[String]) -> Vec<Mention> {
    let (mut found, mut at) = (Vec::new(), 0);
    let verb = verb_place(tokens);
    let is_noun = |at: usize| {
        tokens.get(at).is_some_and(|word| is_word(word) && !is_grammar(word) && verb != Some(at))
    };
    while at < tokens.len() {
        let determined = listed("my our your the a an some", &tokens[at]);
        let start = at + usize::from(determined);
        let mut end = start;
        while is_noun(end)
            && (determined || is_capitalised(&tokens[end]))
            && end - start < 4
            && !(end > start && ends_phrase(&tokens[end]))
        {
            end += 1;
        }
        let phrase = &tokens[start..end];
        let noun = phrase.iter().rev().find(|word| !is_capitalised(word));
        let is_place = at > 0
            && listed(PREPOSITIONS, &tokens[at - 1])
            && !listed("for with about", &tokens[at - 1]);
        let is_naming = at > 0 && listed("called named", &tokens[at - 1]);
        let pronouns = match noun {
            Some(noun) if listed(WOMEN, noun) => "she",
            Some(noun) if listed(MEN, noun) => "he",
            Some(noun) if listed(EITHER, noun) => "she he",
            Some(noun) if listed(NOT_THINGS, noun) => "",
            Some(noun) if noun.ends_with('s') && !noun.ends_with("ss") => "they",
            Some(_) => "it",
            None if phrase.is_empty() || is_naming => "",
            None if is_place || determined => "it",
            None => "she he",
        };
        if !pronouns.is_empty() {
            let article = determined.then(|| {
                if listed("a an some", &tokens[at]) {
                    "the".into()
                } else {
                    tokens[at].to_lowercase()
                }
            });
            found.push(Mention {
                tokens: article.into_iter().chain(phrase.iter().cloned()).collect(),
                pronouns,
            });
        }
        at = end.max(at + 1);
    }
    found
}

fn ends_phrase(word: &str) -> bool {
    is_past(word)
        || listed_in(&["yesterday today tonight tomorrow last next home ago"], word)
        || (word.len() > 6 && word.ends_with("ing"))
}
