//! The public face: an engine, its NPCs, and handles to work that its thread is doing.

mod handles;
mod npc;
mod seat;
#[cfg(test)]
mod tests;
mod worker;

use std::{path::Path, sync::Arc};

pub use handles::{Event, Pending, Turn};
pub use npc::Npc;
use worker::Link;

use crate::{
    Config, Persona, Result,
    model::{Loader, Models},
};

/// One set of models, shared by any number of NPCs, on a thread of its own.
///
/// Clones share the models. The thread ends when the last clone and the last [`Npc`] are dropped.
#[derive(Clone)]
pub struct Engine {
    link: Arc<Link>,
}

impl Engine {
    /// Starts an engine and waits until its models are loaded, fetching them if need be.
    pub fn load(config: Config) -> Result<Self> {
        let engine = Self::start(config)?;
        engine.preload().wait()?;
        Ok(engine)
    }

    /// Starts an engine without waiting for its models. Each loads when it is first needed.
    pub fn start(config: Config) -> Result<Self> {
        let link = Link::spawn(|closing| Ok(Models::new(Loader::new(config, closing)?)))?;
        Ok(Self { link: Arc::new(link) })
    }

    /// Loads all the models now.
    pub fn preload(&self) -> Pending<()> {
        self.link.ask(|worker| worker.models.load_all())
    }

    /// Brings `persona` to life for `player`, remembering in the file `save`.
    ///
    /// The file is created if it is absent, and many NPCs can share it. With the player
    /// `"player"`, the NPC learns a name from the talk; any other is taken as the player's name.
    pub fn npc(&self, persona: &Persona, save: impl AsRef<Path>, player: &str) -> Pending<Npc> {
        let (link, persona, save, player) =
            (Arc::clone(&self.link), persona.clone(), save.as_ref().to_owned(), player.to_owned());
        self.link.ask(move |worker| Ok(Npc::new(worker.seat(persona, &save, &player)?, link)))
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Engine").finish_non_exhaustive()
    }
}
