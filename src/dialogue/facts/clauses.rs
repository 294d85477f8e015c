//! Cuts a line into clauses that each say one thing, without the chatter around them.

use crate::text::{
    english::{
        AUXILIARIES, DETERMINERS, MODALS, QUESTION_WORDS, VERBS, is_capitalised, is_word, listed,
        listed_in, tokens,
    },
    sentences, verb_place,
};

/// Openings that say nothing, longest first where one begins another.
const OPENERS: &[&str] = &[
    "hey there",
    "hang on",
    "hold on",
    "between you and me",
    "guess what",
    "by the way",
    "you know what",
    "you should know that",
    "you should know",
    "to be honest",
    "just so you know",
    "please remember that",
    "remember that",
    "do not forget that",
    "I must tell you that",
    "I ought to tell you",
    "I should tell you",
    "I have to tell you",
    "that reminds me",
    "I forgot to say",
    "the thing is",
    "truth is",
    "I hear that",
    "I heard that",
    "they say that",
    "they say",
    "I promise that",
    "let me tell you",
    "good morning",
    "good evening",
    "good afternoon",
    "good day",
    "well met",
    "hello there",
    "hi there",
    "thank you",
    "excuse me",
    "in fact",
    "of course",
    "hello",
    "hi",
    "hey",
    "greetings",
    "oh",
    "ah",
    "um",
    "and",
    "but",
    "so",
    "also",
    "anyway",
    "actually",
    "yeah",
    "btw",
    "then",
];
/// Questions in form only, which tell what follows them.
const TELLINGS: [&str; 5] =
    ["did you know", "did I mention", "did I tell you", "have I told you", "have I mentioned"];
const ORDERS: &str = "please do be mind hold pass put turn stand drop hand describe answer explain respond act imagine";
/// These are chatter only when a comma sets them off.
const ASIDES: &str = "well yes no aye nay okay ok right sure look listen remember please sorry thanks alas now friend sir madam \
    anyway indeed dear lad too though really honestly again unfortunately sadly besides";
const SUBORDINATORS: &str =
    "if when whenever because although though unless once since after before while until";

#[derive(Debug)]
pub struct Clause {
    pub tokens: Vec<String>,
    pub is_question: bool,
}

pub fn clauses(line: &str, listener: &str) -> Vec<Clause> {
    let mut found = Vec::new();
    // A sentence in brackets is an action or an aside to the game.
    for sentence in sentences(&spoken(line))
        .into_iter()
        .filter(|sentence| !(sentence.starts_with('(') && sentence.ends_with(')')))
    {
        let all = tokens(sentence);
        // "Who taught you, if I may ask?"
        let aside = (1..all.len()).find(|&at| {
            all[at - 1] == ","
                && all[at] == "if"
                && all[at..].iter().any(|word| listed("ask asking", word))
        });
        let mut rest = trimmed(&all[..aside.unwrap_or(all.len())], listener);
        let told =
            TELLINGS.iter().find_map(|phrase| starts_with(rest, phrase)).map(|len| &rest[len..]);
        let told = told
            .map(|told| &told[starts_with(told, "that").unwrap_or(0)..])
            .filter(|told| verb_place(told).is_some());
        rest = told.unwrap_or(rest);
        while !rest.is_empty() {
            let (clause, after) = rest
                .split_at((2..rest.len()).find(|&at| breaks_at(rest, at)).unwrap_or(rest.len()));
            let clause = trimmed(clause, listener);
            rest = trimmed(after, listener);
            if !clause.is_empty() {
                let is_question = opens_question(clause)
                    || (rest.is_empty() && told.is_none() && sentence.contains(['?', '？']));
                found.push(Clause { tokens: clause.to_vec(), is_question });
            }
        }
    }
    found
}

/// The line without `*actions*`, `<markup>` and pictures.
fn spoken(line: &str) -> String {
    let mut rest = line;
    let mut kept = String::new();
    while let Some(open) = rest.find(['*', '<']) {
        let closer = if rest[open..].starts_with('*') { '*' } else { '>' };
        let Some(len) = rest[open + 1..].find(closer) else { break };
        let inside = &rest[open + 1..][..len];
        kept.push_str(&rest[..open]);
        // A starred word within a sentence is emphasis.
        let emphasis = closer == '*' && !inside.contains(' ') && !inside.ends_with('s');
        kept.push_str(if emphasis { inside } else { " " });
        rest = &rest[open + len + 2..];
    }
    (kept + rest).replace(|c: char| matches!(c, '\u{2600}'..='\u{27BF}' | '\u{1F000}'..='\u{1FAFF}' | '\u{FE0F}' | '\u{200D}'), "")
}

