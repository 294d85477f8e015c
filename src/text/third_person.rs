//! Turns "I" and "you" into names, and makes their verbs agree.

use super::english::{
    AUXILIARIES, CONJUNCTIONS, DETERMINERS, MID_ADVERBS, MODALS, QUESTION_WORDS, VERBS,
    is_capitalised, is_grammar, is_past, is_word, joined, listed, listed_in, third_person, tokens,
};

const VOWELS: [char; 6] = ['a', 'e', 'i', 'o', 'u', 'y'];

/// A memory in `speaker`'s own words, retold about them. It is left as it is where "I" may be
/// someone quoted, or "we" would need more names.
pub fn retold(memory: &str, speaker: &str) -> String {
    let tokens = tokens(memory);
    let has = |list: &str| tokens.iter().any(|token| listed(list, token));
    if has("I me my our") && !has("we us you your : \" “") {
        rewrite(&tokens, speaker, "")
    } else {
        memory.into()
    }
}

pub fn rewrite(tokens: &[String], speaker: &str, listener: &str) -> String {
    let mut out: Vec<String> = Vec::new();
    // A subject has been replaced and its verb is still to come.
    let mut verb_due = false;
    // The last such verb was in the present, so one joined to it by "and" must agree too.
    let mut in_present = false;
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map_or("", |before| tokens[before].as_str());
        let next = tokens.get(at + 1).map_or("", String::as_str);
        let is_plural =
            (before == "and" && at < 5 && verb_place(&tokens[..at]).is_none()) || next == "and";
        let (words, is_subject): (&[&str], bool) = match token.to_lowercase().as_str() {
            "i" => (&[speaker], !is_plural),
            "me" => (&[speaker], false),
            "my" | "our" => (&[speaker, "'s"], false),
            "mine" | "ours" if listed("is was are were of not be", before) => {
                (&[speaker, "'s"], false)
            }
            "myself" | "ourselves" | "yourself" => {
                (&[if before == "by" { "alone" } else { "themself" }], false)
            }
            "we" => (&[speaker, "'s", "party"], true),
            "us" if before == "the" => (&["US"], false),
            "us" => (&[speaker, "'s", "party"], false),
            "you" => (&[listener], !is_plural && is_subject_you(before, next)),
            "your" | "yours" => (&[listener, "'s"], false),
            _ => {
                let is_joined_verb = in_present
                    && listed("and but", before)
                    && listed_in(&[VERBS, "am do"], token)
                    && is_word(next);
                let is_adverb = listed(MID_ADVERBS, token)
                    || (token.ends_with("ly") && !listed("fly rely apply supply reply", token));
                // "I watching" has lost its "am".
                if verb_due && token.strip_suffix("ing").is_some_and(|root| root.contains(VOWELS)) {
                    verb_due = false;
                    out.extend(["is".into(), token.clone()]);
                } else if (verb_due && !is_adverb && is_word(token)) || is_joined_verb {
                    in_present = !is_past(token) && !listed(MODALS, token);
                    verb_due = false;
                    out.push(third_person(token));
                } else {
                    // After "to", a joined verb is an infinitive as well.
                    in_present &= !(token == "to" && listed(VERBS, next));
                    out.push(token.clone());
                }
                continue;
            }
        };
        if words == ["alone"] {
            out.pop();
        }
        out.extend(words.iter().map(|word| word.to_string()));
        verb_due = is_subject;
    }
    joined(&out)
}

fn is_subject_you(before: &str, next: &str) -> bool {
    let opens_clause = !is_word(before)
        || listed_in(
            &[CONJUNCTIONS, QUESTION_WORDS, "think hope know hear heard believe said guess"],
            before,
        );
    listed(AUXILIARIES, next)
        || (opens_clause && is_word(next) && !listed_in(&[DETERMINERS, "to for from"], next))
}

/// Where the verb of a clause is, if it has a subject and a verb.
pub fn verb_place(tokens: &[String]) -> Option<usize> {
    if listed("I we you he she they it", tokens.first()?)
        && tokens.get(1).is_some_and(|next| is_word(next) && next != "and")
    {
        return Some(1);
    }
    (1..tokens.len().min(10)).find(|&at| {
        let (before, word) = (&tokens[at - 1], &tokens[at]);
        let inflected = (word.ends_with('s') && !word.ends_with("ss") && at + 1 < tokens.len())
            || is_past(word)
            || listed(VERBS, word);
        let after_noun = !listed_in(&[DETERMINERS, "'s to of"], before)
            && (!is_grammar(before) || listed("never always often just also still I", before));
        !is_capitalised(word)
            && (listed_in(&[AUXILIARIES, MODALS], word)
                || (inflected && after_noun && !is_grammar(word)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_country_is_no_pronoun_and_a_dropped_am_comes_back() {
        for (said, fact) in [
            ("I live in the us", "Ann lives in the US"),
            ("I watching the road", "Ann is watching the road"),
            ("I bring the ale", "Ann brings the ale"),
        ] {
            assert_eq!(rewrite(&tokens(said), "Ann", "Bo"), fact);
        }
    }
}
