//! The last stage of a turn: saves the line with what it brought about, and then the reply.

use super::{Reply, understand::Understood};
use crate::{
    dialogue::{
        knowledge::{Knowledge, warmth},
        npc::has_number,
        prompts,
        reply::Answer,
        talk::{Exchange, Talk},
        write_back::keep_improvised,
    },
    error::Result,
    memory::Memories,
    model_set::Models,
    store::{Deal, Line, Memory, MemoryId, Origin, Side},
    text::filled,
    trade::{Action, Checkout, Verdict},
};

const DEAL_RATING: u8 = 6;

/// Saves the player's line and what it brought about, in one transaction. Returns whether the
/// line is spent: it only traded or asked for an action, and leaves no fact to write back.
pub fn commit_line(
    line: &Understood,
    reply: &Reply,
    knowledge: &mut Knowledge,
    talk: &mut Talk,
    checkout: &Checkout,
) -> Result<bool> {
    let is_spent = reply.has_verdict() && !line.tells();
    let said = Line::new(Side::Player, &knowledge.memories.owner.player, &line.typed);
    talk.save_line(&knowledge.memories, &said, is_spent, || carry_out(reply, knowledge, checkout))?;
    talk.unfinished_action =
        reply.action.clone().filter(|action| action.outcome == Verdict::Unclear);
    talk.warmth += warmth([&line.meaning].into_iter());
    knowledge.player.hear(&line.meaning);
    Ok(is_spent)
}

/// `exchange` holds the reply as the model is to remember it.
pub fn commit_reply(
    mut exchange: Exchange,
    reply: &Reply,
    knowledge: &mut Knowledge,
    talk: &mut Talk,
    checkout: &mut Checkout,
    models: &mut Models,
) -> Result<()> {
    checkout.bargain.npc_asked_aside = reply.trade.is_none() && reply.text.ends_with('?');
    // An offer that was cut off before its price was heard cannot be taken with a bare "yes".
    let is_cut = reply.interrupted || reply.blocked.is_some();
    let offers = reply.trade.as_ref().is_some_and(|trade| trade.outcome == Verdict::Offered);
    checkout.bargain.is_offer_stale |= is_cut && offers && !has_number(&reply.text);
    exchange.is_passing |= reply.blocked.is_some();
    if !reply.text.is_empty() {
        let said = Line::new(Side::Npc, &knowledge.persona.name, &exchange.reply);
        let Memories { store, owner, .. } = &knowledge.memories;
        let is_known = reply.answer == Some(Answer::Known);
        let told = exchange.notes.last().filter(|note| {
            is_known
                && !is_cut
                && note.id != MemoryId(0)
                && !matches!(note.origin, Origin::Talk | Origin::Deal)
        });
        // A promise that is only recounted is no new one.
        let is_spent = (is_known || reply.has_verdict()) && !reply.text.ends_with('?');
        let mark = || told.map_or(Ok(()), |note| store.mark_told(owner, note.id));
        exchange.saved = Some(talk.save_line(&knowledge.memories, &said, is_spent, mark)?);
    }
    let is_free =
        exchange.may_invent && !reply.scripted && reply.blocked.is_none() && !reply.has_verdict();
    if is_free && reply.answer != Some(Answer::Known) {
        let said = [exchange.line.as_str(), &exchange.reply];
        exchange.improvised =
            keep_improvised(said, reply.answer.is_some(), talk.saved, knowledge, models)?;
    }
    talk.exchanges.push(exchange);
    Ok(())
}

/// The caller's transaction also holds the player's line.
fn carry_out(reply: &Reply, knowledge: &Knowledge, checkout: &Checkout) -> Result<()> {
    let deals = reply.trade.as_ref().map(|trade| checkout.settle(trade)).transpose()?;
    let news = deals.iter().flatten().map(|deal| remember_deal(deal, knowledge));
    if news.collect::<Result<Vec<bool>>>()?.contains(&true) {
        knowledge.warm_by(1)?;
    }
    let Some(Action { name, arguments, outcome: Verdict::Done, .. }) = &reply.action else {
        return Ok(());
    };
    let (store, owner) = (&knowledge.memories.store, &knowledge.memories.owner);
    knowledge.persona.actions.iter().filter(|rule| rule.name == *name).try_for_each(|rule| {
        rule.sets.iter().try_for_each(|(key, value)| store.set_state(owner, key, value))?;
        let does = filled(&rule.does, |slot| {
            arguments.get(slot).map(ToString::to_string).unwrap_or_default()
        });
        let text = format!(
            "{} agreed to {does} when {} asked.",
            knowledge.persona.name,
            knowledge.player.subject()
        );
        remember_event(&knowledge.memories, &text, &text)
    })
}

/// The same deal again is counted in one memory. Returns whether it was new.
fn remember_deal(deal: &Deal, knowledge: &Knowledge) -> Result<bool> {
    let Deal { item, quantity, total, selling, .. } = deal;
    let ledger = knowledge.memories.store.ledger(&knowledge.memories.owner)?;
    let times = ledger
        .iter()
        .filter(|other| {
            (&other.item, other.quantity, other.total, other.selling)
                == (item, *quantity, *total, *selling)
        })
        .count();
    let once = prompts::deal(deal, knowledge.people());
    let text = |times: usize| {
        if times > 1 { format!("{once}, {times} times.") } else { format!("{once}.") }
    };
    remember_event(&knowledge.memories, &text(times), &text(times - 1)).map(|()| times == 1)
}

fn remember_event(memories: &Memories, text: &str, earlier: &str) -> Result<()> {
    let (store, owner) = (&memories.store, &memories.owner);
    let found = memories
        .current()
        .find(|(_, memory)| memory.origin == Origin::Deal && memory.text == earlier);
    match found {
        Some((_, memory)) if memory.text == text => Ok(()),
        Some((_, memory)) => store.reword(memory.id, text),
        None => store
            .add_memory(
                owner,
                &Memory { time: store.now(), ..Memory::unsaved(text, DEAL_RATING, Origin::Deal) },
                None,
            )
            .map(drop),
    }
}
