//! What a sentence claims, as terms that can be compared by rule.

use std::{collections::HashMap, sync::LazyLock};

use crate::text::english::{
    AUXILIARIES, MODALS, NEGATIONS, is_capitalised, is_grammar, is_past, listed, listed_in, number,
    stem, words,
};

/// Each line's first word stands for the rest.
const SYNONYMS: &str = include_str!("synonyms.txt");
/// Grammar that changes what is claimed.
const TELLING: &str = "to from with without before after since until against over under behind up down off out on if unless or \
    because than he she they him her them only nearly almost sometimes always often rarely seldom hardly barely first some every all";
/// Verbs that say what another says with its two sides swapped.
const CONVERSES: [(&str, &str); 2] = [("frighten", "fear"), ("belong", "own")];
const EXCHANGES: [(&str, &str); 2] = [("sell", "buy"), ("lend", "borrow")];
const COMPARATIVES: [(&str, &str); 6] = [
    ("older", "younger"),
    ("taller", "shorter"),
    ("bigger", "smaller"),
    ("richer", "poorer"),
    ("stronger", "weaker"),
    ("faster", "slower"),
];
const PASSIVE: &str = "(passive)";
/// Words that change nothing that is claimed.
const IDLE: &str = "called named name right currently presently indeed";

static CANONICAL: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let group = |line: &'static str| {
        let head = stem(line.split(',').next().unwrap_or_default());
        line.split(", ").map(move |phrase| {
            (phrase.split(' ').map(stem).collect::<Vec<_>>().join(" "), head.clone())
        })
    };
    SYNONYMS.lines().flat_map(group).collect()
});

/// A word's stem, or that of the first of its synonyms.
pub fn canonical(word: &str) -> String {
    let stem = stem(word);
    CANONICAL.get(&stem).cloned().unwrap_or(stem)
}

/// What a sentence claims, with its wording taken away.
#[derive(Debug)]
pub struct KeyTerms {
    /// In order, as order tells who did what to whom. A negation is the term `not`.
    pub terms: Vec<String>,
    /// How many terms stand before a linking "is", around which the two sides can swap.
    pub pivot: Option<usize>,
    pub past: bool,
    /// How many terms stand before the verb.
    subject: usize,
    /// A name follows the verb, or ends the sentence after "to".
    has_recipient: bool,
}

impl KeyTerms {
    pub fn of(sentence: &str) -> Self {
        let words = words(sentence);
        let stems: Vec<String> = words.iter().map(|word| stem(word)).collect();
        let mut key_terms =
            Self { terms: Vec::new(), pivot: None, past: false, subject: 0, has_recipient: false };
        let (mut at, mut tensed) = (0, false);
        while let Some(word) = words.get(at) {
            let is_participle = at > 0
                && listed("has have", &words[at - 1])
                && listed("given taken eaten stolen broken written gone seen done known", word);
            if !tensed
                && at > 0
                && (is_past(word) || is_participle || listed("am is are does do", word))
            {
                // A birth is as true now as it was.
                (key_terms.past, tensed) = (
                    (is_past(word) || is_participle) && !words.iter().any(|word| word == "born"),
                    true,
                );
                key_terms.pivot =
                    listed("am is are was were", word).then_some(key_terms.terms.len());
            }
            let is_verb = listed_in(&[AUXILIARIES, MODALS, "no never now"], word)
                || is_past(word)
                || (word.ends_with('s') && word != "'s" && !is_capitalised(word));
            if key_terms.subject == 0
                && is_verb
                && words[..at].last().is_some_and(|last| last != "'s")
            {
                key_terms.subject = key_terms.terms.len();
            }
            let phrase = (1..=3)
                .rev()
                .find_map(|len| Some((len, CANONICAL.get(&stems.get(at..at + len)?.join(" "))?)));
            match phrase {
                Some((len, term)) => {
                    // "Is scared of" only looks passive.
                    key_terms.terms.pop_if(|last| len > 1 && last == PASSIVE);
                    key_terms.terms.push(term.clone());
                }
                None => key_terms.add(
                    word,
                    at.checked_sub(1).map(|before| words[before].as_str()),
                    words.get(at + 1),
                ),
            }
            at += phrase.map_or(1, |(len, _)| len);
        }
        for (verb, converse) in CONVERSES {
            if let Some(at) = key_terms.terms.iter().position(|term| term == verb) {
                key_terms.terms =
                    [&key_terms.terms[at + 1..], &[converse.to_owned()], &key_terms.terms[..at]]
                        .concat();
                key_terms.pivot = None;
            }
        }
        key_terms.has_recipient =
            words.get(2).is_some_and(|word| is_capitalised(word) || word == "me")
                || words.iter().rev().nth(1).is_some_and(|word| word == "to");
        key_terms.turn_round();
        key_terms
    }

