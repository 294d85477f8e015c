//! Evidence recall on conversations in the LoCoMo format, with one memory for each turn.

use std::{collections::HashMap, time::SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cases::{Input, Saves};
use crate::{
    config::{Config, Weights},
    engine::Engine,
    error::Result,
    memory::NewMemory,
    persona::Persona,
    store::Label,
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

pub fn locomo(config: Config, input: &Input) -> Result<EvidenceRecall> {
    let samples: Vec<Sample> = serde_json::from_str(&input.text).map_err(|cause| {
        input.fault(cause.line(), format!("{cause}; this is not in the LoCoMo format"))
    })?;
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
                shares.extend(super::cases::share(
                    evidence.iter().filter(is_found).count(),
                    evidence.len(),
                ));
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
