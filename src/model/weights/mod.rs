//! From a checkpoint's tensors to packed, mapped weights.

mod checkpoint;
mod gguf;
mod packed;
mod plan;

pub use checkpoint::Checkpoint;
pub use gguf::Gguf;
pub use packed::{Packed, Usage};
pub use plan::{Order, Part, Plan, Use, WeightId};