    fn add(&mut self, word: &str, before: Option<&str>, next: Option<&String>) {
        let lower = word.to_lowercase();
        let is_possessive =
            listed("his her their", word) && next.is_some_and(|next| !is_grammar(next));
        let term = if let Some(number) = number(word) {
            number.to_string()
        } else if listed(NEGATIONS, word) {
            "not".into()
        } else if listed("i me my", word) {
            "i".into()
        } else if listed("you your", word) {
            "you".into()
        } else if is_possessive {
            // "Rowan lost his way" is "Rowan lost Rowan's way".
            self.terms.first().cloned().unwrap_or(lower)
        } else if listed_in(&[MODALS, TELLING], word)
            || (lower == "by" && before.is_some_and(|verb| is_past(verb) || verb.ends_with('n')))
        {
            lower
        } else if listed("has have had", word)
            && next.is_some_and(|next| {
                listed("a an no only any", next)
                    || !is_grammar(next) && !is_past(next) && !next.ends_with('n')
            })
        {
            "own".into()
        } else if listed("is are was were been", word)
            && next.is_some_and(|next| is_past(next) && !listed(IDLE, next))
        {
            // "Was robbed" is not "robbed".
            PASSIVE.into()
        } else if is_grammar(word) || listed(IDLE, word) {
            return;
        } else if let Some(root) = word.strip_prefix("un").filter(|root| listed(UN_OPPOSITES, root))
        {
            self.terms.push("not".into());
            return self.add(root, before, next);
        } else {
            canonical(word)
        };
        self.terms.push(term);
    }

    /// "A sold B a horse" is "B bought a horse from A", and "A is older than B" is "B is younger than A".
    fn turn_round(&mut self) {
        let turned: Vec<&str> = match self.terms.iter().map(String::as_str).collect::<Vec<&str>>()[..]
        {
            [seller, verb, ref goods @ .., "to", buyer] | [seller, verb, buyer, ref goods @ ..]
                if !goods.is_empty() && self.subject == 1 && self.has_recipient =>
            {
                let Some((_, converse)) = EXCHANGES.iter().find(|(own, _)| *own == verb) else {
                    return;
                };
                [&[buyer, converse], goods, &["from", seller]].concat()
            }
            [ref first @ .., more, "than", second] => {
                let Some((_, less)) = COMPARATIVES.iter().find(|(own, _)| *own == more) else {
                    return;
                };
                [&[second, less, "than"], first].concat()
            }
            _ => return,
        };
        self.terms = turned.into_iter().map(str::to_owned).collect();
        self.pivot = None;
    }

    /// Whether grammar alone shows the two to differ: in a small word, or in who does what.
    pub fn is_told_apart(&self, other: &Self) -> bool {
        let matter = |key_terms: &Self| -> Vec<String> {
            key_terms
                .terms
                .iter()
                .filter(|term| !listed_in(&[MODALS, TELLING, "not by own (passive) i you"], term))
                .cloned()
                .collect()
        };
        let (mine, theirs) = (matter(self), matter(other));
        let has = |key_terms: &Self, list: &str| {
            key_terms.terms.iter().find(|term| listed(list, term)).cloned()
        };
        let is_rearranged =
            mine.len() == theirs.len() && mine.iter().all(|term| theirs.contains(term));
        let swaps_ends =
            is_rearranged && mine.len() > 2 && self.terms.len() == other.terms.len() && {
                let moved: Vec<usize> =
                    (0..self.terms.len()).filter(|&at| self.terms[at] != other.terms[at]).collect();
                matches!(moved[..], [a, b] if b > a + 1)
            };
        has(self, "you") != has(other, "you")
            || swaps_ends
            || (mine == theirs && !self.is_regrouped(other))
    }

    pub fn differs_in_tense(&self, other: &Self) -> bool {
        let modal = |key_terms: &Self| {
            key_terms
                .terms
                .iter()
                .any(|term| listed("will would shall should may might must", term))
        };
        self.past != other.past || modal(self) != modal(other)
    }

    /// "Gave Pip an apple" and "gave an apple to Pip" differ by more than a small word.
    fn is_regrouped(&self, other: &Self) -> bool {
        self.terms.len().abs_diff(other.terms.len()) > 1
    }

    pub fn is_same_fact(&self, other: &Self) -> bool {
        let swapped = self.pivot.zip(other.pivot).is_some_and(|(mine, theirs)| {
            self.terms[..mine] == other.terms[theirs..]
                && self.terms[mine..] == other.terms[..theirs]
        });
        !self.terms.is_empty() && self.past == other.past && (self.terms == other.terms || swapped)
    }
}

/// Words whose "un-" form means just "not".
const UN_OPPOSITES: &str = "happy well kind safe fair married armed able willing lucky friendly healthy welcome known paid hurt afraid";

#[cfg(test)]
mod tests {
    use super::KeyTerms;

    #[test]
    fn rewordings_merge_and_distinct_facts_never_do() {
        for line in include_str!("../../tests/cases/duplicates.jsonl").lines() {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            let [old, new] = ["old", "new"].map(|key| KeyTerms::of(case[key].as_str().unwrap()));
            let expected = case["outcome"] == "duplicate";
            assert_eq!(
                (old.is_same_fact(&new), new.is_same_fact(&old)),
                (expected, expected),
                "{line}\n{old:?}\n{new:?}"
            );
        }
    }
}
