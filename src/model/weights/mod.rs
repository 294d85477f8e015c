//! From a checkpoint's tensors to packed, mapped weights.

mod adapter;
mod checkpoint;
mod gguf;
mod label;
mod packed;
mod plan;

pub use adapter::Adapter;
pub use checkpoint::Checkpoint;
pub use gguf::Gguf;
#[cfg(feature = "cli")]
pub use label::LAYOUT;
pub use label::Label;
pub use packed::{Packed, Usage};
pub use plan::{Order, Part, Plan, Use, WeightId};
