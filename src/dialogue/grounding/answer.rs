//! Finds the memory that answers a question.

use super::{
    RELEVANT, distinct,
    evidence::{Bearing, weigh},
    question::{Question, Wanted},
};
use crate::dialogue::{Answer, Mind, plan::Plan, prompts};
use crate::{
    Memory, MemoryId, Origin, Recalled, Result,
    memory::{is_claim, without_source},
    model::Models,
    text::{
        english::{NEGATIONS, capitalised, listed, listed_in, tokens},
        sentences,
    },
};

/// Memories that the ranker reads, and how many of its best are weighed as answers.
const RANKED: usize = 8;
const BY_SUBJECT: usize = 4;
const FAR_BEHIND: f32 = 0.25;
const WEIGHED: usize = 3;
/// `townsfolk bench memory` set these: the ranker's score below which a memory has nothing to do
/// with a question, and how far below its best one may lie.
const IRRELEVANT: f32 = -8.0;
const BEHIND: f32 = 3.5;
/// The score from which its best is surely on the subject.
const FOREMOST: f32 = 1.0;
/// The cosine from which the best memory for the subjects alone is weighed in any case.
const CLOSE: f32 = 0.4;
/// An answer this sure ends the search.
const SURE: f32 = 13.0;

impl Mind {
    /// Where no memory answers the question, leaves `answer` empty and returns one that touches on it.
    pub(super) fn plan_answer(
        &mut self,
        question: &Question,
        line: &str,
        plan: &mut Plan,
        models: &mut Models,
    ) -> Result<Option<Memory>> {
        let (top, weights) = (models.loader.config.recall, models.loader.config.weights);
        let query = self.with_subject(line, &question.query);
        let weights = crate::Weights { context: 0.0, ..weights };
        // A name that is in half of all memories draws recall to itself, so the subjects are also sought alone.
        let mut candidates = contenders(self.memories.search(
            models,
            &question.subjects.join(" "),
            BY_SUBJECT * top.min(1),
            weights,
        )?);
        let is_close = candidates.first().is_some_and(|found| found.similarity >= CLOSE);
        for found in
            contenders(self.memories.search(models, &query, RANKED * top.min(1), weights)?)
        {
            if !candidates.iter().any(|other| other.memory.id == found.memory.id) {
                candidates.push(found);
            }
        }
        let rival =
            candidates.iter().map(|found| found.similarity).fold(0.0, f32::max).min(2.0 * CLOSE);
        candidates.extend(self.unstored(question, &query, rival, models)?);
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

        order.truncate(top.max(WEIGHED));
        let mut weighed: Vec<usize> = order.iter().copied().take(WEIGHED).collect();
        weighed.extend((is_close && !weighed.contains(&0)).then_some(0));
        let mut found: Vec<(usize, Bearing)> = Vec::new();
        for at in weighed {
            let bearing = weigh(
                question,
                &texts[at],
                [npc, player],
                scores[at] >= best.max(FOREMOST),
                models,
            )?;
            let is_final = matches!(bearing, Bearing::Answers(sureness, _) if sureness >= SURE)
                && !is_claim(&candidates[at].memory, npc);
            found.extend((bearing != Bearing::None).then_some((at, bearing)));
            if is_final {
                break;
            }
        }
        // An answer beats a correction, and the NPC's own knowledge beats hearsay.
        let merit = |(at, bearing): &(usize, Bearing)| {
            scores[*at]
                + match bearing {
                    Bearing::Answers(sureness, _) => 200.0 + sureness / 2.0,
                    Bearing::Contradicts => 100.0,
                    _ => -200.0,
                }
                - if candidates[*at].memory.text.contains(", according to ") { 150.0 } else { 0.0 }
        };
        found.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        order.extend(found.first().map(|(at, _)| *at).filter(|at| !order.contains(at)));
        order.sort_by_key(|at| found.first().is_none_or(|(chosen, _)| chosen != at));
        let stored = order
            .iter()
            .map(|&at| candidates[at].clone())
            .filter(|found| found.memory.id != MemoryId(0));
        plan.reply.recalled = distinct(stored.collect(), top);
        match found.into_iter().next().map(|(at, bearing)| (candidates[at].memory.clone(), bearing))
        {
            Some((memory, Bearing::Touches)) => return Ok(Some(memory)),
            Some((memory, Bearing::Answers(_, answer))) => {
                // The model mixes up "me" and "you", so the one that cannot be meant is not drawn.
                let fact = prompts::fact(&memory, npc).to_lowercase();
                plan.suppressed =
                    match [npc, player].map(|name| fact.contains(&name.to_lowercase())) {
                        [false, true] if question.wanted != Wanted::YesOrNo => "me my My mine I",
                        [false, true] => "me my My mine",
                        [true, false] => "your Your yours",
                        _ => "",
                    }
                    .into();
                if question.wanted != Wanted::YesOrNo
                    && !tokens(&fact).iter().any(|word| listed(NEGATIONS, word))
                {
                    plan.suppressed += prompts::DOUBTING;
                }
                plan.ending = Some((prompts::recited(&memory.text, npc, player), answer))
                    .filter(|(_, answer)| !answer.is_empty());
                // With these the model goes on to embroider.
                plan.suppressed.extend(
                    [" who", " which", " that"].into_iter().filter(|word| !fact.contains(word)),
                );
                plan.screen.keeps_to_notes = true;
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
        Ok(None)
    }

    /// What the NPC knows that is no memory yet: its description, and what it was told in this talk.
    fn unstored(
        &self,
        question: &Question,
        query: &str,
        rival: f32,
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
        let mut texts: Vec<(String, Origin)> = described.chain(heard).collect();
        let currency = &self.till.shop.currency;
        if self.till.is_open()
            && question.wanted == Wanted::Number
            && question.is_about_player
            && question
                .subjects
                .iter()
                .all(|word| listed_in(&[currency, "money coins purse left carry carrying"], word))
        {
            let purse = self.memories.store.purse(&self.memories.owner, currency)?;
            texts.push((
                format!("{} has {purse} {currency} of money.", capitalised(self.player.subject())),
                Origin::Added,
            ));
        }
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
        found.retain(|found| found.similarity + FAR_BEHIND >= rival);
        Ok(found)
    }
}

/// The ranker is most of the wait, and need not read what is far behind the best.
fn contenders(mut recalled: Vec<Recalled>) -> Vec<Recalled> {
    let least = recalled.first().map_or(0.0, |best| best.score - FAR_BEHIND);
    recalled.retain(|found| found.score >= least);
    recalled
}
