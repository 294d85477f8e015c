//! The TOML form of a persona, checked with the line of each fault.

use std::{collections::HashSet, fmt::Display, ops::Range};

use serde::Deserialize;
use toml::Spanned;

use super::Persona;
use crate::{
    Error, ErrorKind, Result,
    config::within,
    store::{DEFAULT_RATING, MAX_MEMORY_CHARS, MAX_NAME_CHARS},
    text::{checked, nearest, one_line},
};

const MAX_DESCRIPTION_CHARS: usize = 4000;
const MAX_GREETING_CHARS: usize = 1000;

/// A memory that the author gave.
#[derive(Debug, Clone)]
pub struct Known {
    pub text: String,
    pub rating: u8,
}

#[derive(Debug, Clone)]
pub struct Shop {
    pub currency: String,
    /// The names and prices of what is in stock.
    pub wares: Vec<(String, i64)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PersonaFile {
    name: Spanned<String>,
    id: Option<Spanned<String>>,
    description: Option<Spanned<String>>,
    greeting: Option<Spanned<String>>,
    #[serde(default)]
    memories: Vec<MemoryEntry>,
    shop: Option<ShopEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a memory such as { text = \"…\", rating = 5 }")]
struct MemoryEntry {
    text: Spanned<String>,
    rating: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [shop] table")]
struct ShopEntry {
    currency: Option<Spanned<String>>,
    #[serde(default)]
    items: Vec<ItemEntry>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an item such as { name = \"axe\", price = 25, stock = 2 }"
)]
struct ItemEntry {
    name: Spanned<String>,
    #[serde(default)]
    aliases: Vec<Spanned<String>>,
    price: Spanned<i64>,
    stock: Option<Spanned<i64>>,
    floor: Option<Spanned<i64>>,
}

struct Source<'a> {
    file: &'a str,
    text: &'a str,
}

pub fn parse(file: &str, text: &str) -> Result<Persona> {
    let source = Source { file, text };
    let entry: PersonaFile = toml::from_str(text).map_err(|fault| source.syntax_fault(&fault))?;
    let name = source.text("the name", &entry.name, MAX_NAME_CHARS)?;
    let memory = |memory: &MemoryEntry| {
        let rating = memory
            .rating
            .as_ref()
            .map(|rating| source.number("the rating", rating, 1, 10))
            .transpose()?;
        let text = source.text("the memory", &memory.text, MAX_MEMORY_CHARS)?;
        Ok(Known { text, rating: rating.map_or(DEFAULT_RATING, |rating| rating as u8) })
    };
    Ok(Persona {
        id: source.optional("the id", &entry.id, MAX_NAME_CHARS)?.unwrap_or_else(|| name.clone()),
        description: source
            .optional("the description", &entry.description, MAX_DESCRIPTION_CHARS)?
            .unwrap_or_default(),
        greeting: source.optional("the greeting", &entry.greeting, MAX_GREETING_CHARS)?,
        memories: entry.memories.iter().map(memory).collect::<Result<_>>()?,
        shop: entry.shop.map(|shop| source.shop(&shop)).transpose()?,
        name,
    })
}

impl Source<'_> {
    fn fault(&self, span: Range<usize>, message: impl Display) -> Error {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        Error::new(ErrorKind::Persona, format!("{}:{line}: {message}", self.file))
    }

    fn syntax_fault(&self, fault: &toml::de::Error) -> Error {
        let span = fault.span().unwrap_or_default();
        let message =
            one_line(fault.message()).replace(" field ", " key ").replace("i64", "a whole number");
        let mut quoted = message.split('`').skip(1).step_by(2);
        let line = self
            .text
            .get(..span.start)
            .map_or(0, |before| before.rfind('\n').map_or(0, |at| at + 1));
        let line = self.text[line..].lines().next().unwrap_or_default();
        let cure = if message.starts_with("unknown key") {
            quoted
                .next()
                .and_then(|given| nearest(given, quoted))
                .map(|near| format!("; did you mean `{near}`?"))
        } else if message.starts_with("missing key") {
            quoted.next().map(|key| format!("; add `{key} = …`"))
        } else {
            let pasted = [
                ("“", "use straight quotes (\"), not curly ones"),
                ("\u{A0}", "replace the no-break space on this line with a plain one"),
                ("```", "remove the ``` lines"),
            ];
            pasted.iter().find(|(sign, _)| line.contains(sign)).map(|(_, cure)| format!("; {cure}"))
        };
        self.fault(span, message.clone() + &cure.unwrap_or_default())
    }

    fn text(&self, what: &str, text: &Spanned<String>, limit: usize) -> Result<String> {
        checked(what, text.get_ref(), limit).map_err(|fault| self.fault(text.span(), fault))
    }

    fn optional(
        &self,
        what: &str,
        text: &Option<Spanned<String>>,
        limit: usize,
    ) -> Result<Option<String>> {
        text.as_ref()
            .filter(|text| !text.get_ref().trim().is_empty())
            .map(|text| self.text(what, text, limit))
            .transpose()
    }

    fn number(&self, what: &str, number: &Spanned<i64>, least: i64, most: i64) -> Result<i64> {
        within(what, *number.get_ref(), least..=most)
            .map_err(|fault| self.fault(number.span(), fault))?;
        Ok(*number.get_ref())
    }

    fn shop(&self, shop: &ShopEntry) -> Result<Shop> {
        const MOST: i64 = 1_000_000_000;
        let (mut names, mut wares) = (HashSet::new(), Vec::new());
        for item in &shop.items {
            let name = self.text("the item's name", &item.name, MAX_NAME_CHARS)?;
            if !names.insert(name.to_lowercase()) {
                return Err(self
                    .fault(item.name.span(), format!("{name} is in the shop twice; remove one")));
            }
            for alias in &item.aliases {
                self.text("the alias", alias, MAX_NAME_CHARS)?;
            }
            let price = self.number("the price", &item.price, 0, MOST)?;
            item.floor
                .as_ref()
                .map(|floor| self.number("the floor", floor, 0, price))
                .transpose()?;
            if item
                .stock
                .as_ref()
                .map(|stock| self.number("the stock", stock, 0, MOST))
                .transpose()?
                != Some(0)
            {
                wares.push((name, price));
            }
        }
        let currency = self.optional("the currency", &shop.currency, MAX_NAME_CHARS)?;
        Ok(Shop { currency: currency.unwrap_or_else(|| "gold".into()), wares })
    }
}
