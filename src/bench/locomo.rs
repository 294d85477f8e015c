//! Evidence recall and answers on conversations in the LoCoMo format, with one memory for each turn.

use std::{collections::HashMap, time::SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    admission::AdmissionJudge,
    cases::{Input, Saves, share},
};
use crate::{
    config::{Config, Sampling, Weights},
    engine::Engine,
    error::Result,
    memory::NewMemory,
    persona::Persona,
    store::Label,
    text::english::{listed, stem},
};

const TOP: usize = 10;

#[derive(Deserialize)]
struct Sample {
    conversation: HashMap<String, Value>,
    qa: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    #[serde(default)]
    evidence: Vec<String>,
    category: u8,
    #[serde(default)]
    answer: Value,
}

#[derive(Deserialize)]
struct Said {
    speaker: String,
    dia_id: String,
    text: String,
}

/// The mean share of each question's evidence among the ten best, over categories 1 to 4.
#[derive(Serialize)]
pub struct EvidenceRecall {
    questions: usize,
    recall_at_10: f64,
    recall_without_times: f64,
    recall_of_plain_cosine: f64,
}

/// "1:56 pm on 8 May, 2023".
fn time(text: &str) -> Option<SystemTime> {
    let civil = jiff::civil::DateTime::strptime("%I:%M %p on %d %B, %Y", text).ok()?;
    jiff::tz::Offset::UTC.to_timestamp(civil).ok()?.try_into().ok()
}

fn memories(sample: &Sample, input: &Input, is_dated: bool) -> Result<Vec<NewMemory>> {
    let mut parts: Vec<(u32, &String, &Value)> = sample
        .conversation
        .iter()
        .filter_map(|(key, turns)| Some((key.strip_prefix("session_")?.parse().ok()?, key, turns)))
        .collect();
    parts.sort_by_key(|(number, ..)| *number);
    let mut memories = Vec::new();
    for (_, key, turns) in parts {
        let turns = Vec::<Said>::deserialize(turns).map_err(|cause| {
            crate::error::Error::input(format!(
                "{}: {key}: {cause}; each turn needs speaker, dia_id and text",
                input.name
            ))
        })?;
        let time = sample
            .conversation
            .get(&format!("{key}_date_time"))
            .and_then(Value::as_str)
            .and_then(time)
            .filter(|_| is_dated);
        let memory = |said: Said| NewMemory {
            label: Some(Label::Text(said.dia_id)),
            time,
            keep_duplicate: true,
            ..NewMemory::new(format!("{}: {}", said.speaker, said.text))
        };
        memories.extend(turns.into_iter().map(memory));
    }
    Ok(memories)
}

fn samples(input: &Input) -> Result<Vec<Sample>> {
    serde_json::from_str(&input.text).map_err(|cause| {
        input.fault(cause.line(), format!("{cause}; this is not in the LoCoMo format"))
    })
}

/// The F1 of two texts' stems, with no articles or punctuation, as LoCoMo's authors reckon it.
fn f1(reply: &str, answer: &str) -> f64 {
    let stems = |text: &str| {
        let plain = text.replace(|c: char| c.is_ascii_punctuation(), "");
        Vec::from_iter(
            plain.split_whitespace().filter(|word| !listed("a an the and", word)).map(stem),
        )
    };
    let (said, mut wanted) = (stems(reply), stems(answer));
    let total = said.len() + wanted.len();
    let mut take =
        |word: &&String| wanted.iter().position(|own| own == *word).map(|at| wanted.remove(at));
    let shared = said.iter().filter(|word| take(word).is_some()).count();
    share(2 * shared, total).unwrap_or(0.0)
}

impl Question {
    /// An answer of category 1 is a list, and one of 3 may go on to its reasons.
    fn score(&self, reply: &str) -> f64 {
        let answer = self.answer.as_str().map_or_else(|| self.answer.to_string(), str::to_owned);
        let best = |part: &str| reply.split(',').map(|said| f1(said, part)).fold(0.0, f64::max);
        match self.category {
            1 => answer.split(',').map(best).sum::<f64>() / answer.split(',').count() as f64,
            3 => f1(reply, answer.split(';').next().unwrap_or_default()),
            _ => f1(reply, &answer),
        }
    }
}

#[derive(Serialize)]
pub struct AnswerScore {
    questions_asked: usize,
    /// Of the whole reply, over categories 1 to 4.
    answer_f1: Option<f64>,
    f1_multi_hop: Option<f64>,
    f1_temporal: Option<f64>,
    f1_open_domain: Option<f64>,
    f1_single_hop: Option<f64>,
    /// Of category 5, which has no answer.
    unanswerable_admitted: Option<f64>,
    pub details: Vec<Value>,
}

