//! Finds a shop's items among a line's words.

use crate::{
    Item,
    text::{
        english::{VERBS, is_grammar, is_past, is_word, listed, listed_in, singular, words},
        leading_number,
    },
};

/// What goods come in. "A bottle of ale" is ale.
pub const MEASURES: &str = "mug cup glass pint tankard flagon jug bottle flask vial phial jar pot bowl plate loaf slice \
    wedge wheel hunk chunk piece bit sack bag pouch box crate barrel keg bundle bunch sprig coil length roll pair set \
    suit pack packet tin can shot round dose pound stick case basket helping serving portion unit canister tank";
/// Words that praise or point to a thing, and do not make it another thing.
const HARMLESS: &str = "good nice fine new old cheap small little big large great best decent proper solid sharp strong \
    fresh cold hot warm cool plain simple basic regular normal ordinary standard common single spare extra other \
    another more same first second last next whole full quick stiff ripe red green tall wee damn damned blasted \
    famous excellent reliable quality own few several many much cheaper better light long stout tough used";
/// Words that do make it another thing.
const KINDS: &str = "steel iron gold golden silver bronze copper brass wooden wood stone glass crystal diamond leather \
    mithril obsidian bone magic magical enchanted cursed holy flaming fire ice poison poisoned elven elvish dwarven \
    dragon legendary laser plasma toy throwing handed";
/// Words that can stand next to a thing's name and be no part of it.
pub const BYSTANDERS: &str = "please thanks cost costs price prices priced worth today tonight tomorrow now instead \
    left available back each apiece one ones anymore again yet here first next later friend sir madam mate got get \
    go goes going run runs sell sells look looks sound sounds seem seems purchase order grab acquire require fancy \
    forge craft yes no ok right away quick fast free total altogether well anyway either wait maybe perhaps rent \
    hire pour pass toss fetch hand charge handy ready lying mine all both half";

pub struct Found {
    /// How many words before the first matched one belong to the name.
    pub before: usize,
    pub len: usize,
    /// Empty for a near miss, such as a steel sword where there are iron ones.
    pub items: Vec<usize>,
    pub is_plural: bool,
}

struct Name {
    item: usize,
    words: Vec<String>,
    /// The words that can name it alone.
    heads: Vec<String>,
}

pub struct Wares(Vec<Name>);

fn key(word: &str) -> String {
    let word = singular(&word.to_lowercase()).replace("our", "or").replace("ey", "y");
    word.strip_suffix('e').filter(|root| root.ends_with('x')).map_or(word.clone(), str::to_owned)
}

pub fn is_describing(word: &str) -> bool {
    is_word(word)
        && !is_grammar(word)
        && !listed_in(&[VERBS, BYSTANDERS], word)
        && leading_number(&[word]).is_none()
}

fn is_harmless(word: &str) -> bool {
    listed(HARMLESS, word)
        || (["y", "est", "ful", "ish", "ous"].iter().any(|end| word.ends_with(end))
            && !listed(KINDS, word))
}

impl Wares {
    pub fn new(items: &[Item]) -> Self {
        let name = |item: usize, text: &str| {
            let all = words(&text.replace('-', " "));
            let ends_part =
                |at: usize| all.get(at + 1).is_none_or(|next| listed("of for with", next));
            let kept = || {
                all.iter().enumerate().filter(|(_, word)| {
                    all.len() == 1 || !listed("of a an the for with and 's", word)
                })
            };
            Name {
                item,
                words: kept().map(|(_, word)| key(word)).collect(),
                heads: kept().filter(|(at, _)| ends_part(*at)).map(|(_, word)| key(word)).collect(),
            }
        };
        Self(
            items
                .iter()
                .enumerate()
                .flat_map(|(at, item)| item.names().map(move |text| name(at, text)))
                .collect(),
        )
    }

    pub fn has_word(&self, word: &str) -> bool {
        let key = key(word);
        self.0.iter().any(|name| name.words.contains(&key))
    }

    /// Rewrites slips, and words typed apart or together, as the shop spells them.
    pub fn mend(&self, typed: &[String], is_real: impl Fn(&str) -> bool) -> Vec<String> {
        let (mut mended, mut at) = (Vec::new(), 0);
        while let Some(word) = typed.get(at) {
            let joined = typed.get(at + 1).map(|next| format!("{word}{next}"));
            if let Some(joined) = joined.filter(|joined| !is_grammar(word) && self.has_word(joined))
            {
                mended.push(joined);
                at += 2;
                continue;
            }
            let (own, slips) = (key(word), if word.len() < 8 { 1 } else { 2 });
            let is_slip = word.len() > 2
                && !self.has_word(word)
                && !is_real(word)
                && !is_real(&singular(word));
            let mut runs =
                self.0.iter().flat_map(|name| name.words.windows(2).chain(name.words.windows(3)));
            let apart = runs.find(|run| run.concat() == own && !self.has_word(word));
            let near = self
                .0
                .iter()
                .flat_map(|name| &name.words)
                .filter(|known| is_slip && known.len() > 2);
            let near = near
                .map(|known| {
                    (
                        strsim::damerau_levenshtein(known, &own)
                            .min(strsim::damerau_levenshtein(known, word)),
                        known,
                    )
                })
                // Two slips could turn "longsword" into "long bow", were the first letters free.
                .filter(|(distance, known)| {
                    (*distance <= 1 && (own.len() > 5 || known.get(..1) == own.get(..1)))
                        || (*distance <= slips && known.get(..2) == own.get(..2))
                })
                .min();
            match (apart, near) {
                (Some(run), _) => mended.extend_from_slice(run),
                (_, Some((_, known))) if own != *word && !known.ends_with('s') => {
                    mended.push(format!("{known}s"))
                }
                (_, Some((_, known))) => mended.push(known.clone()),
                _ => mended.push(word.clone()),
            }
            at += 1;
        }
        mended
    }

