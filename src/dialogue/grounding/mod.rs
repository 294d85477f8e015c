//! Decides a reply from memory. A small model that is told to admit ignorance invents anyway, so
//! the engine judges whether memory holds the answer.

mod answer;
mod evidence;
mod open;
mod passage;
mod question;

use question::Question;

use super::{
    Mind,
    decide::{Decided, Decision},
    notes,
};
use crate::{
    Memory, Origin, Reading, Recalled, Result,
    memory::{Gist, without_source},
    model::Models,
    text::{
        english::{has_rival, is_capitalised, is_fellow, is_grammar, listed, tokens, words},
        retold, rewrite,
    },
    understand::{Act, Role, Wanted, Word, read},
};

/// The cosine below which a memory has nothing to do with a remark, whatever its rating.
const RELEVANT: f32 = 0.25;
const PLAYER_MEMORIES: usize = 3;
/// How many lines back a follow-up looks for its subject.
const FOLLOWED: usize = 4;

/// The memory that answers a question.
pub struct Evidence {
    pub memory: Memory,
    /// What the reply must hold, or the memory is added to it.
    pub answer: Needed,
    pub wanted: Wanted,
    /// Memories that tell more.
    pub others: Vec<Memory>,
}

#[derive(Clone)]
pub enum Needed {
    /// A number, or any of these stems. With none, nothing is needed.
    AnyOf(Vec<String>),
    /// These very words.
    Phrase(String),
}

/// Whether a line leans on an earlier one for its subject, as "and her?" and "why?" do.
fn is_follow_up(reading: &Reading) -> bool {
    let core = Vec::from_iter(reading.clauses.iter().flat_map(|clause| clause.core()));
    let matter = words(&Word::joined(&core)).iter().filter(|word| !is_grammar(word)).count();
    let points_back = core.iter().any(|word| word.role == Role::Pronoun);
    let wants_more = reading.has(|act| matches!(act, Act::Ask(_) | Act::Social | Act::Answer));
    (points_back && matter <= 2)
        || (wants_more && matter == 0 && core.len() <= 2)
        || (reading.has(|act| act == Act::Social)
            && !core.iter().any(|word| listed("you your", &word.text))
            && core.len() <= 3)
}

impl Mind {
    pub(super) fn decide_from_memory(
        &mut self,
        reading: &Reading,
        models: &mut Models,
    ) -> Result<Decided> {
        let question = Question::find(reading, &self.persona.name, self.player.subject());
        let open = reading
            .clauses
            .iter()
            .rev()
            .map(|clause| clause.act)
            .find(|act| act.is_question() && *act != Act::Social);
        // Asked to voice these, a small model answers from older memories.
        if let Some(answer) = open.and_then(|act| self.persona.situation.answer(act)) {
            return Ok(Decision::Recite(answer).into());
        }
        if reading.has(|act| act == Act::Meta) && !self.persona.is_machine() {
            return Ok(Decision::StayInWorld.into());
        }
        let decided = match (open, question) {
            (Some(Act::Who), _) => Decision::Introduce.into(),
            (Some(Act::Recall), _) if !self.talk.about_player.is_empty() => {
                let chief = self.talk.about_player.iter().take(PLAYER_MEMORIES);
                Decision::Remind(chief.rev().cloned().collect()).into()
            }
            (Some(Act::Recall), None)
                if self.memories.store.talks(&self.memories.owner)? == 0
                    && self.heard(models)?.is_empty() =>
            {
                Decision::Admit { is_about_npc: true, related: None }.into()
            }
            (Some(act @ (Act::News | Act::Here | Act::Trouble)), _) => {
                self.decide_open(act, models)?
            }
            (_, Some(question)) => self.decide_answer(&question, reading, models)?,
            (_, None) => self.decide_remark(reading, models)?,
        };
        Ok(match self.contradicted(reading, models)? {
            Some(memory) => Decided { decision: Decision::Correct(memory), ..decided },
            None => decided,
        })
    }

