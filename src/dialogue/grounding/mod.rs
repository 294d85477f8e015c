//! Plans a reply from memory. A small model that is told to admit ignorance invents anyway, so
//! the engine judges whether memory holds the answer, and starts the reply accordingly.

mod evidence;
mod question;

use evidence::{Bearing, weigh};
use question::{Question, Wanted};

use super::{Answer, Mind, lead, notes, plan::Plan, prompts};
use crate::{
    Memory, MemoryId, Origin, Recalled, Result,
    memory::{Gist, is_claim, is_follow_up, is_reversed, without_source},
    model::Models,
    text::{english::tokens, retold, rewrite, sentences},
    trade::Audit,
};

/// Memories that the ranker reads, and how many of its best are weighed as answers.
const RANKED: usize = 12;
const WEIGHED: usize = 3;
/// `townsfolk bench memory` set these: the ranker's score below which a memory has nothing to do
/// with a question, and how far below its best one may lie.
const IRRELEVANT: f32 = -8.0;
const BEHIND: f32 = 3.5;
/// The cosine below which a memory has nothing to do with a remark, whatever its rating.
const RELEVANT: f32 = 0.25;

impl Mind {
    pub(super) fn plan_from_memory(&mut self, line: &str, models: &mut Models) -> Result<Plan> {
        let mut plan = Plan::default();
        let puzzled = lead::for_line(line, &self.persona);
        let audit = self.till.is_open().then(|| Audit::of_small_talk(&self.till.shop));
        let is_about_goods = audit.as_ref().is_some_and(|audit| audit.is_in_play(line));
        let is_dealing = self.till.bargain.offer.is_some();
        (plan.screen.holds, plan.screen.audit) = (is_about_goods || is_dealing, audit);
        let reminders = notes::reminders(line, &self.talk);
        match Question::find(line, &self.persona.name, self.player.subject()) {
            _ if !puzzled.is_empty() => {
                (plan.leads, plan.screen.limit) = (vec![puzzled.into()], Some(1))
            }
            Some(question) => {
                self.plan_answer(&question, line, &mut plan, models)?;
                // "Is it sharp?" and "Are you cold?" call for a word of the NPC's own.
                let is_own_call = question.wanted == Wanted::YesOrNo
                    && (question.points_back
                        || is_about_goods
                        || line.to_lowercase().contains("are you"));
                if plan.reply.answer.is_none() && reminders.is_empty() && !is_own_call {
                    self.plan_ignorance(&question, &mut plan);
                }
            }
            None => self.plan_remark(line, &mut plan, models)?,
        }
        if plan.reply.answer.is_none() && !reminders.is_empty() {
            (plan.notes, plan.reply.answer) = (reminders, Some(Answer::Known));
        }
        Ok(plan)
    }

    /// A follow-up is looked up together with the line that it follows.
    fn with_subject(&self, line: &str, query: &str) -> String {
        let mut earlier =
            self.talk.exchanges.iter().rev().take(4).map(|exchange| exchange.line.as_str());
        let subject = earlier.find(|earlier| !is_follow_up(earlier)).filter(|_| is_follow_up(line));
        subject.map_or_else(|| query.to_owned(), |subject| format!("{subject} {query}"))
    }

    fn plan_remark(&mut self, line: &str, plan: &mut Plan, models: &mut Models) -> Result<()> {
        let (top, weights) = (models.loader.config.recall, models.loader.config.weights);
        let mut recalled =
            self.memories.search(models, &self.with_subject(line, line), 2 * top, weights)?;
        recalled.retain(|found| found.similarity >= RELEVANT);
        plan.reply.recalled = distinct(recalled, top);
        plan.notes = notes::choose(line, &plan.reply.recalled);
        // "The mine is dry, you know."
        let (npc, player) = (&self.persona.name, self.player.subject());
        let claims: Vec<Gist> = sentences(line)
            .iter()
            .map(|said| Gist::of(&rewrite(&tokens(said), player, npc)))
            .collect();
        let mut own = plan
            .reply
            .recalled
            .iter()
            .map(|found| &found.memory)
            .filter(|memory| memory.origin == Origin::Persona);
        if let Some(memory) = own
            .find(|memory| {
                claims.iter().any(|claim| is_reversed(&Gist::of(&retold(&memory.text, npc)), claim))
            })
            .cloned()
        {
            self.plan_correction(memory, plan);
        }
        Ok(())
    }

