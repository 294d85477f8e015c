//! The GPUs of this machine: opening one, trying it against the CPU, and choosing.

mod accelerator;
mod choice;
#[cfg(all(feature = "cuda", target_os = "linux", target_arch = "x86_64"))]
mod cuda_driver;
mod trial;

pub use accelerator::{Accelerator, Blueprint};
pub use choice::fastest;
#[cfg(feature = "cli")]
pub use choice::{Finding, examine};
pub use trial::disagreement;
#[cfg(test)]
pub use trial::{distance, random_model};
