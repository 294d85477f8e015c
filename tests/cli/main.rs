//! The binary from end to end, with the smallest real models.

mod bench;
mod chat;
mod content;
#[cfg(feature = "download")]
mod download;
mod memory;
#[cfg(feature = "remote")]
mod mock;
mod persona;
#[cfg(feature = "remote")]
mod remote;
mod saves;
#[cfg(feature = "server")]
mod serve;
mod shipping;
mod terminal;
mod town;
mod trade;
mod understanding;
