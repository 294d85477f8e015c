//! The CPU's hot operations, written once over [`simd::Simd`] with a file per instruction set.
//!
//! Every output value is one fixed sequence of operations on its own row, so it does not
//! depend on the batch, the chunking or the number of threads.
#![allow(unsafe_code)]

mod activations;
#[cfg(test)]
mod agreement;
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod byte_attention;
mod cache;
mod choice;
mod disjoint;
mod float_attention;
mod float_product;
#[cfg(feature = "gpu")]
pub mod gpu;
mod integer_product;
mod isa;
mod layout;
mod matmul;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pack;
mod pointwise;
mod pool;
mod portable;
pub mod priority;
#[cfg(feature = "cli")]
pub mod probe;
mod queries;
mod share;
mod simd;
#[cfg(test)]
mod tests;

pub use activations::Scratch;
pub use attention::attend;
pub use cache::{Heads, KvCache};
pub use isa::Isa;
pub use layout::{BLOCK, Format, Matrix, Quant};
pub use matmul::matmul;
pub use pack::{pack, pack_for_use};
pub use pointwise::{Activation, NormKind, activate, dot, largest, normalise, rotate, soften};
pub use pool::Pool;
pub use simd::LANES;

/// The threads and the vector code that a kernel runs with.
pub struct Cores {
    pub pool: Pool,
    pub isa: Isa,
}

impl Cores {
    /// The calling thread, and no other.
    pub fn alone() -> Self {
        Self { pool: Pool::alone(), isa: Isa::best() }
    }

    pub fn new(threads: usize) -> std::io::Result<Self> {
        Ok(Self { pool: Pool::new(threads)?, isa: Isa::best() })
    }
}
