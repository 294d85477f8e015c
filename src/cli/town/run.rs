//! `townsfolk town run`.

use std::{path::PathBuf, time::Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{Source, Thinking, open};
use crate::{
    cli::output::{print, warn},
    error::Result,
    protocol::rounded,
    town::{Town, TownOptions, TownView, study::record::step_of},
};

/// Steps between looks at the town.
const STRIDE: u32 = 30;
/// Steps between progress events.
const REPORTED: u32 = 360;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    source: Source,
    /// The save. If it holds a town already, that one is resumed
    #[arg(long, value_name = "FILE")]
    save: PathBuf,
    /// Stop at this step. A day is 8,640 steps of ten seconds
    #[arg(long, value_name = "N", required_unless_present = "until")]
    until_step: Option<u32>,
    /// Or stop at this time, such as "February 14 19:00"
    #[arg(long, value_name = "WHEN", conflicts_with = "until_step")]
    until: Option<String>,
    /// Fork the origin at this saved step [default: its last]
    #[arg(long, value_name = "N")]
    at_step: Option<u32>,
    /// Write JSON events
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    thinking: Thinking,
}

/// Runs to the step `to`, with a bar that ends at `end` if stderr is a terminal.
pub fn advance(
    town: &Town,
    to: u32,
    end: u32,
    mut watch: impl FnMut(&TownView) -> Result<()>,
) -> Result<TownView> {
    let mut view = town.advance(0).wait()?;
    let style = ProgressStyle::with_template("[{wide_bar}] {pos}/{len} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(end.into())
        .with_style(style.progress_chars("=> "))
        .with_finish(indicatif::ProgressFinish::AndClear);
    while view.step < to {
        let TownView { step, time, tally, .. } = &view;
        bar.set_position((*step).into());
        bar.set_message(format!(
            "{time}, {} talks, {} tokens, {} fallbacks",
            tally.conversations, tally.tokens, tally.fallbacks
        ));
        view = town.advance((STRIDE - step % STRIDE).min(to - step)).wait()?;
        bar.suspend(|| watch(&view))?;
    }
    Ok(view)
}

impl Run {
    pub fn run(self) -> Result<()> {
        let (began, engine) = (Instant::now(), self.thinking.engine()?);
        let town = open(
            &engine,
            &self.save,
            TownOptions { at_step: self.at_step, ..self.source.options(self.thinking.options()) },
        )?;
        let when = self.until_step.map(|step| step.to_string()).or(self.until).unwrap_or_default();
        let (first, until) = town
            .call(move |run| Ok((run.life.state.step, step_of(&run.life.setting, &when)?)))
            .wait()?;
        if first > until {
            warn(format!(
                "note: {} is at step {first} already; to go back, fork it with --at-step",
                self.save.display()
            ));
        }
        let report = |view: &TownView| match self.json
            && view.step.is_multiple_of(REPORTED)
            && view.step < until
        {
            true => print(
                json!({ "event": "progress", "step": view.step, "time": view.time, "conversations": view.tally.conversations, "tokens": view.tally.tokens }),
            ),
            false => Ok(()),
        };
        let TownView { step, time, people, tally } = advance(&town, until, until, report)?;
        town.save().wait()?;
        let (digest, model_time, pace) = town
            .call(|run| {
                Ok((
                    run.life.state.digest,
                    run.life.model_time,
                    run.life.setting.clock.step_seconds,
                ))
            })
            .wait()?;
        let seconds = began.elapsed().as_secs_f64();
        let (speed, outside) = (
            f64::from(step - first) * f64::from(pace) / seconds,
            seconds - model_time.as_secs_f64(),
        );
        if self.json {
            // The last line holds only what is the same in every run of a seed.
            print(
                json!({ "event": "timing", "steps": step - first, "seconds": rounded(seconds, 2), "outside_models": rounded(outside, 2), "game_speed": rounded(speed, 1) }),
            )?;
            return print(json!({
                "event": "end", "step": step, "agents": people.len(), "conversations": tally.conversations, "decisions": tally.decisions,
                "model_calls": tally.model_calls, "tokens": tally.tokens, "fallbacks": tally.fallbacks, "reused_plans": tally.reused_plans,
                "time": time, "digest": format!("{digest:016x}"),
            }));
        }
        print(format!(
            "Step {step}, {time}: {} people, {}.",
            people.len(),
            super::look::spent(&tally)
        ))?;
        print(format!(
            "{} steps took {seconds:.1} s ({speed:.0}× the game clock), of which {outside:.1} s outside models.",
            step - first
        ))
    }
}
