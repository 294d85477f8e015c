//! Numbers as people write them: "12", "twenty five", "half a dozen", "minus three".

use super::english::{listed, number};

const SCALES: [(&str, f64); 7] = [
    ("dozen", 12.0),
    ("score", 20.0),
    ("hundred", 1e2),
    ("thousand", 1e3),
    ("million", 1e6),
    ("billion", 1e9),
    ("trillion", 1e12),
];

fn scale(word: &str) -> Option<f64> {
    SCALES
        .iter()
        .find(|(name, _)| word.strip_suffix('s').unwrap_or(word) == *name)
        .map(|(_, by)| *by)
}

fn simple(word: &str) -> Option<f64> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return word.replace(',', "").parse().ok();
    }
    word.split('-').map(|part| number(part).map(|value| value as f64)).sum()
}

/// The number that lower-case `words` begin with, and how many words it takes.
pub fn leading_number(words: &[impl AsRef<str>]) -> Option<(f64, usize)> {
    let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
    match (word(0), word(1), word(2)) {
        ("minus" | "negative", ..) => {
            // Only one sign is read, so that no run of them can go deep.
            let rest = words.get(1..).filter(|_| !listed("minus negative", word(1)))?;
            return leading_number(rest).map(|(value, len)| (-value, len + 1));
        }
        ("half", "a", "dozen") | ("a", "half", "dozen") => return Some((6.0, 3)),
        ("half", "dozen", _) => return Some((6.0, 2)),
        ("a", "couple" | "brace", _) => return Some((2.0, 2)),
        ("couple", ..) => return Some((2.0, 1)),
        _ => {}
    }
    let (mut value, mut len) = match simple(word(0)) {
        Some(value) => (value, 1),
        None if word(0) == "a" => (scale(word(1))?, 2),
        None => (scale(word(0)).filter(|_| word(0) != "score")?, 1),
    };
    loop {
        let joined = usize::from(word(len) == "and" && value >= 100.0);
        let round = if value % 100.0 == 0.0 {
            100.0
        } else if value % 10.0 == 0.0 {
            10.0
        } else {
            0.0
        };
        let is_spelt = |at: usize| word(at).starts_with(char::is_alphabetic);
        match (scale(word(len)), simple(word(len + joined))) {
            (Some(by), _) => (value, len) = (value * by, len + 1),
            (_, Some(more))
                if value >= 20.0 && more < round && is_spelt(len - 1) && is_spelt(len + joined) =>
            {
                (value, len) = (value + more, len + joined + 1)
            }
            _ => return Some((value, len)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_read_whole() {
        let read = |text: &str| super::leading_number(&text.split(' ').collect::<Vec<_>>());
        assert_eq!(read("twenty five gold"), Some((25.0, 2)));
        assert_eq!(read("forty-two"), Some((42.0, 1)));
        assert_eq!(read("a hundred and ten"), Some((110.0, 4)));
        assert_eq!(read("two dozen eggs"), Some((24.0, 2)));
        assert_eq!(read("half a dozen"), Some((6.0, 3)));
        assert_eq!(read("minus 3"), Some((-3.0, 2)));
        assert_eq!(read("1,000 two"), Some((1000.0, 1)));
        assert_eq!(read("a sword"), None);
    }
}
