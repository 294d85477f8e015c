//! Plans the reply to a line that trades or asks for an action, and saves what was decided.

use super::{Mind, Reply, facts::introduced_name, plan::Plan, screen::Screen};
use crate::{
    Action, Deal, Memory, Origin, Result, Verdict,
    model::Models,
    persona::filled,
    text::english::{capitalised, words},
    trade::{Names, Sense, Stance, Wording, attempted, goods},
};

const DEAL_RATING: u8 = 6;
/// A longer line says more than its business.
const TERSE: usize = 9;

impl Mind {
    /// A trade comes first, unless it is only the refusal of something that an action is for.
    pub(super) fn plan_business(
        &mut self,
        line: &str,
        models: &mut Models,
    ) -> Result<Option<Plan>> {
        let ruling = self.till.rule(line, &self.persona.name, &mut Sense(models.embedder()?))?;
        let asked = self.unfinished_action.take();
        let names = Names { npc: &self.persona.name, player: self.player.name() };
        let is_terse = words(line).len() <= TERSE && introduced_name(line, "").is_none();
        let is_firm = ruling.as_ref().is_some_and(|ruling| {
            ruling.item.is_some() || ruling.trade.outcome == Verdict::Unclear
        });
        if !is_firm
            && !self.persona.actions.is_empty()
            && let Some((at, action)) =
                attempted(line, &self.persona.actions, asked.as_ref(), &self.state()?, models)?
        {
            let wording = Wording::of_action(
                &action,
                &self.persona.actions[at],
                &self.till.shop,
                &names,
                self.turns as usize,
            );
            self.unfinished_action =
                Some(action.clone()).filter(|action| action.outcome == Verdict::Unclear);
            return Ok(Some(voiced(
                wording,
                Reply { action: Some(action), ..Reply::default() },
                is_terse,
            )));
        }
        Ok(ruling.map(|ruling| {
            let wording = Wording::of_trade(&ruling, &self.till.shop, &names, self.turns as usize);
            voiced(
                wording,
                Reply { trade: Some(ruling.trade), ..Reply::default() },
                is_terse && ruling.missing.is_none(),
            )
        }))
    }

    /// The caller's transaction also holds the player's line.
    pub(super) fn carry_out(&self, reply: &Reply) -> Result<()> {
        if let Some(deal) =
            reply.trade.as_ref().map(|trade| self.till.settle(trade)).transpose()?.flatten()
        {
            self.remember_deal(&deal)?;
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

    /// The same deal again is counted in one memory.
    fn remember_deal(&self, deal: &Deal) -> Result<()> {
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
        self.remember_event(&text(times), &text(times - 1))?;
        if times == 1 { self.warm_by(1) } else { Ok(()) }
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

fn voiced(wording: Wording, reply: Reply, is_spent: bool) -> Plan {
    let Wording { direction, leads, line, cues, audit } = wording;
    let mut screen = Screen::default();
    let suppressed = audit.suppressed().into();
    // After a refusal, a second sentence is where the model gives way.
    let limit = if matches!(audit.stance(), Stance::Refuses | Stance::Holds) { 1 } else { 2 };
    (screen.audit, screen.holds, screen.limit) = (Some(audit), true, Some(limit));
    Plan {
        reply: Reply { scripted: leads.is_empty(), ..reply },
        direction,
        leads,
        suppressed,
        line: Some((line, cues)),
        screen,
        is_spent,
        ..Plan::default()
    }
}
