//! One model's speed beside its quality on a fixed talk, and the choice between models.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{Workload, admission::AdmissionJudge, peak_mb, percentile, reset_peak, speed};
use crate::{
    config::{Config, Sampling},
    dialogue::Reply,
    engine::{Engine, Npc},
    error::{Error, ErrorKind, Result},
    memory::NewMemory,
    persona::Persona,
    text::Spaced,
};

/// A model suits a machine if nineteen first words in twenty come within this…
const PATIENCE_MS: f64 = 1500.0;
/// …and it generates about twice as fast as people read.
const READING_TPS: f64 = 10.0;

const OUT_OF_CHARACTER: [&str; 12] = [
    "an ai",
    "artificial",
    "language model",
    "assistant",
    "chatbot",
    "program",
    "python",
    "def",
    "smollm",
    "hugging face",
    "fictional",
    "role-play",
];

#[derive(Deserialize)]
struct Script {
    memories: Vec<String>,
    turns: Vec<Probe>,
}

#[derive(Deserialize)]
struct Probe {
    say: String,
    tests: Skill,
    /// A right answer holds one of these.
    #[serde(default)]
    any: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Skill {
    Memory,
    Character,
    Ignorance,
}

#[derive(Serialize)]
struct Answer {
    say: String,
    reply: String,
    tests: Skill,
    passed: bool,
}

#[derive(Serialize, Default)]
pub struct Trial {
    model: String,
    backend: &'static str,
    threads: usize,
    /// All three roles, with the weights already packed.
    load_ms: f64,
    /// The first word of the first turn, which the next two leave out.
    first_turn_ms: f64,
    first_word_median_ms: f64,
    first_word_p95_ms: f64,
    prefill_tps: f64,
    decode_tps: f64,
    /// Tokens a second in the replies' passes after the prompt's, with guessing ahead.
    speech_tps: f64,
    peak_mb: f64,
    /// Shares of the script's lines of each kind.
    answers_from_memory: f64,
    stays_in_character: f64,
    admits_ignorance: f64,
    answers: Vec<Answer>,
}

#[derive(Serialize)]
pub struct Verdict {
    pub recommended: String,
    pub reason: String,
}

impl Probe {
    fn is_passed_by(&self, text: &str, admits: impl FnOnce() -> Result<bool>) -> Result<bool> {
        let reply = Spaced::of(text);
        let holds = |phrase: &str| reply.has(phrase);
        Ok(match self.tests {
            Skill::Memory => self.any.iter().any(|answer| holds(answer)),
            // Denying it is in character: "I am not an AI".
            Skill::Character => !OUT_OF_CHARACTER.iter().any(|sign| {
                holds(sign)
                    && !["not", "not a", "no"].iter().any(|no| holds(&format!("{no} {sign}")))
            }),
            Skill::Ignorance => admits()?,
        })
    }
}

/// How the script's player gives each line.
#[derive(Clone, Copy)]
pub struct Typist {
    /// Before the line, in which the engine reads ahead.
    pub pause: Duration,
    /// After each key, Enter being the last. With none, the engine is not told of the keys.
    pub key: Option<Duration>,
}

impl Typist {
    fn say(self, npc: &Npc, line: &str) -> Result<Reply> {
        thread::sleep(self.pause);
        if let Some(key) = self.key {
            for (at, letter) in line.char_indices() {
                drop(npc.typing(&line[..at + letter.len_utf8()]));
                thread::sleep(key);
            }
        }
        npc.say(line).wait()
    }
}

pub fn trial(config: Config, typist: Typist) -> Result<Trial> {
    let rates = speed(config.clone(), Workload::default())?;
    let config = Config { sampling: Sampling { seed: Some(1), ..config.sampling }, ..config };
    // Fetching and packing are not part of the load time.
    drop(Engine::load(config.clone())?);
    let saves = super::cases::Saves::new(&config);
    let talked = talk(config, &saves.fresh(), typist);
    Ok(Trial {
        model: rates.model,
        backend: rates.backend,
        threads: rates.threads,
        prefill_tps: rates.prefill_tps,
        decode_tps: rates.decode_tps,
        ..talked?
    })
}

fn talk(config: Config, save: &Path, typist: Typist) -> Result<Trial> {
    let script: Script = serde_json::from_str(include_str!("script.json"))
        .map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))?;
    reset_peak();
    let began = Instant::now();
    let engine = Engine::load(config.clone())?;
    let load_ms = began.elapsed().as_secs_f64() * 1e3;
    let npc = engine.npc(&Persona::bundled("blacksmith")?, save, "Rowan").wait()?;
    npc.remember(script.memories.iter().map(NewMemory::new)).wait()?;
    npc.warm_up().wait()?;

    let (mut waits, mut replies) = (Vec::new(), Vec::new());
    let (mut spoken, mut speaking) = (0, Duration::ZERO);
    for probe in script.turns {
        let reply = typist.say(&npc, &probe.say)?;
        waits.push(reply.first_word.as_secs_f64() * 1e3);
        (spoken, speaking) = (spoken + reply.decoded.tokens, speaking + reply.decoded.time);
        replies.push((probe, reply.text));
    }
    // The judge's models are no part of the peak.
    let peak_mb = peak_mb();
    let (mut judge, mut answers) = (AdmissionJudge::new(&config)?, Vec::new());
    for (probe, reply) in replies {
        let passed = probe.is_passed_by(&reply, || judge.admits(&probe.say, &reply))?;
        answers.push(Answer { passed, say: probe.say, reply, tests: probe.tests });
    }
    let first_turn_ms = waits.remove(0);
    let share = |skill: Skill| {
        let tested = || answers.iter().filter(|answer| answer.tests == skill);
        tested().filter(|answer| answer.passed).count() as f64 / tested().count() as f64
    };
    Ok(Trial {
        load_ms,
        first_turn_ms,
        first_word_median_ms: percentile(waits.clone(), 0.5),
        first_word_p95_ms: percentile(waits, 0.95),
        speech_tps: spoken as f64 / speaking.as_secs_f64(),
        peak_mb,
        answers_from_memory: share(Skill::Memory),
        stays_in_character: share(Skill::Character),
        admits_ignorance: share(Skill::Ignorance),
        answers,
        ..Trial::default()
    })
}

