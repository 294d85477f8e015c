//! Answers a question about earlier talks from the save's own records: promises, prices, deals and visits.

use std::time::SystemTime;

use super::{Sources, question::Question};
use crate::{
    dialogue::{
        decision::{Decision, Evidence},
        facts::is_promise_of,
        prompts,
    },
    error::Result,
    memory::{age, canonical},
    model_set::Models,
    store::{Deal, Memory, Origin},
    text::english::{capitalised, is_grammar, listed, spelt, stem, words},
    trade::goods,
    understand::{Act, Clause, Kind, Past, Reading, Wanted, Word},
};

/// More would make a speech.
const MOST: usize = 2;
const MOST_DEALS: usize = 4;
/// Stems with which one asks what was said, whatever the subject.
const ASKING: &str = "tell told say said talk mention remind rememb last time earlier yesterday day other thing stuff";

/// What the save records, as if it were a memory of that time.
fn record(text: String, time: SystemTime) -> Memory {
    Memory { time, ..Memory::unsaved(&capitalised(&text), 5, Origin::Deal) }
}

impl Sources<'_> {
    /// `None` unless the line asks about earlier talks, and something of that kind is on record.
    pub fn decide_past(&self, reading: &Reading, models: &mut Models) -> Result<Option<Decision>> {
        let Some((clause, past)) = self.asks_past(reading, models)? else { return Ok(None) };
        let (store, owner, people) = (&self.memories.store, &self.memories.owner, self.people());
        let (said, now) = (Word::lowered(&clause.words), store.now());
        let named = self.checkout.named_in(&said);
        let with_gist = |memories: Vec<Memory>, gist: String| {
            Evidence::with_gist(memories, gist, Wanted::Time).map(Decision::Answer)
        };
        let mut found = match past {
            Past::PlayersPromise => self.promises(people.player, models)?,
            Past::NpcsPromise => self.promises(people.npc, models)?,
            Past::Told => self.told(&said)?,
            Past::Deals => self.deals(&named)?,
            // The shop itself states the price of an item that is named, as it stands today.
            Past::Quote if clause.act == Act::Price && !named.is_empty() => Vec::new(),
            Past::Quote => self.quotes(&named)?,
            Past::Absence => {
                let Some(then) = store.last_met(owner, self.talk.saved)? else { return Ok(None) };
                let age = age::age(then, now);
                let text = format!("{} was last here {age}.", people.player);
                return Ok(with_gist(vec![record(text, now)], age));
            }
            Past::Visits => {
                let count = store.talks(owner)? as usize + usize::from(self.talk.saved.is_none());
                let times =
                    if count == 1 { "once".into() } else { format!("{} times", spelt(count)) };
                let text = format!("{} has come here {times}, counting this visit.", people.player);
                return Ok(with_gist(vec![record(text, now)], times));
            }
        };
        found.truncate(if past == Past::Deals { MOST_DEALS } else { MOST });
        Ok(match found.first() {
            Some(latest) if clause.act == Act::Ask(Wanted::Time) => {
                with_gist(vec![latest.clone()], age::time_of(latest.time, now))
            }
            latest => latest.is_some().then_some(Decision::Tell(found)),
        })
    }

    /// The line's last question, or the one before it if the last only adds "and how much was it?".
    fn asks_past<'r>(
        &self,
        reading: &'r Reading,
        models: &mut Models,
    ) -> Result<Option<(&'r Clause, Past)>> {
        let is_asking = |act: Act| act.is_question() || matches!(act, Act::Price | Act::Stock);
        let (mut found, people) = (None, self.people());
        for clause in reading.clauses.iter().rev().filter(|clause| is_asking(clause.act)) {
            if let Kind::Asks(past) = models.kind(&clause.text())? {
                found = Some((clause, past));
            }
            let question = Question::of(clause, Wanted::Anything, people.npc, people.player);
            if question.is_some_and(|own| !own.points_back || !own.subjects.is_empty()) {
                break;
            }
        }
        Ok(found)
    }

    /// The latest first, as with all that follows.
    fn promises(&self, name: &str, models: &mut Models) -> Result<Vec<Memory>> {
        let now = self.memories.store.now();
        let fresh = self.heard(models)?.into_iter().rev().map(|text| record(text, now));
        let stored = self.memories.current().rev().map(|(_, memory)| memory.clone());
        Ok(fresh.chain(stored).filter(|memory| is_promise_of(&memory.text, name)).collect())
    }

    /// Only what the NPC still holds: a memory that is outdated, forgotten or secret again is not repeated.
    fn told(&self, said: &[String]) -> Result<Vec<Memory>> {
        let subjects = said.iter().flat_map(|word| words(word));
        let subjects = subjects.filter(|word| !is_grammar(word) && !listed(ASKING, &stem(word)));
        let subjects = Vec::from_iter(subjects.map(|word| canonical(&word)));
        let (people, mut found) = (self.people(), Vec::new());
        for (id, time) in self.memories.store.told(&self.memories.owner)? {
            let Some((_, memory)) = self.memories.current().find(|(_, own)| own.id == id) else {
                continue;
            };
            let fact = prompts::fact(memory, people.npc);
            if subjects.is_empty()
                || words(&fact).iter().any(|word| subjects.contains(&canonical(word)))
            {
                let fact =
                    fact.strip_prefix("The ").map_or(fact.clone(), |rest| format!("the {rest}"));
                found.push(record(
                    format!("{} told {} that {fact}", people.npc, people.player),
                    time,
                ));
            }
            if found.len() == MOST {
                break;
            }
        }
        Ok(found)
    }

    /// All the deals in one item are counted together. With no `items`, those in any.
    fn deals(&self, items: &[usize]) -> Result<Vec<Memory>> {
        let (people, mut sums) = (self.people(), Vec::<Deal>::new());
        let is_named = |deal: &Deal| {
            items.is_empty()
                || items.iter().any(|at| self.checkout.shop.items[*at].name == deal.item)
        };
        for deal in
            self.memories.store.ledger(&self.memories.owner)?.into_iter().rev().filter(is_named)
        {
            match sums.iter_mut().find(|sum| (&sum.item, sum.selling) == (&deal.item, deal.selling))
            {
                Some(_) if items.is_empty() => {}
                Some(sum) => {
                    (sum.quantity, sum.total) =
                        (sum.quantity + deal.quantity, sum.total + deal.total)
                }
                None => sums.push(deal),
            }
        }
        Ok(sums.iter().map(|sum| record(prompts::deal(sum, people) + ".", sum.time)).collect())
    }

    /// With no `items`, those for any.
    fn quotes(&self, items: &[usize]) -> Result<Vec<Memory>> {
        let (people, shop) = (self.people(), &self.checkout.shop);
        let mut quotes = self.checkout.quotes()?;
        quotes.retain(|(item, _)| items.is_empty() || items.contains(item));
        let quotes = quotes.into_iter().map(|(item, quote)| {
            let (sum, goods) = (quote.total, goods(&shop.items[item].name, quote.quantity));
            let text = format!(
                "{} quoted {} {sum} {} for {goods}.",
                people.npc, people.player, shop.currency
            );
            record(text, quote.time)
        });
        Ok(quotes.collect())
    }
}
