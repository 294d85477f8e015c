//! A line's clauses, and what they point to in the talk so far.

use super::{
    Clause, Request, Subject, Term,
    cues::{Cue, cue},
    object::{Object, Thing},
};
use crate::{
    Intent,
    persona::Shop,
    text::english::{listed, singular},
    trade::Bargain,
};

const HEDGES: &str =
    "if unless maybe might later tomorrow when after once until provided suppose possibly probably";

pub struct Reading<'a> {
    pub cue: Option<Cue>,
    pub object: Object,
    pub clause: &'a Clause,
}

impl<'a> Reading<'a> {
    pub fn of(clause: &'a Clause) -> Self {
        let found = cue(&clause.shape);
        let object = Object::read(found.map_or(&clause.terms[..], |(_, byte)| clause.from(byte)));
        Self { cue: found.map(|(cue, _)| cue), object, clause }
    }

    pub fn has(&self, list: &str) -> bool {
        self.clause.terms.iter().any(|term| matches!(term, Term::Word(word) if listed(list, word)))
    }

    /// The first of the shop's wares anywhere in the clause, with the words that lead up to it.
    pub fn ware(&self) -> Option<Object> {
        let terms = &self.clause.terms;
        let at = terms.iter().position(|term| term.word() == "W")?;
        let mut phrases = (at.saturating_sub(4)..=at).map(|from| Object::read(&terms[from..]));
        phrases.find(|object| {
            matches!(object.thing, Thing::Wares(_) | Thing::Several(_) | Thing::NearMiss(_))
        })
    }
}

pub struct Line<'a> {
    pub readings: Vec<Reading<'a>>,
    pub words: &'a [String],
    pub shop: &'a Shop,
    pub bargain: &'a Bargain,
}

impl Line<'_> {
    pub fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| listed(list, word))
    }

    pub fn has_cue(&self, cues: &[Cue]) -> bool {
        self.readings.iter().any(|reading| reading.cue.is_some_and(|cue| cues.contains(&cue)))
    }

    /// The ware that the line names and does not turn down.
    pub fn named(&self) -> Option<Object> {
        let wanted = self
            .readings
            .iter()
            .filter(|reading| !matches!(reading.cue, Some(Cue::Denial | Cue::Decline)));
        wanted.filter_map(Reading::ware).next_back()
    }

    /// Whether a denial is of the open offer, and not of something else.
    pub fn turns_down(&self, reading: &Reading<'_>) -> bool {
        let Some(offer) = &self.bargain.offer else { return false };
        let is_refusing =
            reading.has("want need take buy buying pay paying interested sell selling taking");
        match reading.ware().map(|object| object.thing) {
            Some(Thing::Wares(items)) => items.contains(&offer.item) && (is_refusing || reading.clause.terms.len() <= 3),
            Some(_) => false,
            None => is_refusing && reading.clause.terms.last().is_some_and(|last| listed("it them that one those any all anymore interested buying paying selling much S", last.word())),
        }
    }

    /// A question or a condition accepts nothing.
    pub fn is_hedged(&self, reading: &Reading<'_>) -> bool {
        let is_condition = |other: &Reading<'_>| {
            other.has(HEDGES)
                && other.cue != Some(Cue::Courtesy)
                && !other.clause.shape.contains("i suppose")
                && !other.clause.shape.contains("after all")
        };
        reading.clause.is_question
            || self.says("perhaps kidding joking jk")
            || self.readings.iter().any(is_condition)
            || self.readings.iter().any(|other| other.clause.shape == "not")
    }

    pub fn is_the_offer(&self, request: &Request) -> bool {
        self.bargain.offer.as_ref().is_some_and(|offer| {
            request.subject == Subject::Item(offer.item)
                && request.quantity.is_none_or(|quantity| quantity == offer.quantity as f64)
        })
    }

    /// A request about `object`, if the talk so far gives it a meaning.
    pub fn about(&self, intent: Intent, object: &Object) -> Option<Request> {
        let Bargain { focus, asked, .. } = self.bargain;
        let choices = asked.as_ref().map_or(&[][..], |asked| &asked.choices);
        let subject = match &object.thing {
            Thing::NearMiss(said) | Thing::Unknown(said) => Subject::Other(said.clone()),
            Thing::Several(items) => Subject::OneOf(items.clone()),
            Thing::Wares(items) => {
                let narrowed: Vec<usize> =
                    items.iter().copied().filter(|item| choices.contains(item)).collect();
                let in_focus = focus.last().filter(|item| {
                    items.contains(item) && (asked.is_none() && !object.has("a an any other some"))
                });
                match (&items[..], &narrowed[..], in_focus) {
                    ([item], ..) | (_, [item], _) | (_, _, Some(item)) => Subject::Item(*item),
                    _ => Subject::OneOf(items.clone()),
                }
            }
            Thing::Picked(how) => {
                Subject::Item(self.pick(how, if choices.is_empty() { focus } else { choices })?)
            }
            _ if !choices.is_empty() => Subject::OneOf(choices.to_vec()),
            _ => Subject::Item(*focus.last()?),
        };
        let mut quantity = object.quantity;
        if let Subject::Item(item) = subject {
            let item = &self.shop.items[item];
            let comes_in_pairs = item.name.contains("pair") || singular(&item.name) != item.name;
            if object.has("pair") && !comes_in_pairs {
                quantity = Some(2.0 * quantity.unwrap_or(1.0));
            } else if object.wants_all && intent != Intent::Sell {
                quantity =
                    quantity.or(item.stock.filter(|stock| *stock > 0).map(|stock| stock as f64));
            }
        }
        Some(Request { subject, quantity, ..Request::new(intent) })
    }

    pub fn pick(&self, how: &str, among: &[usize]) -> Option<usize> {
        match how {
            "cheaper" | "cheapest" => among.iter().min_by_key(|item| self.shop.items[**item].price),
            "first" | "former" => among.first(),
            "second" => among.get(1),
            "other" => among.iter().rev().nth(1),
            _ => among.last(),
        }
        .copied()
    }
}
