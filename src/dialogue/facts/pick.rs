//! Picks the statements in a talk that are worth a memory.

use super::{
    answers::joined_up,
    excerpt::{Excerpt, Thread, has_third_person},
    references::Referents,
};
use crate::{
    Reading, Result,
    model::Models,
    store::{Line, LineId, Side},
    text::{
        Language,
        english::{MODALS, VERBS, is_grammar, is_past, joined, listed, listed_in, tokens},
        rewrite, sentences,
    },
    understand::{Act, Clause, Role, Weight, Word, read},
};

/// The probability from which a sentence counts as whole. The tuning part of `townsfolk bench understanding` set it.
const WHOLE: f32 = 0.4;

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
    words.drain(..words.iter().take_while(|word| listed("and but so ,", &word.text)).count());
    if let Some(first) = words.first_mut()
        && let Role::After(subject) = first.role
    {
        first.text = format!("{subject} {}", first.text.to_lowercase());
    }
    words
}

pub fn is_whole(sentence: &str, models: &mut Models) -> Result<bool> {
    Ok(read(sentence.trim_end_matches('.'), models)?.wholeness >= WHOLE)
}

/// `words` if they are a whole statement, or are one after "I" or "I am".
fn whole(words: &[Word], models: &mut Models) -> Result<Option<Vec<Word>>> {
    if is_whole(&Word::joined(words), models)? {
        return Ok(Some(words.to_vec()));
    }
    let first = words[0].text.to_lowercase();
    let subject = if first.ends_with("ing") { "I am" } else { "I" };
    let opens_with_verb =
        first.ends_with("ing") || is_past(&first) || listed_in(&[VERBS, MODALS, "am"], &first);
    let mended =
        [&[Word { text: format!("{subject} {first}"), ..words[0].clone() }], &words[1..]].concat();
    Ok((opens_with_verb && is_whole(&Word::joined(&mended), models)?).then_some(mended))
}

/// The statements in `lines`, each of which has its reading. An introduction is left out, as the
/// name is kept apart.
pub fn statements(
    lines: &[Line],
    readings: &[Reading],
    people: &People<'_>,
    models: &mut Models,
) -> Result<Vec<Statement>> {
    let mut found: Vec<Statement> = Vec::new();
    let (mut referents, mut thread) = (Referents::default(), Thread::default());
    for (at, (line, reading)) in lines.iter().zip(readings).enumerate() {
        let before = at.checked_sub(1).filter(|&before| lines[before].talk == line.talk);
        if before.is_none() {
            (referents, thread) = Default::default();
        }
        let asked = before
            .filter(|&before| lines[before].side != line.side)
            .and_then(|before| readings[before].clauses.last());
        let mut asked = asked.filter(|clause| {
            clause.act.is_question() && !matches!(clause.act, Act::Who | Act::Meta)
                || clause.act == Act::Price
        });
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
            // "I need a rope" and "I will pay you ten" are facts too.
            let is_own_business = (clause.act.is_trade() || clause.act == Act::Give)
                && said.first().is_some_and(|first| first == "I");
            let question = asked
                .take_if(|_| matter > 0 && !matches!(clause.act, Act::Yes | Act::No | Act::Maybe));
            match (clause.act, question) {
                (Act::Retract, _) => {
                    let recent = &lines[at.saturating_sub(2)..=at];
                    found.pop_if(|last| {
                        last.speaker == speaker && recent.iter().any(|line| line.id == last.line)
                    });
                }
                _ if matter == 0 => {}
                (act, question)
                    if (is_own_business || matches!(act, Act::Tell(_)))
                        && (said.len() > 2 || question.is_none()) =>
                {
                    statement.weight =
                        if let Act::Tell(weight) = act { weight } else { Weight::Ordinary };
                    let whole = whole(&words, models)?;
                    statement.draft =
                        whole.as_ref().and_then(|words| referents.resolve(words)).map(third_person);
                    // A broken clause can be completed only from a question.
                    if whole.is_some() || question.is_some() {
                        found.push(Statement {
                            excerpt: statement.draft.is_none().then_some(excerpt),
                            ..statement
                        });
                    }
                }
                (Act::Request, _)
                    if matter > 1 && !is_grammar(&said[0]) && !listed("let", &said[0]) =>
                {
                    let errand = referents.resolve(&words).map(|mut deed| {
                        deed[0].make_ascii_lowercase();
                        format!("{speaker} asked {listener} to {}", third_person(deed))
                    });
                    let errand = errand.map(|draft| Statement {
                        draft: Some(draft),
                        weight: Weight::Major,
                        rewordable: false,
                        ..statement
                    });
                    found.extend(errand);
                }
                (Act::Answer | Act::Tell(_) | Act::Buy, Some(question))
                    if question.act != Act::Social || clause.act == Act::Answer =>
                {
                    let question = tokens(&Word::joined(&question.core()));
                    let sentence = joined_up(&question, &said, referents.topic().as_deref());
                    if let Some(sentence) = sentence.filter(|sentence| !has_third_person(sentence))
                        && is_whole(&joined(&sentence), models)?
                    {
                        statement.draft = Some(third_person(sentence));
                    }
                    statement.question = statement.draft.is_none().then(|| joined(&question) + "?");
                    found.push(Statement {
                        excerpt: statement.draft.is_none().then_some(excerpt),
                        ..statement
                    });
                }
                _ => {}
            }
            referents.note(&words, talkers);
        }
    }
    Ok(found)
}

/// With no model to translate them, statements in another language are kept as they were said.
fn quotations(line: &str, reading: &Reading, blank: &Statement) -> Vec<Statement> {
    const LEAST_LETTERS: usize = 8;
    let mut told = Vec::from_iter(
        reading
            .clauses
            .iter()
            .filter(|clause| matches!(clause.act, Act::Tell(_)))
            .map(Clause::text),
    );
    if reading.language == Language::Other {
        let is_statement = |sentence: &&str| {
            !sentence.ends_with(['?', '？'])
                && sentence.matches(char::is_alphabetic).count() >= LEAST_LETTERS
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
