//! From a player's line to a request. Rules read the verbs, since an embedding puts "I don't
//! want an axe" right beside "I want an axe"; the embedder judges only nouns that are new.

mod bids;
mod clause;
mod consent;
mod cues;
mod intents;
mod likeness;
mod line;
mod object;
mod request;
mod spelling;
mod wares;

pub use clause::{Clause, Reader, Term};
use cues::cue;
use line::{Line, Reading};
pub use object::{Object, Thing};
pub use request::{Request, Subject};
pub use spelling::plain_words;
pub use wares::Wares;

use super::{Bargain, Sense};
use crate::{Item, Result, persona::Shop};

/// Compiles the rules and embeds the shop's words, so that no turn waits for that.
pub fn warm_up(shop: &Shop, sense: &mut Sense<'_>) -> Result<()> {
    plain_words("", |_| true);
    cue("");
    sense.0.keep(&likeness::examples().map(|(_, example)| example).collect::<Vec<&str>>())?;
    sense.warm_up(&shop.items)
}

pub fn find_item(items: &[Item], name: &str) -> Option<usize> {
    let exact = items.iter().position(|item| item.name.to_lowercase() == name.to_lowercase());
    exact.or_else(|| Wares::new(items).named(name))
}

/// What `line` asks of the shop, if anything. `shop` holds the present stock.
pub fn hear(
    line: &str,
    npc: &str,
    shop: &Shop,
    bargain: &mut Bargain,
    sense: &mut Sense<'_>,
) -> Result<Option<Request>> {
    let wares = Wares::new(&shop.items);
    let words = plain_words(line, |word| sense.is_word(word) || wares.has_word(word));
    let words = wares.mend(&words, |word| sense.is_word(word));
    let reader =
        Reader { wares: &wares, currency: &shop.currency, npc, choosing: bargain.asked.is_some() };
    let clauses = reader.clauses(&words);
    let line =
        Line { readings: clauses.iter().map(Reading::of).collect(), words: &words, shop, bargain };
    if let Some(request) = line.claimed_price() {
        return Ok(Some(request));
    }
    let mut order: Vec<usize> = (0..line.readings.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse((line.readings[at].cue, at)));
    for at in order {
        if let Some(request) = line.request(at, sense)? {
            return Ok(Some(line.second_look(request)));
        }
    }
    let request = line.by_likeness(sense)?.map(|request| line.second_look(request));
    let offered =
        |items: &[usize]| bargain.offer.as_ref().is_some_and(|offer| items.contains(&offer.item));
    let strays = line.named().is_some_and(|object| matches!(object.thing, Thing::Wares(items) | Thing::Several(items) if !offered(&items)));
    bargain.is_muddled |= strays;
    Ok(request)
}
