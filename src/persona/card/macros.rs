//! A card's `{{macros}}`.
//!
//! A save knows a memory by its text, so whatever is left to chance falls the same way at each load.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use sha2::{Digest, Sha256};
use unicode_normalization::char::is_combining_mark;

/// A macro inside more than so many others leaves nothing.
const MAX_DEPTH: usize = 16;
const MAX_DICE: u64 = 100;
/// Stand for the NPC's name and the player's, and for each backwards, while macros are expanded,
/// so that a name is never read as one.
const NAMES: [char; 4] = ['\u{E001}', '\u{E002}', '\u{E003}', '\u{E004}'];

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\{{2,}|\}\}|<(bot|char|user|start)>").expect("the tests use the pattern")
});
static DICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:([0-9]*)[dD])?([0-9]+)([+-][0-9]+)?$").expect("the tests use the pattern")
});

/// `text` with its macros replaced, and whether it names the player. Unknown macros leave nothing.
pub fn expanded(text: &str, npc: &str, player: &str) -> (String, bool) {
    let (text, mut whole) = (expand(text).0, String::new());
    let names = [npc.into(), player.into(), reversed(npc), reversed(player)];
    for letter in text.chars() {
        match NAMES.iter().position(|name| *name == letter) {
            Some(at) => whole += &names[at],
            None => whole.push(letter),
        }
    }
    (whole, text.contains([NAMES[1], NAMES[3]]))
}

pub fn unknown_macros(text: &str) -> BTreeSet<String> {
    expand(text).1
}

/// Works from the innermost macro outwards, in one pass.
fn expand(text: &str) -> (String, BTreeSet<String>) {
    let text = text.replace(NAMES, "");
    let seed = LazyLock::new(|| Sha256::new_with_prefix(&text));
    let (mut done, mut unknown, mut open, mut read) = (String::new(), BTreeSet::new(), vec![], 0);
    for found in MARK.find_iter(&text) {
        done += &text[read..found.start()];
        read = found.end();
        let inside = match found.as_str() {
            "}}" => match open.pop() {
                Some(start) => done.split_off(start),
                None => continue,
            },
            braces if braces.starts_with('{') => {
                done += &braces[..braces.len() % 2];
                open.extend(std::iter::repeat_n(done.len(), braces.len() / 2));
                continue;
            }
            tag => tag.trim_matches(['<', '>']).to_owned(),
        };
        let inside = inside.trim_start();
        let end = inside.find(|c: char| c == ':' || c.is_whitespace()).unwrap_or(inside.len());
        let (name, rest) = (inside[..end].to_lowercase(), inside[end..].trim_start());
        let chance = |die: u64| {
            let place = [read as u64, die].map(u64::to_le_bytes).concat();
            let hash = Sha256::clone(&seed).chain_update(place).finalize();
            hash[..8].iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
        };
        match (open.len() <= MAX_DEPTH).then(|| value(&name, rest, chance)).flatten() {
            Some(value) => done += &value,
            None => drop(unknown.insert(format!("{{{{{}}}}}", name.replace(NAMES, "")))),
        }
    }
    (done + &text[read..], unknown)
}

/// `rest` is all that follows the name, with its colons.
fn value(name: &str, rest: &str, chance: impl Fn(u64) -> u64) -> Option<String> {
    let argument = rest.strip_prefix("::").or(rest.strip_prefix(':')).unwrap_or(rest);
    Some(match name {
        "char" | "bot" => NAMES[0].into(),
        "user" => NAMES[1].into(),
        "random" | "pick" => first_choice(argument),
        "roll" => rolled(argument, chance)?.to_string(),
        "reverse" => reversed(argument),
        "newline" => "\n".into(),
        "comment" | "hidden_key" | "start" => String::new(),
        _ if name.starts_with("//") => String::new(),
        _ => return None,
    })
}

/// Choices are parted by commas, of which `\,` is none, or by `::` as some editors write them.
fn first_choice(choices: &str) -> String {
    let comma =
        choices.match_indices(',').map(|(at, _)| at).find(|at| !choices[..*at].ends_with('\\'));
    choices[..choices.find("::").or(comma).unwrap_or(choices.len())].replace("\\,", ",")
}

/// For `6`, `d6` or `2d6+1`.
fn rolled(dice: &str, chance: impl Fn(u64) -> u64) -> Option<i64> {
    let dice = dice.replace(' ', "");
    let parts = DICE.captures(&dice)?;
    let part = |at| parts.get(at).map(|part| part.as_str()).filter(|part| !part.is_empty());
    let count = part(1).unwrap_or("1").parse().ok().filter(|count| *count <= MAX_DICE)?;
    let sides = part(2)?.parse::<u32>().ok().filter(|sides| *sides > 0)?;
    let sum: u64 = (0..count).map(|die| 1 + chance(die) % u64::from(sides)).sum();
    (sum as i64).checked_add(part(3).unwrap_or("0").parse().ok()?)
}

/// Accents stay on their letters.
fn reversed(text: &str) -> String {
    let turned = |letter: char| match NAMES.iter().position(|name| *name == letter) {
        Some(at) => NAMES[(at + 2) % NAMES.len()],
        None => letter,
    };
    let letters = Vec::from_iter(text.chars().map(turned));
    letters.chunk_by(|_, next| is_combining_mark(*next)).rev().flatten().collect()
}
