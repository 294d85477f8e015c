//! How adding and recalling grow with the number of memories.

use std::{rc::Rc, time::Instant};

use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde::Serialize;

use super::{cases::Saves, peak_mb, percentile, reset_peak};
use crate::{
    config::Config,
    error::{Result, within},
    memory::Memories,
    model::Loader,
    model_set::Models,
    store::{Memory, Origin, Owner, Store},
};

const QUERIES: usize = 50;
const SYLLABLES: [&str; 16] = [
    "al", "bren", "cor", "da", "ed", "fen", "gar", "hil", "jo", "ka", "lin", "mar", "os", "row",
    "tam", "wen",
];
const VERBS: [&str; 8] = ["bought", "sold", "lost", "found", "stole", "mended", "hid", "borrowed"];

#[derive(Serialize)]
pub struct Scale {
    memories: usize,
    /// With embedding and the check for duplicates.
    add_seconds: f64,
    open_seconds: f64,
    /// Embedding the line aside.
    recall_median_ms: f64,
    peak_mb: f64,
}

pub fn scale(config: Config, count: usize) -> Result<Scale> {
    within("the number of memories", count, 1..=1_000_000)?;
    let (saves, mut random, wares) = (
        Saves::new(&config),
        StdRng::seed_from_u64(1),
        super::cases::WARES.split(' ').collect::<Vec<&str>>(),
    );
    let mut sentence = || {
        let mut pick =
            |list: &[&'static str]| list.choose(&mut random).copied().unwrap_or_default();
        let [who, place] = [(); 2].map(|()| {
            crate::text::english::capitalised(&[pick(&SYLLABLES), pick(&SYLLABLES)].concat())
        });
        format!("{who} {} the {} in {place}ford.", pick(&VERBS), pick(&wares))
    };
    let mut models = Models::new(Loader::new(config, Default::default())?);
    models.embedder()?;
    reset_peak();
    let (store, owner) = (
        Rc::new(Store::open(&saves.fresh())?),
        Owner { npc: "npc".into(), player: "player".into() },
    );
    let began = Instant::now();
    let new = (0..count).map(|_| (Memory::unsaved(&sentence(), 5, Origin::Added), false)).collect();
    Memories::new(Rc::clone(&store), owner.clone(), "npc").add(&mut models, new)?;
    let (add_seconds, began, mut memories) =
        (began.elapsed().as_secs_f64(), Instant::now(), Memories::new(store, owner, "npc"));
    memories.refresh(&mut models)?;
    let (open_seconds, weights, mut times) =
        (began.elapsed().as_secs_f64(), models.loader.config.weights, Vec::new());
    for _ in 0..QUERIES {
        let query = sentence();
        let (vector, began) = (models.embedder()?.embed(&query)?, Instant::now());
        memories.search_by(&mut models, &query, &vector, 12, weights)?;
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    Ok(Scale {
        memories: memories.current().count(),
        add_seconds,
        open_seconds,
        recall_median_ms: percentile(times, 0.5),
        peak_mb: peak_mb(),
    })
}
