//! The first stage of a turn: the player's line, read beside the NPC's last words.

use super::{
    Mind,
    translate::{self, Direction},
};
use crate::{
    Languages, Reading, Result,
    model::Models,
    text::Language,
    understand::{Act, read},
};

/// "Ok" and "no" say nothing of their language, so a line this short keeps the talk's.
const FEW_WORDS: usize = 2;

pub struct Understood {
    /// The line as it was typed, and its reading.
    pub typed: String,
    pub reading: Reading,
    /// The line in English, and its reading. A line that only trades needs no translation.
    pub english: String,
    pub meaning: Reading,
    /// The language to answer in.
    pub language: Language,
}

impl Mind {
    pub(super) fn understand(&mut self, line: &str, models: &mut Models) -> Result<Understood> {
        let before = read(self.talk.last_reply(), models)?;
        let reading = read(line, models)?.after(&before);
        let language = match reading.language {
            _ if models.loader.config.languages == Languages::En => Language::En,
            Language::En if line.split(' ').count() <= FEW_WORDS => self.talk.language,
            language => language,
        };
        let is_business = |act: Act| act.is_trade() || (self.till.bargain.offer.is_some() && matches!(act, Act::Yes | Act::No));
        let only_trades = self.till.is_open()
            && self.persona.blocked.topics.is_empty()
            && reading.has(is_business)
            && !reading.has(|act| act.is_question() || matches!(act, Act::Tell(_) | Act::Name));
        let english = if language == Language::En || reading.language == Language::En || only_trades {
            line.to_owned()
        } else if let Some(known) = self.talk.translations.get(line) {
            known.clone()
        } else {
            let english = translate::whole(models.language()?, line, Direction::From(language))?;
            self.talk.translations.insert(line.into(), english.clone());
            english
        };
        let meaning = read(&english, models)?.after(&before);
        self.talk.language = if language == Language::Other { Language::En } else { language };
        Ok(Understood { typed: line.into(), reading, english, meaning, language: self.talk.language })
    }
}
