//! A last look at any request before it can move money.

use super::{Request, Subject, cues::Cue, line::Line, object::Thing};
use crate::{
    Intent,
    text::english::{NEGATIONS, listed},
};

/// What may follow "I'll take it" and leave it a plain yes.
const IDLE: &str = "it them him her that this those these one ones both all the of W N S for at price please thanks anyway regardless after off your hands with me us home along too \
    as well from you here right away is in case";
const ELSEWHERE: [&str; 6] = [
    " elsewhere ",
    " somewhere else ",
    " someone else ",
    " another shop ",
    " down the road ",
    " next door ",
];

impl Line<'_> {
    pub fn second_look(&self, request: Request) -> Request {
        let Some(offer) = &self.bargain.offer else { return request };
        let text = format!(" {} ", self.words.join(" "));
        let taking = self.readings.iter().filter(|reading| reading.cue == Some(Cue::Take));
        let goes_on = taking.clone().any(|reading| {
            let mut after = reading
                .clause
                .terms
                .iter()
                .skip_while(|term| !listed("take have buy get grab go want", term.word()))
                .skip(1);
            after.any(|term| !listed(IDLE, term.word()) && !listed("a an to", term.word()))
        });
        let is_from_another =
            taking.clone().any(|reading| reading.has("from") && !reading.has("you your"));
        // While the player sells, "make it two" is about selling too.
        let keeps_selling = offer.selling
            && request.intent == Intent::Buy
            && request.subject == Subject::Item(offer.item)
            && !self.says("buy")
            && self.readings.iter().all(|reading| !matches!(reading.object.thing, Thing::Wares(_)));
        match request.intent {
            Intent::Accept
                if is_from_another || ELSEWHERE.iter().any(|phrase| text.contains(phrase)) =>
            {
                Request::new(Intent::Decline)
            }
            Intent::Accept => {
                let is_mocking = text.contains(" yes right ") || text.contains(" as if ");
                Request {
                    is_doubtful: request.is_doubtful
                        || goes_on
                        || is_mocking
                        || self.says(NEGATIONS),
                    ..request
                }
            }
            _ if keeps_selling => Request { intent: Intent::Sell, ..request },
            _ => request,
        }
    }
}