    /// Leaves `answer` empty if no memory bears on the question.
    fn plan_answer(
        &mut self,
        question: &Question,
        line: &str,
        plan: &mut Plan,
        models: &mut Models,
    ) -> Result<()> {
        let (top, weights) = (models.loader.config.recall, models.loader.config.weights);
        let query = self.with_subject(line, &question.query);
        let mut candidates = self.memories.search(
            models,
            &query,
            RANKED * top.min(1),
            crate::Weights { context: 0.0, ..weights },
        )?;
        candidates.extend(self.unstored(question, &query, models)?);
        let (npc, player) = (self.persona.name.as_str(), self.player.subject());
        let texts: Vec<String> = candidates
            .iter()
            .map(|found| {
                prompts::fact(
                    &Memory { text: without_source(&found.memory.text), ..found.memory.clone() },
                    npc,
                )
            })
            .collect();
        let asked = self.with_subject(line, &question.text);
        let scores = match models.ranker()? {
            Some(ranker) => {
                ranker.rank(&asked, &texts.iter().map(String::as_str).collect::<Vec<&str>>())?
            }
            None => candidates
                .iter()
                .map(|found| 30.0 * (found.similarity - RELEVANT) + IRRELEVANT)
                .collect(),
        };
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let best = order.first().map_or(0.0, |at| scores[*at]);
        order.retain(|at| scores[*at] >= IRRELEVANT.max(best - BEHIND));

        let mut found: Vec<(usize, Bearing)> = Vec::new();
        for &at in order.iter().take(WEIGHED) {
            let bearing = weigh(question, &texts[at], [npc, player], models)?;
            let is_final = bearing == Bearing::Answers && !is_claim(&candidates[at].memory, npc);
            found.extend((bearing != Bearing::None).then_some((at, bearing)));
            if is_final {
                break;
            }
        }
        // An answer beats a correction, and the NPC's own knowledge beats hearsay.
        found.sort_by_key(|(at, bearing)| {
            (
                candidates[*at].memory.text.contains(", according to "),
                *bearing == Bearing::Contradicts,
            )
        });
        order.sort_by_key(|at| found.first().is_none_or(|(chosen, _)| chosen != at));
        let stored = order
            .iter()
            .map(|&at| candidates[at].clone())
            .filter(|found| found.memory.id != MemoryId(0));
        plan.reply.recalled = distinct(stored.collect(), top);
        match found.into_iter().next().map(|(at, bearing)| (candidates[at].memory.clone(), bearing))
        {
            Some((memory, Bearing::Answers)) => {
                plan.reply.answer = Some(Answer::Known);
                if question.wanted == Wanted::YesOrNo {
                    (plan.screen.holds, plan.screen.evidence) =
                        (true, Some(without_source(&memory.text)));
                }
                let others =
                    plan.reply.recalled.iter().map(|found| &found.memory).filter(|other| {
                        other.id != memory.id && question.wanted == Wanted::Anything
                    });
                plan.notes = others.take(2).chain([&memory]).cloned().collect();
                plan.line = Some((prompts::recited(&memory.text, npc, player), Vec::new()));
            }
            Some((memory, _)) => self.plan_correction(memory, plan),
            None => {}
        }
        Ok(())
    }

    /// What the NPC knows that is no memory yet: its description, and what it was told in this talk.
    fn unstored(
        &self,
        question: &Question,
        query: &str,
        models: &mut Models,
    ) -> Result<Vec<Recalled>> {
        let described = sentences(&self.persona.description)
            .into_iter()
            .map(|sentence| (prompts::described(sentence, &self.persona.name), Origin::Persona));
        let name = self.player.name().map(|name| format!("The visitor's name is {name}."));
        let heard = self
            .talk
            .heard
            .iter()
            .cloned()
            .chain(name.filter(|_| question.subjects == ["name"]))
            .map(|text| (text, Origin::Talk));
        let texts: Vec<(String, Origin)> = described.chain(heard).collect();
        let cosines = models
            .embedder()?
            .cosines(query, &texts.iter().map(|(text, _)| text.as_str()).collect::<Vec<&str>>())?;
        let recalled = |((text, origin), similarity): (&(String, Origin), f32)| Recalled {
            memory: Memory::unsaved(text, 5, *origin),
            similarity,
            score: similarity,
        };
        let mut found: Vec<Recalled> = texts
            .iter()
            .zip(cosines)
            .rev()
            .map(recalled)
            .filter(|found| found.similarity >= RELEVANT)
            .collect();
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.truncate(WEIGHED);
        Ok(found)
    }

    /// The fact itself is the correction, since a small model would rather agree.
    fn plan_correction(&self, memory: Memory, plan: &mut Plan) {
        let fact = prompts::recited(&memory.text, &self.persona.name, self.player.subject());
        (plan.reply.answer, plan.reply.scripted) = (Some(Answer::Known), true);
        (plan.line, plan.notes) =
            (Some((prompts::correction(&fact, self.turns as usize), Vec::new())), vec![memory]);
    }

    fn plan_ignorance(&self, question: &Question, plan: &mut Plan) {
        plan.reply.answer = Some(Answer::Unknown);
        if self.persona.improvises {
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
        (plan.suppressed, plan.screen.limit) = (prompts::GUESSING, Some(1));
        plan.line = Some((format!("{}.", plan.leads[0]), Vec::new()));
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
