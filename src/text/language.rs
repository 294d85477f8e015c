//! The languages that lines are read and written in. What differs between them is in `languages/`.

use std::{collections::HashMap, sync::LazyLock};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Es,
    Fr,
    De,
    Pt,
    It,
    /// Any language in another script.
    Other,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrases {
    pub name: String,
    pub and: String,
    pub or: String,
    pub amounts: HashMap<String, f64>,
    pub all: Vec<String>,
    /// Sentences and their English, which show a model how to translate.
    #[serde(default)]
    pub examples: Vec<[String; 2]>,
    /// The same for the names of goods.
    #[serde(default)]
    pub goods: Vec<[String; 2]>,
    pub lines: HashMap<String, String>,
}

static PHRASES: LazyLock<[Phrases; 6]> = LazyLock::new(|| {
    [
        include_str!("languages/en.toml"),
        include_str!("languages/es.toml"),
        include_str!("languages/fr.toml"),
        include_str!("languages/de.toml"),
        include_str!("languages/pt.toml"),
        include_str!("languages/it.toml"),
    ]
    .map(|text| toml::from_str(text).expect("the tests read every language"))
});

impl Language {
    /// English stands in for a language that has no file.
    pub fn phrases(self) -> &'static Phrases {
        PHRASES.get(self as usize).unwrap_or(&PHRASES[0])
    }

    pub fn line(self, key: &str) -> &'static str {
        self.phrases().lines.get(key).map_or("", String::as_str)
    }

    /// The number that lower-case `words` spell: "12", "twenty five", "half a dozen", "- 3".
    pub fn number(self, words: &[impl AsRef<str>]) -> Option<f64> {
        let interpreter = match self {
            Self::En | Self::Other => text2num::Language::english(),
            Self::Es => text2num::Language::spanish(),
            Self::Fr => text2num::Language::french(),
            Self::De => text2num::Language::german(),
            Self::Pt => text2num::Language::portugese(),
            Self::It => text2num::Language::italian(),
        };
        let spaced = Vec::from_iter(words.iter().map(AsRef::as_ref)).join(" ").replace(" - ", "-");
        let digits = text2num::replace_numbers_in_text(&spaced, &interpreter, 0.0);
        let value = |word: &str| match word {
            "-" | "−" => Some(-1.0),
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => self.digits(word),
            _ => {
                let amounts = &self.phrases().amounts;
                amounts.get(word).or_else(|| amounts.get(word.strip_suffix('s')?)).copied()
            }
        };
        // "10^30" is vast, whatever it comes to.
        let power = spaced.contains('^').then_some(f64::MAX);
        power.or(digits.split(' ').filter_map(value).reduce(|product, value| product * value))
    }

    fn digits(self, word: &str) -> Option<f64> {
        let [thousands, point] = if self == Self::En { [",", "."] } else { [".", ","] };
        word.replace(thousands, "").replace(point, ".").parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::{Language::*, *};

    #[test]
    fn numbers_are_read_whole() {
        for (language, text, value) in [
            (En, "twenty five", 25.0),
            (En, "forty - two", 42.0),
            (En, "one hundred and ten", 110.0),
            (En, "two dozen", 24.0),
            (En, "half a dozen", 6.0),
            (En, "minus 3", -3.0),
            (En, "- 3", -3.0),
            (En, "1,000", 1000.0),
            (Es, "veinticinco", 25.0),
            (De, "einundzwanzig", 21.0),
            (De, "1.000", 1000.0),
            (Fr, "une douzaine", 12.0),
        ] {
            assert_eq!(language.number(&Vec::from_iter(text.split(' '))), Some(value), "{text}");
        }
        assert_eq!(En.number(&["a", "sword"]), None);
    }

    #[test]
    fn every_language_has_every_line_with_the_same_slots() {
        let slots = |line: &str| {
            let mut slots = crate::text::enclosed(line, '{', '}');
            slots.sort_unstable();
            slots.join(" ")
        };
        for phrases in &PHRASES[1..] {
            assert!(phrases.examples.len() > 3, "{}", phrases.name);
            for (key, line) in &PHRASES[0].lines {
                assert_eq!(slots(&phrases.lines[key]), slots(line), "{} {key}", phrases.name);
            }
        }
    }
}
