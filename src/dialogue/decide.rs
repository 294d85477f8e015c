//! The second stage of a turn: what follows from a reading. No model has said a word yet.

use super::{Asked, Mind, content, grounding::Evidence, listen::Understood};
use crate::{
    Action, Memory, Recalled, Result, Trade, Verdict,
    model::Models,
    trade::{Ruling, attempted},
    understand::Act,
};

pub enum Decision {
    /// The line broke this rule of the blocklist.
    Deflect(String),
    Trade(Ruling),
    /// With its place among the persona's actions.
    Action(usize, Action),
    /// A townsperson's own account of the present.
    Recite(String),
    /// The player has stepped out of the game.
    StayInWorld,
    Introduce,
    Answer(Evidence),
    /// The memory that answers an open question.
    Tell(Memory),
    /// The chief memories of the player, the most telling last.
    Remind(Vec<Memory>),
    /// The memory that the line has wrong.
    Correct(Memory),
    /// No memory answers the question, though one may touch on it.
    Admit {
        is_about_npc: bool,
        related: Option<Memory>,
    },
    Improvise,
    /// Free talk, beside these memories.
    Talk(Vec<Memory>),
}

/// A decision, and the memories that were called up on the way.
pub struct Decided {
    pub decision: Decision,
    pub recalled: Vec<Recalled>,
}

impl From<Decision> for Decided {
    fn from(decision: Decision) -> Self {
        Self { decision, recalled: Vec::new() }
    }
}

impl Mind {
    pub(super) fn decide(&mut self, line: &Understood, models: &mut Models) -> Result<Decided> {
        if let Some(rule) = self.broken_rule(line, models)? {
            return Ok(Decision::Deflect(rule).into());
        }
        match self.decide_business(line, models)? {
            Some(decision) => Ok(decision.into()),
            None => self.decide_from_memory(&line.meaning, models),
        }
    }

    /// The offer or deal that the game must first be asked about, if it wants to be. Nothing changes.
    pub fn proposal(&mut self, asked: &Asked, models: &mut Models) -> Result<Option<Trade>> {
        let Some(line) = asked.checked_line()?.filter(|_| self.till.asks_first) else {
            return Ok(None);
        };
        let line = self.understand(&line, models)?;
        if self.broken_rule(&line, models)?.is_some() {
            return Ok(None);
        }
        self.till.preview(&line.reading, models)
    }

    fn broken_rule(&self, line: &Understood, models: &mut Models) -> Result<Option<String>> {
        let blocked = &self.persona.blocked;
        match content::banned_word(&blocked.words, &line.typed) {
            Some(word) => Ok(Some(word.into())),
            None => content::broken_rule(blocked, "", &line.english, models),
        }
    }

    /// A trade comes first, unless it has found nothing in stock and an action is for that.
    fn decide_business(
        &mut self,
        line: &Understood,
        models: &mut Models,
    ) -> Result<Option<Decision>> {
        let (before, asked) = (self.till.bargain.clone(), self.unfinished_action.take());
        let ruling = self.till.rule(&line.reading, models)?;
        // A need is only guessed to be for goods, and a sum may be a bribe and no bid.
        let is_guess = line.reading.has(|act| matches!(act, Act::Need | Act::Give));
        let is_firm = ruling.as_ref().is_some_and(|Ruling { items, trade, .. }| {
            trade.outcome == Verdict::Done
                || (!is_guess && (!items.is_empty() || trade.outcome == Verdict::Unclear))
        });
        if !is_firm
            && !self.persona.actions.is_empty()
            && let Some((at, action)) = attempted(
                &line.meaning,
                &self.persona.actions,
                asked.as_ref(),
                &self.state()?,
                models,
            )?
        {
            self.till.bargain = before;
            self.till.bargain.digress();
            self.unfinished_action =
                Some(action.clone()).filter(|action| action.outcome == Verdict::Unclear);
            return Ok(Some(Decision::Action(at, action)));
        }
        Ok(ruling.map(Decision::Trade))
    }
}
