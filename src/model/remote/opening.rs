//! A local model is handed the first words of its reply. A remote one may repeat them, loosely.

/// What `text` adds to `opening`, or `None` while that cannot be told or if it began otherwise.
/// Where the server `continues` a message, the opening need not be there at all.
pub fn continuation<'a>(
    opening: &str,
    text: &'a str,
    continues: bool,
    is_whole: bool,
) -> Option<&'a str> {
    let labelled =
        opening.rsplit_once(": \"").or(opening.strip_suffix(':').map(|label| (label, "")));
    let (label, lead) = labelled.unwrap_or(("", opening));
    let undecided = |start: &str, text: &str| {
        !is_whole && letters(start).starts_with(&letters(text)) && !text.contains(':')
    };
    if !label.is_empty() && undecided(label, text) {
        return None;
    }
    let unlabelled =
        after(label, text).and_then(|rest| rest.trim_start_matches('*').strip_prefix(':'));
    if continues && !label.is_empty() && unlabelled.is_none() {
        return Some(text);
    }
    let speech = unlabelled
        .unwrap_or(text)
        .trim_start_matches(['*', ' ', '\n'])
        .trim_start_matches(['"', '“']);
    if letters(lead).is_empty() {
        return Some(speech);
    }
    match after(lead, speech) {
        // The lead's own last marks are there already.
        Some(rest) => {
            let marks = &lead[lead.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
            Some(if marks.is_empty() {
                rest
            } else {
                rest.trim_start_matches(|c: char| c.is_ascii_punctuation() && c != '"')
            })
        }
        None => (continues && !undecided(lead, speech)).then_some(text),
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What follows the letters of `start` in `text`, whatever the case and the marks between them.
fn after<'a>(start: &str, text: &'a str) -> Option<&'a str> {
    start.chars().filter(|c| c.is_alphanumeric()).try_fold(text, |rest, wanted| {
        let rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        rest.strip_prefix(|c: char| c.to_lowercase().eq(wanted.to_lowercase()))
    })
}

#[cfg(test)]
mod tests {
    use super::continuation;

    #[test]
    fn the_opening_is_taken_off_however_it_was_repeated() {
        for (opening, text, continues, expected) in [
            ("Brenna: \"", "Brenna: \"Aye.\"", false, Some("Aye.\"")),
            ("Brenna: \"", "**Brenna:** “Aye.", false, Some("Aye.")),
            ("Brenna: \"", "Brenna is my name.", false, Some("Brenna is my name.")),
            ("Brenna: \"", "Bren", false, None),
            ("Brenna: \"I don't know", "\"I don’t know who.", false, Some(" who.")),
            ("Brenna: \"I don't know", "King Bob.", false, None),
            ("Brenna: \"I don't know", " who.", true, Some(" who.")),
            ("Brenna: \"I don't know", "Brenna: \"I don't know who.", true, Some(" who.")),
            ("Brenna: \"I don't know", "Brenna: \"I do", true, None),
            ("Brenna: \"Yes,", "Yes! Ten gold.", false, Some(" Ten gold.")),
            ("Fact:", "Fact: Ada keeps bees.", false, Some("Ada keeps bees.")),
            ("So Ada", "So Ada is brave.", false, Some(" is brave.")),
            ("", "Aye.", false, Some("Aye.")),
        ] {
            assert_eq!(continuation(opening, text, continues, false), expected, "{opening} {text}");
        }
    }
}
