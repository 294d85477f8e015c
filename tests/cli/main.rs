//! The binary from end to end, with the smallest real models.

mod bench;
mod chat;
#[cfg(feature = "download")]
mod download;
mod memory;
mod persona;
mod terminal;
mod trade;
