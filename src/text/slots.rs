//! `{slots}` and `*cues*` in written lines.

/// What stands between each `open` and the next `close`.
pub fn enclosed(text: &str, open: char, close: char) -> Vec<&str> {
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some((inside, after)) =
        rest.split_once(open).and_then(|(_, from)| from.split_once(close))
    {
        found.push(inside);
        rest = after;
    }
    found
}

/// Fills slots in one pass, so that a value which looks like a slot stays text.
pub fn filled(line: &str, value: impl Fn(&str) -> String) -> String {
    let mut parts = line.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| match part.split_once('}') {
        Some((slot, rest)) => text + &value(slot) + rest,
        None => text + "{" + part,
    })
}
