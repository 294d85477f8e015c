//! Translation by the language model. Recall, the cross-encoders and every check work in English, so a
//! line in another language is turned into English, and the checked reply back again.

use super::completion::{Step, write};
use crate::{
    error::Result,
    model::{Generation, LanguageModel, Message, Slot, Voice},
    text::{Language, one_line, sentences},
};

/// Each direction keeps its examples in a cache of its own.
const TO_ENGLISH: Slot = Slot(u64::MAX);
const FROM_ENGLISH: Slot = Slot(u64::MAX - 1);
/// For a language that has no file.
const OTHER_SCRIPTS: [[&str; 2]; 4] = [
    ["我的马叫阿福。", "My horse is called Afu."],
    ["你知道旅店在哪里吗？", "Do you know where the inn is?"],
    ["私の兄は漁師です。", "My brother is a fisherman."],
    ["Я должен мельнику 5 монет.", "I owe the miller 5 coins."],
];

#[derive(Clone, Copy)]
pub enum Direction {
    From(Language),
    Into(Language),
    /// From a language, for the name of some goods.
    Goods(Language),
}

fn request(text: &str, direction: Direction) -> (Slot, Vec<Message>, String) {
    let (Direction::From(language) | Direction::Into(language) | Direction::Goods(language)) =
        direction;
    let own = if let Direction::Goods(_) = direction {
        &language.phrases().goods
    } else {
        &language.phrases().examples
    };
    let own = own.iter().map(|pair| pair.each_ref().map(String::as_str));
    let (name, mut pairs) = match language {
        Language::Other => ("Text", Vec::from(OTHER_SCRIPTS)),
        _ => (language.phrases().name.as_str(), own.collect()),
    };
    let (slot, from, into) = match direction {
        Direction::From(_) | Direction::Goods(_) => (TO_ENGLISH, name, "English"),
        Direction::Into(_) => {
            pairs.iter_mut().for_each(|pair| pair.reverse());
            (FROM_ENGLISH, "English", name)
        }
    };
    let mut messages = vec![Message::new(
        Voice::System,
        format!("Translate into {into}. Keep names and numbers. Add nothing."),
    )];
    for [source, target] in pairs {
        messages.push(Message::new(Voice::User, format!("{from}: {source}")));
        messages.push(Message::new(Voice::Assistant, format!("{into}: {target}")));
    }
    messages.push(Message::new(Voice::User, format!("{from}: {text}")));
    (slot, messages, format!("{into}:"))
}

/// A step towards the translation of `text`. It stays as it is if the model's changes a number.
pub fn step(
    model: &mut LanguageModel,
    going: &mut Option<Generation>,
    text: &str,
    direction: Direction,
) -> Step<String> {
    let (slot, messages, opening) = request(text, direction);
    let written = write(model, (slot, going), &messages, &opening, 24 + text.len())?;
    let numbers = |text: &str| {
        let mut found =
            Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).map(str::to_owned));
        found.retain(|digits| !digits.is_empty());
        found.sort();
        found
    };
    let is_sound = |new: &String| {
        let (before, after) = (numbers(text), numbers(new));
        // A number that was spelt out may come back in digits.
        new.contains(char::is_alphabetic)
            && (before == after || (before.is_empty() && matches!(direction, Direction::From(_))))
    };
    Ok(written.map(|new| new.map(|new| one_line(&new)).filter(is_sound).unwrap_or(text.into())))
}

/// A sentence at a time, since a small model loses the end of a longer text.
pub fn whole(model: &mut LanguageModel, text: &str, direction: Direction) -> Result<String> {
    let mut translated = Vec::new();
    for sentence in sentences(text) {
        let mut going = None;
        translated.push(loop {
            if let Some(new) = step(model, &mut going, sentence, direction)? {
                break new;
            }
        });
    }
    Ok(translated.join(" "))
}
