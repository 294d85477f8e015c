//! Mends a player's typos against an author's own words.

use crate::{error::Result, model_set::Models};

/// The word of `vocabulary` that `typed` is a slip for. A common word is meant as typed: "danger" is no dagger.
pub fn mended<'a>(
    typed: &'a str,
    vocabulary: impl Iterator<Item = &'a String> + Clone,
    models: &mut Models,
) -> Result<String> {
    if typed.len() < 3
        || vocabulary.clone().any(|known| known == typed)
        || models.is_common(typed)?
    {
        return Ok(typed.into());
    }
    let slips = strsim::damerau_levenshtein;
    let near = vocabulary
        .map(|known| (slips(known, typed).min(slips(known, &format!("{typed}s"))), known));
    // Two slips could turn "longsword" into "long bow", were the first letters free.
    let is_slip = |(slips, known): &(usize, &String)| match slips {
        1 => typed.len() > 5 || known.get(..1) == typed.get(..1),
        2 => {
            (typed.len() > 8 && known.get(..2) == typed.get(..2))
                || (typed.len() > 6 && known.get(..3) == typed.get(..3))
        }
        _ => false,
    };
    Ok(near.filter(is_slip).min().map_or(typed, |(_, known)| known).into())
}

/// `line` in lower case, with each of its words mended.
pub fn mended_line(line: &str, vocabulary: &[String], models: &mut Models) -> Result<String> {
    let is_gap = |c: char| !c.is_alphabetic() && c != '\'';
    let mend = |piece: &str| {
        let word = piece.trim_end_matches(is_gap);
        Ok(mended(word, vocabulary.iter(), models)? + &piece[word.len()..])
    };
    line.to_lowercase().split_inclusive(is_gap).map(mend).collect()
}
