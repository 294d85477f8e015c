//! Text from outside, made safe to store, prompt with and print.

use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

/// `text` on one line, with single spaces and nothing that can steer a terminal.
pub fn one_line(text: &str) -> String {
    let steers = |c: char| matches!(c, '\u{FEFF}' | '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let kept: String = without_colours(text)
        .chars()
        .filter(|&c| c.is_whitespace() || !(c.is_control() || steers(c)))
        .collect();
    kept.split_whitespace().collect::<Vec<&str>>().join(" ")
}

/// Removes whole `ESC [ … m` sequences and their like, as text pasted from a terminal has.
fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default();
    let after_code =
        |part| str::trim_start_matches(part, |c: char| c.is_ascii_digit() || ";?".contains(c));
    parts.map(after_code).fold(first.to_owned(), |kept, rest| {
        kept + rest.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest)
    })
}

/// [`one_line`], refused if it is blank or longer than `limit` characters.
pub fn checked(what: &str, text: &str, limit: usize) -> Result<String> {
    if text.trim().chars().nth(limit).is_some() {
        return Err(Error::input(format!(
            "{what} is over the limit of {limit} characters; shorten it"
        )));
    }
    Some(one_line(text))
        .filter(|text| !text.is_empty())
        .ok_or_else(|| Error::input(format!("{what} is blank; write something")))
}

/// An accent can be one character with its letter, or a second one. A name is the same either way.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// A parser's message, with Rust's names for numbers put in plain words.
pub fn in_plain_words(message: &str) -> String {
    let plain = [
        ("u8", "a whole number from 1 to 10"),
        ("u32|u64|usize", "a whole number from 0"),
        ("i32|i64", "a whole number"),
        ("f32|f64", "a number"),
    ];
    let pairs = plain
        .into_iter()
        .flat_map(|(kinds, words)| kinds.split('|').map(move |kind| (kind, words)));
    pairs.fold(one_line(message), |text, (kind, words)| {
        text.replace(&format!("expected {kind}"), &format!("expected {words}"))
    })
}

/// Decodes UTF-8, or UTF-16 with its byte order mark, and makes every line end in `\n`.
/// The error is the number of the first line that is neither.
pub fn decode(bytes: &[u8]) -> std::result::Result<String, usize> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| 1usize)
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes)
            .map_err(|fault| {
                1 + bytes[..fault.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count()
            })?
            .to_owned(),
    };
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// The length of `text` without its spaces, which callers may have joined in another way.
pub fn marks(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).count()
}

/// The start of `text` that has `count` [`marks`].
pub fn first_marks(text: &str, count: usize) -> &str {
    let next = text.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(count);
    next.map_or(text, |(at, _)| text[..at].trim_end())
}

/// The choice that `given` is most likely a slip for.
pub fn nearest<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given: String = given.to_lowercase().chars().take(64).collect();
    let likeness = |choice: &'a str| {
        let one_slip = strsim::damerau_levenshtein(&given, choice) <= 1;
        (if one_slip { 1.0 } else { strsim::jaro_winkler(&given, choice) }, choice)
    };
    choices
        .into_iter()
        .map(likeness)
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, choice)| choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_codes_and_line_breaks_do_not_survive() {
        assert_eq!(one_line("\u{FEFF} a\u{1b}[2J\r\nBrenna:\u{202E}\0  b 👨‍👩‍👧 "), "a Brenna: b 👨‍👩‍👧");
    }

    #[test]
    fn files_read_alike_however_they_were_saved() {
        let wide: Vec<u8> = "\u{FEFF}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\nb".as_bytes(), "\u{FEFF}é\r\nb".as_bytes(), "é\rb".as_bytes(), &wide] {
            assert_eq!(decode(bytes).unwrap(), "é\nb");
        }
        assert_eq!(decode(b"a\ncaf\xE9"), Err(2));
    }
}
