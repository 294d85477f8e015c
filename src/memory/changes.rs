//! What a new memory does to an old one: repeats it, outdates it, or stands beside it. In doubt
//! both stay, since a repeated memory costs little and a merged one is lost.

use std::collections::BTreeSet;

use super::{KeyTerms, canonical};
use crate::{
    error::Result,
    model_set::Models,
    store::{Memory, Origin, seconds},
    text::{
        english::{has_rival, is_capitalised, is_grammar, listed, number, words},
        retold,
    },
};

/// How surely each sentence must follow from the other, the less sure first, and how surely a change must conflict
/// with the old fact. `townsfolk bench memory` set both.
const PARAPHRASE: [f32; 2] = [0.5, 0.9];
const CONFLICT: f32 = 0.8;
/// The cosine below which no paraphrase was seen.
const NEAR: f32 = 0.65;
/// The same between two single words.
const SYNONYMOUS: f32 = 0.55;
/// A longer text is more than one fact, and is compared only letter for letter.
const MAX_CHARS: usize = 300;
/// The states on the two sides of a bar exclude each other.
const STATES: &str = "open|shut,lock|unlock,aliv|dead die,full|empti,miss lost|find,north|south,east|west,ill|well healthi,rich|poor,safe|danger,\
    happi|sad angri,awak|asleep,flood|dri,broken|mend,friend|enemi,like love|hate,trust|distrust mistrust,marri|singl divorc widow,free|imprison,hot|cold,cheap|expens";
/// Phrases that say that something has changed.
const CHANGES: &str = "no longer|any more|anymore|has moved|have moved|moved to|down to|up to|has found|quit|has stopped|stopped|gave up|given up|paid off|paid back|repaid|settled|put off|postponed|\
    replaced|renamed|has left|resigned|retired|been found|recovered|been rebuilt|been repaired|been mended|reopened|been cured|changed to|divorced|broke up|broken off|been cancelled|new|now";
/// Relations that hold with one thing at a time.
const SINGLE: &str = "live stay cost marri engag";

#[derive(Debug, PartialEq)]
pub enum Comparison {
    Same,
    Outdated,
    Different,
}

/// A memory that is only someone's word.
pub fn is_claim(memory: &Memory, npc: &str) -> bool {
    memory.origin == Origin::Talk && memory.speaker.as_deref() != Some(npc)
}

/// The fact, without who it is according to.
pub fn without_source(text: &str) -> String {
    text.rsplit_once(", according to ").map_or_else(|| text.into(), |(fact, _)| format!("{fact}."))
}

pub fn compare(
    old: &Memory,
    new: &Memory,
    cosine: f32,
    npc: &str,
    models: &mut Models,
) -> Result<Comparison> {
    // Neither a private memory nor a claim can stand in for one that reaches further.
    let may_merge = old.sharing >= new.sharing
        && (!is_claim(old, npc) || is_claim(new, npc) || !old.text.contains(", according to "));
    let may_replace = new.sharing >= old.sharing
        && seconds(new.time) >= seconds(old.time)
        && match new.origin {
            Origin::Talk => {
                old.origin == Origin::Talk && (old.speaker == new.speaker || !is_claim(new, npc))
            }
            Origin::Added | Origin::Seen => !matches!(old.origin, Origin::Persona | Origin::Deal),
            _ => false,
        };
    if old.text == new.text || old.text.len().max(new.text.len()) > MAX_CHARS {
        return Ok(if old.text == new.text && may_merge {
            Comparison::Same
        } else {
            Comparison::Different
        });
    }
    let [before, after] =
        [old, new].map(|memory| Sentence::new(retold(&without_source(&memory.text), npc)));
    Ok(match () {
        () if is_same(&before, &after, cosine >= NEAR, models)? => {
            if may_merge {
                Comparison::Same
            } else {
                Comparison::Different
            }
        }
        () if may_replace
            && (is_reversed(&before.key_terms, &after.key_terms)
                || has_changed(&before, &after, models)?) =>
        {
            Comparison::Outdated
        }
        () => Comparison::Different,
    })
}

