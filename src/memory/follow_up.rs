//! Lines that have no subject of their own.

use crate::text::english::{THIRD_PERSON, is_grammar, listed, listed_in, words};

/// Whether a line leans on the one before for its subject, as "and her?" and "why?" do.
pub fn is_follow_up(line: &str) -> bool {
    const EMPTY: &str = "tell say go more else again happened mean long much many old far sure yes oh please exactly";
    let words = words(line);
    let subjects = words.iter().filter(|word| !is_grammar(word) && !listed(EMPTY, word)).count();
    let points_back = words.iter().enumerate().any(|(at, word)| {
        listed(THIRD_PERSON, word)
            || (listed("that there those", word)
                && words.get(at + 1).is_none_or(|next| listed_in(&[EMPTY, "is was"], next)))
    });
    // "Who are you?" has no subject matter either, but it is about the listener.
    let about_us = words.iter().any(|word| listed("you your I my", word))
        && words.len() > 2
        && !words.iter().any(|word| listed(EMPTY, word));
    (subjects == 0 && !about_us) || (points_back && subjects <= 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follow_ups_are_told_from_new_subjects() {
        for line in [
            "and her?",
            "Why?",
            "How old is she?",
            "Tell me more.",
            "How did he die?",
            "Where is that?",
            "What do you mean?",
        ] {
            assert!(is_follow_up(line), "{line}");
        }
        for line in [
            "Who is the mayor?",
            "And the inn?",
            "Who are you?",
            "Is there an inn?",
            "Does the mayor pay his iron tax?",
        ] {
            assert!(!is_follow_up(line), "{line}");
        }
    }
}
