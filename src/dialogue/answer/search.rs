//! Finds the memory that answers a question.

use super::{
    RELEVANT, Sources, distinct,
    evidence::{Bearing, weigh},
    passage::{self, is_passage},
    question::Question,
    transcribed::as_line,
    with_subject,
};
use crate::{
    dialogue::{
        decision::{Decided, Decision, Evidence, Needed},
        prompts,
    },
    error::Result,
    memory::{Recalled, age, is_claim, without_source},
    model_set::Models,
    store::{Memory, MemoryId, Origin},
    text::{
        People,
        english::{capitalised, listed_in, words},
        sentences,
    },
    trade::Audit,
    understand::{Reading, Wanted},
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
/// How many passages are read, each of which takes as long as several short memories.
const PASSAGES: usize = 2;
/// An answer this sure ends the search.
const SURE: f32 = 13.0;

/// An answer or a correction, or else any memory that touches on the question.
type Finding = std::result::Result<Decision, Option<Memory>>;

impl Sources<'_> {
    pub(super) fn decide_answer(
        &mut self,
        question: &Question,
        reading: &Reading,
        models: &mut Models,
    ) -> Result<Decided> {
        // The player's name stands in the question itself, so no memory could add it.
        if let Some(name) = self.player.name().filter(|_| question.subjects == ["name"]) {
            return Ok(Decision::Recite(prompts::player_name(name)).into());
        }
        let subject = self.subject(reading, models)?;
        let (decision, recalled) = self.look_up(question, subject.as_ref(), models)?;
        // "Is it sharp?" calls for a word of the NPC's own.
        let is_own_call = question.wanted == Wanted::YesOrNo
            && self.checkout.is_open()
            && (question.points_back && self.checkout.bargain.offer.is_some()
                || Audit::of_small_talk(&self.checkout.shop).is_in_play(reading));
        let is_about_npc = question.is_about_npc && !question.is_about_player;
        let decision = match decision {
            Err(_) if is_own_call => Decision::Talk(Vec::new()),
            Err(related) => self.admission(&question.query, is_about_npc, related, models)?,
            Ok(decision) => decision,
        };
        let decided = Decided::new(decision, recalled);
        match question.beside(reading, &self.persona.name, self.player.subject()) {
            Some(other) => self.also_answer(&other, decided, models),
            None => Ok(decided),
        }
    }

    /// Adds the memory that answers a line's other question.
    fn also_answer(
        &mut self,
        question: &Question,
        mut decided: Decided,
        models: &mut Models,
    ) -> Result<Decided> {
        let is_plain = |found: &Evidence| found.gist.is_none() && !is_passage(&found.memory);
        let (Ok(Decision::Answer(other)), recalled) = self.look_up(question, None, models)? else {
            return Ok(decided);
        };
        let chief = recalled.into_iter().find(|found| found.memory.id == other.memory.id);
        decided.decision = match decided.decision {
            Decision::Answer(own)
                if is_plain(&own) && is_plain(&other) && own.memory.text != other.memory.text =>
            {
                Decision::Tell(vec![other.memory, own.memory])
            }
            Decision::Admit { is_about_npc, .. } if is_plain(&other) => {
                Decision::Admit { is_about_npc, related: Some(other.memory) }
            }
            decision => return Ok(Decided { decision, ..decided }),
        };
        decided.recalled.extend(chief);
        decided.recalled = distinct(decided.recalled, models.loader.config.recall + 1);
        Ok(decided)
    }

    fn look_up(
        &mut self,
        question: &Question,
        subject: Option<&Reading>,
        models: &mut Models,
    ) -> Result<(Finding, Vec<Recalled>)> {
        let (top, weights) = (models.loader.config.recall, models.loader.config.weights);
        let query = with_subject(subject, &question.query);
        let weights = crate::config::Weights { context: 0.0, ..weights };
        // A name that is in half of all memories draws recall to itself, so the subjects are also sought alone.
        let mut candidates = contenders(self.memories.search(
            models,
            &question.subjects.join(" "),
            BY_SUBJECT * top.min(question.subjects.len()).min(1),
            weights,
        )?);
        let closest =
            candidates.first().filter(|found| found.similarity >= CLOSE).map(|own| own.memory.id);
        for found in
            contenders(self.memories.search(models, &query, RANKED * top.min(1), weights)?)
        {
            if !candidates.iter().any(|other| other.memory.id == found.memory.id) {
                candidates.push(found);
            }
        }
        if let Some(evidence) = self.gather(question, models)? {
            return Ok((Ok(Decision::Answer(evidence)), distinct(candidates, top)));
        }
        let lines = candidates.iter().filter(|found| as_line(&found.memory).is_some()).count();
        if lines > 0
            && let (evidence, recalled) = self.look_up_lines(question, models)?
            && (evidence.is_some() || lines == candidates.len())
        {
            return Ok((evidence.map(Decision::Answer).ok_or(None), distinct(recalled, top)));
        }
        // The lines of someone who is asked about have been read, and hold no answer.
        let is_named = |speaker: &str| words(&question.text).iter().any(|word| word == speaker);
        candidates.retain(|found| !as_line(&found.memory).is_some_and(|(own, _)| is_named(own)));
        let is_close = candidates.first().is_some_and(|found| Some(found.memory.id) == closest);
        let rival =
            candidates.iter().map(|found| found.similarity).fold(0.0, f32::max).min(2.0 * CLOSE);
        candidates.extend(self.unstored(question, &query, rival, models)?);
        let People { npc, player } = self.people();
        let texts: Vec<String> = candidates
            .iter()
            .map(|found| {
                let text = match &found.memory {
                    memory if is_passage(memory) => passage::excerpt(question, &memory.text),
                    memory => without_source(&memory.text),
                };
                prompts::fact(&Memory { text, ..found.memory.clone() }, npc)
            })
            .collect();
        let asked = with_subject(subject, &question.text);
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
        let stored = |order: &[usize]| {
            let found = order.iter().map(|&at| candidates[at].clone());
            distinct(found.filter(|found| found.memory.id != MemoryId(0)).collect(), top)
        };
        for &at in order.iter().take_while(|&&at| is_passage(&candidates[at].memory)).take(PASSAGES)
        {
            if let Some(evidence) = passage::answer(question, &candidates[at].memory, models)? {
                order.sort_by_key(|other| *other != at);
                return Ok((Ok(Decision::Answer(evidence)), stored(&order)));
            }
        }
        let mut weighed: Vec<usize> = order.iter().copied().take(WEIGHED).collect();
        weighed.extend((is_close && !weighed.contains(&0)).then_some(0));
        // A question with no subject of its own can lean only on the line before.
        let is_blank = question.subjects.is_empty() && subject.is_none();
        weighed.retain(|&at| !is_blank && !is_passage(&candidates[at].memory));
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
        let recalled = stored(&order);
        let ranked = Vec::from_iter(order.iter().take(WEIGHED).map(|&at| &candidates[at].memory));
        let is_answered = matches!(found.first(), Some((_, Bearing::Answers(..))));
        let is_relative =
            |memory: &&Memory| age::relative_time(&memory.text, memory.time, memory.time).is_some();
        // A memory that names its own time is the better answer, unless that time has since moved.
        let undated = ranked
            .iter()
            .filter(|memory| !is_answered || is_relative(memory) || memory.origin == Origin::Deal);
        let dated = undated.take(1).find_map(|memory| self.dating(question, memory));
        let combined = match dated {
            None if !is_blank => self.link(question, &ranked[..ranked.len().min(2)], models)?,
            dated => dated,
        };
        if let Some(evidence) = combined {
            return Ok((Ok(Decision::Answer(evidence)), recalled));
        }
        let finding = match found
            .into_iter()
            .next()
            .map(|(at, bearing)| (candidates[at].memory.clone(), bearing))
        {
            Some((memory, Bearing::Answers(_, answer))) => {
                let others = recalled.iter().map(|found| &found.memory);
                let others = others
                    .filter(|other| other.id != memory.id && question.wanted == Wanted::Anything);
                let others = others.take(2).cloned().collect();
                Ok(Decision::Answer(Evidence {
                    memory,
                    answer: Needed::AnyOf(answer),
                    wanted: question.wanted,
                    others,
                    gist: None,
                }))
            }
            Some((memory, Bearing::Contradicts)) => Ok(Decision::Correct(memory)),
            found => Err(found.map(|(memory, _)| memory)),
        };
        Ok((finding, recalled))
    }

    fn description(&self) -> impl Iterator<Item = (String, Origin)> {
        let all = sentences(&self.persona.description).into_iter();
        all.map(|sentence| (prompts::described(sentence, &self.persona.name), Origin::Persona))
    }

    pub(super) fn described_near(&self, query: &str, models: &mut Models) -> Result<Vec<Recalled>> {
        near(query, &Vec::from_iter(self.description()), models)
    }

    /// What the NPC knows that is no memory yet: its description, and what it was told in this talk.
    fn unstored(
        &self,
        question: &Question,
        query: &str,
        rival: f32,
        models: &mut Models,
    ) -> Result<Vec<Recalled>> {
        let heard = self.heard(models)?.into_iter().map(|text| (text, Origin::Talk));
        let mut texts: Vec<(String, Origin)> = self.description().chain(heard).collect();
        let currency = &self.checkout.shop.currency;
        if self.checkout.is_open()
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
        let mut found = near(query, &texts, models)?;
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

/// The few of `texts` that are most like `query`, as if they were memories.
fn near(query: &str, texts: &[(String, Origin)], models: &mut Models) -> Result<Vec<Recalled>> {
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
