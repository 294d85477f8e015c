//! What the engine has decided about a reply before the model says a word.

use super::{
    Answer, Asked, Blocked, Mind, Reply, content,
    facts::{People, statements},
    hearers::{Aloud, has_number},
    lead, prompts,
    screen::Screen,
    talk::Exchange,
};
use crate::{
    Memory, Origin, Result, Sharing, Trade, Verdict,
    memory::canonical,
    model::Models,
    store::{Line, Side},
    text::english::{number, words},
    trade::{Audit, Sense},
};

const IMPROVISED_RATING: u8 = 6;

#[derive(Default)]
pub struct Plan {
    /// The events and recalled memories so far.
    pub reply: Reply,
    /// The memories to put beside the line.
    pub notes: Vec<Memory>,
    /// What the NPC is to do, in a sentence.
    pub direction: String,
    /// Words to begin with: the first, and others for further attempts.
    pub leads: Vec<String>,
    /// Words that are never drawn.
    pub suppressed: String,
    /// What is said if no attempt passes, or at once if `reply.scripted`.
    pub line: Option<(String, Vec<String>)>,
    /// A sentence to follow the model's words, unless they hold one of these stems.
    pub ending: Option<(String, Vec<String>)>,
    pub screen: Screen,
    /// The line is all business, and leaves no fact to write back.
    pub is_spent: bool,
}

impl Plan {
    pub fn lead(&self, attempt: usize) -> String {
        self.leads.get(attempt % self.leads.len().max(1)).cloned().unwrap_or_default()
    }

    /// What to add to `said`, with a space before it.
    pub fn ending_for(&self, said: &str) -> String {
        let has = |stems: &[String]| {
            words(said)
                .iter()
                .any(|word| number(word).is_some() || stems.contains(&canonical(word)))
        };
        let ending = self
            .ending
            .as_ref()
            .filter(|(ending, stems)| ending != said && (stems.is_empty() || !has(stems)));
        ending.map_or(String::new(), |(ending, _)| format!(" {ending}"))
    }

    pub fn exchange(&self, line: Option<String>) -> Exchange {
        Exchange {
            notes: self.notes.clone(),
            line: line.clone().filter(|_| self.reply.blocked.is_none()).unwrap_or_default(),
            lead: self.lead(0),
            direction: self.direction.clone(),
            is_passing: self.reply.blocked.is_some()
                || (!self.leads.is_empty()
                    && self.reply.trade.is_none()
                    && self.reply.action.is_none()
                    && line.is_some()),
            ..Exchange::default()
        }
    }
}

impl Mind {
    /// Usually there is nothing to do, as it was done while the player typed.
    pub(super) fn catch_up(&mut self, models: &mut Models) -> Result<()> {
        self.keep_secrets()?;
        self.memories.refresh(models)?;
        self.ensure_head(models)
    }

    /// The offer or deal that the game must first be asked about, if it wants to be. Nothing changes.
    pub fn proposal(&mut self, asked: &Asked, models: &mut Models) -> Result<Option<Trade>> {
        let Some(line) = asked.checked_line()?.filter(|_| self.till.asks_first) else {
            return Ok(None);
        };
        if self.plan_deflection(&line, models)?.is_some() {
            return Ok(None);
        }
        self.till.preview(&line, &self.persona.name, &mut Sense(models.embedder()?))
    }

    fn plan_deflection(&self, line: &str, models: &mut Models) -> Result<Option<Plan>> {
        let rule = content::broken_rule(&self.persona.blocked, "", line, models)?;
        Ok(rule.map(|rule| Plan {
            reply: Reply {
                blocked: Some(Blocked { rule, by_player: true }),
                scripted: true,
                ..Reply::default()
            },
            line: Some((self.persona.blocked.deflection().into(), Vec::new())),
            ..Plan::default()
        }))
    }

    pub(super) fn small_talk_audit(&self) -> Option<Audit> {
        self.till.is_open().then(|| Audit::of_small_talk(&self.till.shop))
    }

