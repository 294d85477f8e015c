//! From a line to a [`Reading`]. Nothing else in the engine works out what a player meant.

mod matcher;
mod reader;
mod reading;
#[cfg(test)]
mod tests;
mod words;

use std::collections::HashMap;

pub use matcher::Matcher;
use reader::Reader;
pub use reading::{Act, Clause, Deed, Reading, Role, Wanted, Weight, Word};

use crate::{
    Config, ErrorKind, Languages, Result,
    model::{Builtin, Loader, Models, Trained, loaded},
    text::Language,
};

/// A line is read again for a proposal, for each later turn's recall, and for its write-back.
const KEPT_READINGS: usize = 2000;

/// The trained models, each loaded when it is first needed.
#[derive(Default)]
pub struct Readers {
    english: Option<Reader>,
    multilingual: Option<Reader>,
    matcher: Option<Option<Matcher>>,
    readings: HashMap<String, Reading>,
}

fn english_file(config: &Config) -> Result<Trained> {
    config.line_reader.as_deref().map_or_else(|| Trained::builtin(Builtin::English), Trained::load)
}

/// The English reader's file, and the multilingual one's if the settings call for it.
#[cfg(feature = "cli")]
pub fn trained_files(config: &Config) -> Result<[Option<Trained>; 2]> {
    let multilingual =
        (config.languages == Languages::All).then(|| Trained::builtin(Builtin::Multilingual));
    Ok([Some(english_file(config)?), multilingual.transpose()?])
}

impl Readers {
    pub fn load(&mut self, loader: &Loader) -> Result<()> {
        self.english(loader)?;
        self.multilingual(loader).map(drop)
    }

    fn english(&mut self, loader: &Loader) -> Result<&mut Reader> {
        loaded(&mut self.english, || match Reader::new(&english_file(&loader.config)?, loader) {
            // A game that ships another embedder, or uses a remote one, may have no way to get MiniLM.
            Err(error)
                if error.kind() == ErrorKind::Download && loader.config.line_reader.is_none() =>
            {
                Reader::new(&Trained::standalone(&loader.config.cache_dir)?, loader)
            }
            reader => reader,
        })
    }

    fn multilingual(&mut self, loader: &Loader) -> Result<Option<&mut Reader>> {
        let load = || Reader::new(&Trained::builtin(Builtin::Multilingual)?, loader);
        let is_wanted = loader.config.languages == Languages::All;
        is_wanted.then(|| loaded(&mut self.multilingual, load)).transpose()
    }
}

/// What `line` means by itself.
pub fn read(line: &str, models: &mut Models) -> Result<Reading> {
    let Models { readers, loader, .. } = models;
    if let Some(reading) = readers.readings.get(line) {
        return Ok(reading.clone());
    }
    let mut reading = readers.english(loader)?.read(line, Language::En)?;
    if reading.language != Language::En {
        match readers.multilingual(loader)? {
            // That encoder was made to see no difference between languages, so it cannot name them.
            Some(reader) => {
                let Reading { language, language_odds, .. } = reading;
                reading = Reading { language, language_odds, ..reader.read(line, language)? };
            }
            // The English reader knows too little of another language for money to move on it.
            None => reading.consent = 0.0,
        }
    }
    if readers.readings.len() >= KEPT_READINGS {
        readers.readings.clear();
    }
    readers.readings.insert(line.into(), reading.clone());
    Ok(reading)
}

/// `None` unless the comparer is the model that the matcher was trained on.
pub fn matcher(models: &mut Models) -> Result<Option<&mut Matcher>> {
    let Models { readers, loader, .. } = models;
    Ok(loaded(&mut readers.matcher, || Matcher::new(loader))?.as_mut())
}

/// Whether a lower-case `word` is common English, and so no name and no slip.
pub fn is_common(word: &str, models: &mut Models) -> Result<bool> {
    Ok(models.readers.english(&models.loader)?.encoder.knows_word(word))
}
