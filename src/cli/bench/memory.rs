//! `townsfolk bench memory`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use super::report;
use crate::{
    bench::{self, Part},
    cli::{
        input,
        options::{Roles, one_of},
        output::print,
    },
    error::Result,
};

#[derive(Args)]
pub struct Memory {
    /// Conversations in the LoCoMo format, or cases, one a line
    #[arg(required_unless_present = "scale")]
    files: Vec<PathBuf>,
    /// Score only this part of a file
    #[arg(long, value_parser = one_of(&[("answers", Part::Answers), ("write-back", Part::WriteBack), ("duplicates", Part::Duplicates), ("recall", Part::Recall)]))]
    only: Option<Part>,
    /// The most questions to ask of each LoCoMo conversation
    #[arg(long, value_name = "N", default_value_t = 50)]
    questions: usize,
    /// Time adding and recall with these numbers of made-up memories
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    scale: Vec<usize>,
    /// Write JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    roles: Roles,
}

impl Memory {
    pub fn run(self) -> Result<()> {
        let parts = self
            .only
            .map_or(vec![Part::Answers, Part::WriteBack, Part::Duplicates, Part::Recall], |part| {
                vec![part]
            });
        for path in &self.files {
            let input = input::file(path)?;
            if input.text.trim_start().starts_with('[') {
                let mut figures = Map::new();
                let mut add =
                    |score: Value| figures.extend(score.as_object().cloned().unwrap_or_default());
                // The parts that only a case file has leave recall, which needs no language model.
                if self.only != Some(Part::Answers) {
                    add(json!(bench::locomo(self.roles.config(), &input)?));
                }
                if parts.contains(&Part::Answers) {
                    let score = bench::locomo_answers(self.roles.config(), &input, self.questions)?;
                    score.details.iter().filter(|_| !self.json).try_for_each(print)?;
                    add(json!(score));
                }
                report(&[figures], self.json)?;
            } else {
                let score = bench::memory_cases(self.roles.config(), &input, &parts)?;
                score.details.iter().filter(|_| !self.json).try_for_each(print)?;
                report(&[score], self.json)?;
            }
        }
        report(
            &self
                .scale
                .iter()
                .map(|count| bench::scale(self.roles.config(), *count))
                .collect::<Result<Vec<_>>>()?,
            self.json,
        )
    }
}
