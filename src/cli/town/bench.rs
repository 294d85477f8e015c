//! `townsfolk town bench`.

use clap::Args;
use serde_json::json;

use super::{Scratch, Source};
use crate::{
    cli::{output::print, stop::start_engine},
    config::Config,
    error::Result,
    protocol::rounded,
    town::{TownOptions, study::bench::time},
};

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    source: Source,
    /// How many times the people
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u8).range(2..=40))]
    copies: u8,
    /// Steps in a run
    #[arg(long, value_name = "N", default_value_t = 8640)]
    steps: u32,
    /// Runs of each, of which the fastest counts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Write JSON lines
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let scratch = Scratch::new()?;
        let (engine, options) =
            (start_engine(Config::default())?, self.source.options(TownOptions::default()));
        let (copies, mut base) = (self.copies.into(), None);
        for (layout, shape) in [
            ("as it is", (1, true)),
            ("on copies of the map", (copies, true)),
            ("on one map", (copies, false)),
        ] {
            let run = |run: u8| {
                time(
                    &engine,
                    &options,
                    &scratch.0.join(format!("{layout} {run}.db")),
                    shape,
                    self.steps,
                )
            };
            let runs = (0..self.runs).map(run).collect::<Result<Vec<_>>>()?;
            let (agents, took, tally) =
                runs.into_iter().min_by_key(|(_, took, _)| *took).unwrap_or_default();
            let seconds = took.as_secs_f64();
            let (base_seconds, base_calls) =
                *base.get_or_insert((seconds, tally.model_calls.max(1)));
            let (ratio, calls) =
                (seconds / base_seconds, tally.model_calls as f64 / base_calls as f64);
            match self.json {
                true => print(
                    json!({ "agents": agents, "layout": layout, "seconds": rounded(seconds, 3), "ratio": rounded(ratio, 2), "model_calls": tally.model_calls, "calls_ratio": rounded(calls, 2), "conversations": tally.conversations }),
                )?,
                false => print(format!(
                    "{agents} people {layout}: {seconds:.2} s ({ratio:.1}×), {} model calls ({calls:.1}×), {} conversations",
                    tally.model_calls, tally.conversations
                ))?,
            }
        }
        Ok(())
    }
}
