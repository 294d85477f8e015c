//! The goods, counts and sums of one clause, as a shop's items and as numbers.

use super::{
    deal::Bargain,
    wares::{Found, Wares},
    wishes::Count,
};
use crate::{
    error::Result,
    model_set::Models,
    persona::Shop,
    text::Language,
    understand::{Act, Clause, Role, Word},
};

/// How many words on each side of a marked item may belong to its name.
const WIDER: usize = 3;

#[derive(Debug, Clone)]
pub struct Mention {
    pub found: Found,
    pub count: Option<Count>,
}

#[derive(Debug, Default)]
pub struct Mentions {
    pub wanted: Vec<Mention>,
    pub unwanted: Vec<usize>,
    /// A count that goes with no item.
    pub count: Option<Count>,
    pub sum: Option<f64>,
}

/// A shop, and where the talk with it stands.
pub struct ShopView<'a> {
    pub shop: &'a Shop,
    pub wares: Wares<'a>,
    pub bargain: &'a Bargain,
    pub language: Language,
}

impl ShopView<'_> {
    pub fn mentions(&self, clause: &Clause, models: &mut Models) -> Result<Mentions> {
        let (mut found, all) = (Mentions::default(), Word::lowered(&clause.words));
        let (mut pick, mut is_either) = (None, false);
        let clause = &self.with_whole_names(clause);
        for (role, span) in clause.spans() {
            let said = Word::lowered(span);
            match role {
                Role::Count
                    if said.iter().any(|word| self.language.phrases().all.contains(word)) =>
                {
                    found.count = Some(Count::All)
                }
                // The 2 of "O2" counts nothing.
                Role::Count if span[0].is_attached && found.count.is_some() => {}
                Role::Count => found.count = self.language.number(&said).map(Count::Exactly),
                Role::Sum => found.sum = self.language.number(&said).or(found.sum),
                Role::Unwanted => {
                    found.unwanted.extend(self.item(span, clause, models)?.items());
                    found.count = None;
                }
                Role::Item => {
                    let (item, count) = (self.item(span, clause, models)?, found.count.take());
                    match found.wanted.last_mut().filter(|_| is_either) {
                        Some(last) => {
                            let either = Found::among([last.found.items(), item.items()].concat());
                            last.found = either.unwrap_or(item);
                        }
                        None => found.wanted.push(Mention { found: item, count }),
                    }
                    is_either = false;
                }
                Role::Cheap | Role::Dear | Role::Other | Role::First | Role::Last => {
                    pick = Some((role, said.concat()))
                }
                _ => {
                    is_either |=
                        !found.wanted.is_empty() && said.contains(&self.language.phrases().or)
                }
            }
        }
        // The reader has never seen this shop, and may pass over a name such as "crossing".
        if found.wanted.is_empty() && found.unwanted.is_empty() && clause.act != Act::Need {
            let named =
                self.wares.scan(&all).into_iter().filter_map(|(_, items)| Found::among(items));
            found.wanted.extend(named.map(|found| Mention { found, count: None }));
            if found.wanted.is_empty() && clause.act == Act::Answer && self.bargain.asked.is_some()
            {
                let chosen = Found::among(self.wares.narrowed(&self.bargain.shown, &all));
                found.wanted.extend(
                    chosen
                        .filter(|chosen| chosen.items().len() == 1)
                        .map(|found| Mention { found, count: None }),
                );
            }
        }
        if let Some((role, word)) = pick {
            // "The cheaper one" is of the same use as the last item, and "the cheapest" may be anything.
            let alike = match self.bargain.focus.last() {
                Some(&item) if !word.ends_with("est") => self.wares.alike(item, models)?,
                _ => Vec::new(),
            };
            self.apply_pick(role, &alike, &mut found);
        }
        // "A pair of trousers" is one.
        for Mention { found, count } in &mut found.wanted {
            let is_plural = |item: &usize| self.shop.items[*item].name.ends_with('s');
            if all.iter().any(|word| word == "pair")
                && *count == Some(Count::Exactly(2.0))
                && found.items().iter().all(is_plural)
            {
                *count = None;
            }
        }
        // "Arrows, twelve of them."
        if let [Mention { count: count @ None, .. }] = &mut found.wanted[..] {
            *count = found.count.take();
        }
        Ok(found)
    }

    /// The reader has never seen this shop, and may mark only the "scanner" of "MK-2 scanner".
    fn with_whole_names(&self, clause: &Clause) -> Clause {
        let (mut words, mut at) = (clause.words.clone(), 0);
        let is_goods = |word: &Word| matches!(word.role, Role::Item | Role::Unwanted);
        while let Some(start) = (at..words.len()).find(|&start| is_goods(&words[start])) {
            let role = words[start].role;
            let len =
                |from: usize| words[from..].iter().take_while(|word| word.role == role).count();
            let mut end = start + len(start);
            // "Coils of rope" is one thing.
            if words.get(end).is_some_and(|word| word.text == "of") && len(end + 1) > 0 {
                end += 1 + len(end + 1);
            }
            let wider = (start.saturating_sub(WIDER).max(at)..=start).flat_map(|first| {
                ((first + 2).max(start + 1).min(end)..=words.len().min(end + WIDER))
                    .map(move |last| first..last)
            });
            let place = wider
                .filter(|place| self.wares.is_name(&Word::joined(&words[place.clone()])))
                .max_by_key(|place| place.len());
            let place = place.map_or(start..end, |place| place.start..place.end.max(end));
            at = place.end;
            words[place].iter_mut().for_each(|word| word.role = role);
        }
        Clause { words, ..clause.clone() }
    }

    fn item(&self, span: &[Word], clause: &Clause, models: &mut Models) -> Result<Found> {
        let shown = &self.bargain.shown;
        let is_choosing = !shown.is_empty() || clause.act != Act::Buy;
        let found = self.wares.find(&Word::joined(span), self.language, is_choosing, models)?;
        let items = match &found {
            Found::OneOf(items) => items,
            Found::Missing(said, alike)
                if alike.is_empty()
                    && clause.act == Act::Answer
                    && self.bargain.asked.is_some() =>
            {
                return Ok(self.wares.described(said, shown, models)?.map_or(found, Found::Item));
            }
            // A "dented helmet" is for the player to own or not.
            Found::Missing(_, alike) if clause.act == Act::Sell => alike,
            _ => return Ok(found),
        };
        let items = self.wares.narrowed(items, &Word::lowered(&clause.words));
        // "The potion" is the one that is on offer, and "the iron" one of those just named.
        let offered = self.bargain.offer.iter().flat_map(|offer| offer.items());
        let at_hand = if self.bargain.asked.is_some() { shown.clone() } else { offered.collect() };
        let narrowed = items.iter().copied().filter(|item| at_hand.contains(item));
        Ok(Found::among(narrowed.collect()).or(Found::among(items)).unwrap_or(found))
    }

    /// Settles "the cheaper one" among the items that the clause names, or those last spoken of.
    fn apply_pick(&self, role: Role, alike: &[usize], found: &mut Mentions) {
        let Bargain { shown, focus, .. } = self.bargain;
        let named = match found.wanted.last().map(|last| &last.found) {
            Some(Found::Item(_)) => return,
            Some(Found::OneOf(items)) => items.clone(),
            _ => Vec::new(),
        };
        let in_stock = |item: &usize| self.shop.items[*item].stock != Some(0);
        let everything = Vec::from_iter((0..self.shop.items.len()).filter(in_stock));
        let price = |item: &usize| self.shop.items[*item].price;
        let pick = |items: &[usize]| {
            let others = items.iter().copied().filter(|item| focus.last() != Some(item));
            let picked = match role {
                Role::Cheap => items.iter().copied().min_by_key(price),
                Role::Dear => items.iter().copied().max_by_key(price),
                Role::First => items.first().copied(),
                Role::Last => items.last().copied(),
                _ => return Found::among(others.collect()),
            };
            picked.map(Found::Item)
        };
        let groups = [&named[..], shown, focus, alike, &everything];
        if let Some(item) = groups.into_iter().find(|items| items.len() > 1).and_then(pick) {
            let count = found.wanted.pop().and_then(|last| last.count);
            found.wanted.push(Mention { found: item, count });
        }
    }
}
