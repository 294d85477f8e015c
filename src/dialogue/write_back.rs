//! Writes the lines of finished talks back as memories, a step at a time.

use std::collections::{HashMap, HashSet};

use super::{
    Mind,
    acquaintance::Acquaintance,
    content,
    facts::{Fact, People, Statement, statements},
    reflection::Theme,
    relationship::warmth,
    summary::{SLOT, causal, reword, write},
    translate::{self, Direction},
};
use crate::{
    Memory, NewMemory, Origin, Outcome, Reading, Result,
    model::{Generation, Models},
    store::{Line, LineId, Side},
    text::Language,
    understand::read,
};

const INSIGHT_TOKENS: usize = 24;

/// What a talk left behind.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct WriteBack {
    /// The new memories.
    pub remembered: Vec<String>,
    /// Facts that were known already, and statements that made no sound fact.
    pub discarded: Vec<String>,
}

pub struct Writing {
    /// Emptied once their facts are stored.
    lines: Vec<Line>,
    /// The readings of the lines so far, in English where a model could translate.
    readings: Vec<Reading>,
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
    pub fn begin(mind: &Mind) -> Result<Self> {
        Ok(Self {
            lines: mind.memories.store.unwritten_lines(&mind.memories.owner)?,
            readings: Vec::new(),
            player: Acquaintance::load(&mind.memories)?,
            introduction: None,
            statements: Vec::new(),
            offered: Vec::new(),
            themes: Vec::new(),
            generation: None,
        })
    }

    /// A step towards the next line's reading. After the last, the statements are picked.
    fn read_next(&mut self, mind: &Mind, models: &mut Models, may_translate: bool) -> Result<()> {
        let line = &self.lines[self.readings.len()];
        let mut reading =
            read(mind.talk.translations.get(&line.text).unwrap_or(&line.text), models)?;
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
            reading = Some(read(&english, models)?)
                .filter(|new| new.language == Language::En)
                .unwrap_or(reading);
        }
        self.readings.push(reading);
        if self.readings.len() == self.lines.len() {
            self.introduction = self.player.hear_all(&self.lines, &self.readings);
            let people = People { npc: &mind.persona.name, player: self.player.subject() };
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
    pub fn step(&mut self, mind: &mut Mind, models: &mut Models, may_reflect: bool) -> Result<()> {
        if self.readings.len() < self.lines.len() {
            self.read_next(mind, models, true)?;
        } else if let Some(statement) = self.statements.get_mut(self.offered.len()) {
            self.offered.extend(reword(statement, &mut self.generation, models)?);
        } else if !self.lines.is_empty() {
            self.store(mind, models)?;
            self.themes = if may_reflect && models.loader.config.reflection {
                mind.themes(models)?
            } else {
                Vec::new()
            };
        } else if let Some(theme) = self.themes.last() {
            let (messages, opening) = theme.request();
            let Some(text) = write(
                models.language()?,
                (SLOT, &mut self.generation),
                &messages,
                &opening,
                INSIGHT_TOKENS,
            )?
            else {
                return Ok(());
            };
            let insight = theme.insight(&text.unwrap_or_default(), models)?;
            self.themes.pop();
            let now = mind.memories.store.now();
            mind.write_down(
                Vec::from_iter(insight.map(|insight| Memory { time: now, ..insight })),
                models,
            )?;
        }
        Ok(())
    }

    /// Ends now. Statements that the summary model has not come to keep their drafts.
    pub fn finish(mut self, mind: &mut Mind, models: &mut Models) -> Result<()> {
        while self.readings.len() < self.lines.len() {
            self.read_next(mind, models, false)?;
        }
        if self.lines.is_empty() { Ok(()) } else { self.store(mind, models) }
    }

    /// Stores the facts and marks the lines as written, in one transaction.
    fn store(&mut self, mind: &mut Mind, models: &mut Models) -> Result<()> {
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
                None if mind.may_keep(said, models)? => unsound.push(said.to_owned()),
                None => {}
            }
        }
        let (store, before) = (std::rc::Rc::clone(&mind.memories.store), mind.written.clone());
        let stored = store.atomically(|| {
            self.player.save(&mind.memories)?;
            self.lines.iter().try_for_each(|line| store.mark_written(line.id))?;
            let spoken =
                self.lines.iter().zip(&self.readings).filter(|(line, _)| line.side == Side::Player);
            let change = warmth(spoken.map(|(_, reading)| reading));
            if change != 0 {
                mind.warm_by(change)?;
            }
            mind.write_down(facts, models)
        });
        stored.inspect_err(|_| mind.written = before)?;
        mind.written.discarded.extend(unsound);
        mind.player = self.player.clone();
        self.lines.clear();
        Ok(())
    }
}

impl Mind {
    fn may_keep(&self, text: &str, models: &mut Models) -> Result<bool> {
        Ok(content::broken_rule(&self.persona.blocked, "", text, models)?.is_none())
    }

    /// What the blocklist stops is neither stored nor reported.
    pub(super) fn write_down(&mut self, offered: Vec<Memory>, models: &mut Models) -> Result<()> {
        let mut memories = Vec::new();
        for memory in offered {
            if self.may_keep(&memory.text, models)? {
                memories.push(memory);
            }
        }
        let outcomes = self
            .memories
            .add(models, memories.iter().map(|memory| (memory.clone(), false)).collect())?;
        for (memory, outcome) in memories.into_iter().zip(outcomes) {
            let WriteBack { remembered, discarded } = &mut self.written;
            if outcome == Outcome::Duplicate { discarded } else { remembered }.push(memory.text);
        }
        Ok(())
    }
}
