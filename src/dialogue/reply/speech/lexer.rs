//! Splits generated text into tokens that more text cannot change.

use crate::text::{english::listed, is_unspaced};

/// Parts of a name that do not name anyone alone.
const TITLES: &str = "the old young little big mad captain sergeant sir lady lord master mistress brother sister mother \
    father doctor king queen prince princess saint von van";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    NpcName,
    PlayerName,
    Mark(char),
    Space,
    Newline,
    /// Past the last token of a text that has ended.
    End,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

/// The names of the two who are talking, longest first.
#[derive(Debug, Clone)]
pub struct Cast(Vec<(String, Kind)>);

impl Cast {
    pub fn new(npc: &str, player_names: &[&str]) -> Self {
        let mut names = Vec::new();
        for (name, kind) in
            player_names.iter().map(|&name| (name, Kind::PlayerName)).chain([(npc, Kind::NpcName)])
        {
            let parts = name.split(|c: char| !c.is_alphanumeric());
            let parts = parts.filter(|part| {
                part.len() > 2 && part.starts_with(char::is_uppercase) && !listed(TITLES, part)
            });
            names.extend(parts.chain([name]).map(|name| (name.to_lowercase(), kind)));
        }
        names.retain(|(name, _)| name.contains(char::is_alphanumeric));
        names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        Self(names)
    }

    pub fn has_name_beginning(&self, start: &str) -> bool {
        let start = start.to_lowercase();
        self.0.iter().any(|(name, _)| name.starts_with(&start) || start.starts_with(name))
    }
}

/// The settled tokens, and the rest of the text, which is empty if it has `ended`.
pub fn lex<'a>(mut text: &'a str, cast: &Cast, ended: bool) -> (Vec<Token<'a>>, &'a str) {
    let mut tokens = Vec::new();
    while let Some((kind, len)) = next(text, cast, ended) {
        tokens.push(Token { kind, text: &text[..len] });
        text = &text[len..];
    }
    (tokens, text)
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

fn next(text: &str, cast: &Cast, ended: bool) -> Option<(Kind, usize)> {
    let first = text.chars().next()?;
    for (name, kind) in &cast.0 {
        let len: usize = text.chars().take(name.chars().count()).map(char::len_utf8).sum();
        let (head, after) = (text[..len].to_lowercase(), text[len..].chars().next());
        if after.is_none() && !ended && name.starts_with(&head) {
            return None;
        }
        if head == *name && !after.is_some_and(in_word) {
            return Some((*kind, len));
        }
    }
    let kind = match first {
        '\n' => Kind::Newline,
        _ if first.is_whitespace() || first.is_control() => Kind::Space,
        _ if in_word(first) => {
            let len = text.find(|c: char| !in_word(c)).or(ended.then_some(text.len()))?;
            return Some((Kind::Word, len));
        }
        _ if first.is_alphanumeric() => Kind::Word,
        _ => Kind::Mark(first),
    };
    Some((kind, first.len_utf8()))
}
