//! Finds the "Hmph," or "Aye." that a reply opens with. It tells nothing, so it need not wait for the rest.

use crate::{
    dialogue::reply::{Cast, cut},
    model::Ending,
    text::is_finished,
};

/// The words that open `begun`, if they are the NPC's `habit` or a sentence of one word, and the
/// same as a reply of their own. They have no mark, as more text could still change it.
pub fn find<'a>(begun: &'a str, habit: Option<&str>, cast: &Cast) -> Option<(&'a str, String)> {
    let end = begun.find([',', '.', '!', '?'])?;
    let (words, marked) = (&begun[..end], &begun[..=end]);
    let is_habit = habit.is_some_and(|habit| habit.eq_ignore_ascii_case(words));
    let is_word = end > 0 && words.chars().all(char::is_alphabetic) && is_finished(marked);
    if !is_habit && !is_word {
        return None;
    }
    let alone = cut(&format!("\"{marked}\""), cast, Some(Ending::Finished), false).text;
    alone.starts_with(words).then_some((words, alone))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_habit_or_a_sentence_of_one_word_is_found() {
        let cast = Cast::new("Odo", &["Rowan"]);
        for (begun, expected) in [
            ("Aye.", Some("Aye")),
            ("By the tide, it", Some("By the tide")),
            ("By the tide", None),
            ("Sure, it", None),
            ("Take it.", None),
            ("Dr.", None),
            ("12.", None),
            ("...", None),
        ] {
            let found = find(begun, Some("by the tide"), &cast);
            assert_eq!(found.map(|(words, _)| words), expected, "{begun}");
        }
    }
}
