//! Townsfolk for Bevy. Add a [`TownsfolkPlugin`] and spawn a [`Character`]. Its entity gains an
//! [`Npc`] to talk to, whose replies come as [`NpcEvent`] messages. No system ever waits.

mod models;
mod npc;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
pub use models::Models;
pub use npc::{Answer, Character, Npc, NpcEvent};
pub use townsfolk;
use townsfolk::{Config, Engine, Error};

/// Loads the models in the background, and polls every NPC in `PreUpdate`.
pub struct TownsfolkPlugin {
    engine: Engine,
}

impl TownsfolkPlugin {
    /// Starts an engine. A game that ships its models passes [`Config::bundled`].
    pub fn new(config: Config) -> townsfolk::Result<Self> {
        Ok(Self { engine: Engine::start(config)? })
    }
}

impl Plugin for TownsfolkPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Models::load(self.engine.clone()))
            .add_message::<NpcEvent>()
            .add_message::<Failure>()
            .add_systems(PreUpdate, (models::poll, npc::open, npc::poll).chain());
    }
}

/// Loading, opening, a reply or a request has failed.
#[derive(Message, Debug, Clone)]
#[non_exhaustive]
pub struct Failure {
    /// The NPC's entity, or `None` if the models did not load.
    pub npc: Option<Entity>,
    /// What went wrong.
    pub error: Error,
}
