//! A card's free text as plain sentences: macros expanded, and long passages divided.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::{english::capitalised, is_finished, one_line, sentences};

/// A passage that is recalled well, and fits beside a line.
const PASSAGE_CHARS: usize = 300;
/// Below this, a sentence says too little to stand alone.
const SCRAP_CHARS: usize = 30;
const MACRO_DEPTH: usize = 4;

static MACRO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\{\{([^{}]*)\}\}|<(bot|char|user|start)>").expect("the tests use the pattern")
});
/// Stand for the two names while other macros are expanded, so that a name is never read as one.
const NAMES: [char; 2] = ['\u{E001}', '\u{E002}'];

/// `text` with its macros replaced, and whether it names the player. Unknown macros leave nothing.
pub fn expanded(text: &str, npc: &str, player: &str) -> (String, bool) {
    let value = |found: &Captures<'_>| {
        let inside = found.get(1).or(found.get(2)).map_or("", |inside| inside.as_str());
        let (name, arguments) = inside.split_once(':').unwrap_or((inside, ""));
        match name.trim().to_lowercase().as_str() {
            "char" | "bot" => NAMES[0].into(),
            "user" => NAMES[1].into(),
            // A persona is the same at each load, so a choice takes its first.
            "random" | "pick" => arguments
                .split([',', ':'])
                .find(|part| !part.is_empty())
                .unwrap_or_default()
                .to_owned(),
            _ => String::new(),
        }
    };
    let text = (0..MACRO_DEPTH)
        .fold(text.replace(NAMES, ""), |text, _| MACRO.replace_all(&text, value).into_owned());
    let names_player = text.contains(NAMES[1]);
    let parts = text.split(NAMES[1]).map(|part| part.replace(NAMES[0], npc));
    (Vec::from_iter(parts).join(player), names_player)
}

/// Sentences and list items, none much longer than a passage.
pub fn passages(text: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    // Lines that begin with `@@` are a lorebook's decorators.
    for line in text.lines().filter(|line| !line.trim_start().starts_with("@@")) {
        let line = one_line(&line.replace(['*', '[', ']', '{', '}'], " "));
        let line =
            line.trim_start_matches(['-', '#', '•', ' ']).replace(" ,", ",").replace(" .", ".");
        let start = found.len();
        for part in sentences(&line)
            .into_iter()
            .flat_map(divided)
            .filter(|part| part.contains(char::is_alphanumeric))
        {
            match found[start..]
                .last_mut()
                .filter(|last| last.len() < SCRAP_CHARS || part.len() < SCRAP_CHARS / 2)
            {
                Some(last) if last.len() < PASSAGE_CHARS => *last += &format!(" {part}"),
                _ => found.push(capitalised(part)),
            }
        }
    }
    let closed = |passage: String| {
        if is_finished(&passage) {
            passage
        } else {
            format!("{}.", passage.trim_end_matches([',', ';', ':', '.']))
        }
    };
    found.into_iter().map(closed).collect()
}

/// Breaks an overlong sentence at a semicolon, a comma, a space or, failing those, anywhere.
fn divided(mut sentence: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some((limit, _)) = sentence.char_indices().nth(PASSAGE_CHARS) {
        let gap = [';', ',', ' ']
            .iter()
            .find_map(|gap| sentence[..limit].rfind(*gap).filter(|at| *at > limit / 3));
        let (part, rest) = sentence.split_at(gap.map_or(limit, |at| at + 1));
        parts.push(part.trim());
        sentence = rest.trim_start();
    }
    parts.push(sentence);
    parts
}

/// The words that are spoken in an opening scene: what is quoted, or else what is no `*action*`.
pub fn spoken(scene: &str) -> String {
    let scene = scene.replace(['“', '”', '「', '」'], "\"").replace("**", "");
    let quotes = Vec::from_iter(scene.split('"').skip(1).step_by(2).map(str::trim));
    if scene.matches('"').count() < 2 {
        return one_line(&Vec::from_iter(scene.split('*').step_by(2)).join(" "));
    }
    // In `"Come in," she says.` the comma ends the sentence, unless the next quote goes on with it.
    let close = |(at, quote): (usize, &&str)| match quote.strip_suffix(',') {
        Some(rest)
            if quotes.get(at + 1).is_none_or(|next| !next.starts_with(char::is_lowercase)) =>
        {
            format!("{rest}.")
        }
        _ => quote.to_string(),
    };
    one_line(&Vec::from_iter(quotes.iter().enumerate().map(close)).join(" ").replace('*', ""))
}

/// What the character says in a card's example dialogue. `names` are its name and its nickname.
pub fn example_lines(dialogue: &str, names: [&str; 2], player: &str) -> Vec<String> {
    const LABEL_WORDS: usize = 3;
    // Lines with no speaker go on from the line before, and at first are the character's.
    let (mut turns, mut is_own) = (Vec::<(bool, String)>::new(), None);
    for line in dialogue.lines() {
        let line = expanded(line, names[1], player).0;
        let labelled =
            line.split_once(':').map(|(label, said)| (label.trim_matches(['*', ' ']), said));
        match labelled
            .filter(|(label, _)| label.split(' ').count() <= LABEL_WORDS || names.contains(label))
        {
            Some((label, said)) if !label.contains(['"', '“']) => {
                let is_name = |name: &&str| {
                    name.split(' ').chain([*name]).any(|part| part.eq_ignore_ascii_case(label))
                };
                turns.push((*is_own.insert(names.iter().any(is_name)), said.into()));
            }
            _ => match turns.last_mut().filter(|_| is_own.is_some()) {
                Some((_, said)) => *said += &format!(" {line}"),
                None => turns.push((true, line)),
            },
        }
    }
    let own = turns.into_iter().filter(|(is_own, _)| *is_own).map(|(_, said)| spoken(&said));
    own.filter(|said| said.contains(char::is_alphanumeric)).collect()
}
