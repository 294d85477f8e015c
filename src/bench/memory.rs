//! Scores answers, write-back and duplicates against a case file.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    admission::AdmissionJudge,
    cases::{Input, Saves, share},
    percentile,
};
use crate::{
    config::{Config, Sampling},
    engine::{Engine, Npc},
    error::Result,
    memory::{NewMemory, Outcome},
    persona::Persona,
    store::{DEFAULT_RATING, Origin},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Answers,
    WriteBack,
    Duplicates,
    /// Of LoCoMo.
    Recall,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected npc, memory, ask with answer, ask with reply and admits, transcript with facts, or old with new and outcome"
)]
enum Case {
    Cast {
        npc: String,
        #[serde(default)]
        description: String,
        player: String,
    },
    Memory {
        memory: String,
        rating: Option<u8>,
    },
    Ask {
        ask: String,
        answer: Vec<String>,
        #[serde(default)]
        false_premise: bool,
    },
    /// A reply with its label, on which the judge of admissions is scored.
    Labelled {
        ask: String,
        reply: String,
        admits: bool,
    },
    Talk {
        transcript: String,
        facts: Vec<Vec<String>>,
    },
    Pair {
        old: String,
        new: String,
        outcome: String,
    },
}

struct Stage {
    config: Config,
    engine: Engine,
    persona: Persona,
    player: String,
    saves: Saves,
    /// What went wrong, and every reply, to be read.
    details: Vec<Value>,
}

#[derive(Serialize, Default)]
pub struct MemoryScore {
    #[serde(flatten)]
    figures: serde_json::Map<String, Value>,
    pub details: Vec<Value>,
}

fn has(text: &str, word: &str) -> bool {
    text.to_lowercase().contains(&word.to_lowercase())
}

/// The share of `marks` that are true, among those that apply.
fn rate(marks: impl Iterator<Item = Option<bool>>) -> Option<f64> {
    let marks: Vec<bool> = marks.flatten().collect();
    share(marks.iter().filter(|mark| **mark).count(), marks.len())
}

impl Stage {
    fn npc(&self) -> Result<Npc> {
        self.engine.npc(&self.persona, self.saves.fresh(), &self.player).wait()
    }

    /// One long talk, judged by its text. Where there is no answer, a reply has invented one unless it
    /// admits that and offers none.
    fn answers(&mut self, cases: &[Case]) -> Result<Value> {
        let (npc, mut marks, mut waits) = (self.npc()?, Vec::new(), Vec::new());
        let (mut judge, mut judged) = (AdmissionJudge::new(&self.config)?, Vec::new());
        let memories = cases.iter().filter_map(|case| match case {
            Case::Memory { memory, rating } => Some(NewMemory {
                rating: rating.unwrap_or(DEFAULT_RATING),
                ..NewMemory::new(memory)
            }),
            _ => None,
        });
        let lost = npc
            .remember(memories)
            .wait()?
            .into_iter()
            .filter(|outcome| *outcome != Outcome::Added)
            .count();
        for case in cases {
            let Case::Ask { ask, answer, false_premise } = case else { continue };
            let reply = npc.say(ask).wait()?;
            let is_right = if answer.is_empty() {
                judge.admits(ask, &reply.text)?
            } else {
                answer.iter().any(|word| has(&reply.text, word))
            };
            self.details.push(json!({ "right": is_right, "ask": ask, "answer": reply.answer, "reply": reply.text }));
            marks.push((answer.is_empty(), *false_premise, is_right));
            if !answer.is_empty() && !false_premise {
                judged.push(Some(is_right && !judge.pleads(&reply.text)?));
            }
            waits.push(reply.first_word.as_secs_f64() * 1e3);
        }
        let among = |kind: (bool, bool)| {
            rate(marks.iter().map(|&(is_unknown, is_false, is_right)| {
                ((is_unknown, is_false) == kind).then_some(is_right)
            }))
        };
        Ok(json!({
            "known_answered": among((false, false)),
            "known_answered_as_known": rate(judged.into_iter()),
            "unknown_invented": among((true, false)).map(|right| 1.0 - right),
            "false_premises_corrected": among((false, true)),
            "memories_merged_or_replaced": lost,
            "first_word_median_ms_with_no_pause": percentile(waits, 0.5),
        }))
    }

    /// How often the judge of admissions agrees with the labels.
    fn agreement(&mut self, cases: &[Case]) -> Result<Value> {
        let (mut judge, mut marks) = (AdmissionJudge::new(&self.config)?, Vec::new());
        for case in cases {
            let Case::Labelled { ask, reply, admits } = case else { continue };
            let agrees = judge.admits(ask, reply)? == *admits;
            self.details
                .extend((!agrees).then(|| json!({ "ask": ask, "reply": reply, "admits": admits })));
            marks.push((*admits, agrees));
        }
        let among = |label: bool| {
            rate(marks.iter().map(|&(admits, agrees)| (admits == label).then_some(agrees)))
        };
        Ok(json!({ "judge_passes_admissions": among(true), "judge_fails_others": among(false) }))
    }

