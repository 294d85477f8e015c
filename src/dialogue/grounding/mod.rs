//! Plans a reply from memory. A small model that is told to admit ignorance invents anyway, so
//! the engine judges whether memory holds the answer, and starts the reply accordingly.

mod answer;
mod evidence;
mod question;

use question::{Question, Wanted};

use super::{Answer, Mind, lead, notes, plan::Plan, prompts};
use crate::{
    Config, Memory, Origin, Recalled, Result,
    memory::{Gist, is_follow_up, without_source},
    model::Models,
    text::{
        english::{has_rival, is_capitalised, is_fellow, listed, tokens, words},
        retold, rewrite, sentences,
    },
};

/// The cosine below which a memory has nothing to do with a remark, whatever its rating.
const RELEVANT: f32 = 0.25;
/// The most memories that keys call up in a turn.
const KEYED: usize = 2;

impl Mind {
    pub(super) fn plan_from_memory(&mut self, line: &str, models: &mut Models) -> Result<Plan> {
        let mut plan = Plan::default();
        // Asked to voice these, a small model answers from older memories.
        if let Some(answer) = self.persona.situation.answer(line) {
            (plan.reply.answer, plan.reply.scripted) = (Some(Answer::Known), true);
            return Ok(Plan { line: Some((answer, Vec::new())), ..plan });
        }
        let puzzled = lead::for_line(line, &self.persona);
        let audit = self.small_talk_audit();
        let is_about_goods = audit.as_ref().is_some_and(|audit| audit.is_in_play(line));
        let is_dealing = self.till.bargain.offer.is_some();
        (plan.screen.holds, plan.screen.audit) = (is_about_goods || is_dealing, audit);
        let introduction = lead::introduction(line, &self.persona);
        let reminders = notes::reminders(line, &self.talk);
        match Question::find(line, &self.persona.name, self.player.subject()) {
            _ if !puzzled.is_empty() => {
                (plan.leads, plan.screen.limit) = (vec![puzzled.into()], Some(1))
            }
            _ if introduction.is_some() => plan.leads.extend(introduction),
            Some(question) => {
                let related = self.plan_answer(&question, line, &mut plan, models)?;
                // "Is it sharp?" and "Are you cold?" call for a word of the NPC's own.
                let is_own_call = question.wanted == Wanted::YesOrNo
                    && (question.points_back
                        || is_about_goods
                        || line.to_lowercase().contains("are you"));
                if plan.reply.answer.is_none() && reminders.is_empty() && !is_own_call {
                    let may_invent = self.persona.improvises
                        && !self.memories.is_near_secret(&question.query, models)?;
                    self.plan_ignorance(&question, related, may_invent, &mut plan);
                }
            }
            None => self.plan_remark(line, &mut plan, models)?,
        }
        if puzzled.is_empty()
            && !plan.reply.scripted
            && let Some(memory) = self.contradicted(line, models)?
        {
            self.plan_correction(memory, &mut plan);
        }
        if plan.reply.answer.is_none() && !reminders.is_empty() {
            (plan.notes, plan.reply.answer, plan.suppressed) =
                (reminders, Some(Answer::Known), format!("which{}", prompts::DOUBTING));
        }
        self.add_keyed(line, &mut plan, models)?;
        Ok(plan)
    }

    /// A memory with keys is called up by any of them, however unlike the line it is.
    fn add_keyed(&mut self, line: &str, plan: &mut Plan, models: &mut Models) -> Result<()> {
        if self.memories.keyed(line).is_empty() {
            return Ok(());
        }
        let Config { recall, weights, .. } = models.loader.config;
        let top = self.memories.keyed(line).len().min(recall).min(KEYED);
        for found in self.memories.search(models, line, top, weights)? {
            if !plan.notes.contains(&found.memory) {
                plan.notes.push(found.memory.clone());
            }
            if !plan.reply.recalled.iter().any(|other| other.memory.id == found.memory.id) {
                plan.reply.recalled.insert(0, found);
            }
        }
        Ok(())
    }

