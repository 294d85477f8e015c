//! Which of a shop's items some words mean. Nothing here is trained, so any shop works at once.

use std::ops::Range;

use super::typos::mended;
use crate::{
    error::Result,
    model_set::Models,
    persona::{Item, Shop},
    text::{
        Language,
        english::{is_grammar, singular, words},
    },
};

/// The cosine from which a word of another language is taken for an item's name.
const TRANSLATION: f32 = 0.8;
/// The same for words that hold a whole name and more: "food packages" are food, and a "sword belt" no sword.
const WITH_MORE: f32 = 0.78;
/// The cosine from which an item meets a need, and how near the best another must be to be named
/// beside it. These were set on the tuning part of `townsfolk bench understanding`.
const MEETS_NEED: f32 = 0.15;
const AS_FITTING: f32 = 0.05;
/// What every need has in common, which says nothing of the item that meets it.
const ANY_NEED: [&str; 3] = [
    "Have you got anything for me?",
    "I need something.",
    "I am looking for something, can you help me find it?",
];
/// The cosine from which two items serve the same end.
const ALIKE: f32 = 0.5;
/// The cosine from which some words describe an item that the NPC has just named.
const DESCRIBES: f32 = 0.35;
const MOST_SUGGESTED: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub enum Found {
    Item(usize),
    /// The NPC must ask which.
    OneOf(Vec<usize>),
    /// The player's words for what the shop lacks, and the items of the same sort.
    Missing(String, Vec<usize>),
}

impl Found {
    pub fn among(items: Vec<usize>) -> Option<Self> {
        match items[..] {
            [] => None,
            [item] => Some(Self::Item(item)),
            _ => Some(Self::OneOf(items)),
        }
    }

    pub fn items(&self) -> &[usize] {
        match self {
            Self::Item(item) => std::slice::from_ref(item),
            Self::OneOf(items) => items,
            Self::Missing(..) => &[],
        }
    }
}

/// A name or a phrase, without grammar and in the singular.
struct Phrase {
    keys: Vec<String>,
    /// Those that say what kind of thing it is: both "jar" and "roe" of "jar of roe".
    heads: Vec<String>,
}

fn key(word: &str) -> String {
    let word = singular(&word.to_lowercase()).replace("our", "or").replace("ey", "y");
    word.strip_suffix('e').filter(|root| root.ends_with('x')).map_or(word.clone(), str::to_owned)
}

impl Phrase {
    fn of(text: &str) -> Self {
        let all = words(&text.replace('-', " ").replace("'s", "s"));
        let kept =
            || all.iter().enumerate().filter(|(_, word)| all.len() == 1 || !is_grammar(word));
        let ends_part = |at: usize| all.get(at + 1).is_none_or(|next| is_grammar(next));
        Self {
            keys: kept().map(|(_, word)| key(word)).collect(),
            heads: kept().filter(|(at, _)| ends_part(*at)).map(|(_, word)| key(word)).collect(),
        }
    }

    fn is_within(&self, keys: &[String]) -> bool {
        !self.keys.is_empty() && self.keys.iter().all(|key| keys.contains(key))
    }
}

pub struct Wares<'a> {
    shop: &'a Shop,
    names: Vec<(usize, Phrase)>,
}

/// What a need is compared with.
fn purposes(item: &Item) -> impl Iterator<Item = String> {
    let described =
        item.description.iter().flat_map(|text| [format!("{}. {text}", item.name), text.clone()]);
    item.names().map(str::to_owned).chain(described)
}

fn stocked_purposes(item: &Item) -> Vec<String> {
    Vec::from_iter(purposes(item).filter(|_| item.stock != Some(0)))
}

impl<'a> Wares<'a> {
    pub fn new(shop: &'a Shop) -> Self {
        let items = shop.items.iter().enumerate();
        let names =
            items.flat_map(|(at, item)| item.names().map(move |name| (at, Phrase::of(name))));
        Self { shop, names: names.collect() }
    }

    /// Embeds the shop's words, so that no turn waits for that.
    pub fn warm_up(&self, models: &mut Models) -> Result<()> {
        let texts = Vec::from_iter(self.shop.items.iter().flat_map(purposes));
        models.embedder()?.keep(&Vec::from_iter(texts.iter().map(String::as_str).chain(ANY_NEED)))
    }

    fn items(&self, fits: impl Fn(&Phrase) -> bool) -> Vec<usize> {
        let mut items =
            Vec::from_iter(self.names.iter().filter(|(_, name)| fits(name)).map(|name| name.0));
        items.dedup();
        items
    }

