//! `townsfolk bench trade`.

use std::path::PathBuf;

use clap::Args;

use super::report;
use crate::{
    bench,
    cli::{
        input,
        options::Roles,
        output::{print, table},
    },
    error::{Error, Result},
    persona::Persona,
};

/// Characters in a box plot, for cosines from 0 to 1.
const PLOT: usize = 50;

#[derive(Args)]
pub struct Trade {
    /// A bundled persona or a TOML file, with a shop
    #[arg(default_value = "merchant")]
    persona: PathBuf,
    /// Talks to score, one a line. Without this, the threshold study is run
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Also hold the talks with the language model, and show its replies
    #[arg(long, requires = "cases")]
    replies: bool,
    /// The study's queries: CSV with the columns query, stocked and item [default: made for the shop]
    #[arg(long, value_name = "FILE")]
    study: Option<PathBuf>,
    /// One word for all the shop's items, for the study's abstract designs
    #[arg(long, value_name = "WORD", default_value = "goods")]
    sort: String,
    /// Also write the study, with box plots, as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write JSON lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    roles: Roles,
}

impl Trade {
    pub fn run(self) -> Result<()> {
        let persona = Persona::load(&self.persona)?;
        let [cases, queries] =
            [&self.cases, &self.study].map(|path| path.as_deref().map(input::file).transpose());
        let (cases, queries) = (cases?, queries?);
        if let Some(cases) = &cases {
            let score = bench::trade_cases(self.roles.config(), &persona, cases)?;
            score.misses.iter().filter(|_| !self.json).try_for_each(print)?;
            report(&[score], self.json)?;
            if self.replies {
                let score = bench::trade_replies(self.roles.config(), &persona, cases)?;
                score.replies.iter().filter(|_| !self.json).try_for_each(print)?;
                report(&[score], self.json)?;
            }
        }
        if cases.is_some() && queries.is_none() && self.html.is_none() {
            return Ok(());
        }
        let study = bench::study(self.roles.config(), &persona, queries.as_ref(), &self.sort)?;
        if let Some(path) = &self.html {
            std::fs::write(path, bench::study_page(&study)?)
                .map_err(|cause| Error::io("write", path, cause))?;
        }
        if self.json {
            return report(&[study], true);
        }
        for design in &study.designs {
            print(format!(
                "{}: {:.1}% right at {:.2}",
                design.design,
                100.0 * design.right,
                design.threshold
            ))?;
            table(
                &design
                    .kinds
                    .iter()
                    .map(|kind| {
                        vec![
                            kind.kind.into(),
                            format!("0{}1", plot(kind.quartiles)),
                            format!("median {:.2}", kind.quartiles[2]),
                        ]
                    })
                    .collect::<Vec<_>>(),
            )?;
            print("")?;
        }
        print(format!(
            "Townsfolk's own reading: {} of {} right.\n{}",
            study.engine_right, study.queries, study.advice
        ))
    }
}

fn plot(quartiles: [f64; 5]) -> String {
    let [least, low, median, high, most] =
        quartiles.map(|cosine| (cosine.clamp(0.0, 1.0) * PLOT as f64).round() as usize);
    let mark = |at: usize| match at {
        _ if at == median => '|',
        _ if (low..=high).contains(&at) => '=',
        _ if (least..=most).contains(&at) => '-',
        _ => '.',
    };
    (0..=PLOT).map(mark).collect()
}
