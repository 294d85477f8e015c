//! Where sentences end.

const ABBREVIATIONS: &str =
    "dr mr mrs ms st mt sr jr prof capt sgt lt col gen rev fr vs approx lb lbs oz ft e.g i.e";

pub fn is_terminator(c: char) -> bool {
    ".!?…。！？".contains(c)
}

/// Whether `c` is of a script that puts no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF9F}')
}

/// Whether a full stop after `text` would close a title or an initial, and not a sentence.
pub fn ends_in_abbreviation(text: &str) -> bool {
    let word = text
        .rsplit(|c: char| !c.is_alphanumeric() && c != '.' && c != '\'')
        .next()
        .unwrap_or_default();
    let is_initial = word.len() == 1 && word != "I" && word.starts_with(char::is_uppercase);
    is_initial || ABBREVIATIONS.split(' ').any(|short| short.eq_ignore_ascii_case(word))
}

/// Whether `sentence` has come to its end.
pub fn is_finished(sentence: &str) -> bool {
    let rest = sentence.trim_end_matches(['"', '\'', ')']).strip_suffix(is_terminator);
    rest.is_some_and(|rest| !ends_in_abbreviation(rest))
}

pub fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (at, c) in text.char_indices().filter(|&(_, c)| is_terminator(c)) {
        let after = text[at + c.len_utf8()..].trim_start_matches(['"', '”', '’', ')', '」']);
        let breaks = after.chars().next().is_none_or(|next| {
            !is_terminator(next) && (next == ' ' || is_unspaced(next) || is_unspaced(c))
        });
        if at >= start && breaks && !(c == '.' && ends_in_abbreviation(&text[..at])) {
            let end = text.len() - after.len();
            found.push(text[start..end].trim());
            start = end;
        }
    }
    found.push(text[start..].trim());
    found.retain(|sentence| !sentence.is_empty());
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn titles_and_decimals_do_not_end_a_sentence() {
        assert_eq!(
            super::sentences("Ask Dr. Hale. It is 2.5 miles off?! He said \"go.\" はい。そう"),
            ["Ask Dr. Hale.", "It is 2.5 miles off?!", "He said \"go.\"", "はい。", "そう"]
        );
    }
}
