//! For a line that no rule knows: the intent of the examples that it is most like.

use super::{
    Request, Term,
    cues::Cue,
    line::Line,
    object::{Object, Thing},
};
use crate::{
    Intent, Result,
    text::english::{NEGATIONS, is_past, listed},
    trade::{
        Sense,
        mood::{Mood, Utterance},
    },
};

/// Cosines, set on `tests/cases/shops`: the least for any intent, and the least for an
/// acceptance that needs no "do we have a deal?".
const LIKE: f32 = 0.45;
const SURE: f32 = 0.6;
/// The class of a line is that of the highest mean over this many examples.
const NEAREST: usize = 2;
const MAX_WORDS: usize = 40;
const CLASSES: [(&str, Option<Intent>); 9] = [
    ("browse", Some(Intent::Browse)),
    ("buy", Some(Intent::Buy)),
    ("price", Some(Intent::Price)),
    ("sell", Some(Intent::Sell)),
    ("haggle", Some(Intent::Haggle)),
    ("accept", Some(Intent::Accept)),
    ("decline", Some(Intent::Decline)),
    ("mention", None),
    ("chat", None),
];
/// Words with which a short answer to an offer takes it.
const AGREEING: &str = "accept accepted acceptable agree agreed agreeable deal bargain done sold suits fair transferring sending paying yes ok fine sure";

const PAYING: &str = "pay paying payment coin coins money gold buy buying take taking";

/// Each example with its class. All goods in them are "the item".
pub fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    let classes = include_str!("examples.txt").lines().filter_map(|line| line.split_once(": "));
    classes.flat_map(|(class, examples)| examples.split(" | ").map(move |example| (class, example)))
}

/// A likeness never closes a deal on a line with any other word: "the deal is off" is very like "deal".
fn is_of_acceptance(word: &str) -> bool {
    listed(AGREEING, word)
        || listed("item two ten coins am are be those these for", word)
        || examples().any(|(class, example)| class == "accept" && listed(example, word))
}