struct Sentence {
    text: String,
    words: Vec<String>,
    key_terms: KeyTerms,
}

impl Sentence {
    fn new(text: String) -> Self {
        Self { words: words(&text), key_terms: KeyTerms::of(&text), text }
    }

    /// A capital says nothing of the first word.
    fn names(&self) -> impl Iterator<Item = &String> {
        self.words.iter().skip(1).filter(|word| is_capitalised(word) && !is_grammar(word))
    }

    fn has_names_of(&self, other: &Self) -> bool {
        other.names().all(|name| self.words.iter().any(|word| word.eq_ignore_ascii_case(name)))
    }

    fn numbers(&self) -> BTreeSet<u64> {
        let value = |word: &String| {
            number(word)
                .or((word == "dozen").then_some(12))
                .or(listed("pair couple twins", word).then_some(2))
        };
        self.words.iter().filter_map(value).filter(|number| *number != 1).collect()
    }

    fn says(&self, phrases: &str) -> bool {
        let text = format!(" {} ", self.words.join(" ").to_lowercase());
        phrases.split('|').any(|phrase| text.contains(&format!(" {phrase} ")))
    }
}

/// The entailment model knows paraphrases, but is careless of names, numbers, tense and small words.
fn is_same(old: &Sentence, new: &Sentence, is_near: bool, models: &mut Models) -> Result<bool> {
    if old.key_terms.is_same_fact(&new.key_terms) {
        return Ok(true);
    }
    // The first word may be a name.
    let opens_apart = |a: &Sentence, b: &Sentence| {
        a.words.first().is_some_and(|opener| {
            !is_grammar(opener) && !b.words.iter().any(|word| canonical(word) == canonical(opener))
        })
    };
    let could_be = is_near
        && !(opens_apart(old, new) && opens_apart(new, old))
        && !old.words.iter().any(|word| has_rival(word, &new.words))
        && old.text.is_ascii() == new.text.is_ascii()
        && old.has_names_of(new)
        && new.has_names_of(old)
        && old.numbers() == new.numbers()
        && !old.key_terms.is_told_apart(&new.key_terms);
    // Where one word stands for another, only a true synonym will do: "washed" is not "mended".
    let own = |a: &Sentence, b: &Sentence| -> Vec<String> {
        a.words
            .iter()
            .filter(|word| !is_grammar(word) && !b.key_terms.terms.contains(&canonical(word)))
            .map(|word| word.to_lowercase())
            .collect()
    };
    let is_swap = old.words.len() == new.words.len()
        && old.words.iter().zip(&new.words).filter(|(a, b)| a != b).count() == 1;
    if let ([was], [is], true) = (&own(old, new)[..], &own(new, old)[..], could_be && is_swap)
        && models.embedder()?.nearest_words(&[was], &[is])?[0] < SYNONYMOUS
    {
        return Ok(false);
    }
    let Some(entailment) = could_be.then(|| models.entailment()).transpose()?.flatten() else {
        return Ok(false);
    };
    let back = entailment.compare(&new.text, &old.text)?.follows;
    let forth =
        if back >= PARAPHRASE[0] { entailment.compare(&old.text, &new.text)?.follows } else { 0.0 };
    Ok(back.min(forth) >= PARAPHRASE[usize::from(is_swap)] && back.max(forth) >= PARAPHRASE[1])
}

