//! Tokens a second, reading a prompt and generating, through the code that a talk uses.

use std::time::Instant;

use serde::Serialize;

use super::{peak_mb, percentile, reset_peak};
use crate::{
    config::{Config, Sampling},
    error::{Result, within},
    model::{CHUNK, Generation, LanguageModel, Loader, Slot},
};

#[derive(Clone, Copy)]
pub struct Workload {
    pub prompt: usize,
    pub generate: usize,
    /// Tokens in the context when generating starts, if not the prompt.
    pub depth: Option<usize>,
    pub npcs: usize,
    pub repeat: usize,
}

impl Default for Workload {
    fn default() -> Self {
        Self { prompt: 128, generate: 32, depth: None, npcs: 1, repeat: 3 }
    }
}

#[derive(Serialize)]
pub struct Speed {
    pub model: String,
    pub backend: &'static str,
    pub threads: usize,
    pub prefill_tps: f64,
    pub decode_tps: f64,
    /// Billions of multiply-adds by a weight, for each token of a prompt.
    prefill_gmacs: f64,
    /// Gigabytes of weights that are read for each token generated.
    decode_gb: f64,
    /// With the weights already packed and in the system's file cache.
    pub load_ms: f64,
    pub peak_mb: f64,
}

pub fn speed(config: Config, work: Workload) -> Result<Speed> {
    within("prompt", work.prompt, 1..=16_384)?;
    within("generate", work.generate, 1..=8192)?;
    within("npcs", work.npcs, 1..=64)?;
    within("repeat", work.repeat, 1..=100)?;
    let depth = work.depth.unwrap_or(work.prompt);
    within("depth", depth, 0..=16_384)?;
    let context = config.context.max(work.prompt.max(depth + work.generate) + 1);
    let loader =
        Loader::new(Config { context, talk_memory_mb: usize::MAX, ..config }, Default::default())?;
    loader.pull(&loader.config.model)?;
    reset_peak();
    let began = Instant::now();
    let mut model = loader.language(&loader.config.model)?;
    let load_ms = began.elapsed().as_secs_f64() * 1e3;

    // The first pass pages the weights in.
    run(&mut model, work.npcs, 0, 2)?;
    let rate =
        |tokens: usize, began: Instant| (work.npcs * tokens) as f64 / began.elapsed().as_secs_f64();
    let (mut prefill, mut decode) = (Vec::new(), Vec::new());
    for round in 1..=work.repeat {
        let began = Instant::now();
        run(&mut model, work.npcs, round, work.prompt)?;
        prefill.push(rate(work.prompt, began));
    }
    for _ in 0..work.repeat {
        run(&mut model, work.npcs, work.repeat, depth.max(1))?;
        let began = Instant::now();
        (1..=work.generate)
            .try_for_each(|drawn| run(&mut model, work.npcs, work.repeat, depth + drawn))?;
        decode.push(rate(work.generate, began));
    }
    Ok(Speed {
        model: loader.config.model.clone(),
        backend: loader.backend(),
        threads: loader.config.threads,
        prefill_tps: percentile(prefill, 0.5),
        decode_tps: percentile(decode, 0.5),
        prefill_gmacs: model.token_cost.0 as f64 / 1e9,
        decode_gb: model.token_cost.1 as f64 / 1e9,
        load_ms,
        peak_mb: peak_mb(),
    })
}

/// Draws one token after `len` arbitrary ones, for each NPC. Rounds share no prefix, and the
/// drawn token is not used, so no guess ahead or early end can flatter a rate.
fn run(model: &mut LanguageModel, npcs: usize, round: usize, len: usize) -> Result<()> {
    let start = |npc: usize| {
        let tokens = (0..len)
            .map(|at| ((at * 7919 + npc * 131 + round * 17 + 100) % model.limits.tokens) as u32)
            .collect();
        model.start(Slot(npc as u64), tokens, Sampling { max_tokens: 1, ..Sampling::default() })
    };
    let mut generations: Vec<Generation> = (0..npcs).map(start).collect::<Result<_>>()?;
    let mut generations: Vec<&mut Generation> = generations.iter_mut().collect();
    while generations.iter().any(|generation| generation.ending.is_none()) {
        model.step(&mut generations, CHUNK)?;
    }
    Ok(())
}