    fn vocabulary(&self) -> impl Iterator<Item = &String> + Clone {
        self.names.iter().flat_map(|(_, name)| &name.keys)
    }

    pub fn has_word(&self, word: &str) -> bool {
        let key = key(word);
        self.vocabulary().any(|known| *known == key)
    }

    /// Whether `text` is an item's name or part of one, from its first word to its last.
    pub fn is_name(&self, text: &str) -> bool {
        let (all, keys) = (words(text), Phrase::of(text).keys);
        let is_trim = text.starts_with(char::is_alphanumeric)
            && text.ends_with(char::is_alphanumeric)
            && !text.contains(',');
        let has_grammar = all
            .iter()
            .enumerate()
            .any(|(at, word)| is_grammar(word) && (word != "of" || at == 0 || at + 1 == all.len()));
        let is_part = |(_, name): &(usize, Phrase)| {
            name.keys.concat() == keys.concat() || keys.iter().all(|key| name.keys.contains(key))
        };
        is_trim && !has_grammar && self.names.iter().any(is_part)
    }

    /// The items whose names have every one of `phrase`'s words, or else lie whole within it.
    fn by_words(&self, phrase: &Phrase, is_choosing: bool) -> Vec<usize> {
        let Phrase { keys, heads } = phrase;
        let same = self.items(|name| name.keys.concat() == keys.concat());
        if !same.is_empty() || keys.is_empty() {
            return same;
        }
        let has = |item: usize, key: &String| {
            self.names.iter().any(|(own, name)| *own == item && name.keys.contains(key))
        };
        let mut holding = self.items(|name| keys.iter().any(|key| name.keys.contains(key)));
        holding.retain(|&item| keys.iter().all(|key| has(item, key)));
        // "A bow" may be the longbow as well as the hunting bow.
        let is_kind = |head: &String| {
            heads
                .iter()
                .any(|own| head == own || (head.len() > own.len() + 2 && head.ends_with(own)))
        };
        let of_kind = self.items(|name| name.heads.iter().any(is_kind));
        match &keys[..] {
            [_] if !of_kind.is_empty() => of_kind,
            [_] if holding.len() == 1 && !is_choosing => Vec::new(),
            _ if !holding.is_empty() => holding,
            _ => {
                let is_whole = |name: &Phrase| {
                    name.is_within(keys)
                        && (name.keys.len() > 1
                            || name.heads.iter().any(|head| heads.contains(head)))
                };
                let whole = self.names.iter().filter(|(_, name)| is_whole(name));
                Vec::from_iter(whole.max_by_key(|(_, name)| name.keys.len()).map(|name| name.0))
            }
        }
    }

    /// The items whose names of several words `phrase` has with the last cut short, as "healing pot" does.
    fn clipped(&self, phrase: &Phrase) -> Vec<usize> {
        self.items(|name| match (phrase.keys.split_last(), name.keys.split_last()) {
            (Some((cut, said)), Some((last, first))) => {
                !said.is_empty() && said == first && cut.len() > 2 && last.starts_with(cut)
            }
            _ => false,
        })
    }

    /// While `is_choosing` among items, "the iron" is enough for the iron sword.
    pub fn find(
        &self,
        text: &str,
        language: Language,
        is_choosing: bool,
        models: &mut Models,
    ) -> Result<Found> {
        let mut phrase = Phrase::of(text);
        for word in phrase.keys.iter_mut().chain(&mut phrase.heads) {
            *word = mended(word, self.vocabulary(), models)?;
        }
        let named = Found::among(self.by_words(&phrase, is_choosing));
        if let Some(found) = named.or_else(|| Found::among(self.clipped(&phrase))) {
            return Ok(found);
        }
        // In "pots of tar" the first word is a measure, and in "potion of flight" the sort of thing.
        if let Some((measure, goods)) = text.split_once(" of ")
            && !self.has_word(measure)
            && let found @ (Found::Item(_) | Found::OneOf(_)) =
                self.find(goods, language, is_choosing, models)?
        {
            return Ok(found);
        }
        let least = match language {
            Language::En if self.names.iter().any(|(_, name)| name.is_within(&phrase.keys)) => {
                self.shop.threshold.min(WITH_MORE)
            }
            Language::En => self.shop.threshold,
            _ => TRANSLATION,
        };
        let names = |item: &Item| Vec::from_iter(item.names().map(str::to_owned));
        let vector = models.embedder()?.embed(&text.to_lowercase())?;
        let near = self.nearest(&vector, names, (least, 0.0), models)?;
        let alike = self.items(|name| name.heads.iter().any(|head| phrase.heads.contains(head)));
        Ok(Found::among(near).unwrap_or(Found::Missing(text.into(), alike)))
    }

