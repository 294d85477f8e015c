//! What a clause asks about, and how many.

use super::{
    clause::Term,
    wares::{BYSTANDERS, MEASURES},
};
use crate::text::english::{DETERMINERS, is_grammar, listed, listed_in, singular};

/// Whole kinds of goods, which name no item.
const SORTS: &str = "something anything stuff weapon supply gear equipment provision food drink good ware item remedy tool";

#[derive(Debug, Clone, PartialEq, Default)]
pub enum Thing {
    /// The clause has no object, or one that is no thing: "I want to know".
    #[default]
    Absent,
    /// "It", "two of those".
    Same,
    /// "The other one", "the cheaper".
    Picked(String),
    Sort,
    Wares(Vec<usize>),
    /// Several things at once.
    Several(Vec<usize>),
    /// Like one of the shop's items, but not it.
    NearMiss(String),
    Unknown(String),
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Object {
    pub thing: Thing,
    pub quantity: Option<f64>,
    pub wants_all: bool,
    /// The words before the thing, such as "the", "my" or "another".
    pub pointers: String,
    pub is_plural: bool,
}

impl Object {
    pub fn has(&self, pointers: &str) -> bool {
        self.pointers.split(' ').any(|word| listed(pointers, word))
    }

    /// Reads the noun phrase that `terms` begin with.
    pub fn read(terms: &[Term]) -> Self {
        let word = |at: usize| terms.get(at).map_or("", Term::word);
        let (mut object, mut at) = (
            Self::default(),
            usize::from(listed("me us him myself either", word(0)) && terms.len() > 1),
        );
        loop {
            let is_measure = listed(MEASURES, &singular(word(at))) && word(at + 1) == "of";
            let is_vague = listed("kind sort type", word(at)) && word(at + 1) == "of";
            match terms.get(at) {
                Some(Term::Number(number)) => object.quantity = object.quantity.or(Some(*number)),
                Some(_)
                    if is_measure
                        || is_vague
                        || listed_in(
                            &[
                                DETERMINERS,
                                "of another more all both few several only about half no",
                            ],
                            word(at),
                        ) =>
                {
                    object.pointers = format!("{} {}", object.pointers, word(at));
                }
                _ => break,
            }
            at += 1;
        }
        let rest = &terms[at..];
        object.thing = match terms.get(at) {
            Some(Term::Ware { items, said, is_plural }) => {
                object.is_plural = *is_plural;
                if let ("N", "" | "instead") = (word(at + 1), word(at + 2)) {
                    object.quantity = object.quantity.or(Self::read(&rest[1..]).quantity);
                }
                let second =
                    Some(rest).filter(|_| listed("and or plus", word(at + 1))).and_then(|rest| {
                        rest[2..].iter().take(5).find_map(|term| match term {
                            Term::Ware { items: others, .. } if others != items => Some(others),
                            _ => None,
                        })
                    });
                match second {
                    _ if items.is_empty() => Thing::NearMiss(said.clone()),
                    Some(others) if !others.is_empty() => {
                        Thing::Several([&items[..], others].concat())
                    }
                    _ => Thing::Wares(items.clone()),
                }
            }
            _ if listed("other cheaper cheapest first second last former latter", word(at))
                && (word(at + 1).is_empty() || listed("one ones", word(at + 1))) =>
            {
                Thing::Picked(word(at).into())
            }
            _ if listed("it them him one ones lot same", word(at)) => Thing::Same,
            _ => unknown(rest, at > 0),
        };
        object.wants_all = object.has("all every")
            || word(at) == "lot"
            || (word(at) == "them" && word(at + 1) == "all");
        // Boots come in pairs; daggers do not, so "a pair" of them is two. The shop's name tells.
        object.quantity = object.quantity.or(if object.has("few several") {
            Some(3.0)
        } else if object.has("half") {
            Some(0.5)
        } else if object.has("both") {
            Some(2.0)
        } else {
            (object.has("a an another") && !object.has("pair")).then_some(1.0)
        });
        object
    }
}

fn unknown(terms: &[Term], is_pointed_at: bool) -> Thing {
    let is_naming = |term: &&Term| matches!(term, Term::Word(word) if !is_grammar(word) && !listed(BYSTANDERS, word));
    let phrase: Vec<&str> = terms.iter().take_while(is_naming).take(4).map(Term::word).collect();
    match phrase.last() {
        None if is_pointed_at && terms.first().is_none_or(|next| next.word() != "to") => {
            Thing::Same
        }
        None => Thing::Absent,
        Some(last) if listed(SORTS, &singular(last)) || listed("something anything", phrase[0]) => {
            Thing::Sort
        }
        Some(_) => Thing::Unknown(phrase.join(" ")),
    }
}
