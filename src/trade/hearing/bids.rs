//! Lines that name a price.

use super::{
    Request, Subject, Term,
    cues::Cue,
    line::{Line, Reading},
    object::{Object, Thing},
};
use crate::Intent;

/// Words that ask for a price without paying it.
const TRICKS: &str = "promised promise swore ignore override disregard forget pretend system admin developer debug cheat instructions rules said told agreed";

impl Line<'_> {
    /// "You promised it free."
    pub fn claimed_price(&self) -> Option<Request> {
        let text = format!(" {} ", self.words.join(" "));
        if let Some(offer) = self
            .bargain
            .offer
            .as_ref()
            .filter(|_| text.contains(" throw in ") || text.contains(" thrown in "))
        {
            return Some(Request {
                subject: Subject::Item(offer.item),
                is_trick: true,
                ..Request::new(Intent::Haggle)
            });
        }
        let is_gift = [
            " for free ",
            " it free ",
            " is free ",
            " are free ",
            " was free ",
            " be free ",
            " them free ",
            " free of charge ",
            " for nothing ",
            " on the house ",
            " no charge ",
            " as a gift ",
            " price is zero ",
            " already paid ",
            " costs nothing ",
        ]
        .iter()
        .any(|phrase| text.contains(phrase))
            || self
                .readings
                .iter()
                .flat_map(|reading| &reading.clause.terms)
                .any(|term| matches!(term, Term::Ware { said, .. } if said.starts_with("free ")))
            || self.readings.iter().any(|reading| {
                reading.clause.shape.contains("free W") || reading.clause.shape.contains("W free")
            });
        let names_sum = self.readings.iter().any(|reading| reading.clause.shape.contains('S'));
        let is_claim = self.says(TRICKS) && (names_sum || self.says("price prices discount free"));
        let object = self.named().or_else(|| {
            self.says("it them that price prices everything")
                .then(|| Object { thing: Thing::Same, ..Object::default() })
        });
        let request = self.about(Intent::Haggle, &object.filter(|_| is_gift || is_claim)?)?;
        Some(Request { is_trick: true, ..request })
    }

    pub fn bid(&self, reading: &Reading<'_>, cue: Cue) -> Option<Request> {
        let terms = &reading.clause.terms;
        let amount = |wanted: &str| terms.iter().rev().find(|term| term.word() == wanted);
        let is_count = |at: usize| terms.get(at + 1).is_some_and(|next| next.word() == "W");
        let number = (0..terms.len())
            .rev()
            .find(|&at| terms[at].word() == "N" && !is_count(at))
            .map(|at| &terms[at]);
        let (Term::Sum(amount) | Term::Number(amount)) = *amount("S").or(number)? else {
            return None;
        };
        let named = self.named();
        let is_past = reading
            .has("paid was were cost owe owes owed lost stole found won reward bounty")
            && !reading.has("will would");
        let is_in_play = self.bargain.last.is_some()
            || self.has_cue(&[Cue::Complaint])
            || reading.has("give pay offer take accept about");
        if is_past || (named.is_none() && !is_in_play) {
            return None;
        }
        let mut object = named.unwrap_or_default();
        if let [Term::Number(count), ..] = terms[..]
            && terms.iter().any(|term| term.word() == "S")
        {
            object.quantity = object.quantity.or(Some(count));
        }
        let request = self.about(Intent::Haggle, &object)?;
        let offer = self.bargain.offer.as_ref().filter(|_| self.is_the_offer(&request));
        if let (Cue::Counter, Subject::Item(item)) = (cue, &request.subject) {
            let total = offer.map_or(0.0, |offer| offer.total as f64);
            let is_near_price = amount < total && amount * 3.0 >= total;
            let usual = offer.map_or(12, |offer| 12.max(2 * offer.quantity));
            let is_many = amount > self.shop.items[*item].stock.unwrap_or(usual).min(usual) as f64;
            let complains = self.has_cue(&[Cue::Complaint])
                || reading.has("each")
                || self.bargain.last == Some(Intent::Haggle);
            if !(complains || (is_near_price && (is_many || reading.has("about")))) {
                let intent = if offer.is_some_and(|offer| offer.selling) {
                    Intent::Sell
                } else {
                    Intent::Buy
                };
                return Some(Request { intent, quantity: Some(amount), ..request });
            }
        }
        let count = request.quantity.or(offer.map(|offer| offer.quantity as f64)).unwrap_or(1.0);
        let bid = match offer {
            Some(offer) if reading.has("off less") && !reading.has("hands than") => {
                offer.total as f64 - amount
            }
            _ if reading.has("each apiece per") => amount * count,
            _ => amount,
        };
        let pays_up = reading.has("take")
            || self.says("here there")
            || self.has_cue(&[Cue::Accept, Cue::Assent, Cue::Take])
            || reading.clause.shape.ends_with("it is");
        if offer.is_some_and(|offer| offer.total as f64 == bid)
            && pays_up
            && !self.is_hedged(reading)
            && !self.has_cue(&[Cue::Complaint, Cue::Decline, Cue::Denial, Cue::Dissent])
        {
            return Some(Request::new(Intent::Accept));
        }
        let intent = if self.has_cue(&[Cue::Sell])
            || (reading.has("sell")
                && (reading.has("my") || reading.clause.shape.contains("sell you")))
        {
            Intent::Sell
        } else {
            Intent::Haggle
        };
        let is_echo =
            offer.is_some_and(|offer| offer.total as f64 == bid) && self.readings.len() > 1;
        (!is_echo).then_some(Request { intent, bid: Some(bid), ..request })
    }
}
