//! `townsfolk models`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;

use super::{
    options::{Machine, Roles},
    output::{print, table, warn},
};
use crate::{
    config::Config,
    error::Result,
    model::{Loader, ModelInfo},
};

#[derive(Subcommand)]
pub enum Command {
    /// Show the catalogue, with sizes and licences
    List {
        /// Write JSON lines
        #[arg(long)]
        json: bool,
    },
    /// Fetch and prepare models, so that they start at once and offline
    Pull {
        /// Catalogue names or hub ids [default: those that `chat` needs]
        models: Vec<String>,
        /// Write JSON lines
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        machine: Machine,
    },
    /// Write the models and their licences to a folder that a game ships
    Bundle {
        /// A new or empty folder, or an older bundle
        folder: PathBuf,
        #[command(flatten)]
        roles: Box<Roles>,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::List { json: true } => ModelInfo::catalogue().iter().try_for_each(print_json),
            Self::List { json: false } => {
                let header = ["name", "role", "download", "licence", "fetched", "note"]
                    .map(String::from)
                    .to_vec();
                let row = |entry: &ModelInfo| {
                    let (role, fetched) = (
                        format!("{:?}", entry.role).to_lowercase(),
                        if entry.is_downloaded() { "yes" } else { "no" },
                    );
                    vec![
                        entry.name.clone(),
                        role,
                        format!("{} MB", entry.download_mb),
                        entry.licence.clone(),
                        fetched.into(),
                        entry.note.clone(),
                    ]
                };
                table(
                    &[header]
                        .into_iter()
                        .chain(ModelInfo::catalogue().iter().map(row))
                        .collect::<Vec<_>>(),
                )
            }
            Self::Bundle { folder, roles } => bundle(&folder, &roles),
            Self::Pull { models, json, machine } => {
                let loader = Loader::new(
                    Config { reads_whole_files: true, ..machine.config() },
                    Default::default(),
                )?;
                let Config { model, embedder, ranker, reader, comparer, .. } =
                    loader.config.clone();
                let defaults = [Some(model), Some(embedder), ranker, reader, comparer]
                    .into_iter()
                    .flatten()
                    .collect();
                (if models.is_empty() { defaults } else { models })
                    .iter()
                    .try_for_each(|name| pull(&loader, name, json))
            }
        }
    }
}

fn bundle(folder: &Path, roles: &Roles) -> Result<()> {
    for model in
        Loader::new(Config { reads_whole_files: true, ..roles.config() }, Default::default())?
            .bundle(folder)?
    {
        warn(format!(
            "note: {model} came with no licence text; add it to the bundle before you ship"
        ));
    }
    print(format!("Wrote {0}. Try it: townsfolk chat --bundle \"{0}\"", folder.display()))
}

fn pull(loader: &Loader, name: &str, json: bool) -> Result<()> {
    let entry = ModelInfo::find(name);
    if !json {
        print(match entry {
            Some(entry) => format!(
                "{}: {}, {} MB, licence {}",
                entry.name, entry.repository, entry.download_mb, entry.licence
            ),
            None => {
                format!("{name}: not in the catalogue; its own page gives its size and licence")
            }
        })?;
    }
    loader.pull(name)?;
    match (json, entry) {
        (true, Some(entry)) => print_json(entry),
        (true, None) => print(json!({ "name": name, "fetched": true })),
        (false, _) => print(format!("{name} is ready.")),
    }
}

fn print_json(entry: &ModelInfo) -> Result<()> {
    let mut line = json!(entry);
    line["fetched"] = entry.is_downloaded().into();
    print(line)
}
