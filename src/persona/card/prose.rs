//! A card's free text as plain sentences: long passages divided, and speech picked out.

use crate::text::{english::capitalised, is_finished, one_line, sentences};

/// A passage that is recalled well, and fits beside a line.
const PASSAGE_CHARS: usize = 300;
/// Below this, a sentence says too little to stand alone.
const SCRAP_CHARS: usize = 30;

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
pub fn example_lines(dialogue: &str, names: [&str; 2]) -> Vec<String> {
    const LABEL_WORDS: usize = 3;
    // Lines with no speaker go on from the line before, and at first are the character's.
    let (mut turns, mut is_own) = (Vec::<(bool, String)>::new(), None);
    for line in dialogue.lines() {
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
                None => turns.push((true, line.into())),
            },
        }
    }
    let own = turns.into_iter().filter(|(is_own, _)| *is_own).map(|(_, said)| spoken(&said));
    own.filter(|said| said.contains(char::is_alphanumeric)).collect()
}