    /// The line that a follow-up follows, to be looked up together with it.
    fn subject(&self, reading: &Reading, models: &mut Models) -> Result<Option<Reading>> {
        let earlier =
            self.talk.exchanges.iter().rev().take(if is_follow_up(reading) { FOLLOWED } else { 0 });
        for exchange in earlier {
            let subject = read(&exchange.line, models)?;
            if !is_follow_up(&subject) {
                return Ok(Some(subject));
            }
        }
        Ok(None)
    }

    pub(super) fn decide_remark(
        &mut self,
        reading: &Reading,
        models: &mut Models,
    ) -> Result<Decided> {
        let (top, weights) = (models.loader.config.recall, models.loader.config.weights);
        let query = with_subject(self.subject(reading, models)?.as_ref(), &reading.text());
        let mut recalled = self.memories.search(models, &query, 2 * top, weights)?;
        recalled.retain(|found| found.similarity >= RELEVANT);
        let recalled = distinct(recalled, top);
        Ok(Decided { decision: Decision::Talk(notes::choose(reading, &recalled)), recalled })
    }

    /// What the NPC does when no memory answers.
    fn admission(
        &mut self,
        query: &str,
        is_about_npc: bool,
        related: Option<Memory>,
        models: &mut Models,
    ) -> Result<Decision> {
        let may_invent = self.persona.improvises && !self.memories.is_near_secret(query, models)?;
        Ok(if may_invent { Decision::Improvise } else { Decision::Admit { is_about_npc, related } })
    }

    /// A memory of the NPC's own that the line denies: "Your daughter is called Ann."
    fn contradicted(&mut self, reading: &Reading, models: &mut Models) -> Result<Option<Memory>> {
        let (npc, player) = (self.persona.name.clone(), self.player.subject().to_owned());
        // "How is your son Wren?"
        for named in words(&reading.text()).windows(3).filter(|named| {
            listed("your", &named[0]) && is_fellow(&named[1]) && is_capitalised(&named[2])
        }) {
            let is_otherwise = |memory: &&Memory| {
                let held = words(&memory.text);
                memory.origin == Origin::Persona
                    && held.contains(&named[2])
                    && held[0] == "My"
                    && has_rival(&named[1], &held[1..held.len().min(3)])
            };
            if let Some(memory) =
                self.memories.current().map(|(_, memory)| memory).find(is_otherwise)
            {
                return Ok(Some(memory.clone()));
            }
        }
        let claims =
            reading.clauses.iter().filter(|clause| matches!(clause.act, Act::Tell(_) | Act::Chat));
        for clause in claims
            .map(|clause| tokens(&Word::joined(&clause.core())))
            .filter(|clause| clause.len() > 3)
            .take(4)
        {
            let claim = rewrite(&clause, &player, &npc);
            let weights = crate::Weights { context: 0.0, ..models.loader.config.weights };
            for found in self.memories.search(models, &claim, 2, weights)? {
                let is_own = matches!(
                    found.memory.origin,
                    Origin::Persona | Origin::Added | Origin::Deal | Origin::Improvised
                );
                if is_own && evidence::denies(&claim, &retold(&found.memory.text, &npc)) {
                    return Ok(Some(found.memory));
                }
            }
        }
        Ok(None)
    }
}

fn with_subject(subject: Option<&Reading>, query: &str) -> String {
    subject.map_or_else(|| query.to_owned(), |subject| format!("{} {query}", subject.text()))
}

/// The first `top` that do not repeat each other.
fn distinct(recalled: Vec<Recalled>, top: usize) -> Vec<Recalled> {
    let mut kept: Vec<(Recalled, Gist)> = Vec::new();
    for found in recalled {
        let gist = Gist::of(&without_source(&found.memory.text));
        if kept.len() < top
            && !kept.iter().any(|(other, known)| {
                other.memory.text == found.memory.text || known.is_same_fact(&gist)
            })
        {
            kept.push((found, gist));
        }
    }
    kept.into_iter().map(|(found, _)| found).collect()
}
