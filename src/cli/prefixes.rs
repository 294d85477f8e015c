//! Adds to a bundle the computed beginning of each persona's prompt.

use std::{fs, path::Path};

use crate::{
    config::{Config, Device},
    engine::Engine,
    error::{Error, Result},
    files::copy,
    model::PROMPTS,
    persona::Persona,
};

/// Each is warmed up as a game would do it, and what that leaves in an empty cache is kept.
pub fn add_prefixes(folder: &Path, personas: &[Persona], threads: usize) -> Result<()> {
    if personas.is_empty() {
        return Ok(());
    }
    let scratch =
        tempfile::tempdir().map_err(|cause| Error::io("write", &std::env::temp_dir(), cause))?;
    let config = Config {
        device: Device::Cpu,
        threads,
        cache_dir: scratch.path().into(),
        prompt_cache_mb: usize::MAX,
        ..Config::bundled(folder)?
    };
    let target = Path::new(&config.model).join(PROMPTS);
    let engine = Engine::load(config)?;
    for (number, persona) in personas.iter().enumerate() {
        let save = scratch.path().join(format!("{number}.db"));
        engine.npc(persona, save, "Player").wait()?.warm_up().wait()?;
    }
    let computed = scratch.path().join(PROMPTS);
    let failure = |cause| Error::io("read", &computed, cause);
    fs::read_dir(&computed).map_err(failure)?.try_for_each(|file| {
        let file = file.map_err(failure)?;
        copy(&file.path(), &target.join(file.file_name()))
    })
}
