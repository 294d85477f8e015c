//! Cuts a line into the words that the reader labels, and joins them again.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::sentences;

/// The reader was trained on lines of up to about this many words.
const USUAL_WORDS: usize = 32;
const MOST_WORDS: usize = 64;

/// The same as `WORD` in training/markup.py.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let unspaced = r"\u3040-\u30ff\u3400-\u9fff";
    Regex::new(&format!(r"[{unspaced}]|\d+(?:[.,]\d+)*|[^\W\d_{unspaced}]+(?:'[^\W\d_]+)*|\S"))
        .expect("the pattern is valid")
});

/// A word, and whether it follows the last with no space.
pub type Piece = (String, bool);

/// The words of `line`, in runs of whole sentences that are each read in one pass.
pub fn passes(line: &str) -> Vec<Vec<Piece>> {
    let (line, mut passes) = (line.replace('’', "'"), Vec::<Vec<Piece>>::new());
    for sentence in sentences(&line) {
        let piece = |word: regex::Match<'_>| {
            let is_attached = sentence[..word.start()].ends_with(|c: char| !c.is_whitespace());
            (word.as_str().to_owned(), is_attached)
        };
        let words: Vec<Piece> = WORD.find_iter(sentence).map(piece).collect();
        match passes.last_mut().filter(|pass| pass.len() + words.len() <= USUAL_WORDS) {
            Some(pass) => pass.extend(words),
            None => passes.extend(words.chunks(MOST_WORDS).map(<[Piece]>::to_vec)),
        }
    }
    passes
}

/// Whether most letters are of another script than Latin.
pub fn is_other_script(line: &str) -> bool {
    let is_latin = |c: &char| *c <= '\u{024F}' || ('\u{1E00}'..='\u{1EFF}').contains(c);
    let (latin, other): (Vec<char>, Vec<char>) =
        line.chars().filter(|c| c.is_alphabetic()).partition(is_latin);
    other.len() > latin.len()
}
