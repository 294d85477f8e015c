//! A persona: the file that an NPC is made from.

mod action;
mod file;
mod lines;
mod shop;
mod source;
mod state;

use std::{fs::File, io::Read, path::Path};

pub(crate) use action::{Argument, Deed, Free};
pub(crate) use file::Known;
pub(crate) use lines::{Lines, enclosed, filled};
pub use shop::Item;
pub(crate) use shop::{MOST, Shop};
pub(crate) use state::{BUILT_IN, State};

use crate::{
    Error, ErrorKind, Result,
    text::{decode, nearest},
};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Short names and files, compiled in from `personas/`.
pub(crate) const BUNDLED: [(&str, &str); 6] = [
    ("blacksmith", include_str!("../../personas/blacksmith.toml")),
    ("innkeeper", include_str!("../../personas/innkeeper.toml")),
    ("guard", include_str!("../../personas/guard.toml")),
    ("merchant", include_str!("../../personas/merchant.toml")),
    ("herbalist", include_str!("../../personas/herbalist.toml")),
    ("mechanic", include_str!("../../personas/mechanic.toml")),
];

/// Who an NPC is and what it knows from the start.
#[derive(Debug, Clone)]
pub struct Persona {
    /// What a save knows this NPC by.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) greeting: Option<String>,
    pub(crate) memories: Vec<Known>,
    pub(crate) improvises: bool,
    pub(crate) shop: Option<Shop>,
    pub(crate) actions: Vec<Deed>,
    pub(crate) cues: Vec<String>,
    /// The starting value of each key that conditions read.
    pub(crate) state: State,
}

impl Persona {
    /// Reads a TOML file, or a bundled persona by its trade (`blacksmith`) or its name (`Brenna`).
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let given = path.display().to_string();
        if path.exists() && !path.is_dir() {
            return Self::read(path, &given);
        }
        let completed = path.with_added_extension("toml");
        Self::bundled(&given)
            .or_else(|error| if completed.is_file() { Self::load(completed) } else { Err(error) })
    }

    pub(crate) fn bundled(given: &str) -> Result<Self> {
        for (short, text) in BUNDLED {
            let persona = file::parse(short, text)?;
            if short.eq_ignore_ascii_case(given) || persona.name.eq_ignore_ascii_case(given) {
                return Ok(persona);
            }
        }
        let names = BUNDLED.map(|(short, _)| short);
        let hint =
            nearest(given, names).map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
        let message = format!(
            "there is no persona file {given}; give a TOML file or one of {}.{hint}",
            names.join(", ")
        );
        Err(Error::new(ErrorKind::Persona, message))
    }

    /// Reads a persona from TOML text.
    pub fn from_toml(text: &str) -> Result<Self> {
        file::parse("persona", text.trim_start_matches('\u{FEFF}'))
    }

    /// The NPC's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the NPC says first, for the game to show before the player's first line.
    pub fn greeting(&self) -> Option<&str> {
        self.greeting.as_deref()
    }

    fn read(path: &Path, shown: &str) -> Result<Self> {
        let refuse = |fault: String| Error::new(ErrorKind::Persona, format!("{shown}{fault}"));
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::io("read", path, cause))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(refuse(format!(
                " is over the limit of {} MB for a persona; shorten it",
                MAX_FILE_BYTES >> 20
            )));
        }
        let text = decode(&bytes).map_err(|line| {
            refuse(format!(":{line}: this is not UTF-8 text; save the file as UTF-8"))
        })?;
        file::parse(shown, &text)
    }
}

#[cfg(test)]
mod tests;
