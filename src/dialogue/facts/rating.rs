//! How much a fact matters, from its words.

use crate::text::english::{is_capitalised, listed, number, stem, words};

/// Stems of errands, promises and debts.
const PURPOSES: &str = "look search seek need want must promis owe deliv carri bring brought find hunt plan quest errand task \
    mission sent ask will head travel come came swore vow debt save rescu";
/// Stems of life, death, kin and dread.
const WEIGHTY: &str = "die dead death kill murder ill sick wound poison miss vanish stole steal rob attack burn war secret danger \
    marri born sister brother mother father daughter son wife husband child children famili home allerg afraid \
    fear frighten terrifi hate loath";
/// Stems of how someone is just now.
const PASSING: &str = "tire hungri thirsti sleepi bore wet cold breakfast lunch";

pub fn rate(fact: &str, is_hearsay: bool) -> u8 {
    let words = words(fact);
    let has = |list: &str| words.iter().any(|word| listed(list, &stem(word)));
    // The speaker's own name is in every fact, and says nothing of this one.
    let speaker = if is_hearsay { words.last() } else { words.first() };
    let is_exact = words
        .iter()
        .skip(1)
        .any(|word| (is_capitalised(word) && Some(word) != speaker) || number(word).is_some());
    let base = match (has(PURPOSES), has(WEIGHTY)) {
        (true, true) => 8,
        (true, false) | (false, true) => 7,
        (false, false) if has(PASSING) => 3,
        (false, false) => 5,
    };
    base + u8::from(is_exact) - u8::from(is_hearsay)
}
