//! The forward passes, each written once over a [`Backend`].

mod backend;
mod bert;
mod cells;
mod cpu;
mod decoder;
mod fallback;
#[cfg(feature = "gpu")]
mod gpu;
mod layout;
mod low_rank;
mod recent;
mod rotary;
mod shape;
mod tensor_attention;
mod tensors;

pub use backend::{Backend, CacheShape, Slot, Span};
pub use bert::{Bert, BertLayout};
pub use cpu::Cpu;
pub use decoder::Decoder;
pub use fallback::{Fallback, caught, warn_of_fallback};
#[cfg(feature = "gpu")]
pub use gpu::Gpu;
pub use layout::Layout;
pub use low_rank::LowRank;
pub use recent::Recent;
pub use shape::Shape;
pub use tensors::Tensors;

use crate::error::Result;

/// A forward pass on whichever backend it was loaded.
pub trait Network {
    /// Runs `tokens`, which `spans` divide among sequences, and replaces `out` with a row for
    /// each position wanted: logits from a decoder, hidden states from an encoder.
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()>;

    /// Frees a sequence's keys and values.
    fn release(&mut self, _slot: Slot) {}

    /// A sequence's keys and values, where they are in main memory and can be saved.
    fn cache(&mut self, _slot: Slot) -> Option<&mut crate::kernel::KvCache> {
        None
    }
}

/// Stands for the network of a remote model.
pub struct Absent;

impl Network for Absent {
    fn forward(&mut self, _: &[u32], _: &[Span], _: &mut Vec<f32>) -> Result<()> {
        Err(crate::error::Error::input(
            "a remote model cannot be measured in this way; give a local one",
        ))
    }
}
