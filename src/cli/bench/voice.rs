//! `townsfolk bench voice`.

use std::path::PathBuf;

use clap::Args;

use super::{Common, report, write_page};
use crate::{
    bench,
    cli::{
        input,
        output::{print, warn},
    },
    config::Config,
    error::{Error, Result},
    persona::{BUNDLED, Persona},
};

#[derive(Args)]
pub struct Voice {
    /// TOML files, character cards or bundled names [default: all that are bundled]
    personas: Vec<PathBuf>,
    /// What to say to each of them, a line a row [default: ten built-in lines]
    #[arg(long, value_name = "FILE")]
    lines: Option<PathBuf>,
    /// Share the lines out among the cast, so that each is said once
    #[arg(long)]
    deal: bool,
    /// Also write the figures and every reply as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

impl Voice {
    pub fn run(self) -> Result<()> {
        let bundled = BUNDLED.map(|(name, _)| PathBuf::from(name));
        let paths = if self.personas.is_empty() { &bundled[..] } else { &self.personas };
        let personas: Vec<Persona> = paths.iter().map(Persona::load).collect::<Result<_>>()?;
        let file = self.lines.as_deref().map(input::file).transpose()?;
        let text = file.as_ref().map_or(bench::VOICE_LINES, |file| &file.text);
        let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
        if let Some(file) = file.as_ref().filter(|_| lines.is_empty()) {
            return Err(Error::input(format!("{} holds no lines; write one a row", file.name)));
        }
        write_page(self.html.as_deref(), "")?;
        let mut runs = Vec::new();
        for config in self.common.configs() {
            if !self.common.json {
                warn(format!("Talking with {}…", config.model));
            }
            // No write-back is judged, so none need wait for the language model.
            let config = Config { summariser: Some("rules".into()), reflection: false, ..config };
            runs.push(bench::voices(config, &personas, &lines, self.deal)?);
        }
        write_page(self.html.as_deref(), &bench::voice_page(&runs)?)?;
        report(&runs, self.common.json)?;
        if self.html.is_none() && !self.common.json {
            print("\nTo read the replies, add --html FILE.")?;
        }
        Ok(())
    }
}
