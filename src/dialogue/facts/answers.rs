//! Makes one sentence of a question and its bare answer: "Where are you from?" "Harrowgate."

use crate::text::english::{
    AUXILIARIES, DETERMINERS, MODALS, PREPOSITIONS, QUESTION_WORDS, VERBS, is_capitalised,
    is_grammar, is_past, is_word, listed, listed_in, number, past, third_person,
};

fn owned(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// The question's words as the one who answers would say them.
fn turned(question: &[String]) -> Vec<String> {
    let turn = |(at, word): (usize, &String)| {
        let is_subject = at > 0 && listed_in(&[AUXILIARIES, MODALS], &question[at - 1]);
        match word.to_lowercase().as_str() {
            "you" => if is_subject { "I" } else { "me" }.into(),
            "your" => "my".into(),
            "i" | "me" => "you".into(),
            "my" => "your".into(),
            _ => word.clone(),
        }
    };
    question
        .iter()
        .enumerate()
        .filter(|(_, word)| is_word(word) && !listed("just now exactly again then", word))
        .map(turn)
        .collect()
}

/// How many words the subject of "does your father do" takes after "does".
fn subject_len(rest: &[String]) -> usize {
    let start = usize::from(rest.first().is_some_and(|first| listed(DETERMINERS, first)));
    let is_verb = |at: &usize| listed_in(&[VERBS, "do cost"], &rest[*at]) && rest[*at - 1] != "'s";
    if listed("I you someone", &rest[0]) {
        1
    } else {
        (start + 1..rest.len()).find(is_verb).unwrap_or((start + 1).min(rest.len()))
    }
}

/// "My cat, Thimble", with or without "That is" before it, as a statement of the name.
pub fn naming(said: &[String]) -> Option<Vec<String>> {
    let said = match said {
        [that, is, rest @ ..] if listed("that this", that) && is == "is" => rest,
        _ => said,
    };
    let [thing @ .., comma, name] = said else { return None };
    let is_thing = thing.len() <= 3 && thing.first().is_some_and(|my| listed("my our", my));
    (is_thing && comma == "," && is_capitalised(name))
        .then(|| [thing, &owned("is called"), std::slice::from_ref(name)].concat())
}

/// `topic` is what was last mentioned, for "Name?" and "How old?". The result is in the answerer's voice.
pub fn joined_up(
    question: &[String],
    answer: &[String],
    topic: Option<&[String]>,
) -> Option<Vec<String>> {
    if let Some(named) = naming(answer) {
        return Some(named);
    }
    let (question, mut answer) = (turned(question), answer.to_vec());
    let word = |at: usize| question.get(at).map_or("", String::as_str);
    let asks = |phrase: &str| phrase.split(' ').enumerate().all(|(at, own)| listed(own, word(at)));
    let is_name = answer.len() <= 3
        && !is_grammar(&answer[0])
        && number(&answer[0]).is_none()
        && (asks("who")
            || asks("where")
            || asks("which")
            || asks("when")
            || question.iter().any(|word| listed("name called", word)));
    if !is_name {
        answer[0] = answer[0].to_lowercase();
    }
    let age = owned(if answer.len() == 1 { "years old" } else { "" });
    if question.len() == 2 && listed("name", word(1)) && !is_grammar(word(0)) {
        return Some(
            [&owned(&format!("my {} name is", word(0).to_lowercase())), &answer[..]].concat(),
        );
    }
    if question.len() <= 2 {
        let link = if question.iter().any(|word| listed("name called", word)) {
            "is called"
        } else {
            Some("is").filter(|_| asks("how old"))?
        };
        return Some(
            [topic?, &owned(link), &answer, &age[..if link == "is" { age.len() } else { 0 }]]
                .concat(),
        );
    }
    let helper = (0..4).find(|&at| listed_in(&[AUXILIARIES, MODALS], word(at)));
    if listed("who what", word(0))
        && helper.is_none()
        && (is_past(word(1)) || word(1).ends_with('s'))
    {
        return Some([&answer[..], &question[1..]].concat());
    }
    let helper = helper.filter(|at| {
        !listed("would could should might shall", word(*at)) && at + 1 < question.len()
    })?;
    let rest = &question[helper + 1..];
    let is_open = listed(QUESTION_WORDS, word(0)) && helper > 0;
    if listed("that this it there", &rest[0])
        || !(is_open || rest.iter().any(|word| listed("anything anyone", word)))
    {
        return None;
    }
    let is_being = listed("am is are was were", word(helper));
    if is_being && rest.iter().any(|word| listed("who that which", word)) {
        return Some([rest, &owned(&word(helper).to_lowercase()), &answer].concat());
    }
    let len = if is_being && !listed("I you", &rest[0]) {
        let start = 1 + usize::from(listed(DETERMINERS, &rest[0]) && rest.len() > 1);
        start
            + rest[start..]
                .iter()
                .take_while(|word| {
                    (!is_grammar(word) || *word == "'s")
                        && !is_past(word)
                        && !word.ends_with("ing")
                        && *word != "born"
                })
                .count()
    } else {
        subject_len(rest)
    };
    let (subject, mut predicate) = (&rest[..len], rest[len..].to_vec());
    predicate.retain(|word| !listed("anything anyone", word));
    match (word(helper).to_lowercase().as_str(), predicate.first().cloned()) {
        ("do" | "does", Some(verb)) if verb == "do" => predicate = owned("is"),
        ("do", Some(_)) => {}
        ("does", Some(verb)) => predicate[0] = third_person(&verb),
        ("did", Some(verb)) => predicate[0] = past(&verb),
        ("do" | "does" | "did", None) => return None,
        (helper, _) => predicate.insert(0, helper.into()),
    }
    let is_linked = predicate.last().is_some_and(|last| listed(PREPOSITIONS, last))
        || listed(PREPOSITIONS, &answer[0]);
    if predicate.last().is_some_and(|last| last.eq_ignore_ascii_case(&answer[0])) {
        predicate.pop();
    }
    let moves =
        predicate.iter().any(|word| listed("going headed heading went go travelling bound", word));
    let link = match () {
        () if asks("where") && !is_linked => {
            if moves {
                "to"
            } else {
                "in"
            }
        }
        () if asks("why") => return None,
        () => "",
    };
    let counted = if asks("how many") && answer.len() == 1 { &question[2..helper] } else { &[] };
    Some(
        [
            subject,
            &predicate,
            &owned(link),
            &answer,
            counted,
            &age[..if asks("how old") { age.len() } else { 0 }],
        ]
        .concat(),
    )
}