    fn fitting(&self, keys: &[String], needs_head: bool) -> Vec<usize> {
        let of_item = |item: usize| self.0.iter().filter(move |name| name.item == item);
        let fits = |name: &&Name| {
            keys.iter().all(|key| of_item(name.item).any(|name| name.words.contains(key)))
                && (!needs_head || keys.iter().any(|key| name.heads.contains(key)))
        };
        let is_exact = |name: &&Name| {
            name.words.len() == keys.len() && keys.iter().all(|key| name.words.contains(key))
        };
        let mut items: Vec<usize> = self.0.iter().filter(is_exact).map(|name| name.item).collect();
        if items.is_empty() {
            items = self.0.iter().filter(fits).map(|name| name.item).collect();
        }
        items.dedup();
        items
    }

    /// The name that begins at `words[at]`. `free` words before it are not yet part of another.
    /// While `choosing` between items, "the iron" is enough for the iron sword.
    pub fn find(&self, words: &[String], at: usize, free: usize, choosing: bool) -> Option<Found> {
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let is_link = |at: usize| listed("of the 's for a", word(at));
        let run = (at..words.len().min(at + 8))
            .take_while(|&end| self.has_word(word(end)) || (end > at && is_link(end)));
        let ends: Vec<usize> =
            run.filter(|&end| self.has_word(word(end))).map(|end| end + 1).collect();
        let (mut end, mut items) = ends.into_iter().rev().find_map(|end| {
            let keys: Vec<String> =
                (at..end).filter(|&at| self.has_word(word(at))).map(|at| key(word(at))).collect();
            let stands_alone =
                choosing || listed("one ones kind stuff", word(end)) || keys.len() > 1;
            let is_measure = keys.len() == 1 && listed(MEASURES, &keys[0]) && word(end) == "of";
            // "A laser" could be the pistol or the cutter.
            let shared = Some(self.fitting(&keys, false)).filter(|items| {
                at > 0
                    && if items.len() > 1 {
                        !is_describing(word(end)) && listed("a an the", word(at - 1))
                    } else {
                        at > 1
                            && listed("and about", word(at - 2))
                            && word(at - 1) == "the"
                            && !is_word(word(end))
                    }
            });
            let mut fitting =
                Some(self.fitting(&keys, !stands_alone)).filter(|items| !items.is_empty());
            // "A bow" may be the longbow as well as the hunting bow.
            if let (Some(items), [key]) = (&mut fitting, &keys[..])
                && !self.0.iter().any(|name| name.words == keys)
            {
                items.extend(
                    self.0
                        .iter()
                        .filter(|name| {
                            name.heads
                                .iter()
                                .any(|head| head.len() > key.len() + 2 && head.ends_with(key))
                        })
                        .map(|name| name.item),
                );
                items.sort_unstable();
                items.dedup();
            }
            Some((end, fitting.or(shared).unwrap_or_default()))
                .filter(|(_, items)| !items.is_empty() && !is_measure)
        })?;
        let is_plural = (at..end).any(|at| singular(word(at)) != word(at));
        let before = (1..=free.min(3))
            .take_while(|back| is_describing(word(at - back)) && !is_past(word(at - back)))
            .count();
        let has_own_kind = items.len() > 1
            || self
                .0
                .iter()
                .find(|name| name.item == items[0])
                .is_some_and(|name| name.words.len() > name.heads.len() && end - at == 1);
        let is_other_kind = |word: &String| {
            !is_harmless(word)
                && !listed(MEASURES, word)
                && (has_own_kind || listed(KINDS, word) || self.has_word(word))
        };
        let mut is_miss = words[at - before..at].iter().any(is_other_kind);
        // A sword belt is no sword, and a scroll of flight no scroll of fire.
        let linked = usize::from(word(end) == "of");
        let next = word(end + linked);
        if is_describing(next)
            && !listed(HARMLESS, next)
            && !next.ends_with("ly")
            && !is_past(next)
            && (linked == 1 || !next.ends_with("ing"))
            && !listed("kind stuff thing", next)
        {
            if linked == 0 && self.has_word(next) && !self.fitting(&[key(next)], true).is_empty() {
                return None;
            }
            is_miss |= !listed(MEASURES, &singular(next))
                && (end - at < 2
                    || linked == 1
                    || !listed("shirt coat vest suit", &singular(next)));
            end += linked + 1;
        } else if listed("one ones", word(end)) {
            end += 1;
        }
        if is_miss {
            items.clear();
        }
        Some(Found { before, len: end - at, items, is_plural })
    }

    /// The one item that a game's or a user's name for it means.
    pub fn named(&self, name: &str) -> Option<usize> {
        let keys: Vec<String> = words(&name.replace('-', " "))
            .iter()
            .filter(|word| !listed("of a an the for with and 's", word))
            .map(|word| key(word))
            .collect();
        match self.fitting(&keys, true)[..] {
            [item] => Some(item),
            _ => None,
        }
    }
}
