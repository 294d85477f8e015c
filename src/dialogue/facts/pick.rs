//! Picks the statements in a talk that are worth a memory.

use super::{
    answers::joined_up,
    excerpt::{Excerpt, Thread},
    references::Referents,
};
use crate::{
    Reading,
    store::{Line, LineId, Side},
    text::{
        Language,
        english::{is_grammar, joined, listed, tokens},
        rewrite, sentences,
    },
    understand::{Act, Clause, Role, Weight, Word},
};

/// What to call the two sides in facts.
pub struct People<'a> {
    pub npc: &'a str,
    pub player: &'a str,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub line: LineId,
    pub speaker: String,
    pub listener: String,
    /// The clause, without its fillers.
    pub said: String,
    /// The question that `said` is a bare answer to.
    pub question: Option<String>,
    /// The fact in the third person, unless it leans on earlier words in a way that is unclear.
    pub draft: Option<String>,
    /// Where there is no draft, the talk up to and with this clause, for a language model to complete.
    pub excerpt: Option<Excerpt>,
    pub weight: Weight,
    /// Whether a summary model may word it.
    pub rewordable: bool,
    /// The NPC said it, so it is no hearsay.
    pub is_own: bool,
}

/// The clause without its fillers, and with a subject that was left out put back.
fn spoken(clause: &Clause) -> Vec<Word> {
    let mut words = clause.core();
    if let Some(first @ Word { role: Role::After(_), .. }) = words.first_mut()
        && let Role::After(subject) = first.role
    {
        first.text = format!("{subject} {}", first.text.to_lowercase());
    }
    words
}

/// The statements in `lines`, each of which has its reading. An introduction is left out, as the
/// name is kept apart.
pub fn statements(lines: &[Line], readings: &[Reading], people: &People<'_>) -> Vec<Statement> {
    let mut found: Vec<Statement> = Vec::new();
    let (mut referents, mut thread) = (Referents::default(), Thread::default());
    for (at, (line, reading)) in lines.iter().zip(readings).enumerate() {
        let before = at.checked_sub(1).filter(|&before| lines[before].talk == line.talk);
        if before.is_none() {
            (referents, thread) = Default::default();
        }
        let asked = before.filter(|&before| lines[before].side != line.side).and_then(|before| readings[before].clauses.last());
        let mut asked = asked.filter(|clause| matches!(clause.act, Act::Ask(_))).map(|clause| tokens(&Word::joined(&clause.core())));
        let talkers @ [speaker, listener] = match line.side {
            Side::Player => [people.player, people.npc],
            Side::Other => [line.speaker.as_str(), people.npc],
            Side::Npc => [people.npc, people.player],
        };
        // A model's own words are recalled or invented, and neither is news.
        if line.side == Side::Npc && !line.authored {
            if let Some(question) = reading.clauses.last().filter(|last| last.act.is_question()) {
                thread.overhear(speaker, listener, &tokens(&Word::joined(&question.core())));
            }
            continue;
        }
        let blank = Statement {
            line: line.id,
            speaker: speaker.into(),
            listener: listener.into(),
            said: String::new(),
            question: None,
            draft: None,
            excerpt: None,
            weight: Weight::Ordinary,
            rewordable: true,
            is_own: line.side == Side::Npc,
        };
        if reading.language != Language::En {
            found.extend(quotations(&line.text, reading, &blank));
            continue;
        }
        for clause in &reading.clauses {
            let words = spoken(clause);
            let said = tokens(&Word::joined(&words));
            let excerpt = thread.follow(talkers, &said, clause.act);
            let mut statement = Statement { said: joined(&said) + ".", ..blank.clone() };
            let third_person = |tokens: Vec<String>| rewrite(&tokens, speaker, listener);
            let matter = said.iter().filter(|word| !is_grammar(word)).count();
            let wants = matches!(clause.act, Act::Need | Act::Buy | Act::Sell) && said.first().is_some_and(|first| first == "I");
            match clause.act {
                Act::Retract => {
                    let recent = &lines[at.saturating_sub(2)..=at];
                    found.pop_if(|last| last.speaker == speaker && recent.iter().any(|line| line.id == last.line));
                }
                act if (wants || matches!(act, Act::Tell(_))) && matter > 0 && said.len() > 2 => {
                    statement.weight = if let Act::Tell(weight) = act { weight } else { Weight::Ordinary };
                    statement.draft = referents.resolve(&words).map(third_person);
                    found.push(Statement { excerpt: statement.draft.is_none().then_some(excerpt), ..statement });
                }
                Act::Request if matter > 1 && line.side != Side::Npc && !is_grammar(&said[0]) && !listed("let", &said[0]) => {
                    let errand = referents.resolve(&words).map(|mut deed| {
                        deed[0].make_ascii_lowercase();
                        format!("{speaker} asked {listener} to {}", third_person(deed))
                    });
                    let errand = errand.map(|draft| Statement { draft: Some(draft), weight: Weight::Major, rewordable: false, ..statement });
                    found.extend(errand);
                }
                Act::Answer if matter > 0 => {
                    if let Some(question) = asked.take() {
                        statement.draft = joined_up(&question, &said, referents.topic().as_deref()).map(third_person);
                        statement.question = statement.draft.is_none().then(|| joined(&question) + "?");
                        found.push(Statement { excerpt: statement.draft.is_none().then_some(excerpt), ..statement });
                    }
                }
                _ => {}
            }
            referents.note(&words, talkers);
        }
    }
    found
}

/// With no model to translate them, statements in another language are kept as they were said.
fn quotations(line: &str, reading: &Reading, blank: &Statement) -> Vec<Statement> {
    const LEAST_LETTERS: usize = 8;
    let mut told = Vec::from_iter(reading.clauses.iter().filter(|clause| matches!(clause.act, Act::Tell(_))).map(Clause::text));
    if reading.language == Language::Other {
        let is_statement = |sentence: &&str| {
            !sentence.ends_with(['?', '？']) && sentence.matches(char::is_alphabetic).count() >= LEAST_LETTERS
        };
        told = sentences(line).into_iter().filter(is_statement).map(str::to_owned).collect();
    }
    let quote = |said: String| Statement {
        draft: Some(format!("{} said \"{}\"", blank.speaker, said.trim_end_matches(['.', '。']))),
        said,
        rewordable: false,
        ..blank.clone()
    };
    told.into_iter().map(quote).collect()
}
