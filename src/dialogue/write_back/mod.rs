//! Writes the lines of finished talks back as memories, a step at a time.

mod improvised;
mod prompts;
mod summary;
mod transcript;

use std::collections::{HashMap, HashSet};

pub use improvised::keep_improvised;
pub use transcript::save_transcript;

use super::{
    completion::write,
    facts::{Fact, Statement, statements},
    knowledge::{Acquaintance, Knowledge, is_name_fact, warmth},
    talk::Talk,
    translate::{self, Direction},
};
use crate::{
    error::Result,
    memory::{
        NewMemory,
        reflection::{MAX_TOKENS, Theme},
    },
    model::Generation,
    model_set::Models,
    store::{Line, LineId, Memory, Origin, Sharing, Side},
    text::{Language, People},
    understand::Reading,
};
use prompts::reflecting;
use summary::SLOT;
use summary::causal;
use summary::reword;

/// An insight goes beyond its evidence, but must be less likely than this to conflict with it.
const DOUBTFUL: f32 = 0.1;

pub struct Writing {
    /// Emptied once their facts are stored.
    lines: Vec<Line>,
    /// The readings of the lines so far, in English where a model could translate.
    readings: Vec<Reading>,
    translations: HashMap<String, String>,
    player: Acquaintance,
    introduction: Option<(Fact, LineId)>,
    statements: Vec<Statement>,
    /// The summary model's wordings of the statements so far.
    offered: Vec<Option<String>>,
    /// What is left to reflect on, after the facts are stored.
    themes: Vec<Theme>,
    generation: Option<Generation>,
}

impl Writing {
    /// Takes up every line that has not been written back, those of a killed talk too.
    pub fn begin(knowledge: &Knowledge, talk: &Talk) -> Result<Self> {
        Ok(Self {
            lines: knowledge.memories.store.unwritten_lines(&knowledge.memories.owner)?,
            readings: Vec::new(),
            translations: talk.translations.clone(),
            player: Acquaintance::load(&knowledge.memories)?,
            introduction: None,
            statements: Vec::new(),
            offered: Vec::new(),
            themes: Vec::new(),
            generation: None,
        })
    }

    /// A step towards the next line's reading. After the last, the statements are picked.
    fn read_next(
        &mut self,
        knowledge: &Knowledge,
        models: &mut Models,
        may_translate: bool,
    ) -> Result<()> {
        let line = &self.lines[self.readings.len()];
        let mut reading = models.read(self.translations.get(&line.text).unwrap_or(&line.text))?;
        let is_foreign =
            reading.language != Language::En && (line.side != Side::Npc || line.authored);
        if is_foreign
            && may_translate
            && let Some(model) = causal(models)?
        {
            let direction = Direction::From(reading.language);
            let Some(english) =
                translate::step(model, &mut self.generation, &line.text, direction)?
            else {
                return Ok(());
            };
            reading = Some(models.read(&english)?)
                .filter(|new| new.language == Language::En)
                .unwrap_or(reading);
        }
        self.readings.push(reading);
        if self.readings.len() == self.lines.len() {
            self.introduction = self.player.hear_all(&self.lines, &self.readings);
            let people = People { npc: &knowledge.persona.name, player: self.player.subject() };
            self.statements = statements(&self.lines, &self.readings, &people, models)?;
            let mut seen = HashSet::new();
            self.statements.retain(|Statement { speaker, said, question, draft, .. }| {
                seen.insert((speaker.clone(), said.clone(), question.clone(), draft.clone()))
            });
        }
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.lines.is_empty() && self.themes.is_empty()
    }

    /// Does a little of the work: reads a line, words a statement, stores the facts, or reflects.
    pub fn step(
        &mut self,
        knowledge: &mut Knowledge,
        models: &mut Models,
        may_reflect: bool,
    ) -> Result<()> {
        if self.readings.len() < self.lines.len() {
            self.read_next(knowledge, models, true)?;
        } else if let Some(statement) = self.statements.get_mut(self.offered.len()) {
            self.offered.extend(reword(statement, &mut self.generation, models)?);
        } else if !self.lines.is_empty() {
            self.store(knowledge, models)?;
            self.themes = if may_reflect && models.loader.config.reflection {
                knowledge.memories.themes(
                    |memory| memory.sharing == Sharing::Private && !is_name_fact(memory),
                    models,
                )?
            } else {
                Vec::new()
            };
        } else if let Some(theme) = self.themes.last() {
            let (messages, opening) = (reflecting(theme), theme.opening());
            let Some(text) = write(
                models.language()?,
                (SLOT, &mut self.generation),
                &messages,
                &opening,
                MAX_TOKENS,
            )?
            else {
                return Ok(());
            };
            let mut insight = theme.insight(&text.unwrap_or_default());
            if let Some(found) = &insight
                && let Some(entailment) = models.entailment()?
                && entailment.compare(&theme.facts(), &found.text)?.conflicts >= DOUBTFUL
            {
                insight = None;
            }
            self.themes.pop();
            let now = knowledge.memories.store.now();
            knowledge.write_down(
                Vec::from_iter(insight.map(|insight| Memory { time: now, ..insight })),
                models,
            )?;
        }
        Ok(())
    }

    /// Ends now. Statements that the summary model has not come to keep their drafts.
    pub fn finish(mut self, knowledge: &mut Knowledge, models: &mut Models) -> Result<()> {
        while self.readings.len() < self.lines.len() {
            self.read_next(knowledge, models, false)?;
        }
        if self.lines.is_empty() { Ok(()) } else { self.store(knowledge, models) }
    }

    /// Stores the facts and marks the lines as written, in one transaction.
    fn store(&mut self, knowledge: &mut Knowledge, models: &mut Models) -> Result<()> {
        let introduction = self
            .introduction
            .take()
            .map(|(fact, line)| (Some(fact), line, self.player.subject(), ""));
        let stated = self.statements.iter().enumerate().map(|(at, statement)| {
            (
                statement.fact(self.offered.get(at).and_then(Option::as_deref)),
                statement.line,
                statement.speaker.as_str(),
                statement.said.as_str(),
            )
        });
        let (mut facts, mut unsound) = (Vec::new(), Vec::new());
        let lines: HashMap<i64, &Line> = self.lines.iter().map(|line| (line.id.0, line)).collect();
        for (fact, line, speaker, said) in introduction.into_iter().chain(stated) {
            let line = lines[&line.0];
            match fact.and_then(|fact| {
                NewMemory { rating: fact.rating, ..NewMemory::new(fact.text) }
                    .checked(Origin::Talk, line.time)
                    .ok()
            }) {
                Some(memory) => facts.push(Memory {
                    speaker: Some(speaker.into()),
                    talk: Some(line.talk.0),
                    ..memory
                }),
                None if knowledge.may_keep(said, models)? => unsound.push(said.to_owned()),
                None => {}
            }
        }
        let (store, before) =
            (std::rc::Rc::clone(&knowledge.memories.store), knowledge.written.clone());
        let stored = store.atomically(|| {
            self.player.save(&knowledge.memories)?;
            self.lines.iter().try_for_each(|line| store.mark_written(line.id))?;
            let spoken =
                self.lines.iter().zip(&self.readings).filter(|(line, _)| line.side == Side::Player);
            let change = warmth(spoken.map(|(_, reading)| reading));
            if change != 0 {
                knowledge.warm_by(change)?;
            }
            knowledge.write_down(facts, models)
        });
        stored.inspect_err(|_| knowledge.written = before)?;
        knowledge.written.discarded.extend(unsound);
        knowledge.player = self.player.clone();
        self.lines.clear();
        Ok(())
    }
}