    /// A follow-up is looked up together with the line that it follows.
    fn with_subject(&self, line: &str, query: &str) -> String {
        let mut earlier =
            self.talk.exchanges.iter().rev().take(4).map(|exchange| exchange.line.as_str());
        let subject = earlier.find(|earlier| !is_follow_up(earlier)).filter(|_| is_follow_up(line));
        subject.map_or_else(|| query.to_owned(), |subject| format!("{subject} {query}"))
    }

    pub(super) fn plan_remark(
        &mut self,
        line: &str,
        plan: &mut Plan,
        models: &mut Models,
    ) -> Result<()> {
        let (top, weights) = (models.loader.config.recall, models.loader.config.weights);
        let mut recalled =
            self.memories.search(models, &self.with_subject(line, line), 2 * top, weights)?;
        recalled.retain(|found| found.similarity >= RELEVANT);
        plan.reply.recalled = distinct(recalled, top);
        plan.notes = notes::choose(line, &plan.reply.recalled);
        // Told of someone new, the model makes up what has become of them.
        if !self.persona.improvises
            && plan.notes.is_empty()
            && words(line).windows(2).any(|pair| listed("my our", &pair[0]) && is_fellow(&pair[1]))
        {
            plan.direction = prompts::news(&self.persona.name);
            plan.suppressed = prompts::THIRD_PARTIES.into();
        }
        Ok(())
    }

    /// A memory of the NPC's own that a statement in the line denies: "Your daughter is called Ann."
    fn contradicted(&mut self, line: &str, models: &mut Models) -> Result<Option<Memory>> {
        let (npc, player) = (self.persona.name.clone(), self.player.subject().to_owned());
        let clauses = sentences(line)
            .into_iter()
            .flat_map(|sentence| sentence.split(','))
            .filter(|clause| !clause.ends_with('?'))
            .take(4);
        // "How is your son Wren?"
        for named in words(line).windows(3).filter(|named| {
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
        for clause in clauses.map(tokens).filter(|clause| clause.len() > 3) {
            let claim = rewrite(
                &clause[usize::from(listed("since as because and but so", &clause[0]))..],
                &player,
                &npc,
            );
            for found in self.memories.search(
                models,
                &claim,
                2,
                crate::Weights { context: 0.0, ..models.loader.config.weights },
            )? {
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

    /// The fact itself is the correction, since a small model would rather agree.
    fn plan_correction(&self, memory: Memory, plan: &mut Plan) {
        let fact = prompts::recited(&memory.text, &self.persona.name, self.player.subject());
        (plan.reply.answer, plan.reply.scripted) = (Some(Answer::Known), true);
        (plan.line, plan.notes) =
            (Some((prompts::correction(&fact, self.turns as usize), Vec::new())), vec![memory]);
    }

    fn plan_ignorance(
        &self,
        question: &Question,
        related: Option<Memory>,
        may_invent: bool,
        plan: &mut Plan,
    ) {
        plan.reply.answer = Some(Answer::Unknown);
        if may_invent {
            plan.direction = prompts::improvising(&self.persona.name);
            return;
        }
        let leads = if question.is_about_npc && !question.is_about_player {
            prompts::UNSURE
        } else {
            prompts::IGNORANT
        };
        plan.leads = (0..leads.len())
            .map(|at| leads[(at + self.turns as usize) % leads.len()].into())
            .collect();
        (plan.suppressed, plan.screen.limit) = (prompts::GUESSING.into(), Some(1));
        plan.line = Some((format!("{}.", plan.leads[0]), Vec::new()));
        // The judgment may be wrong, and the memory is true either way.
        plan.ending = related
            .map(|memory| {
                prompts::all_i_know(
                    &prompts::recited(&memory.text, &self.persona.name, self.player.subject()),
                    &memory.text,
                )
            })
            .map(|ending| (ending, Vec::new()));
    }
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
