//! Picks the statements in a talk that are worth a memory.

use super::{
    answers::{joined_up, naming},
    excerpt::{Excerpt, Thread, has_third_person},
    promises::promise,
    references::Referents,
};
use crate::{
    error::Result,
    model_set::Models,
    store::{Line, LineId, Side},
    text::{
        Language, People,
        english::{
            MODALS, VERBS, is_capitalised, is_grammar, is_past, is_word, joined, listed, listed_in,
            tokens,
        },
        rewrite, sentences,
    },
    understand::{Act, Clause, Reading, Role, Weight, Word},
};

/// The probability from which a sentence counts as whole. The tuning part of `townsfolk bench understanding` set it.
const WHOLE: f32 = 0.5;
/// A remark that is less sure than this may be a fact.
const SURELY_CHAT: f32 = 0.7;
/// A statement that is less sure than this must name somebody, or be about its speaker.
const SURELY_TOLD: f32 = 0.6;
/// One that is less sure than this is no statement.
const BARELY_TOLD: f32 = 0.35;
/// The longest reply that may be a bare answer, whatever it was read as.
const FRAGMENT_WORDS: usize = 5;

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

impl Statement {
    fn promising(&self, said: &[String], fact: &[String]) -> Self {
        Self {
            said: joined(said) + ".",
            draft: Some(rewrite(fact, &self.speaker, &self.listener)),
            weight: Weight::Major,
            rewordable: false,
            ..self.clone()
        }
    }
}

/// A question that the next line may answer with a fragment.
struct Asked {
    act: Act,
    /// With what its pronouns stood for when it was asked, if that is clear.
    words: Vec<String>,
}

impl Asked {
    fn of(clause: &Clause, referents: &mut Referents) -> Option<Self> {
        let (core, act) = (clause.core(), clause.act);
        // The talkers' own names are kept apart, but "Name?" may be about somebody else.
        let is_asking = if act == Act::Who { core.len() == 1 } else { act.is_question() };
        (is_asking || act == Act::Price).then(|| {
            let words = referents.resolve(&core).unwrap_or_else(|| tokens(&Word::joined(&core)));
            Self { act, words }
        })
    }

