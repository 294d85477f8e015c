//! The last stage of a turn: saves the line with what it brought about, and then the reply.

use super::{
    Answer, Mind, Reply,
    facts::{People, statements},
    hearers::{Aloud, has_number},
    listen::Understood,
    plan::Plan,
    talk::Exchange,
};
use crate::{
    Action, Deal, Memory, Origin, Result, Sharing, Verdict,
    model::Models,
    persona::filled,
    store::{Line, Side},
    text::english::capitalised,
    trade::goods,
    understand::read,
};

const DEAL_RATING: u8 = 6;
const IMPROVISED_RATING: u8 = 6;

impl Mind {
    /// Saves the player's line and what it brought about, in one transaction.
    pub(super) fn commit(&mut self, line: Option<&Understood>, plan: &Plan) -> Result<()> {
        if let Some(line) = line.filter(|_| plan.reply.blocked.is_none()) {
            let player = self.memories.owner.player.clone();
            self.save_line_of((Side::Player, &player), &line.typed, plan.is_spent, |mind| {
                mind.carry_out(&plan.reply)
            })?;
            self.player.hear(&line.meaning);
        }
        (self.seen, self.turns) = (None, self.turns + 1);
        Ok(())
    }

    /// `exchange` holds the reply as the model is to remember it.
    pub(super) fn conclude(
        &mut self,
        mut exchange: Exchange,
        reply: &Reply,
        is_spent: bool,
        models: &mut Models,
    ) -> Result<()> {
        let (bargain, npc) = (&mut self.till.bargain, self.persona.name.clone());
        bargain.npc_asked_aside = reply.trade.is_none() && reply.text.ends_with('?');
        // An offer that was cut off before its price was heard cannot be taken with a bare "yes".
        let is_cut = reply.interrupted || reply.blocked.is_some();
        let offers = reply.trade.as_ref().is_some_and(|trade| trade.outcome == Verdict::Offered);
        bargain.is_offer_stale |= is_cut && offers && !has_number(&reply.text);
        exchange.is_passing |= reply.blocked.is_some();
        let (turn, line) = (exchange.turn, exchange.line.clone());
        if !reply.text.is_empty() {
            exchange.saved =
                Some(self.save_line_of((Side::Npc, &npc), &exchange.reply, false, |_| Ok(()))?);
        }
        if self.persona.improvises
            && exchange.lead.is_empty()
            && !reply.scripted
            && reply.blocked.is_none()
            && reply.trade.is_none()
            && reply.action.is_none()
            && reply.answer != Some(Answer::Known)
        {
            exchange.improvised =
                self.keep_improvised(&line, &exchange.reply, reply.answer.is_some(), models)?;
        }
        self.talk.exchanges.push(exchange);
        self.aloud = self.scene.is_some().then(|| Aloud {
            turn,
            npc,
            line,
            is_spent,
            reply: reply.text.clone(),
        });
        Ok(())
    }

    /// What was made up is a memory at once, so that it stays true. Returns the new ones.
    pub(super) fn keep_improvised(
        &mut self,
        line: &str,
        reply: &str,
        is_answer: bool,
        models: &mut Models,
    ) -> Result<Vec<String>> {
        let (npc, player) = (self.persona.name.as_str(), self.player.subject());
        let lines = [(Side::Player, line), (Side::Npc, reply)]
            .map(|(side, text)| Line { authored: true, ..Line::new(side, "", text) });
        let said = statements(
            &lines,
            &[read(line, models)?, read(reply, models)?],
            &People { npc, player },
            models,
        )?;
        let mut facts: Vec<String> = said
            .iter()
            .filter(|statement| statement.speaker == npc)
            .filter_map(|statement| statement.fact(None))
            .map(|fact| fact.text)
            .collect();
        if facts.is_empty() && is_answer && !reply.is_empty() {
            facts.push(format!("Asked \"{line}\" by {player}, {npc} said: {reply}"));
        }
        let memory = |text: &String| Memory {
            sharing: if text.to_lowercase().contains(&player.to_lowercase()) {
                Sharing::Private
            } else {
                Sharing::Players
            },
            speaker: Some(npc.into()),
            talk: self.saved_talk.map(|talk| talk.0),
            time: self.memories.store.now(),
            ..Memory::unsaved(text, IMPROVISED_RATING, Origin::Improvised)
        };
        let before = self.written.remembered.len();
        self.write_down(facts.iter().map(memory).collect(), models)?;
        Ok(self.written.remembered[before..].to_vec())
    }

    /// The caller's transaction also holds the player's line.
    fn carry_out(&self, reply: &Reply) -> Result<()> {
        let deals = reply.trade.as_ref().map(|trade| self.till.settle(trade)).transpose()?;
        let news = deals.iter().flatten().map(|deal| self.remember_deal(deal));
        if news.collect::<Result<Vec<bool>>>()?.contains(&true) {
            self.warm_by(1)?;
        }
        let Some(Action { name, arguments, outcome: Verdict::Done }) = &reply.action else {
            return Ok(());
        };
        let (store, owner) = (&self.memories.store, &self.memories.owner);
        self.persona.actions.iter().filter(|deed| deed.name == *name).try_for_each(|deed| {
            deed.sets.iter().try_for_each(|(key, value)| store.set_state(owner, key, value))?;
            let does = filled(&deed.does, |slot| {
                arguments.get(slot).map(ToString::to_string).unwrap_or_default()
            });
            let text = format!(
                "{} agreed to {does} when {} asked.",
                self.persona.name,
                self.player.subject()
            );
            self.remember_event(&text, &text)
        })
    }

    /// The same deal again is counted in one memory. Returns whether it was new.
    fn remember_deal(&self, deal: &Deal) -> Result<bool> {
        let Deal { item, quantity, total, currency, selling, .. } = deal;
        let ledger = self.memories.store.ledger(&self.memories.owner)?;
        let times = ledger
            .iter()
            .filter(|other| {
                (&other.item, other.quantity, other.total, other.selling)
                    == (item, *quantity, *total, *selling)
            })
            .count();
        let (verb, link) = if *selling { ("sold", "to") } else { ("bought", "from") };
        let once = format!(
            "{} {verb} {} {link} {} for {total} {currency}",
            capitalised(self.player.subject()),
            goods(item, *quantity),
            self.persona.name
        );
        let text = |times: usize| {
            if times > 1 { format!("{once}, {times} times.") } else { format!("{once}.") }
        };
        self.remember_event(&text(times), &text(times - 1)).map(|()| times == 1)
    }

    fn remember_event(&self, text: &str, earlier: &str) -> Result<()> {
        let (store, owner) = (&self.memories.store, &self.memories.owner);
        let found = self
            .memories
            .current()
            .find(|(_, memory)| memory.origin == Origin::Deal && memory.text == earlier);
        match found {
            Some((_, memory)) if memory.text == text => Ok(()),
            Some((_, memory)) => store.reword(memory.id, text),
            None => store
                .add_memory(
                    owner,
                    &Memory {
                        time: store.now(),
                        ..Memory::unsaved(text, DEAL_RATING, Origin::Deal)
                    },
                    None,
                )
                .map(drop),
        }
    }
}