    /// The items in stock that best meet a need.
    pub fn meeting(&self, need: &str, models: &mut Models) -> Result<Vec<usize>> {
        let vector = models.embedder()?.embed_apart_from(need, &ANY_NEED)?;
        let mut fitting =
            self.nearest(&vector, stocked_purposes, (MEETS_NEED, AS_FITTING), models)?;
        // An embedding makes little of one word in common, such as "bite".
        let keys = Phrase::of(need).keys;
        let shares_word = |item: &usize| {
            purposes(&self.shop.items[*item])
                .any(|text| Phrase::of(&text).keys.iter().any(|key| keys.contains(key)))
        };
        if fitting.first().is_some_and(shares_word) {
            fitting.retain(shares_word);
        }
        Ok(fitting)
    }

    /// The items in stock that could be had in place of `item`, and itself.
    pub fn alike(&self, item: usize, models: &mut Models) -> Result<Vec<usize>> {
        let purpose = purposes(&self.shop.items[item]).last().unwrap_or_default();
        let vector = models.embedder()?.embed(&purpose)?;
        self.nearest(&vector, stocked_purposes, (ALIKE, 1.0), models)
    }

    /// The one of `items` that `text` describes, as "sleepy" does a sleeping potion.
    pub fn described(
        &self,
        text: &str,
        items: &[usize],
        models: &mut Models,
    ) -> Result<Option<usize>> {
        let vector = models.embedder()?.embed(text)?;
        Ok(match self.nearest(&vector, stocked_purposes, (DESCRIBES, AS_FITTING), models)?[..] {
            [item] if items.contains(&item) => Some(item),
            _ => None,
        })
    }

    /// Best first, those with a cosine of at least `least`, and within `spread` of the best.
    fn nearest(
        &self,
        vector: &[f32],
        texts_of: impl Fn(&Item) -> Vec<String>,
        (least, spread): (f32, f32),
        models: &mut Models,
    ) -> Result<Vec<usize>> {
        let items = self.shop.items.iter().enumerate();
        let (owners, texts): (Vec<usize>, Vec<String>) = items
            .flat_map(|(at, item)| texts_of(item).into_iter().map(move |text| (at, text)))
            .unzip();
        let embedder = models.embedder()?;
        let cosines: Vec<f32> =
            texts.iter().map(|text| embedder.cosine(vector, text)).collect::<Result<_>>()?;
        let mut ranked = Vec::from_iter(cosines.into_iter().zip(owners));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = ranked.first().map_or(least, |(best, _)| least.max(best - spread));
        let mut near = Vec::new();
        for (_, item) in ranked.into_iter().take_while(|(cosine, _)| *cosine >= least) {
            near.extend((!near.contains(&item) && near.len() < MOST_SUGGESTED).then_some(item));
        }
        Ok(near)
    }

    /// Where `words` name items to the letter, longest names first.
    pub fn scan(&self, words: &[String]) -> Vec<(Range<usize>, Vec<usize>)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let run =
                words[at..].iter().take(5).take_while(|word| self.has_word(word) || *word == "of");
            let named = (at + 1..=at + run.count()).rev().find_map(|end| {
                let items = self.by_words(&Phrase::of(&words[at..end].join(" ")), false);
                (!items.is_empty() && words[at] != "of").then_some((at..end, items))
            });
            at = named.as_ref().map_or(at + 1, |(place, _)| place.end);
            found.extend(named);
        }
        found
    }

    /// Of `items`, those whose names have the most of `words`.
    pub fn narrowed(&self, items: &[usize], words: &[String]) -> Vec<usize> {
        let keys = Vec::from_iter(words.iter().map(|word| key(word)));
        let shared = |item: &usize| {
            let names = self.names.iter().filter(|(own, _)| own == item);
            names.map(|(_, name)| name.keys.iter().filter(|key| keys.contains(key)).count()).max()
        };
        let most = items.iter().map(shared).max().flatten();
        items.iter().copied().filter(|item| shared(item) == most).collect()
    }

    /// The one item that a game's or a user's name for it means.
    pub fn named(&self, name: &str) -> Option<usize> {
        let exact =
            self.shop.items.iter().position(|item| item.name.to_lowercase() == name.to_lowercase());
        let phrase = Phrase::of(name);
        let is_known = phrase.keys.iter().all(|key| self.has_word(key));
        exact.or(match self.by_words(&phrase, false)[..] {
            [item] if is_known => Some(item),
            _ => None,
        })
    }
}
