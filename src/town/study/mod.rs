//! Looking at runs: their records, scenarios that judge them, and reports that compare them.

pub mod bench;
pub mod diary;
#[cfg(feature = "server")]
pub mod feed;
pub mod record;
pub mod report;
pub mod scenario;
pub mod summary;