    /// The reader sees a line alone, and cannot be sure of a lone word that is in fact an answer.
    fn reply(&self, clause: &Clause) -> Clause {
        let is_lone = clause.words.iter().filter(|word| is_word(&word.text)).count() == 1;
        let is_answer = is_lone
            && clause.sureness < SURELY_CHAT
            && self.act != Act::Social
            && !clause.text().ends_with('?');
        Clause { act: if is_answer { Act::Answer } else { clause.act }, ..clause.clone() }
    }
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

fn is_whole(sentence: &str, models: &mut Models) -> Result<bool> {
    Ok(models.read(sentence.trim_end_matches('.'))?.wholeness >= WHOLE)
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
    let mut open_question: Option<Asked> = None;
    for (at, (line, reading)) in lines.iter().zip(readings).enumerate() {
        let before = at.checked_sub(1).filter(|&before| lines[before].talk == line.talk);
        if before.is_none() {
            (referents, thread) = Default::default();
        }
        let mut asked = open_question
            .take()
            .filter(|_| before.is_some_and(|before| lines[before].side != line.side));
        let talkers @ [speaker, listener] = match line.side {
            Side::Player => [people.player, people.npc],
            Side::Other => [line.speaker.as_str(), people.npc],
            Side::Npc => [people.npc, people.player],
        };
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
        // A model's own words are recalled or invented, and only a promise is news.
        if line.side == Side::Npc && !line.authored {
            for sentence in sentences(&line.text).into_iter().filter(|own| !own.ends_with('?')) {
                let mut said = tokens(sentence.trim_end_matches(['.', '!']));
                // A last ", friend" is no part of the deed.
                if matches!(&said[..], [.., mark, _] if mark == ",") {
                    said.truncate(said.len() - 2);
                }
                found.extend(promise(&said, models)?.map(|fact| blank.promising(&said, &fact)));
            }
            if let Some(question) = reading.clauses.last().filter(|last| last.act.is_question()) {
                thread.overhear(speaker, listener, &tokens(&Word::joined(&question.core())));
                open_question = Asked::of(question, &mut referents);
            }
            continue;
        }
        if reading.language != Language::En {
            found.extend(quotations(&line.text, reading, &blank));
            continue;
        }
        for clause in &reading.clauses {
            let clause =
                &asked.as_ref().map_or_else(|| clause.clone(), |asked| asked.reply(clause));
            let words = spoken(clause);
            let said = tokens(&Word::joined(&words));
            let excerpt = thread.follow(talkers, &said, clause.act);
            let has_matter = said.iter().any(|word| !is_grammar(word));
            let question = asked
                .take_if(|_| has_matter && !matches!(clause.act, Act::Yes | Act::No | Act::Maybe));
            if clause.act == Act::Retract {
                let recent = &lines[at.saturating_sub(2)..=at];
                found.pop_if(|last| {
                    last.speaker == speaker && recent.iter().any(|line| line.id == last.line)
                });
            } else if !clause.act.is_question()
                && let Some(fact) = promise(&said, models)?
            {
                let resolved = referents.resolve(&words);
                let resolved = resolved.map_or(Ok(None), |said| promise(&said, models))?;
                found.push(blank.promising(&said, &resolved.unwrap_or(fact)));
            } else if has_matter {
                let statement = Statement {
                    said: joined(&said) + ".",
                    excerpt: Some(excerpt),
                    ..blank.clone()
                };
                found.extend(pick(clause, question.as_ref(), statement, &mut referents, models)?);
            }
            open_question = Asked::of(clause, &mut referents);
            referents.note(&words, clause.act, talkers);
        }
    }
    Ok(found)
}

/// Fills in `statement`, if `clause` tells something, asks a favour, or answers `question`.
fn pick(
    clause: &Clause,
    question: Option<&Asked>,
    mut statement: Statement,
    referents: &mut Referents,
    models: &mut Models,
) -> Result<Option<Statement>> {
    let words = spoken(clause);
    let said = tokens(&Word::joined(&words));
    let has = |list: &str| said.iter().any(|word| listed(list, word));
    let has_name = said[1..].iter().any(|word| is_capitalised(word) && word != "I");
    let is_particular = has_name || listed("I my", &said[0]);
    let tells = match clause.act {
        _ if has("would") && !has("like love") => false,
        Act::Tell(_) if clause.sureness < BARELY_TOLD => false,
        Act::Tell(_) if clause.sureness < SURELY_TOLD && !is_particular => false,
        Act::Tell(_) => said.len() > 2 || (said.len() == 2 && words[0].role == Role::Pronoun),
        Act::Chat => clause.sureness < SURELY_CHAT && is_particular && said.len() > 3,
        // "I need a rope" and "I will pay you ten" are facts too.
        act => (act.is_trade() || (act == Act::Give && has("will"))) && said[0] == "I",
    };
    // "Mind the step" is no errand.
    let is_errand = clause.act == Act::Request
        && (has_name || has("me my us our"))
        && !is_grammar(&said[0])
        && said.len() > 2
        && !listed("let", &said[0]);
    let question = question.filter(|question| match clause.act {
        Act::Answer => true,
        Act::Tell(_) | Act::Buy | Act::Chat => {
            question.act != Act::Social
                && said.len() <= FRAGMENT_WORDS
                && (clause.act != Act::Chat || clause.sureness < SURELY_CHAT)
        }
        _ => false,
    });
    let mut fact = None;
    if tells {
        statement.weight =
            if let Act::Tell(weight) = clause.act { weight } else { Weight::Ordinary };
        fact = match naming(&said) {
            None => whole(&words, models)?.and_then(|words| referents.resolve(&words)),
            named => named,
        };
    } else if is_errand {
        (statement.weight, statement.rewordable, statement.excerpt) = (Weight::Major, false, None);
        fact = referents.resolve(&words).map(|mut deed| {
            deed[0].make_ascii_lowercase();
            [tokens("I asked you to"), deed].concat()
        });
    } else if let Some(Asked { words: question, .. }) = question {
        let sentence = joined_up(question, &said, referents.topic().as_deref());
        match sentence.filter(|sentence| !has_third_person(sentence)) {
            Some(sentence) if is_whole(&joined(&sentence), models)? => fact = Some(sentence),
            _ => statement.question = Some(joined(question) + "?"),
        }
    } else {
        return Ok(None);
    }
    statement.draft = fact.map(|fact| rewrite(&fact, &statement.speaker, &statement.listener));
    statement.excerpt.take_if(|_| statement.draft.is_some());
    Ok(Some(statement))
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
