#![doc = include_str!("../docs/library.md")]

#[cfg(feature = "cli")]
mod bench;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod dialogue;
mod engine;
mod error;
mod files;
mod kernel;
mod memory;
mod model;
mod persona;
mod store;
mod text;

pub use config::{Config, Device, Progress, Sampling};
pub use dialogue::{Reply, WriteBack};
pub use engine::{Engine, Event, Npc, Pending, Turn};
pub use error::{Error, ErrorKind, Result};
pub use kernel::Quant;
pub use memory::{NewMemory, Outcome, Recalled};
pub use persona::Persona;
pub use store::{Label, Memory, MemoryId, Origin, Sharing};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExample;
