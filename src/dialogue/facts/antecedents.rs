//! Replaces "she" and "it" with what has just been mentioned.

use super::clauses::starts_with;
use crate::text::english::{is_capitalised, is_grammar, is_past, is_word, listed, stem};
use crate::text::verb_place;

const WOMEN: &str = "sister mother daughter wife aunt niece grandmother granddaughter queen lady \
    girl woman widow princess mum mom";
const MEN: &str = "brother father son husband uncle nephew grandfather grandson king lord boy man \
    prince dad";
const EITHER: &str = "godson goddaughter friend cousin child baby mayor master captain guard partner neighbour \
    neighbor teacher priest bishop merchant healer apprentice thief bandit \
    companion doctor baker miller innkeeper wizard witch boss";
const ANIMALS: &str = "horse mare dog cat mule pony donkey camel goat bird hound colt foal gelding stallion cow falcon hawk";
const NOT_THINGS: &str = "way time day night morning week month year lot bit name while moment arm hand head face luck turn";
/// Stems after which "to" leads to a place and not to a person.
const MOTION: &str =
    "go went come came travel head walk ride rode sail move return back way road been";
/// Clauses that an antecedent is looked for in.
const REACH: usize = 6;

#[derive(Clone)]
struct Mention {
    /// In its speaker's words.
    tokens: Vec<String>,
    /// The subject pronouns that can stand for it.
    pronouns: &'static str,
}

/// What has been mentioned in a talk: the speaker and the mentions of each recent clause.
#[derive(Default)]
pub struct Antecedents {
    recent: Vec<(String, Vec<Mention>)>,
    /// The last question, and who asked it.
    asked: Option<(String, Vec<String>)>,
}

fn subject_form(word: &str) -> Option<&'static str> {
    let forms =
        [("she", "she her"), ("he", "he him his"), ("it", "it its"), ("they", "they them their")];
    forms.into_iter().find(|(_, forms)| listed(forms, word)).map(|(subject, _)| subject)
}

