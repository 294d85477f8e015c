//! The two ceilings of a CPU: memory bandwidth bounds decoding, and arithmetic bounds prefill.

use std::time::Instant;

use serde::Serialize;

use crate::{
    config::Config,
    error::{Error, Result},
    kernel::probe,
    model::Loader,
};

/// Far more than any cache holds.
const STREAM_BYTES: usize = 1 << 30;
const ROUNDS: usize = 7;

#[derive(Serialize)]
pub struct Roofline {
    backend: &'static str,
    threads: usize,
    memory_gb_per_s: f64,
    /// Billions of multiply-adds of a 4-bit weight by a byte, with nothing else to do.
    q4_gmacs_per_s: f64,
    q8_gmacs_per_s: f64,
}

pub fn roofline(config: Config) -> Result<Roofline> {
    let cores = Loader::new(config, Default::default())?.cores.clone();
    let mut memory = memmap2::MmapMut::map_anon(STREAM_BYTES)
        .map_err(|cause| Error::input(format!("this needs 1 GB of free memory: {cause}")))?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    memory.fill(1);
    let best = |work: &dyn Fn() -> usize| {
        let round = |_| {
            let began = Instant::now();
            work() as f64 / began.elapsed().as_secs_f64() / 1e9
        };
        (0..ROUNDS).map(round).fold(0.0, f64::max)
    };
    Ok(Roofline {
        backend: cores.isa.name(),
        threads: cores.pool.threads(),
        memory_gb_per_s: [1, 2, 4, 8]
            .map(|streams| best(&|| probe::read(&cores, &memory, streams)))
            .into_iter()
            .fold(0.0, f64::max),
        q4_gmacs_per_s: best(&|| probe::multiply::<4>(&cores)),
        q8_gmacs_per_s: best(&|| probe::multiply::<8>(&cores)),
    })
}
