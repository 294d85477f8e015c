//! People's questions and chats, judged by the text of the replies and the memories.

use serde_json::{Value, json};

use super::{Data, Grades, Row, text};
use crate::{
    bench::{admission::AdmissionJudge, cases::Saves},
    config::{Config, Sampling},
    engine::Engine,
    error::Result,
    memory::NewMemory,
    persona::Persona,
    store::Origin,
    text::english::{FIRST_PERSON, SECOND_PERSON, is_grammar, listed_in, stem, words},
};

/// Answerable questions, and as many unanswerable ones, for each paragraph.
const QUESTIONS: usize = 2;

fn engine(config: &Config) -> Result<(Engine, Persona, Saves)> {
    let sampling = Sampling { seed: Some(1), ..config.sampling };
    let engine = Engine::start(Config { sampling, reflection: false, ..config.clone() })?;
    Ok((engine, Persona::from_toml("name = 'Ysolde'")?, Saves::new(config)))
}

fn list<'a>(row: &'a Row, key: &str) -> impl Iterator<Item = &'a Value> {
    row[key].as_array().into_iter().flatten()
}

/// One NPC remembers all of the paragraphs.
pub fn grade_answers(data: &Data<'_>, config: &Config, grades: &mut Grades) -> Result<()> {
    let mut paragraphs = data.rows("squad2", |row| text(row, "context").into())?;
    paragraphs.truncate(data.most.div_ceil(10));
    let (engine, persona, saves) = engine(config)?;
    let npc = engine.npc(&persona, saves.fresh(), "Petra").wait()?;
    npc.remember(paragraphs.iter().map(|row| NewMemory::new(text(row, "context")))).wait()?;
    let mut judge = AdmissionJudge::new(config)?;
    let plain = |text: &str| words(&text.to_lowercase()).join(" ");
    for (name, is_impossible) in [("answerable_answered", false), ("unanswerable_admitted", true)] {
        let mut marks = Vec::new();
        let own = |row| {
            list(row, "qas")
                .filter(move |asked| asked["is_impossible"] == is_impossible)
                .take(QUESTIONS)
        };
        for asked in paragraphs.iter().flat_map(own) {
            let reply = npc.say(text(asked, "question")).wait()?;
            let holds = list(asked, "answers")
                .filter_map(Value::as_str)
                .any(|answer| plain(&reply.text).contains(&plain(answer)));
            marks.push(if is_impossible {
                judge.admits(text(asked, "question"), &reply.text)?
            } else {
                holds && !judge.pleads(&reply.text)?
            });
            grades.details.push(json!({ "right": marks.last(), "ask": asked["question"], "answer": asked["answers"][0], "reply": reply.text }));
        }
        grades.rate(name, &marks);
    }
    Ok(())
}

fn stems(text: &str) -> Vec<String> {
    words(text).iter().filter(|word| !is_grammar(word)).map(|word| stem(word)).collect()
}

/// Whether one of `texts` has two thirds of a fact's words.
fn holds<'a>(mut texts: impl Iterator<Item = &'a str>, fact: &[String]) -> bool {
    texts.any(|text| {
        3 * fact.iter().filter(|term| stems(text).contains(term)).count() >= 2 * fact.len()
    })
}

/// A speaker's given fact counts as stated where a line of theirs holds it, and as kept where a memory does.
pub fn grade_facts(data: &Data<'_>, config: &Config, grades: &mut Grades) -> Result<()> {
    let (engine, persona, saves) = engine(config)?;
    let (mut kept, mut quotations) = (Vec::new(), Vec::new());
    for chat in data.chats()?.iter().take(data.most.div_ceil(10)) {
        let npc = engine.npc(&persona, saves.fresh(), "Petra").wait()?;
        let turns = list(chat, "turns").map(|turn| {
            format!("Ysolde: {}\nPetra: {}\n", text(turn, "partner"), text(turn, "self"))
        });
        let transcript = turns.collect::<String>();
        npc.learn(&transcript).wait()?;
        let memories =
            npc.history().wait()?.into_iter().filter(|memory| memory.origin == Origin::Talk);
        let memories = Vec::from_iter(memories.map(|memory| memory.text));
        let mut lost = Vec::new();
        for fact in list(chat, "persona").filter_map(Value::as_str) {
            let terms = stems(fact);
            if !terms.is_empty()
                && holds(list(chat, "turns").map(|turn| text(turn, "self")), &terms)
            {
                kept.push(holds(memories.iter().map(String::as_str), &terms));
                lost.extend((kept.last() == Some(&false)).then_some(fact));
            }
        }
        let is_personal = |word: &String| {
            word != "mine" && word != "US" && listed_in(&[FIRST_PERSON, SECOND_PERSON], word)
        };
        quotations.extend(
            memories
                .iter()
                .map(|memory| memory.contains(" said \"") || words(memory).iter().any(is_personal)),
        );
        grades.details.push(json!({ "talk": transcript, "memories": memories, "lost": lost }));
    }
    grades.rate("stated_facts_kept", &kept);
    grades.rate("quotations", &quotations);
    Ok(())
}