pub fn starts_with(tokens: &[String], phrase: &str) -> Option<usize> {
    let len = phrase.split(' ').count();
    (tokens.len() >= len
        && phrase.split(' ').zip(tokens).all(|(word, token)| word.eq_ignore_ascii_case(token)))
    .then_some(len)
}

fn trimmed<'a>(mut tokens: &'a [String], listener: &str) -> &'a [String] {
    let is_aside = |word: &str| listed(ASIDES, word) || listed(listener, word);
    loop {
        tokens = match tokens {
            [mark, rest @ ..] if !is_word(mark) && mark != "[" => rest,
            [rest @ .., mark] if !is_word(mark) && !is_closed(rest, mark) => rest,
            [aside, mark, rest @ ..] if is_aside(aside) && listed(", : - —", mark) => rest,
            [that, next, ..] if that == "that" && listed("I my we the", next) => &tokens[1..],
            [aside, next, ..]
                if listed("yes well okay ok aye", aside) && listed("I my we", next) =>
            {
                &tokens[1..]
            }
            // "I am afraid I must go" is manners, not fear.
            [i, am, afraid, rest @ ..]
                if [i, am, afraid] == ["I", "am", "afraid"]
                    && verb_place(rest).is_some()
                    && listed("I my we the", &rest[0]) =>
            {
                rest
            }
            [rest @ .., comma, i, verb]
                if comma == ","
                    && i == "I"
                    && listed("expect think suppose reckon hear swear", verb) =>
            {
                rest
            }
            [rest @ .., comma, not, _] if comma == "," && not == "not" => rest,
            [rest @ .., comma, aside] if comma == "," && is_aside(aside) => rest,
            [rest @ .., comma, you, know]
                if comma == "," && you == "you" && listed("know see", know) =>
            {
                rest
            }
            [rest @ .., by, the, way]
                if (by.as_str(), the.as_str(), way.as_str()) == ("by", "the", "way") =>
            {
                rest
            }
            _ => match OPENERS.iter().find_map(|opener| starts_with(tokens, opener)) {
                Some(len) => &tokens[len..],
                None => return tokens,
            },
        };
    }
}

fn is_closed(before: &[String], mark: &str) -> bool {
    [("(", ")"), ("[", "]"), ("\"", "\""), ("“", "”")]
        .iter()
        .any(|&(open, close)| mark == close && before.iter().any(|token| token == open))
}

pub fn is_order(tokens: &[String]) -> bool {
    tokens.first().is_some_and(|first| listed_in(&[VERBS, ORDERS], first))
}

fn opens_question(tokens: &[String]) -> bool {
    let [first, second, ..] = tokens else { return false };
    let is_helper = |word: &str| listed_in(&[AUXILIARIES, MODALS], word);
    let is_subject = listed_in(&["I you he she it we they there anyone", DETERMINERS], second);
    (is_helper(first)
        && is_subject
        && !(is_capitalised(first) && listed("will may", first) && second == "the"))
        || (listed(QUESTION_WORDS, first)
            && (is_helper(second) || listed("about much many old far long", second)))
}

fn breaks_at(tokens: &[String], at: usize) -> bool {
    let joint = tokens[at].as_str();
    if !listed(", ; : - — and but so", joint) || listed(SUBORDINATORS, &tokens[0]) {
        return false;
    }
    let skip = usize::from(tokens.get(at + 1).is_some_and(|next| listed("and but so", next)));
    let (left, right) = (&tokens[..at], &tokens[at + 1 + skip..]);
    let Some(next) = right.first() else { return false };

    let stands_alone = listed("I we he she they it you", next) && right.len() > 1
        || (listed("my our the his her", next)
            && verb_place(right).is_some_and(|verb| {
                verb < 4 && (joint != "," || skip > 0 || listed("my our", next))
            }));
    let is_pair = joint == "and"
        && listed("I you", next)
        && listed("are were both", &right[1.min(right.len() - 1)])
        && next == "I";
    let adds_order = joint == "," && listed("come tell let please do ask", next);
    (verb_place(left).is_some() || is_order(left))
        && !is_pair
        && (stands_alone || adds_order || opens_question(right))
}
