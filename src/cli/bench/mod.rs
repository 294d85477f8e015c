//! `townsfolk bench`.

mod memory;
mod trade;
mod understanding;
mod voice;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::Value;

use super::{
    input,
    options::Machine,
    output::{print, table, warn},
};
use crate::{
    bench::{self, Workload},
    config::Config,
    error::{Error, Result},
    protocol::rounded,
};

/// Without a subcommand: speed and dialogue quality for each model, and which one suits.
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Bench {
    #[command(subcommand)]
    command: Option<Command>,
    /// Also write the comparison, with charts, as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The pause before each line of the script, as if a player were typing
    #[arg(long, value_name = "MS", default_value_t = 2000)]
    typing_ms: u16,
    /// After that pause, type each line a key at a time, with this long after each
    #[arg(long, value_name = "MS")]
    key_ms: Option<u16>,
    /// Do not guess tokens ahead, to see what that is worth
    #[arg(long)]
    no_drafting: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Time reading a prompt and generating
    Speed {
        /// Tokens of prompt
        #[arg(long, value_name = "N", default_value_t = Workload::default().prompt)]
        prompt: usize,
        /// Tokens to generate
        #[arg(long, value_name = "N", default_value_t = Workload::default().generate)]
        generate: usize,
        /// Tokens in the context when generating starts [default: the prompt]
        #[arg(long, value_name = "N")]
        depth: Option<usize>,
        /// NPCs at once; the rates are their total
        #[arg(long, value_name = "N", default_value_t = Workload::default().npcs)]
        npcs: usize,
        /// Runs, of which the median is given
        #[arg(long, value_name = "N", default_value_t = Workload::default().repeat)]
        repeat: usize,
        #[command(flatten)]
        common: Common,
    },
    /// Measure what quantisation costs, as perplexity on a text
    Perplexity {
        /// A plain text file of 1,000 words or more
        text: PathBuf,
        /// The most stretches of 512 tokens to read
        #[arg(long, value_name = "N", default_value_t = 16)]
        chunks: usize,
        #[command(flatten)]
        common: Common,
    },
    /// Score a shop's understanding on a case file, or run the threshold study
    Trade(trade::Trade),
    /// Grade how lines are read, on your own cases or on lines that people wrote
    Understanding(understanding::Understanding),
    /// Score recall, answers, write-back and duplicates
    Memory(memory::Memory),
    /// Compare how a cast sounds with several models or adapters
    Voice(voice::Voice),
    /// Measure this machine's memory bandwidth and integer throughput
    Machine {
        /// Write JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        machine: Machine,
    },
}

#[derive(Args)]
struct Common {
    /// A catalogue name, a hub id, a folder or a GGUF file; give it once for each model
    #[arg(long = "model", value_name = "M", default_values_t = [Config::default().model])]
    models: Vec<String>,
    /// A folder with a LoRA adapter, `none`, or `default` for the built-in one; give it once for each
    #[arg(long = "adapter", value_name = "DIR", default_value = "default")]
    adapters: Vec<PathBuf>,
    /// Write JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Common {
    /// Each model with each adapter.
    fn configs(&self) -> impl Iterator<Item = Config> {
        self.models.iter().flat_map(move |model| {
            self.adapters.iter().map(move |adapter| Config {
                model: model.clone(),
                adapter: Some(adapter.clone())
                    .filter(|own| !own.as_os_str().eq_ignore_ascii_case("default")),
                ..self.machine.config()
            })
        })
    }

    /// Measures each model in turn, and prints the results.
    fn each<T: Serialize>(&self, measure: impl Fn(Config) -> Result<T>) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for config in self.configs() {
            if !self.json {
                warn(format!("Measuring {}…", config.model));
            }
            results.push(measure(config)?);
            if self.json {
                report(&results[results.len() - 1..], true)?;
            }
        }
        if !self.json {
            report(&results, false)?;
        }
        Ok(results)
    }
}

impl Bench {
    pub fn run(self) -> Result<()> {
        match self.command {
            Some(Command::Speed { prompt, generate, depth, npcs, repeat, common }) => common
                .each(|config| {
                    bench::speed(config, Workload { prompt, generate, depth, npcs, repeat })
                })
                .map(drop),
            Some(Command::Perplexity { text, chunks, common }) => {
                let text = input::file(&text)?.text;
                common.each(|config| bench::perplexity(config, &text, chunks)).map(drop)
            }
            Some(Command::Trade(command)) => command.run(),
            Some(Command::Understanding(command)) => command.run(),
            Some(Command::Memory(command)) => command.run(),
            Some(Command::Voice(command)) => command.run(),
            Some(Command::Machine { json, machine }) => {
                report(&[bench::roofline(machine.config())?], json)
            }
            None => {
                write_page(self.html.as_deref(), "")?;
                let time = |ms: u16| Duration::from_millis(ms.into());
                let typist =
                    bench::Typist { pause: time(self.typing_ms), key: self.key_ms.map(time) };
                let trials = self.common.each(|config| {
                    bench::trial(Config { drafting: !self.no_drafting, ..config }, typist)
                })?;
                let verdict = bench::verdict(&trials);
                write_page(self.html.as_deref(), &bench::page(&trials, &verdict)?)?;
                if self.common.json {
                    report(&[verdict], true)
                } else {
                    print(format!("\n{}", verdict.reason))
                }
            }
        }
    }
}

/// With no text it only opens the file: better to find it unwritable now than after minutes of measuring.
fn write_page(path: Option<&Path>, text: &str) -> Result<()> {
    path.into_iter().try_for_each(|path| {
        let file =
            fs::File::options().create(true).write(true).truncate(!text.is_empty()).open(path);
        let written = file.and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|cause| Error::io("write", path, cause))
    })
}

/// JSON lines, or a table with a column for each result and a row for each plain figure.
pub fn report(results: &[impl Serialize], json: bool) -> Result<()> {
    let mut values: Vec<Value> = results.iter().map(|result| serde_json::json!(result)).collect();
    for figure in
        values.iter_mut().filter_map(Value::as_object_mut).flat_map(|result| result.values_mut())
    {
        if let Some(number) = figure.as_f64().filter(|_| figure.is_f64()) {
            *figure = rounded(number, if number < 100.0 { 3 } else { 1 }).into();
        }
    }
    if json {
        return values.iter().try_for_each(print);
    }
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let keys = values
        .iter()
        .take(1)
        .filter_map(Value::as_object)
        .flatten()
        .filter(|(_, value)| !value.is_array() && !value.is_null());
    let row = |(key, _): (&String, &Value)| {
        [key.replace('_', " ")]
            .into_iter()
            .chain(values.iter().map(|value| cell(&value[key])))
            .collect()
    };
    table(&keys.map(row).collect::<Vec<Vec<String>>>())
}
