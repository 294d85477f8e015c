//! `townsfolk persona`.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Subcommand;

use super::output::{print, table, warn};
use crate::{
    error::{Error, Result},
    files::create_parent,
    persona::{BUNDLED, Persona},
    store::MAX_NAME_CHARS,
    text::{checked, english::capitalised},
};

const TEMPLATE: &str = r#"name = NAME

# Who they are and how they speak, in two or three sentences.
description = "A ferryman on the river Ash. He is slow of speech and misses nothing."

# What they say first.
greeting = "Crossing, or just looking at the water?"

# One fact each, in their own words. Ratings run from 1 (trivia) to 10 (never forgotten).
memories = [
  { text = "I have worked this ferry for thirty years.", rating = 7 },
  { text = "The old bridge fell in the spring flood.", rating = 6 },
]

[voice]
length = "terse"  # or "plain" or "talkative"
# A few lines in their manner. They are a pattern, and are not said as they are.
examples = ["River's in no hurry. Nor am I.", "Sit still, traveller."]
"#;

#[derive(Subcommand)]
pub enum Command {
    /// Show the bundled personas
    List,
    /// Write a persona file to edit
    New {
        /// The character's name, or the TOML file to write
        name: String,
    },
    /// Check persona files, and report the first fault of each with its line
    Check {
        /// TOML files, character cards or bundled names
        #[arg(required = true)]
        personas: Vec<PathBuf>,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::List => {
                let row = |(short, _): &(&str, &str)| {
                    let persona = Persona::bundled(short)?;
                    let about = crate::text::sentences(&persona.description)
                        .first()
                        .map(|first| first.to_string());
                    Ok(vec![short.to_string(), persona.name, about.unwrap_or_default()])
                };
                table(&BUNDLED.iter().map(row).collect::<Result<Vec<_>>>()?)
            }
            Self::New { name } => create(&name),
            Self::Check { personas } => {
                // Every file is checked; the last fault is the one that ends the command.
                let mut faults: Vec<Error> =
                    personas.iter().filter_map(|path| check(path).err()).collect();
                let last = faults.pop();
                faults.iter().for_each(|fault| warn(format!("error: {fault}")));
                last.map_or(Ok(()), Err)
            }
        }
    }
}

fn check(path: &Path) -> Result<()> {
    let persona = Persona::load(path)?;
    persona
        .notes()
        .iter()
        .try_for_each(|note| print(format!("note: {}: {note}.", path.display())))?;
    let Persona { name, memories, shop, .. } = persona;
    let wares = shop.map(|shop| format!(" and {} items", shop.items.len())).unwrap_or_default();
    print(format!("{} is sound: {name}, with {} memories{wares}.", path.display(), memories.len()))
}

fn create(given: &str) -> Result<()> {
    let (name, path) = if given.to_lowercase().ends_with(".toml")
        || Path::new(given).parent().is_some_and(Path::is_dir)
    {
        let path = Path::new(given).with_extension("toml");
        (path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " "), path)
    } else {
        (
            given.to_owned(),
            format!(
                "{}.toml",
                given.trim().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
            )
            .into(),
        )
    };
    let name = checked("the name", &name, MAX_NAME_CHARS)?;
    let text = TEMPLATE.replacen("NAME", &toml::Value::from(capitalised(&name)).to_string(), 1);

    create_parent(&path)?;
    File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(
        |cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::input(format!("{} exists already; choose another name", path.display()))
            }
            _ => Error::io("write", &path, cause),
        },
    )?;
    print(format!("Wrote {0}. Edit it, then run: townsfolk chat \"{0}\"", path.display()))
}