    pub(super) fn plan(&mut self, line: Option<&str>, models: &mut Models) -> Result<Plan> {
        let Some(line) = line else {
            return self.plan_rejoinder(models)?.map_or_else(|| self.plan_opening(), Ok);
        };
        if let Some(plan) = self.plan_deflection(line, models)? {
            return Ok(plan);
        }
        let mut plan = match self.plan_business(line, models)? {
            Some(plan) => plan,
            None => self.plan_from_memory(line, models)?,
        };
        let is_noted = |seen: &&Memory| plan.notes.iter().any(|note| note.text == seen.text);
        let seen = self.seen.iter().find(|seen| !is_noted(seen)).cloned();
        plan.notes.splice(0..0, seen);
        if !lead::is_machine(&self.persona) {
            plan.suppressed += prompts::MACHINE_WORDS;
        }
        Ok(plan)
    }

    /// A remark on what was just seen, or else a greeting.
    fn plan_opening(&self) -> Result<Plan> {
        let (npc, player, mut plan) = (&self.persona.name, self.player.subject(), Plan::default());
        let (lead, is_known) =
            (self.greeting_lead()?, self.memories.store.talks(&self.memories.owner)? > 0);
        plan.screen.limit = Some(2);
        plan.screen.audit = self.small_talk_audit();
        plan.line = self
            .persona
            .greeting
            .clone()
            .map(|greeting| (greeting, Vec::new()))
            .filter(|_| self.seen.is_none());
        match &self.seen {
            Some(seen) => plan.direction = prompts::remark(npc, &prompts::fact(seen, npc)),
            None if is_known || !lead.is_empty() => {
                plan.direction = prompts::greeting(npc, player, &self.attitude()?);
                plan.notes = self
                    .talk
                    .about_player
                    .iter()
                    .filter(|memory| !super::acquaintance::is_name_fact(memory))
                    .take(1)
                    .cloned()
                    .collect();
                plan.leads.extend((!lead.is_empty()).then(|| lead.into()));
            }
            None => {
                (plan.direction, plan.reply.scripted) = (prompts::meeting(npc), plan.line.is_some())
            }
        }
        Ok(plan)
    }

    /// Tells the screen which names and numbers the reply may use.
    pub(super) fn brief(&self, screen: &mut Screen, exchange: &Exchange) {
        let mut prompt = if screen.keeps_to_notes {
            let notes = exchange.notes.iter().map(|note| note.text.as_str());
            notes
                .chain(
                    [&exchange.line, &self.persona.name, &self.persona.description]
                        .map(String::as_str),
                )
                .collect::<Vec<&str>>()
                .join(" ")
        } else {
            self.talk.text(exchange)
        };
        prompt.extend(
            self.till
                .shop
                .items
                .iter()
                .flat_map(|item| item.names())
                .chain(self.player.names())
                .flat_map(|name| [" ", name]),
        );
        let is_free = self.persona.improvises
            && exchange.lead.is_empty()
            && screen
                .audit
                .as_ref()
                .is_none_or(|audit| audit.stance() == crate::trade::Stance::Chats);
        screen.company = self.company().map(String::from).collect();
        screen.learn(
            (!is_free).then_some(&prompt),
            &self.talk.facts(exchange),
            &self.persona.name,
            self.player.subject(),
        );
    }

    /// Saves the player's line and what it brought about, in one transaction.
    pub(super) fn commit(&mut self, line: &str, plan: &Plan) -> Result<()> {
        if !line.is_empty() {
            let player = self.memories.owner.player.clone();
            self.save_line_of((Side::Player, &player), line, plan.is_spent, |mind| {
                mind.carry_out(&plan.reply)
            })?;
            self.player.hear(line, self.talk.last_reply());
        }
        (self.seen, self.turns) = (None, self.turns + 1);
        Ok(())
    }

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
        bargain.is_offer_fresh &= !(is_cut && offers) || has_number(&reply.text);
        exchange.reply = reply.text.clone();
        exchange.is_passing |= reply.blocked.is_some();
        let (turn, line) = (exchange.turn, exchange.line.clone());
        if !reply.text.is_empty() {
            exchange.saved =
                Some(self.save_line_of((Side::Npc, &npc), &reply.text, false, |_| Ok(()))?);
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
                self.keep_improvised(&line, &reply.text, reply.answer.is_some(), models)?;
        }
        self.talk.exchanges.push(exchange);
        self.aloud = self.scene.is_some().then(|| Aloud {
            turn,
            npc,
            line,
            is_spent,
            reply: reply.text.clone(),
        });
        self.note_heard()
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
        let said = statements(&lines, &People { npc, player });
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
}
