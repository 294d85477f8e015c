//! Model code against real small models and what the Python libraries compute from them.
//! `tests/reference/generate.py` writes those outputs.

mod adapters;
mod allocation;
mod caching;
mod converter;
mod eviction;
mod formats;
mod frames;
mod gpu;
mod reference;
mod sentencepiece;
mod tiny;

use std::{path::Path, sync::LazyLock};

use serde_json::Value;

use super::{
    Generation, LanguageModel, Loader,
    device::{Accelerator, distance},
    loader::Route,
    weights::Gguf,
};
use crate::{
    config::{Config, Device},
    kernel::Quant,
};

static REFERENCE: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../tests/reference/outputs.json")).unwrap()
});

fn config(quant: Option<Quant>) -> Config {
    // Tests read one real model in several ways.
    Config {
        quant,
        keeps_downloads: true,
        device: Device::Cpu,
        threads: 2,
        prompt_cache_mb: 0,
        ..Config::default()
    }
}

fn loader(route: Route, config: Config) -> Loader {
    let mut loader = Loader::new(config, Default::default()).unwrap();
    loader.route = route;
    if route == Route::Quantised {
        loader.accelerator = Some(Accelerator::Candle(candle_core::Device::Cpu)).into();
    }
    loader
}

/// Loads a model that a test wrote to `path`, and keeps its packed weights beside it.
fn load_local(
    path: &Path,
    route: Route,
    quant: Option<Quant>,
) -> crate::error::Result<LanguageModel> {
    let cache_dir = path.parent().unwrap().join("cache");
    loader(route, Config { cache_dir, ..config(quant) }).language(path.to_str().unwrap())
}

/// A vocabulary and two IQ4 tensors, as the `gguf` library wrote them.
fn sample_gguf() -> Gguf {
    Gguf::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/sample.gguf")).unwrap()
}

fn numbers(list: &Value) -> Vec<f32> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap() as f32).collect()
}

fn tokens(list: &Value) -> Vec<u32> {
    numbers(list).into_iter().map(|token| token as u32).collect()
}

fn logits(model: &mut LanguageModel, tokens: &[u32]) -> Vec<Vec<f32>> {
    let mut rows = Vec::new();
    model.score(tokens, 0, |_, row| rows.push(row.to_vec())).unwrap();
    rows
}

/// The worst [`distance`] from a reference case.
fn distance_from(case: &Value, model: &mut LanguageModel) -> f32 {
    let found = logits(model, &tokens(&case["tokens"]));
    let row = |row: &Value| {
        let found = &found[row["position"].as_u64().unwrap() as usize];
        distance(
            &found
                .iter()
                .copied()
                .step_by(case["step"].as_u64().unwrap() as usize)
                .collect::<Vec<_>>(),
            &numbers(&row["logits"]),
        )
    };
    case["rows"].as_array().unwrap().iter().map(row).max_by(f32::total_cmp).unwrap()
}

fn finish(model: &mut LanguageModel, generations: &mut [&mut Generation], chunk: usize) -> usize {
    let mut steps = 0;
    while generations.iter().any(|generation| generation.ending.is_none()) {
        model.step(generations, chunk).unwrap();
        steps += 1;
    }
    steps
}
