//! A network on a GPU that carries on, on the CPU, if the GPU fails.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::{Network, Slot, Span};
use crate::{
    error::{Error, Result},
    kernel::{KvCache, dot},
};

/// Tokens computed again at a time, which bounds the buffers.
const CHUNK: usize = 64;

pub struct Fallback {
    gpu: Option<Box<dyn Network>>,
    cpu: Box<dyn Network>,
    /// The tokens of each sequence that only the GPU has seen.
    on_gpu: HashMap<Slot, Vec<u32>>,
}

/// Drivers' bindings show some failures as panics.
pub fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::model("its driver failed")))
}

pub fn warn_of_fallback(cause: &Error) {
    tracing::warn!("the GPU cannot go on, so the CPU takes over: {cause}");
}

impl Fallback {
    pub fn new(gpu: Box<dyn Network>, cpu: Box<dyn Network>) -> Self {
        Self { gpu: Some(gpu), cpu, on_gpu: HashMap::new() }
    }

    fn note(&mut self, mut tokens: &[u32], spans: &[Span]) {
        for span in spans {
            let (held, own) = (self.on_gpu.entry(span.slot).or_default(), &tokens[..span.len]);
            held.truncate(span.start);
            held.extend(own);
            tokens = &tokens[span.len..];
        }
    }

    fn catch_up(&mut self, &Span { slot, start, .. }: &Span) -> Result<()> {
        let mut tokens = self.on_gpu.remove(&slot).unwrap_or_default();
        tokens.truncate(start);
        tokens.chunks(CHUNK).enumerate().try_for_each(|(index, chunk)| {
            let span = Span { slot, start: index * CHUNK, len: chunk.len(), wanted: 0 };
            self.cpu.forward(chunk, &[span], &mut Vec::new())
        })
    }
}

impl Network for Fallback {
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        if let Some(gpu) = &mut self.gpu {
            match caught(|| gpu.forward(tokens, spans, out)) {
                Ok(()) if dot(out, out).is_finite() => {
                    self.note(tokens, spans);
                    return Ok(());
                }
                Ok(()) => warn_of_fallback(&Error::model("it gives no numbers")),
                Err(cause) => warn_of_fallback(&cause),
            }
            let broken = self.gpu.take();
            let _ = catch_unwind(AssertUnwindSafe(|| drop(broken)));
        }
        spans.iter().try_for_each(|span| self.catch_up(span))?;
        self.cpu.forward(tokens, spans, out)
    }

    fn release(&mut self, slot: Slot) {
        self.on_gpu.remove(&slot);
        self.gpu.as_mut().unwrap_or(&mut self.cpu).release(slot);
    }

    fn cache(&mut self, slot: Slot) -> Option<&mut KvCache> {
        let is_on_cpu = self.gpu.is_none() && !self.on_gpu.contains_key(&slot);
        if is_on_cpu { self.cpu.cache(slot) } else { None }
    }
}
