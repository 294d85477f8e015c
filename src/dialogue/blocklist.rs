//! Finds the words and topics of a blocklist in a text.

use schemars::JsonSchema;
use serde::Serialize;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{
    config::Blocklist,
    error::Result,
    model_set::Models,
    text::{
        english::{is_grammar, words},
        is_unspaced, sentences,
    },
};

/// Below this cosine with a topic, the matcher is not asked. `tests/cases/topics/tuning.jsonl` set
/// this and the next figures.
const FAR: f32 = 0.05;
/// It is asked about so many topics, the nearest, which bounds the wait on a long list.
const JUDGED: usize = 2;
/// A sentence this near one of the author's exceptions is let through.
const EXCEPTED: f32 = 0.8;
/// With no matcher, the cosines of the sentence and of its nearest word must reach one of these pairs.
const BY_COSINE: [(f32, f32); 2] = [(0.35, 0.35), (0.22, 0.45)];
const ENDINGS: [&str; 8] = ["", "s", "es", "d", "ed", "ing", "in", "ers"];

/// Why a turn was deflected.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Blocked {
    /// The word or topic, as the author listed it.
    pub rule: String,
    /// It was in the player's line, and not in the reply.
    pub by_player: bool,
}

/// The first word or topic of `list` that `text` holds. A phrase may begin in `before`.
pub fn broken_rule(
    list: &Blocklist,
    before: &str,
    text: &str,
    models: &mut Models,
) -> Result<Option<String>> {
    if let Some(word) = banned_word(&list.words, &format!("{before} {text}")) {
        return Ok(Some(word.into()));
    }
    if list.topics.is_empty() {
        return Ok(None);
    }
    let topics = Vec::from_iter(list.topics.iter().map(String::as_str));
    for sentence in sentences(text) {
        if is_excepted(&list.exceptions, sentence, models)? {
            continue;
        }
        let by_whole = models.embedder()?.cosines(sentence, &topics)?;
        let mut nearest = Vec::from_iter((0..topics.len()).filter(|&at| by_whole[at] >= FAR));
        nearest.sort_by(|&a, &b| by_whole[b].total_cmp(&by_whole[a]));
        let said = words(&sentence.to_lowercase());
        let said = Vec::from_iter(said.iter().map(String::as_str).filter(|word| !is_grammar(word)));
        for at in nearest.into_iter().take(JUDGED) {
            let word = models.embedder()?.nearest_words(&topics[at..=at], &said)?[0];
            let is_on_topic = match models.matcher()? {
                Some(matcher) => matcher.is_about(sentence, topics[at], [by_whole[at], word])?,
                None => BY_COSINE.iter().any(|least| by_whole[at] >= least.0 && word >= least.1),
            };
            if is_on_topic {
                return Ok(Some(topics[at].into()));
            }
        }
    }
    Ok(None)
}

/// Whether a sentence holds one of the phrases, or says much the same as one.
fn is_excepted(exceptions: &[String], sentence: &str, models: &mut Models) -> Result<bool> {
    if exceptions.is_empty() || banned_word(exceptions, sentence).is_some() {
        return Ok(!exceptions.is_empty());
    }
    let cosines = models
        .embedder()?
        .cosines(sentence, &Vec::from_iter(exceptions.iter().map(String::as_str)))?;
    Ok(cosines.iter().any(|cosine| *cosine >= EXCEPTED))
}

pub fn banned_word<'a>(banned: &'a [String], text: &str) -> Option<&'a str> {
    if banned.is_empty() {
        return None;
    }
    let said = plain_words(text);
    let (spelt_out, unbroken) = (with_letters_joined(&said), said.concat());
    let is_said = |entry: &&String| {
        let wanted = plain_words(entry);
        let is_at = |window: &[String]| {
            let ((last, first), is_stem) = (wanted.split_last()?, entry.ends_with('*'));
            let ending = after(window.last()?, last)?;
            let is_form =
                is_stem || ending.is_empty() || (last.len() > 2 && ENDINGS.contains(&ending));
            (is_form && first.iter().zip(window).all(|(word, said)| after(said, word) == Some("")))
                .then_some(())
        };
        if entry.contains(is_unspaced) {
            return unbroken.contains(&wanted.concat());
        }
        let run_together = wanted.concat();
        (wanted.len() > 1 && said.contains(&run_together))
            || [&said, &spelt_out]
                .iter()
                .any(|said| said.windows(wanted.len().max(1)).any(|window| is_at(window).is_some()))
    };
    banned.iter().find(is_said).map(String::as_str)
}

/// What follows `word` at the start of `said`, in which a letter may be drawn out to three or more.
fn after<'a>(said: &'a str, word: &str) -> Option<&'a str> {
    let (mut rest, letters) = (said, Vec::from_iter(word.chars()));
    for run in letters.chunk_by(|a, b| a == b) {
        let beyond = rest.trim_start_matches(run[0]);
        let count = rest[..rest.len() - beyond.len()].chars().count();
        // "Stabbed" doubles a letter of "stab", but "good" is no "god".
        let is_doubled = count == 2 && run.len() == 1 && ["ed", "ing", "ers"].contains(&beyond);
        if count != run.len() && !is_doubled && count < run.len().max(3) {
            return None;
        }
        rest = beyond;
    }
    Some(rest)
}

/// Lower-case words without accents, with digits and signs inside them read as the letters they mimic.
fn plain_words(text: &str) -> Vec<String> {
    let is_unseen = |c: char| {
        is_combining_mark(c) || matches!(c, '\u{AD}' | '\u{200C}'..='\u{200F}' | '\u{2060}')
    };
    let text: String =
        text.nfkd().filter(|&c| !is_unseen(c)).flat_map(char::to_lowercase).collect();
    let parts = text.split(|c: char| !c.is_alphanumeric() && !"@$!".contains(c));
    let letter = |c: char| "013457@$!".find(c).map_or(c, |at| b"oieastasi"[at].into());
    let plain = |word: &str| {
        if word.contains(char::is_alphabetic) {
            word.chars().map(letter).collect()
        } else {
            word.to_owned()
        }
    };
    parts.map(|part| part.trim_matches('!')).filter(|word| !word.is_empty()).map(plain).collect()
}

/// "d a r n" as "darn".
fn with_letters_joined(words: &[String]) -> Vec<String> {
    let is_letter = |word: &String| word.chars().count() == 1;
    words.chunk_by(|a, b| is_letter(a) && is_letter(b)).map(<[String]>::concat).collect()
}

#[cfg(test)]
mod tests {
    use super::banned_word;

    #[test]
    fn a_word_is_found_in_disguise_but_not_inside_another() {
        let banned =
            ["darn", "stab", "god", "ass", "black lotus", "necro*", "馬鹿"].map(String::from);
        for line in [
            "DARN!",
            "Darned cat.",
            "d a r n it",
            "d.a.r.n",
            "Daaarn",
            "d4rn",
            "dárn",
            "ｄａｒｎ",
            "da\u{AD}rn",
            "He stabbed me.",
            "You a$$.",
            "a Black-Lotus leaf",
            "Got any blacklotus?",
            "black. Lotuses",
            "The necromancer's tower",
            "この馬鹿者",
        ] {
            assert!(banned_word(&banned, line).is_some(), "{line}");
        }
        for line in [
            "A good stable.",
            "As you pass, assess it.",
            "A black cat and a lotus.",
            "455 gold",
            "Darnley",
            "",
        ] {
            assert_eq!(banned_word(&banned, line), None, "{line}");
        }
    }
}