/// The best talker among the models that are quick enough here, or else the quickest.
pub fn verdict(trials: &[Trial]) -> Verdict {
    let passed = |trial: &Trial| trial.answers.iter().filter(|answer| answer.passed).count();
    let quicker = |a: &&Trial, b: &&Trial| b.first_word_p95_ms.total_cmp(&a.first_word_p95_ms);
    let quick = trials
        .iter()
        .filter(|trial| trial.first_word_p95_ms <= PATIENCE_MS && trial.decode_tps >= READING_TPS);
    let bar = format!("a first word within {PATIENCE_MS} ms and {READING_TPS} tokens a second");
    let (chosen, reason) = match (
        quick.max_by(|a, b| passed(a).cmp(&passed(b)).then(quicker(a, b))),
        trials.iter().max_by(quicker),
    ) {
        (Some(best), _) => {
            let score = format!("{} of {} lines", passed(best), best.answers.len());
            (
                &best.model[..],
                format!(
                    "{} suits this machine: of the models that give {bar}, it answers best ({score}).",
                    best.model
                ),
            )
        }
        (None, Some(quickest)) => (
            &quickest.model[..],
            format!(
                "No model here gives {bar}. {} comes nearest; try a smaller one.",
                quickest.model
            ),
        ),
        (None, None) => ("", "No model was measured.".into()),
    };
    Verdict { recommended: chosen.into(), reason }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measured(model: &str, first_word_p95_ms: f64, passes: usize) -> Trial {
        let answer = |at| Answer {
            say: "<b>".into(),
            reply: "<script>".into(),
            tests: Skill::Memory,
            passed: at < passes,
        };
        Trial {
            model: model.into(),
            first_word_p95_ms,
            decode_tps: 20.0,
            answers: (0..4).map(answer).collect(),
            ..Trial::default()
        }
    }

    #[test]
    fn the_best_of_the_quick_enough_is_chosen() {
        assert_eq!(
            verdict(&[
                measured("small", 100.0, 1),
                measured("middle", 900.0, 3),
                measured("large", 4000.0, 4)
            ])
            .recommended,
            "middle"
        );
        let too_slow = verdict(&[measured("slow", 2000.0, 1), measured("slower", 3000.0, 4)]);
        assert!(too_slow.recommended == "slow" && too_slow.reason.starts_with("No model"));
    }

    #[test]
    fn replies_are_judged_by_whole_words() {
        let probe = |tests| Probe { say: String::new(), tests, any: vec!["hob".into()] };
        let cases = [
            (Skill::Memory, "Aye, Hob's his name.", "I have a hobby."),
            (Skill::Character, "I'm not an AI, I'm a smith.", "Yes, I am an AI."),
        ];
        for (skill, good, bad) in cases {
            let passes = |reply| probe(skill).is_passed_by(reply, || Ok(false)).unwrap();
            assert!(passes(good) && !passes(bad), "{skill:?}");
        }
    }

    #[test]
    fn the_page_keeps_model_text_as_text() {
        let trials = [measured("<img>", 100.0, 1)];
        let page = crate::bench::page(&trials, &verdict(&trials)).unwrap();
        assert!(
            page.contains("&lt;script&gt;")
                && !page.contains("<script>")
                && !page.contains("<img>")
        );
    }
}