impl Line<'_> {
    fn has_word(&self, list: &str) -> bool {
        self.readings.iter().any(|reading| reading.has(list))
    }

    /// A line with a plain word of trade and goods that the shop lacks: "You would not have a sextant to sell me?"
    fn lacked(&self, sense: &mut Sense<'_>) -> Result<Option<Request>> {
        let asks_price = self.readings.iter().any(|reading| reading.cue == Some(Cue::Price));
        for reading in self
            .readings
            .iter()
            .filter(|reading| !reading.has(NEGATIONS) && !reading.has("he she they bought sold"))
        {
            let shape = &reading.clause.shape;
            let intent = match () {
                () if asks_price => Intent::Price,
                () if shape.contains("sell me")
                    || shape.contains("to buy")
                    || shape.contains("for sale") =>
                {
                    Intent::Buy
                }
                () if reading.has("sell offload pawn") && reading.has("i my") => Intent::Sell,
                () => continue,
            };
            let terms = &reading.clause.terms;
            for object in (0..terms.len())
                .filter(|&at| listed("a an some any my N", terms[at].word()))
                .map(|at| Object::read(&terms[at..]))
            {
                if let Thing::Unknown(phrase) = &object.thing
                    && (intent == Intent::Sell
                        || sense.is_ware(phrase.rsplit(' ').next().unwrap_or_default())?)
                    && !Sense::is_never_sold(phrase)
                {
                    return Ok(self.about(intent, &object));
                }
            }
        }
        Ok(None)
    }

    pub fn by_likeness(&self, sense: &mut Sense<'_>) -> Result<Option<Request>> {
        let (named, is_open) = (self.named(), self.bargain.offer.is_some());
        let is_fresh = is_open && self.bargain.is_offer_fresh;
        let telling = self
            .readings
            .iter()
            .rfind(|reading| reading.ware().is_some())
            .filter(|_| named.is_some());
        let terms = self
            .readings
            .iter()
            .filter(|reading| telling.is_none_or(|telling| std::ptr::eq(telling, *reading)))
            .flat_map(|reading| &reading.clause.terms);
        let plain = |term: &Term| match term {
            Term::Word(word) => word.clone(),
            Term::Ware { .. } => "item".into(),
            Term::Number(_) => "two".into(),
            Term::Sum(_) => "ten coins".into(),
        };
        let words: Vec<String> = terms.map(plain).collect();
        let lacked = if named.is_none() { self.lacked(sense)? } else { None };
        if let Some(request) = lacked {
            return Ok(Some(request));
        }
        if words.is_empty() || self.has_cue(&[Cue::Bygone]) || words.len() > MAX_WORDS {
            return Ok(None);
        }
        let (classes, texts): (Vec<&str>, Vec<&str>) = examples().unzip();
        let cosines = sense.0.cosines(&words.join(" "), &texts)?;
        let likeness = |(class, intent): (&str, Option<Intent>)| {
            let mut own: Vec<f32> = cosines
                .iter()
                .zip(&classes)
                .filter(|(_, own)| **own == class)
                .map(|(cosine, _)| *cosine)
                .collect();
            own.sort_by(|a, b| b.total_cmp(a));
            (own[..NEAREST].iter().sum::<f32>() / NEAREST as f32, intent)
        };
        let is_possible = |intent: &Option<Intent>| match intent {
            Some(Intent::Buy | Intent::Sell) => named.is_some(),
            Some(Intent::Accept | Intent::Decline) => {
                is_fresh || (is_open && words.len() > 3 && !self.bargain.npc_asked_aside)
            }
            Some(Intent::Price | Intent::Haggle) => named.is_some() || self.bargain.offer.is_some(),
            _ => true,
        };
        let best = CLASSES
            .into_iter()
            .filter(|(_, intent)| is_possible(intent))
            .map(likeness)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let (cosine, intent) = best.filter(|(cosine, _)| *cosine >= LIKE).unwrap_or((0.0, None));

        let is_denied = self.has_word(NEGATIONS) || self.has_cue(&[Cue::Denial, Cue::Decline]);
        let is_question = self.readings.iter().any(|reading| reading.clause.is_question);
        let is_plain_yes = (is_fresh || cosine >= SURE)
            && !is_denied
            && !is_question
            && !self.says("but wait")
            && !self.readings.iter().any(|reading| self.is_hedged(reading))
            && named
                .as_ref()
                .and_then(|object| self.about(Intent::Buy, object))
                .is_none_or(|request| self.is_the_offer(&request));
        let agrees = self.has_word(AGREEING) && words.len() <= 8;
        let is_idiom =
            self.words.windows(2).any(|pair| pair[0] == "to" && listed("grind pick", &pair[1]));
        Ok(match (intent, telling, &named) {
            (Some(Intent::Accept), ..) if is_plain_yes => Some(Request {
                is_doubtful: (cosine < SURE && !agrees)
                    || !words.iter().all(|word| is_of_acceptance(word))
                    || self.bargain.is_muddled
                    || !(is_fresh || self.has_word(PAYING)),
                ..Request::new(Intent::Accept)
            }),
            (Some(Intent::Decline), ..)
                if !is_question
                    && (is_fresh || cosine >= SURE)
                    && !self.has_cue(&[Cue::Assent])
                    && (is_denied || cosine >= SURE || !agrees) =>
            {
                Some(Request::new(Intent::Decline))
            }

            (Some(Intent::Browse), None, _) if cosine >= SURE && !is_denied => {
                Some(Request::new(Intent::Browse))
            }
            (Some(intent @ (Intent::Price | Intent::Haggle)), None, _) if cosine >= SURE => {
                self.about(intent, &Object::default())
            }
            (
                Some(
                    intent @ (Intent::Buy
                    | Intent::Browse
                    | Intent::Price
                    | Intent::Sell
                    | Intent::Haggle
                    | Intent::Accept),
                ),
                Some(telling),
                Some(object),
            ) => {
                let mood = Utterance::read(&words, telling.clause.is_question).mood;
                let is_of_others = telling.has("he she they his her their")
                    || (mood == Mood::Statement
                        && !listed("i we", &words[0])
                        && !listed("a an two item", &words[0]));
                let is_bygone = mood != Mood::Request
                    && words.iter().any(|word| is_past(word) && word != "got");
                let is_told = ((is_of_others || is_bygone)
                    && !["to buy", "to order", "to acquire", "to purchase"]
                        .iter()
                        .any(|aim| telling.clause.shape.contains(aim)))
                    || telling.has(NEGATIONS);
                let gives_up = telling.has("my sell selling rid trade spare found you");
                let intent = if matches!(intent, Intent::Browse | Intent::Accept)
                    || (intent == Intent::Sell && !gives_up)
                {
                    Intent::Buy
                } else {
                    intent
                };
                let is_own = object.has("my our") && intent != Intent::Sell;
                self.about(intent, object).filter(|_| {
                    !is_told && !is_idiom && !is_own
                        && !matches!(object.thing, Thing::NearMiss(_) if cosine < SURE || object.quantity.is_none())
                })
            }
            _ => None,
        })
    }
}
