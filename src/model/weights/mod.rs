//! From a checkpoint's tensors to packed, mapped weights.

mod adapter;
mod cached;
mod cause;
mod checkpoint;
mod eviction;
mod excerpt;
mod gguf;
mod label;
mod packed;
mod plan;
#[cfg(feature = "cli")]
mod prune;

pub use adapter::Adapter;
pub use checkpoint::Checkpoint;
pub use excerpt::read_small;
#[cfg(feature = "cli")]
pub use excerpt::{is_head, write_tensors};
pub use gguf::Gguf;
#[cfg(feature = "cli")]
pub use label::LAYOUT;
pub use label::Label;
pub use packed::{Packed, Usage};
pub use plan::{Order, Part, Plan, Use, WeightId};
