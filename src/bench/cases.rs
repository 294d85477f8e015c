//! Case files, and the throwaway saves that they are run in.

use std::{cell::Cell, fs, path::PathBuf};

use serde::de::DeserializeOwned;

use crate::{
    config::Config,
    error::{Error, Result},
    text::one_line,
};

/// Things that some shop might sell, to make up queries and memories with.
pub const WARES: &str = "sword bow shield spear helmet armor boot cloak glove hat shirt ring necklace gem potion herb poison \
    bandage scroll wand book map candle lamp rope chain nail key lock pot bucket bag tent blanket saddle horse wagon boat \
    bread cheese meat fish apple soup cake egg milk beer wine tea coffee water salt spice tobacco soap oil wood iron \
    leather cloth shovel pickaxe saw needle flute toy ball pistol rifle bullet grenade battery engine radio computer \
    fuel medicine ticket bed bath mirror compass crystal trap chair";

/// A file's name and text.
pub struct Input {
    pub name: String,
    pub text: String,
}

impl Input {
    pub fn fault(&self, line: usize, cause: impl std::fmt::Display) -> Error {
        Error::input(format!("{}:{line}: {cause}", self.name))
    }

    /// A case for each line that is not blank.
    pub fn cases<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let read = |(number, line): (usize, &str)| {
            serde_json::from_str(line.trim_start_matches('\u{FEFF}')).map_err(|cause| {
                self.fault(
                    number,
                    format!(
                        "{}; each line must be one case, as docs/benchmarks.md shows",
                        cause.to_string().replace(" at line 1 column", " at column")
                    ),
                )
            })
        };
        let cases: Vec<T> = (1..)
            .zip(self.text.lines())
            .filter(|(_, line)| !one_line(line).is_empty())
            .map(read)
            .collect::<Result<_>>()?;
        if cases.is_empty() {
            Err(self.fault(1, "there is no case in this file; add one"))
        } else {
            Ok(cases)
        }
    }
}

/// A folder of saves that is removed when dropped.
pub struct Saves {
    folder: PathBuf,
    made: Cell<usize>,
}

impl Saves {
    pub fn new(config: &Config) -> Self {
        Self {
            folder: config.cache_dir.join(format!("bench-{:08x}", rand::random::<u32>())),
            made: Cell::new(0),
        }
    }

    pub fn fresh(&self) -> PathBuf {
        self.folder.join(format!("{}.db", self.made.replace(self.made.get() + 1)))
    }
}

impl Drop for Saves {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

pub fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
