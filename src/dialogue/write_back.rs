//! Writes the lines of finished talks back as memories, a step at a time.

use std::collections::{HashMap, HashSet};

use super::{
    Mind,
    acquaintance::Acquaintance,
    content,
    facts::{Fact, People, Statement, statements},
    reflection::Theme,
    relationship::warmth,
    summary::{Offer, complete, weigh_up, write},
};
use crate::{
    Memory, NewMemory, Origin, Outcome, Result,
    model::{Generation, Models},
    store::{Line, LineId, Side},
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
    player: Acquaintance,
    introduction: Option<(Fact, LineId)>,
    statements: Vec<Statement>,
    /// How many of them the summary model has read in their context.
    completed: usize,
    /// The summary model's view of the statements so far.
    offered: Vec<Offer>,
    /// What is left to reflect on, after the facts are stored.
    themes: Vec<Theme>,
    generation: Option<Generation>,
}

impl Writing {
    /// Takes up every line that has not been written back, those of a killed talk too.
    pub fn begin(mind: &Mind) -> Result<Self> {
        let lines = mind.memories.store.unwritten_lines(&mind.memories.owner)?;
        let mut player = Acquaintance::load(&mind.memories)?;
        let introduction = player.hear_all(&lines);
        let mut statements =
            statements(&lines, &People { npc: &mind.persona.name, player: player.subject() });
        let mut seen = HashSet::new();
        statements.retain(|statement| {
            seen.insert((
                statement.speaker.clone(),
                statement.said.clone(),
                statement.question.clone(),
                statement.is_rescued.then_some(statement.line.0),
            ))
        });
        Ok(Self {
            lines,
            player,
            introduction,
            statements,
            completed: 0,
            offered: Vec::new(),
            themes: Vec::new(),
            generation: None,
        })
    }

    pub fn is_over(&self) -> bool {
        self.lines.is_empty() && self.themes.is_empty()
    }

    /// Does a little of the work: words a statement, stores the facts, or reflects.
    pub fn step(&mut self, mind: &mut Mind, models: &mut Models, may_reflect: bool) -> Result<()> {
        if let Some(statement) = self.statements.get_mut(self.completed) {
            complete(statement, &mut self.generation, models)?;
            self.completed += usize::from(statement.excerpt.is_none());
        } else if let Some(statement) = self.statements.get(self.offered.len()) {
            self.offered.extend(weigh_up(statement, &mut self.generation, models)?);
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
                &mut self.generation,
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

    /// Ends now. Statements that the summary model has not come to keep the rules' wording.
    pub fn finish(mut self, mind: &mut Mind, models: &mut Models) -> Result<()> {
        if self.lines.is_empty() { Ok(()) } else { self.store(mind, models) }
    }

    /// Stores the facts and marks the lines as written, in one transaction.
    fn store(&mut self, mind: &mut Mind, models: &mut Models) -> Result<()> {
        let introduction = self
            .introduction
            .take()
            .map(|(fact, line)| (Some(fact), line, self.player.subject(), ""));
        let stated = self
            .statements
            .iter()
            .enumerate()
            .filter(|(_, statement)| !statement.is_rescued || statement.draft.is_some())
            .map(|(at, statement)| {
                (
                    match self.offered.get(at) {
                        Some(Offer::Wording(text)) => statement.fact(Some(text)),
                        Some(Offer::Chatter) => None,
                        _ => statement.fact(None),
                    },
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
            let change = warmth(
                self.lines
                    .iter()
                    .filter(|line| line.side == Side::Player)
                    .map(|line| line.text.as_str()),
            );
            if change != 0 {
                mind.warm_by(change)?;
            }
            mind.write_down(facts, models)
        });
        stored.inspect_err(|_| mind.written = before)?;
        mind.written.discarded.extend(unsound);
        mind.player = self.player.clone();
        mind.talk.heard.clear();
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
