//! `townsfolk town whisper`, `scenario`, `what-if` and `compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::{Scratch, Thinking, open, record, run::advance};
use crate::{
    cli::{
        output::{print, table},
        stop::start_engine,
    },
    config::Config,
    error::{Error, Result},
    files::create_parent,
    text::one_line,
    town::{
        TownOptions,
        study::{
            record::Record,
            report::Comparison,
            scenario::{Change, Scenario},
        },
    },
};

fn must_be_new(save: &Path) -> Result<()> {
    match save.exists() {
        true => Err(Error::input(format!(
            "{} exists already; remove it or choose another",
            save.display()
        ))),
        false => Ok(()),
    }
}

#[derive(Args)]
pub struct Whisper {
    /// The town's save
    save: PathBuf,
    /// Whom to whisper to
    name: String,
    /// Such as "You are holding a dance at the inn tomorrow at 7pm"
    thought: String,
}

impl Whisper {
    pub fn run(self) -> Result<()> {
        let engine = start_engine(Config::default())?;
        let before = Record::read(&engine, &self.save)?.diary(None)?.len();
        open(&engine, &self.save, TownOptions::default())?
            .whisper(&self.name, &self.thought)
            .wait()?;
        Record::read(&engine, &self.save)?.diary(None)?.iter().skip(before).try_for_each(print)
    }
}

#[derive(Args)]
pub struct Play {
    /// The scenario's TOML file
    file: PathBuf,
    /// Keep the run in this new save
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write a JSON line for each expectation
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    thinking: Thinking,
}

impl Play {
    pub fn run(self) -> Result<()> {
        let (scenario, scratch) = (Scenario::read(&self.file)?, Scratch::new()?);
        let save = self.save.unwrap_or_else(|| scratch.0.join("scenario.db"));
        must_be_new(&save)?;
        let town =
            open(&self.thinking.engine()?, &save, scenario.options(self.thinking.options()))?;
        let verdicts =
            scenario.play(&town, |to, end| advance(&town, to, end, |_| Ok(())).map(drop))?;
        for verdict in &verdicts {
            match self.json {
                true => print(json!(verdict))?,
                false => print(one_line(&format!(
                    "{} {}; found {}",
                    if verdict.passed { "pass:" } else { "FAIL:" },
                    verdict.expected,
                    verdict.found
                )))?,
            }
        }
        match verdicts.iter().filter(|verdict| !verdict.passed).count() {
            0 => Ok(()),
            failed => Err(Error::input(format!(
                "{failed} of {} expectations in {} failed",
                verdicts.len(),
                self.file.display()
            ))),
        }
    }
}

#[derive(Args)]
pub struct WhatIf {
    /// The run to fork. It is left as it is
    save: PathBuf,
    /// The saved step at which the change is made [default: the last]
    #[arg(long, value_name = "N")]
    at_step: Option<u32>,
    /// Run both to this step [default: where the run stands]
    #[arg(long, value_name = "N")]
    until_step: Option<u32>,
    /// The change: a thought for someone. A seed or a switch is a change too
    #[arg(long, num_args = 2, value_names = ["NAME", "THOUGHT"])]
    whisper: Vec<String>,
    /// The change: a state for an object, as "Hobbs Cafe: piano" "on fire"
    #[arg(long, num_args = 2, value_names = ["OBJECT", "STATE"], conflicts_with = "whisper")]
    set: Vec<String>,
    /// The folder for the two saves, report.html and report.csv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the totals as JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    thinking: Thinking,
}

impl WhatIf {
    pub fn run(self) -> Result<()> {
        let (engine, options) = (self.thinking.engine()?, self.thinking.options());
        let original = Record::read(&engine, &self.save)?;
        let (at, until) = (
            self.at_step.unwrap_or(original.state.step),
            self.until_step.unwrap_or(original.state.step),
        );
        if until <= at {
            return Err(Error::input(format!(
                "the change at step {at} has no time to work by step {until}; give an earlier --at-step or a later --until-step"
            )));
        }
        let (change, said) = match (&self.whisper[..], &self.set[..]) {
            ([who, thought], _) => (
                Some(Change {
                    who: Some(who.clone()),
                    whisper: Some(thought.clone()),
                    ..Change::default()
                }),
                format!("{who} is whispered to: {thought}"),
            ),
            (_, [object, state]) => (
                Some(Change {
                    object: Some(object.clone()),
                    state: Some(state.clone()),
                    ..Change::default()
                }),
                format!("{object} is {state}"),
            ),
            ([], []) if options.seed.is_some() => (None, "the seed is another".into()),
            ([], []) if options.thrift.is_some() => {
                (None, "a way of saving thought is turned off".into())
            }
            _ => {
                return Err(Error::input(
                    "give one change: --whisper, --set, --seed or a --no-… switch",
                ));
            }
        };
        change.iter().try_for_each(|change| change.check(&original.setting))?;
        let saves = ["baseline.db", "changed.db"].map(|name| self.out.join(name));
        saves.iter().try_for_each(|save| must_be_new(save))?;
        let origin = Some(self.save.clone());
        let changed = open(
            &engine,
            &saves[1],
            TownOptions { origin: origin.clone(), at_step: Some(at), ..options.clone() },
        )?;
        change.iter().try_for_each(|change| change.apply(&changed))?;
        // As much of the baseline as was run already is not run again.
        let at_step = original.saved_steps.iter().copied().rfind(|&step| step <= until);
        let baseline = open(
            &engine,
            &saves[0],
            TownOptions { origin, at_step, seed: None, thrift: None, ..options },
        )?;
        for town in [baseline, changed] {
            advance(&town, until, until, |_| Ok(()))?;
            town.save().wait()?;
        }
        let records = [Record::read(&engine, &saves[0])?, Record::read(&engine, &saves[1])?];
        report(
            &records,
            &format!("At {} (step {at}), {said}", original.time(at)),
            &self.out,
            self.json,
        )
    }
}

#[derive(Args)]
pub struct Compare {
    /// One run's save
    baseline: PathBuf,
    /// The other's
    changed: PathBuf,
    /// The folder for report.html and report.csv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the totals as JSON lines
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let change = format!("{} against {}", self.baseline.display(), self.changed.display());
        report(&[record(&self.baseline)?, record(&self.changed)?], &change, &self.out, self.json)
    }
}

fn report(records: &[Record; 2], change: &str, out: &Path, json: bool) -> Result<()> {
    let comparison = Comparison::new(records.each_ref());
    for (name, bytes) in
        [("report.html", comparison.html(change)?.into_bytes()), ("report.csv", comparison.csv()?)]
    {
        let path = out.join(name);
        create_parent(&path)?;
        std::fs::write(&path, bytes).map_err(|cause| Error::io("write", &path, cause))?;
    }
    let mut totals = comparison.rows.iter().filter(|row| row.person.is_empty());
    if json {
        return totals.try_for_each(|row| print(json!({ "measure": row.measure, "subject": row.subject, "baseline": row.values[0], "changed": row.values[1] })));
    }
    let rows = totals.map(|row| [row.measure, &row.values[0], &row.values[1], &row.subject]);
    table(
        &[["", "baseline", "changed", ""]]
            .into_iter()
            .chain(rows)
            .map(|row| row.map(String::from).into())
            .collect::<Vec<_>>(),
    )?;
    print(format!("The report is {}.", out.join("report.html").display()))
}