/// Asks a terse NPC up to `most` questions of each conversation, evenly spread, each in a talk of its own.
pub fn locomo_answers(config: Config, input: &Input, most: usize) -> Result<AnswerScore> {
    let (saves, sampling) = (Saves::new(&config), Sampling { seed: Some(1), ..config.sampling });
    let (mut judge, summariser) = (AdmissionJudge::new(&config)?, Some("rules".into()));
    let engine = Engine::start(Config { sampling, summariser, reflection: false, ..config })?;
    let persona = Persona::from_toml(
        "name = 'Listener'\ndescription = 'A clerk who gives the bare answer.'\nvoice.length = 'terse'",
    )?;
    let (mut scores, mut details) = (Vec::new(), Vec::new());
    for sample in samples(input)? {
        let npc = engine.npc(&persona, saves.fresh(), "player").wait()?;
        npc.remember(memories(&sample, input, true)?).wait()?;
        let count = most.min(sample.qa.len());
        for question in (0..count).map(|at| &sample.qa[at * sample.qa.len() / count]) {
            let reply = npc.say(&question.question).wait()?.text;
            npc.end_talk().wait()?;
            let score = if question.category == 5 {
                judge.admits(&question.question, &reply)?.into()
            } else {
                question.score(&reply)
            };
            details.push(json!({ "score": score, "ask": question.question, "answer": question.answer, "reply": reply }));
            scores.push((question.category, score));
        }
    }
    let mean = |categories: &[u8]| {
        let own = Vec::from_iter(
            scores.iter().filter(|own| categories.contains(&own.0)).map(|own| own.1),
        );
        (!own.is_empty()).then(|| own.iter().sum::<f64>() / own.len() as f64)
    };
    Ok(AnswerScore {
        questions_asked: scores.len(),
        answer_f1: mean(&[1, 2, 3, 4]),
        f1_multi_hop: mean(&[1]),
        f1_temporal: mean(&[2]),
        f1_open_domain: mean(&[3]),
        f1_single_hop: mean(&[4]),
        unanswerable_admitted: mean(&[5]),
        details,
    })
}

pub fn locomo(config: Config, input: &Input) -> Result<EvidenceRecall> {
    let samples = samples(input)?;
    let (saves, persona) = (Saves::new(&config), Persona::from_toml("name = 'Listener'")?);
    let run = |weights: Weights, is_dated: bool| -> Result<Vec<f64>> {
        let (engine, mut shares) =
            (Engine::start(Config { weights, ..config.clone() })?, Vec::new());
        for sample in &samples {
            let npc = engine.npc(&persona, saves.fresh(), "player").wait()?;
            npc.remember(memories(sample, input, is_dated)?).wait()?;
            for question in sample.qa.iter().filter(|question| (1..=4).contains(&question.category))
            {
                let evidence: Vec<&str> = question
                    .evidence
                    .iter()
                    .flat_map(|ids| ids.split([';', ',', ' ']))
                    .filter(|id| !id.is_empty())
                    .collect();
                let found = npc.search(&question.question, TOP).wait()?;
                let is_found = |id: &&&str| {
                    found
                        .iter()
                        .any(|found| found.memory.label == Some(Label::Text(id.to_string())))
                };
                shares.extend(share(evidence.iter().filter(is_found).count(), evidence.len()));
            }
        }
        if shares.is_empty() {
            Err(input.fault(1, "no question of categories 1 to 4 has evidence; add one"))
        } else {
            Ok(shares)
        }
    };
    let mean = |shares: &[f64]| shares.iter().sum::<f64>() / shares.len() as f64;
    let shares = run(config.weights, true)?;
    Ok(EvidenceRecall {
        questions: shares.len(),
        recall_at_10: mean(&shares),
        recall_without_times: mean(&run(config.weights, false)?),
        recall_of_plain_cosine: mean(&run(Weights::cosine_times_rating(), true)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_scored_whole_and_a_list_part_by_part() {
        let score = |category, answer, reply| {
            Question { question: String::new(), evidence: Vec::new(), category, answer }
                .score(reply)
        };
        assert_eq!(score(2, json!("7 May, 2023"), "On 7 May 2023."), 6.0 / 7.0);
        assert_eq!(score(2, json!(2022), "The year? I don't know."), 0.0);
        assert_eq!(score(1, json!("Running, pottery"), "Runs, runs."), 0.5);
    }
}
