//! A town at one step, for a game to draw.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Tally,
    clock::stamp,
    life::{LINE_SECONDS, Life},
};

/// A town at one step.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TownView {
    /// Steps so far.
    pub step: u32,
    /// The game's time, as `2023-02-14 17:00`.
    pub time: String,
    /// Everyone, always in the same order.
    pub people: Vec<Figure>,
    /// What the town has done and spent so far.
    pub tally: Tally,
}

/// One person in a [`TownView`].
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Figure {
    /// Their full name.
    pub name: String,
    /// Their tile's column and row, from the top left.
    pub tile: (u32, u32),
    /// `building: room`, or `outdoors`.
    pub place: String,
    /// Their task, such as `kneading dough` or `sleeping`. They may still be on their way to it.
    pub doing: String,
    /// The object that they are using.
    pub using: Option<String>,
    /// The line that they are speaking.
    pub saying: Option<String>,
}

impl TownView {
    pub(super) fn of(life: &Life) -> Self {
        let Life { setting, state, .. } = life;
        let (map, pace) = (&setting.map, setting.clock.steps(LINE_SECONDS));
        let figures = state.agents.iter().zip(&setting.people).map(|(agent, person)| {
            let mut lines = agent.chat.iter().flat_map(|chat| &chat.lines);
            Figure {
                name: person.name.clone(),
                tile: map.xy(agent.tile),
                place: map.address(agent.tile),
                doing: agent.task.text.clone(),
                using: agent
                    .task
                    .object
                    .filter(|_| agent.tile == agent.task.spot)
                    .map(|object| map.objects[object].name.clone()),
                saying: lines
                    .find(|(step, _)| (step + 1..=step + pace).contains(&state.step))
                    .map(|(_, line)| line.clone()),
            }
        });
        Self {
            step: state.step,
            time: stamp(life.now()),
            people: figures.collect(),
            tally: state.tally,
        }
    }
}