impl Antecedents {
    /// The clause with its pronouns replaced, or `None` if one stays unknown.
    pub fn resolve(&mut self, speaker: &str, tokens: &[String]) -> Option<Vec<String>> {
        let (mut resolved, mut known) = (Vec::<String>::new(), true);
        let mut used: Vec<Mention> = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            // In "Mira lost her ring" the pronoun is clear, and in "I made it home" it is no thing.
            let is_idiom = at > 0 && token == "it" && listed("made make", &tokens[at - 1]);
            let is_clear = |subject: &&str| {
                is_idiom
                    || mentions(&resolved).iter().any(|mention| listed(mention.pronouns, subject))
            };
            let Some(subject) = subject_form(token).filter(|subject| !is_clear(subject)) else {
                resolved.push(token.clone());
                continue;
            };
            // A beast that no list knows can be "he" or "she".
            let found = self.find(speaker, subject, subject, at == 0).or_else(|| {
                (at == 0 && listed("he she", subject))
                    .then(|| self.find(speaker, "it", subject, false))?
            });
            let Some(mention) = found else {
                // "I will pay nine coppers for them" is worth keeping without its last words.
                let is_spare = at > 1
                    && listed("it them", token)
                    && (tokens[at - 1] == "for"
                        || tokens.get(at + 1).is_some_and(|next| next == "back"));
                resolved.pop_if(|last| is_spare && last == "for");
                known &= is_spare;
                continue;
            };
            resolved.extend_from_slice(&mention.tokens);
            used.push(mention);
            let owns = tokens
                .get(at + 1)
                .is_some_and(|next| is_word(next) && !is_grammar(next) && !ends_phrase(next));
            if listed("his its their", token) || (listed("her", token) && owns) {
                resolved.push("'s".into());
            }
        }
        let mut fresh = mentions(&resolved);
        fresh.retain(|mention| !used.iter().any(|known| known.tokens == mention.tokens));
        used.extend(fresh);
        self.recent.push((speaker.into(), used));
        self.recent.drain(..self.recent.len().saturating_sub(REACH));
        known.then_some(resolved)
    }

    /// Resolves a question, and keeps it for its answer. An unknown "they" is then "someone".
    pub fn ask(&mut self, speaker: &str, tokens: &[String]) -> Option<Vec<String>> {
        let resolved = self.resolve(speaker, tokens);
        let vague = || {
            tokens
                .iter()
                .map(|word| if word == "they" { "someone".into() } else { word.clone() })
                .collect::<Vec<String>>()
        };
        let kept = resolved.clone().or_else(|| {
            Some(vague()).filter(|words| words.iter().all(|word| subject_form(word).is_none()))
        });
        self.asked = kept.map(|kept| (speaker.into(), kept));
        resolved
    }

    /// The same for a model's question. What it mentions is not kept, so that the same lines of a
    /// player's give the same facts whatever was said between them.
    pub fn overhear(&mut self, speaker: &str, tokens: &[String]) {
        let recent = self.recent.clone();
        self.ask(speaker, tokens);
        self.recent = recent;
    }

    pub fn question(&mut self, answerer: &str) -> Option<Vec<String>> {
        self.asked.take_if(|(asker, _)| asker != answerer).map(|(_, question)| question)
    }

    /// The last thing that `speaker` called their own, or brought up with "a".
    pub fn topic(&self, speaker: &str) -> Option<Vec<String>> {
        let mentions = self
            .recent
            .iter()
            .rev()
            .filter(|(mentioner, _)| mentioner == speaker)
            .flat_map(|(_, mentions)| mentions);
        mentions.map(|mention| mention.tokens.clone()).find(|tokens| !is_capitalised(&tokens[0]))
    }

    /// The latest mention that fits, as `speaker` would put it.
    fn find(
        &mut self,
        speaker: &str,
        subject: &'static str,
        becomes: &'static str,
        opens_clause: bool,
    ) -> Option<Mention> {
        // A place is "it" in "It is far", and hardly in "I sold it".
        let is_place = |mention: &Mention| {
            subject == "it" && mention.tokens.iter().all(|word| is_capitalised(word))
        };
        self.recent.iter_mut().rev().find_map(|(mentioner, mentions)| {
            let mention = mentions.iter_mut().find(|mention| {
                listed(mention.pronouns, subject) && (opens_clause || !is_place(mention))
            })?;
            // Someone who has been "he" is not "she" in the next breath.
            mention.pronouns = becomes;
            let mut found = mention.clone();
            match found.tokens[0].as_str() {
                "my" | "our" if mentioner != speaker => found.tokens[0] = "your".into(),
                "your" if mentioner != speaker => found.tokens[0] = "my".into(),
                _ => {}
            }
            Some(found)
        })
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
        let mut determined = listed("my our your the a an some", &tokens[at]);
        let is_owned = at >= 2 && starts_with(&tokens[at - 2..], "I have").is_some();
        let article = || match tokens[at].to_lowercase().as_str() {
            "a" | "an" | "some" => if is_owned { "my" } else { "the" }.into(),
            own => own.to_owned(),
        };
        let mut phrase: Vec<String> = Vec::from_iter(determined.then(article));
        let mut end = at + phrase.len();
        // "My dad's plough" mentions both my dad and his plough.
        loop {
            let start = end;
            while is_noun(end)
                && (determined
                    || (is_capitalised(&tokens[end])
                        && (end > 0
                            || verb.is_some()
                            || tokens.get(1).is_some_and(|next| next == "'s"))))
                && end - start < 4
                && !(end > start && ends_phrase(&tokens[end]))
            {
                end += 1;
            }
            phrase.extend_from_slice(&tokens[start..end]);
            let pronouns = pronouns_for(&tokens[start..end], &tokens[..at], determined);
            if !pronouns.is_empty() {
                found.push(Mention { tokens: phrase.clone(), pronouns });
            }
            if end == start || tokens.get(end).is_none_or(|next| next != "'s") {
                break;
            }
            phrase.push("'s".into());
            (end, determined) = (end + 1, true);
        }
        at = end.max(at + 1);
    }
    found
}

fn pronouns_for(nouns: &[String], before: &[String], determined: bool) -> &'static str {
    let last = before.last().map_or("", String::as_str);
    let is_place = listed("in at from near of into through", last)
        || (last == "to" && before.iter().any(|word| listed(MOTION, &stem(word))));
    match nouns.iter().rev().find(|word| !is_capitalised(word)) {
        Some(noun) if listed(WOMEN, noun) => "she",
        Some(noun) if listed(MEN, noun) => "he",
        Some(noun) if listed(ANIMALS, noun) => "she he it",
        Some(noun) if listed(EITHER, noun) => "she he",
        Some(noun) if listed(NOT_THINGS, noun) => "",
        Some(noun) if noun.ends_with('s') && !noun.ends_with("ss") => "they",
        Some(_) => "it",
        None if nouns.is_empty() || listed("called named", last) => "",
        None if is_place || determined => "it",
        None => "she he",
    }
}

fn ends_phrase(word: &str) -> bool {
    is_past(word)
        || listed("yesterday today tonight tomorrow last next home ago", word)
        || (word.len() > 6 && word.ends_with("ing"))
}
