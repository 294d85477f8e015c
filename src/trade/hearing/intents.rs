//! From a clause's cue to a request.

use super::{
    Request, Subject,
    cues::Cue,
    line::{Line, Reading},
    object::{Object, Thing},
};
use crate::{Intent, Result, text::english::listed, trade::Sense};

impl Line<'_> {
    pub fn request(&self, at: usize, sense: &mut Sense<'_>) -> Result<Option<Request>> {
        let reading = &self.readings[at];
        let Some(cue) = reading.cue else { return self.unknown_bare(reading, sense) };
        let offer = self.bargain.offer.as_ref();
        let later = &self.readings[at + 1..];
        let is_withdrawn = later.iter().any(|later| {
            matches!(later.cue, Some(Cue::Decline | Cue::Dissent))
                || (later.cue == Some(Cue::Denial) && self.turns_down(later))
        });
        let corrected = later.iter().rev().find(|later| {
            later.cue == Some(Cue::Bare) && self.says("no wait actually rather instead")
        });
        Ok(match cue {
            Cue::Courtesy | Cue::Bygone => None,
            Cue::Bid | Cue::Counter => self.bid(reading, cue),
            Cue::Complaint
                if !reading.clause.is_question
                    && (is_withdrawn || reading.clause.shape.starts_with("no ")) =>
            {
                offer.map(|_| Request::new(Intent::Decline))
            }
            Cue::Complaint => self.about(Intent::Haggle, &self.named().unwrap_or_default()),
            // "It is tar I came to buy."
            Cue::Browse
                if reading.ware().is_none()
                    && reading.has("buy")
                    && !reading.has("what")
                    && self.named().is_some() =>
            {
                self.named().and_then(|object| self.about(Intent::Buy, &object))
            }
            Cue::Browse => {
                let subject = match reading.ware().map(|object| object.thing) {
                    Some(Thing::Wares(items)) => Subject::OneOf(items),
                    _ => Subject::None,
                };
                Some(Request { subject, ..Request::new(Intent::Browse) })
            }
            // "Never mind, the axe instead."
            Cue::Decline
                if later
                    .iter()
                    .any(|later| later.cue == Some(Cue::Bare) && later.ware().is_some()) =>
            {
                None
            }
            Cue::Decline => offer.map(|_| Request::new(Intent::Decline)),
            Cue::Denial => self.turns_down(reading).then(|| Request::new(Intent::Decline)),
            Cue::Dissent | Cue::Assent => self.short_answer(cue, is_withdrawn),
            Cue::Accept if is_withdrawn || self.is_hedged(reading) => None,
            Cue::Accept => match self.named().and_then(|object| self.about(Intent::Buy, &object)) {
                Some(request)
                    if !self.is_the_offer(&request) && !self.has_cue(&[Cue::Want, Cue::Buy]) =>
                {
                    Some(request)
                }
                _ => offer.map(|_| Request {
                    is_doubtful: self.bargain.is_muddled && self.named().is_none(),
                    ..Request::new(Intent::Accept)
                }),
            },
            Cue::Bare | Cue::Want | Cue::Buy | Cue::Take if is_withdrawn && corrected.is_none() => {
                None
            }
            Cue::Bare => self.bare(reading),
            Cue::Want | Cue::Buy | Cue::Take | Cue::Price | Cue::Sell => {
                self.errand(reading, cue, corrected.map(|corrected| &corrected.object), sense)?
            }
        })
    }

    /// A clause with a verb of trade.
    fn errand(
        &self,
        reading: &Reading<'_>,
        cue: Cue,
        corrected: Option<&Object>,
        sense: &mut Sense<'_>,
    ) -> Result<Option<Request>> {
        let mut object = reading.object.clone();
        match corrected {
            Some(Object { thing: Thing::Same, quantity, .. }) => object.quantity = *quantity,
            Some(corrected) => object = corrected.clone(),
            None => {}
        }
        // "I need arrows. Fifteen of them."
        let count = self.readings.iter().rev().find(|other| {
            other.cue == Some(Cue::Bare) && other.object.thing == Thing::Same && !other.has("for")
        });
        object.quantity = count.and_then(|count| count.object.quantity).or(object.quantity);
        let intent = match cue {
            Cue::Price => Intent::Price,
            Cue::Sell => Intent::Sell,
            _ => Intent::Buy,
        };
        let is_sure = matches!(cue, Cue::Buy | Cue::Price | Cue::Sell) || reading.has("buy");
        let ends_there = reading.clause.terms.len() <= 6;
        match object.thing.clone() {
            Thing::Wares(_) if intent == Intent::Buy && object.has("my his her our their") => {
                return Ok(None);
            }
            Thing::Absent if reading.ware().is_some() && reading.clause.shape.contains("W is") => {
                object = reading.ware().unwrap_or_default()
            }
            Thing::Absent
                if !is_sure
                    || (intent == Intent::Buy
                        && self.named().is_none()
                        && reading.clause.terms.len() > 6) =>
            {
                return Ok(None);
            }
            Thing::Absent | Thing::Same => {
                if cue == Cue::Sell && self.named().is_none() && self.bargain.focus.is_empty() {
                    object.thing = Thing::Unknown("that".into());
                } else if let Some(named) = self.named() {
                    object = Object { quantity: object.quantity.or(named.quantity), ..named };
                } else if !is_sure && !ends_there && cue != Cue::Take {
                    return Ok(None);
                }
            }
            Thing::Sort if reading.ware().is_none() => {
                let is_vague = reading.has("something anything")
                    && !is_sure
                    && !reading.has("eat drink sell buy");
                let is_vague = is_vague || reading.has("that which where");
                return Ok(
                    (intent != Intent::Sell && !is_vague).then(|| Request::new(Intent::Browse))
                );
            }
            Thing::Sort => object = reading.ware().unwrap_or_default(),
            Thing::Unknown(phrase) => {
                let noun = phrase.rsplit(' ').next().unwrap_or_default();
                // "Any deer in these woods?"
                let is_elsewhere = !is_sure
                    && [" in ", " around ", " near ", " on the "]
                        .iter()
                        .any(|place| reading.clause.shape.replace(" in stock", "").contains(place))
                    && reading.has("any there");
                let is_someones =
                    is_elsewhere || (intent == Intent::Buy && object.has("my his her our their"));
                if let Some(item) = sense.closest(&phrase, &self.shop.items, self.shop.threshold)? {
                    object.thing = Thing::Wares(vec![item]);
                } else if is_someones
                    || Sense::is_never_sold(noun)
                    || !(is_sure || sense.is_ware(noun)?)
                {
                    return Ok(None);
                }
            }
            _ => {}
        }
        let Some(request) = self.about(intent, &object) else { return Ok(None) };
        let selling = self.bargain.offer.as_ref().is_some_and(|offer| offer.selling);
        let agrees = match cue {
            Cue::Take => !selling || object.thing == Thing::Same,
            Cue::Sell => selling && reading.has("will") && !reading.has("you"),
            Cue::Want | Cue::Buy => {
                !selling && self.has_cue(&[Cue::Assent]) && !reading.has("do have got any")
            }
            _ => false,
        };
        let accepts = agrees
            && !self.is_hedged(reading)
            && self.is_the_offer(&request)
            && !object.has("another more");
        let is_doubtful = self.bargain.is_muddled && self.named().is_none();
        Ok(Some(if accepts {
            Request { is_doubtful, ..Request::new(Intent::Accept) }
        } else {
            request
        }))
    }

    /// "Two maces, please", "And the axe?", "The small one."
    fn bare(&self, reading: &Reading<'_>) -> Option<Request> {
        let object = &reading.object;
        // "Hold on, one of them left. Two."
        let is_last_word = self.bargain.is_offer_fresh
            && object.quantity.is_some()
            && self.readings.last().is_some_and(|last| std::ptr::eq(last, reading));
        let is_alone = is_last_word || self.readings.iter().all(|other| other.cue.is_some());
        let is_order =
            self.says("please") || object.quantity.is_some() || self.bargain.last.is_some();
        let is_named = !matches!(object.thing, Thing::Same | Thing::Picked(_));
        let is_pointing = !is_named && object.quantity.is_none() && object.has("this that");
        if !(is_alone || (is_order && is_named))
            || (!is_named && self.bargain.last.is_none())
            || (is_pointing && self.bargain.offer.is_some())
        {
            return None;
        }
        let goes_on = reading.has("and about or for") || reading.clause.is_question;
        let intent = match (&self.bargain.asked, self.bargain.last) {
            (Some(asked), _) => asked.intent,
            (None, Some(last @ (Intent::Price | Intent::Sell))) if goes_on => last,
            (None, Some(Intent::Sell)) if !is_named => Intent::Sell,
            _ => Intent::Buy,
        };
        let mut request = self.about(intent, object)?;
        // "Forty" is a bid where it is near the price and far from the quantity.
        let bid = self.bargain.offer.as_ref().zip(object.quantity).filter(|(offer, amount)| {
            !is_named && *amount > 12.max(2 * offer.quantity) as f64 && *amount < offer.total as f64
        });
        if let Some((_, amount)) = bid.filter(|_| !reading.has("of more")) {
            return Some(Request {
                intent: Intent::Haggle,
                quantity: None,
                bid: Some(amount),
                ..request
            });
        }
        request.quantity =
            request.quantity.or(self.bargain.asked.as_ref().and_then(|asked| asked.quantity));
        let accepts = self.has_cue(&[Cue::Assent])
            && !goes_on
            && self.is_the_offer(&request)
            && !self.is_hedged(reading)
            && !object.has("another more");
        Some(if accepts { Request::new(Intent::Accept) } else { request })
    }

    fn short_answer(&self, cue: Cue, is_withdrawn: bool) -> Option<Request> {
        // "Gods, no" is an answer, but "Yes, and the mayor is a crook" may be to something else.
        let is_idle = |reading: &Reading<'_>| {
            cue == Cue::Dissent
                && self.bargain.is_offer_fresh
                && reading.cue.is_none()
                && !reading.clause.is_question
        };
        let is_alone = self.readings.iter().all(|reading| {
            reading.cue.is_some_and(|cue| (Cue::Courtesy..=Cue::Assent).contains(&cue))
                || is_idle(reading)
        });
        let is_doubtful = self.bargain.last.is_none() || !self.bargain.is_offer_fresh;
        self.bargain.offer.as_ref()?;
        if !is_alone || (is_doubtful && self.bargain.npc_asked_aside) {
            return None;
        }
        if cue == Cue::Dissent || is_withdrawn {
            return Some(Request::new(Intent::Decline));
        }
        let wavers = self.has_cue(&[Cue::Denial, Cue::Dissent])
            || self.says("wait")
            || self.readings.iter().any(|reading| reading.clause.is_question);
        Some(Request { is_doubtful: is_doubtful || wavers, ..Request::new(Intent::Accept) })
    }

    /// The same for what the shop lacks: "One shield, please", "And a bow?"
    fn unknown_bare(
        &self,
        reading: &Reading<'_>,
        sense: &mut Sense<'_>,
    ) -> Result<Option<Request>> {
        let terms = &reading.clause.terms;
        let opening = terms
            .iter()
            .take_while(|term| listed("and or what how about maybe", term.word()))
            .count();
        let object = Object::read(&terms[opening..]);
        let Thing::Unknown(phrase) = &object.thing else { return Ok(None) };
        let is_order = if opening > 0 {
            self.bargain.last.is_some()
        } else {
            self.says("please")
                || (object.quantity.is_some() && (object.has("of") || terms[0].word() == "N"))
        };
        let noun = phrase.rsplit(' ').next().unwrap_or_default();
        let is_all = reading.clause.shape.ends_with(noun) && !object.has("my your his her their");
        if !(is_order && is_all && sense.is_ware(noun)?) {
            return Ok(None);
        }
        let intent = self
            .bargain
            .last
            .filter(|last| opening > 0 && matches!(last, Intent::Price | Intent::Sell));
        Ok(self.about(intent.unwrap_or(Intent::Buy), &object))
    }
}