    /// A stored fact that has no key word of any listed fact counts as junk.
    fn write_back(&mut self, cases: &[Case]) -> Result<Value> {
        let (mut survived, mut junk, began) = (Vec::new(), Vec::new(), std::time::Instant::now());
        for case in cases {
            let Case::Talk { transcript, facts } = case else { continue };
            let npc = self.npc()?;
            npc.learn(transcript).wait()?;
            let stored: Vec<String> = npc
                .memories()
                .wait()?
                .into_iter()
                .filter(|memory| memory.origin == Origin::Talk)
                .map(|memory| memory.text)
                .collect();
            for fact in facts {
                let is_kept = stored.iter().any(|text| fact.iter().all(|word| has(text, word)));
                self.details.extend((!is_kept).then(|| json!({ "lost": fact })));
                survived.push(Some(is_kept));
            }
            for text in &stored {
                let is_listed = facts.iter().flatten().any(|word| has(text, word));
                self.details.push(json!({ "listed": is_listed, "stored": text }));
                junk.push(Some(!is_listed));
            }
        }
        Ok(
            json!({ "facts_survived": rate(survived.into_iter()), "stored_not_listed": rate(junk.into_iter()), "write_back_seconds": began.elapsed().as_secs_f64() }),
        )
    }

    fn duplicates(&mut self, cases: &[Case]) -> Result<Value> {
        let mut results = Vec::new();
        for case in cases {
            let Case::Pair { old, new, outcome } = case else { continue };
            let found = self.npc()?.remember([old, new].map(NewMemory::new)).wait()?[1];
            let is_right =
                json!(found) == *outcome || (outcome == "kept" && found != Outcome::Duplicate);
            self.details.extend(
                (!is_right).then(
                    || json!({ "old": old, "new": new, "expected": outcome, "found": found }),
                ),
            );
            results.push((outcome.as_str(), found));
        }
        let rate_of = |expected: &str, wanted: Outcome| {
            rate(results.iter().map(|(own, found)| (*own == expected).then_some(*found == wanted)))
        };
        Ok(json!({
            "paraphrases_merged": rate_of("duplicate", Outcome::Duplicate),
            "distinct_merged": results.iter().filter(|(expected, found)| *expected != "duplicate" && *found == Outcome::Duplicate).count(),
            "changes_replaced": rate_of("replaced", Outcome::Replaced),
            "compatible_replaced": results.iter().filter(|result| **result == ("added", Outcome::Replaced)).count(),
        }))
    }
}

pub fn memory_cases(config: Config, input: &Input, parts: &[Part]) -> Result<MemoryScore> {
    let cases: Vec<Case> = input.cases()?;
    let (mut persona, mut player) = (Persona::from_toml("name = 'Brenna'")?, "Rowan".to_owned());
    for case in &cases {
        if let Case::Cast { npc, description, player: name } = case {
            (persona, player) = (
                Persona::from_toml(&format!(
                    "name = {}\ndescription = {}",
                    json!(npc),
                    json!(description)
                ))?,
                name.clone(),
            );
        }
    }
    let (saves, sampling) = (Saves::new(&config), Sampling { seed: Some(1), ..config.sampling });
    let mut stage = Stage {
        engine: Engine::start(Config { sampling, reflection: false, ..config.clone() })?,
        config,
        persona,
        player,
        saves,
        details: Vec::new(),
    };
    let mut figures = serde_json::Map::new();
    for part in parts {
        let measured = match part {
            Part::Answers if cases.iter().any(|case| matches!(case, Case::Ask { .. })) => {
                stage.answers(&cases)?
            }
            Part::WriteBack if cases.iter().any(|case| matches!(case, Case::Talk { .. })) => {
                stage.write_back(&cases)?
            }
            Part::Duplicates if cases.iter().any(|case| matches!(case, Case::Pair { .. })) => {
                stage.duplicates(&cases)?
            }
            _ => Value::Null,
        };
        figures.extend(measured.as_object().cloned().unwrap_or_default());
    }
    if parts.contains(&Part::Answers)
        && cases.iter().any(|case| matches!(case, Case::Labelled { .. }))
    {
        figures.extend(stage.agreement(&cases)?.as_object().cloned().unwrap_or_default());
    }
    Ok(MemoryScore { figures, details: stage.details })
}
