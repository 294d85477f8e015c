//! `townsfolk town show`, `log` and `interview`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{Scratch, open, record};
use crate::{
    cli::{
        input,
        options::Roles,
        output::{print, table},
        stop::start_engine,
    },
    config::{Config, Sampling},
    error::Result,
    protocol::ToJson,
    store::DEFAULT_PLAYER,
    text::one_line,
    town::{
        Tally, TownOptions,
        study::{record::Record, summary::Knower},
    },
};

pub fn spent(tally: &Tally) -> String {
    let Tally { conversations, decisions, model_calls, tokens, fallbacks, .. } = tally;
    let share = 100.0 * *fallbacks as f64 / (*decisions).max(1) as f64;
    format!(
        "{conversations} conversations, {model_calls} model calls, {tokens} tokens, {fallbacks} fallbacks in {decisions} decisions ({share:.1}%)"
    )
}

#[derive(Args)]
pub struct Show {
    /// The town's save
    save: PathBuf,
    /// Write one JSON line
    #[arg(long)]
    json: bool,
}

impl Show {
    pub fn run(self) -> Result<()> {
        let record = record(&self.save)?;
        let (step, tally, conduct) = (record.state.step, record.state.tally, record.conduct());
        let spreads = record.spreads(step);
        if self.json {
            return print(
                json!({ "step": step, "time": record.time(step), "tally": tally, "conduct": conduct, "news": spreads, "saved_steps": record.saved_steps }),
            );
        }
        print(format!("Step {step}, {}: {}.", record.time(step), spent(&tally)))?;
        let of = |[kept, all]: [u32; 2]| format!("{kept} of {all}");
        print(format!(
            "Asleep at home on {} nights. At their stated place in {} quarter hours. {} moves were sound.",
            of(conduct.nights_asleep),
            of(conduct.at_stated_place),
            of(conduct.sound_moves)
        ))?;
        for spread in spreads {
            let came = if spread.is_gathering {
                format!(", and {} came", spread.count(|knower| knower.came))
            } else {
                String::new()
            };
            print(format!(
                "\n{} {} of {} know{came}. Of {} tellings, {} hold it in their words.",
                one_line(&spread.text),
                spread.knowers.len(),
                record.setting.people.len(),
                spread.count(|knower| knower.from.is_some()),
                spread.count(|knower| knower.line_holds_news == Some(true)),
            ))?;
            let row = |Knower { name, time, from, talk, going, came, .. }| {
                let from: Option<String> = from;
                let answer = going.map_or("", |going| {
                    if came {
                        "came"
                    } else if going {
                        "accepted"
                    } else {
                        "declined"
                    }
                });
                vec![
                    time,
                    name,
                    from.zip(talk)
                        .map(|(from, talk)| format!("from {from} in talk {talk}"))
                        .unwrap_or_default(),
                    answer.into(),
                ]
            };
            table(&spread.knowers.into_iter().map(row).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Log {
    /// The town's save
    save: PathBuf,
    /// Only this person, with their plans and tasks
    #[arg(long, value_name = "NAME", conflicts_with = "json")]
    who: Option<String>,
    /// Write every event as JSON, after a line that names the people
    #[arg(long)]
    json: bool,
}

impl Log {
    pub fn run(self) -> Result<()> {
        let record = record(&self.save)?;
        if !self.json {
            return record.diary(self.who.as_deref())?.iter().try_for_each(print);
        }
        let people: Vec<&str> = record.setting.people.iter().map(|person| &*person.name).collect();
        print(
            json!({ "event": "town", "people": people, "width": record.setting.map.width, "news": record.state.news }),
        )?;
        record.events.iter().try_for_each(|(step, event)| {
            let mut event = json!(event);
            event["step"] = (*step).into();
            print(event)
        })
    }
}

#[derive(Args)]
pub struct Interview {
    /// The town's save
    save: PathBuf,
    /// Whom to ask
    name: String,
    /// The questions [default: a line each from stdin]
    questions: Vec<String>,
    /// Ask them as they were at this saved step
    #[arg(long, value_name = "N", conflicts_with = "remember")]
    at_step: Option<u32>,
    /// Talk for real: they remember it, and it can change the run
    #[arg(long)]
    remember: bool,
    /// Who is asking
    #[arg(long, value_name = "NAME", default_value = DEFAULT_PLAYER)]
    player: String,
    /// Makes the answers repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write a JSON line for each answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    roles: Roles,
}

impl Interview {
    pub fn run(self) -> Result<()> {
        let scratch = Scratch::new()?;
        let engine = start_engine(Config {
            sampling: Sampling { seed: self.seed, ..Sampling::default() },
            ..self.roles.config()
        })?;
        Record::read(&engine, &self.save)?;
        let save = if self.remember { self.save.clone() } else { scratch.0.join("interview.db") };
        let town = open(
            &engine,
            &save,
            TownOptions {
                origin: Some(self.save.clone()),
                at_step: self.at_step,
                ..TownOptions::default()
            },
        )?;
        let npc = town.npc(&self.name, &self.player).wait()?;
        let ask = |question: &str| {
            let reply = npc.say(question).wait()?;
            match self.json {
                true => print(
                    json!({ "event": "reply", "text": reply.text, "answer": reply.answer, "recalled": reply.recalled.shaped() }),
                ),
                false => print(one_line(&reply.text)),
            }
        };
        if self.questions.is_empty() {
            input::lines()?.try_for_each(|line| ask(line.text()?))?;
        }
        self.questions.iter().try_for_each(|question| ask(question))?;
        if self.remember {
            npc.end_talk().wait()?;
        }
        Ok(())
    }
}