/// The same state, but for a "not", a number, an opposite, or the one thing that it relates to.
pub fn is_reversed(old: &KeyTerms, new: &KeyTerms) -> bool {
    let plain = |key_terms: &KeyTerms| -> Vec<String> {
        key_terms
            .terms
            .iter()
            .filter(|term| !listed("not only (passive) anymor any more again", term))
            .cloned()
            .collect()
    };
    let (before, after) = (plain(old), plain(new));
    let is_denied = |key_terms: &KeyTerms| key_terms.terms.iter().any(|term| term == "not");
    if before == after {
        return is_denied(old) != is_denied(new) && !old.past;
    }
    let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let end = before[start..]
        .iter()
        .rev()
        .zip(after[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (was, is) = (&before[start..before.len() - end], &after[start..after.len() - end]);
    if start == 0 || old.past || is_denied(old) || is_denied(new) || was.is_empty() || is.is_empty()
    {
        return false;
    }
    let is_number = |term: &String| term.parse::<u64>().is_ok();
    let relation = before[..start].iter().rfind(|term| !listed("to on", term));
    match (was, is) {
        ([was], [is]) if is_number(was) && is_number(is) => {
            !new.past && (start > 1 || old.pivot.is_some()) && before[start - 1..].len() <= 4
        }
        ([was], [is])
            if STATES.split(',').filter_map(|sides| sides.split_once('|')).any(|(a, b)| {
                (listed(a, was) && listed(b, is)) || (listed(b, was) && listed(a, is))
            }) =>
        {
            if listed("north south east west", was) {
                start > 1 && end == 0
            } else {
                start > 1 || end < 3
            }
        }
        _ => {
            !new.past
                && end == 0
                && start > 1
                && relation.is_some_and(|relation| listed(SINGLE, relation))
        }
    }
}

/// "Has moved", "has paid off": the new fact says that it is a change, of the same subject.
fn has_changed(old: &Sentence, new: &Sentence, models: &mut Models) -> Result<bool> {
    if old.key_terms.past || !new.says(CHANGES) || old.says(CHANGES) {
        return Ok(false);
    }
    let subject = old.key_terms.subject();
    if new.says("has found") {
        return Ok(old.says("is missing|is lost|are missing|are lost")
            && subject.iter().all(|term| new.key_terms.terms.contains(term)));
    }
    let is_of_subject = !subject.is_empty()
        && (new.key_terms.subject() == subject
            || (new.says("replaced")
                && subject.iter().all(|term| new.key_terms.terms.contains(term))));
    let matter = |sentence: &Sentence| -> Vec<String> {
        sentence
            .key_terms
            .terms
            .iter()
            .filter(|term| {
                !subject.contains(term)
                    && !is_grammar(term)
                    && *term != "(passive)"
                    && number(term).is_none()
            })
            .cloned()
            .collect()
    };
    let (was, is) = (matter(old), matter(new));
    let is_about_it = match () {
        () if new.says("has moved|have moved|moved to") => old.says(
            "lives|live|living|stays|staying|resides|home is|is held|takes place|is on|is at",
        ),
        () if new.says("down to|up to") => {
            !old.numbers().is_empty() && old.numbers() != new.numbers() && was.last() == is.last()
        }
        () if new.says("no longer|any more|anymore|stopped|gave up|given up") => is
            .iter()
            .filter(|term| !listed("stop give anymor more", term))
            .all(|term| was.contains(term)),
        () if new.says("paid off|paid back|repaid|settled") => {
            old.says("owes|owe|debt") && new.has_names_of(old)
        }
        () if new.says("now") && !new.says(&CHANGES.replace("|now", "")) => {
            // "Is now Hanne" and "now sleeps in the attic" change something; "now speaks Elvish" adds to it.
            let place = |sentence: &Sentence| {
                sentence.words.iter().position(|word| listed("in at on for", word))
            };
            let is_role = old.says("is")
                && new.says("is now")
                && old.names().count() > 0
                && new.names().count() > 0
                && was.len() == is.len();
            is_role || (was.first() == is.first() && place(old).is_some() && place(new).is_some())
        }
        () if new.says("new") => {
            new.says("the new|'s new")
                && new.says("is")
                && old.says("is")
                && is.iter().any(|term| was.contains(term))
        }
        () => was.len() <= 1 || is.iter().any(|term| was.contains(term)),
    };
    if !(is_of_subject && is_about_it) {
        return Ok(false);
    }
    models.entailment()?.map_or(Ok(true), |entailment| {
        Ok(entailment.compare(&old.text, &new.text)?.conflicts >= CONFLICT)
    })
}
