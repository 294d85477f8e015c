//! Writes the lines of finished talks back as memories, a step at a time.

use std::collections::HashSet;

use super::{
    Mind, Models,
    acquaintance::Acquaintance,
    facts::{Fact, People, Statement, statements},
    prompts,
};
use crate::{
    NewMemory, Outcome, Result, Sampling,
    model::{Generation, LanguageModel, Prompt, Slot, Summariser},
    store::LineId,
};

/// Every write-back begins with the same examples, so all share one cache.
const SLOT: Slot = Slot(0);
/// Prompt tokens a step, few enough that a live turn does not wait long.
const CHUNK: usize = 32;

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
    lines: Vec<LineId>,
    player: Acquaintance,
    introduction: Option<(Fact, LineId)>,
    statements: Vec<Statement>,
    /// The summary model's wording of the statements so far.
    offered: Vec<Option<String>>,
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
        statements
            .retain(|statement| seen.insert((statement.speaker.clone(), statement.said.clone())));
        let lines = lines.iter().map(|line| line.id).collect();
        Ok(Self { lines, player, introduction, statements, offered: Vec::new(), generation: None })
    }

    /// Whether the summary model has nothing left to do.
    pub fn is_worded(&self) -> bool {
        self.offered.len() == self.statements.len()
    }

    /// Does a little of the summary model's work.
    pub fn step(&mut self, models: &mut Models) -> Result<()> {
        let Some(statement) = self.statements.get(self.offered.len()) else { return Ok(()) };
        let longest = 24 + statement.said.len() / 2;
        let model = match models.summariser()? {
            Summariser::T5(t5) if statement.rewordable => {
                self.offered.push(Some(t5.answer(&prompts::rewording_text(statement), longest)?));
                return Ok(());
            }
            Summariser::Causal(model) if statement.rewordable => model,
            Summariser::Speaker if statement.rewordable => models.language()?,
            _ => {
                self.offered.push(None);
                return Ok(());
            }
        };
        let Some(mut generation) = self
            .generation
            .take()
            .map_or_else(|| start(model, statement, longest), |going| Ok(Some(going)))?
        else {
            self.offered.push(None);
            return Ok(());
        };
        model.step(&mut [&mut generation], CHUNK)?;
        let text = model.vocabulary.decode(generation.drawn())?;
        match text.trim_start().split_once('\n') {
            Some((line, _)) => self.offered.push(Some(line.into())),
            None if generation.ending.is_some() => self.offered.push(Some(text)),
            None => self.generation = Some(generation),
        }
        Ok(())
    }

    /// Stores the facts and marks the lines as written, in one transaction. Statements that
    /// the summary model has not come to keep the rules' wording.
    pub fn finish(self, mind: &mut Mind, models: &mut Models) -> Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        let (mut facts, mut unsound) = (Vec::from_iter(self.introduction), Vec::new());
        for (at, statement) in self.statements.iter().enumerate() {
            match statement.fact(self.offered.get(at).and_then(Option::as_deref)) {
                Some(fact) => facts.push((fact, statement.line)),
                None => unsound.push(statement.said.clone()),
            }
        }
        let new = |(fact, line): (Fact, LineId)| {
            (NewMemory { rating: fact.rating, ..NewMemory::new(fact.text) }, Some(line))
        };
        let (new, invalid): (Vec<_>, Vec<_>) = facts
            .into_iter()
            .map(new)
            .partition(|(memory, _)| memory.checked(crate::Origin::Talk).is_ok());
        let store = std::rc::Rc::clone(&mind.memories.store);
        let outcomes = store.atomically(|| {
            self.player.save(&mind.memories)?;
            self.lines.iter().try_for_each(|&line| store.mark_written(line))?;
            if new.is_empty() {
                Ok(Vec::new())
            } else {
                mind.memories.add(models.embedder()?, &new)
            }
        })?;
        mind.player = self.player;
        for ((memory, _), outcome) in new.into_iter().zip(outcomes) {
            let list = if outcome == Outcome::Added {
                &mut mind.written.remembered
            } else {
                &mut mind.written.discarded
            };
            list.push(memory.text);
        }
        mind.written
            .discarded
            .extend(unsound.into_iter().chain(invalid.into_iter().map(|(memory, _)| memory.text)));
        Ok(())
    }
}

/// `None` if the request does not fit the model's context.
fn start(
    model: &mut LanguageModel,
    statement: &Statement,
    max_tokens: usize,
) -> Result<Option<Generation>> {
    let mut messages = prompts::rewording_examples();
    let examples = model.vocabulary.encode_prompt(Prompt { messages: &messages, opening: None })?;
    messages.push(prompts::rewording(statement));
    let prompt = model
        .vocabulary
        .encode_prompt(Prompt { messages: &messages, opening: Some(prompts::FACT) })?;
    if prompt.len() + max_tokens > model.limits.context {
        return Ok(None);
    }
    let greedy =
        Sampling { temperature: 0.0, repeat_penalty: 1.0, max_tokens, ..Sampling::default() };
    let mut generation = model.start(SLOT, prompt, greedy)?;
    model.keep_prefix(&mut generation, &examples);
    Ok(Some(generation))
}
