//! Finds damage in a closed save. SQLite keeps no checksums, and reads a changed byte as data.
//!
//! An orderly close writes a checksum of the file into it. Triggers remove that at the first change
//! by any program, so a save that was edited with SQL, or never closed, is not taken for damaged.

use std::{
    fs::File,
    io::{self, Read, Seek},
};

use flate2::Crc;

use super::{Store, faults::damaged};
use crate::error::{Error, Result};

/// The counters in SQLite's header, which writing the checksum may itself change.
const COUNTERS: [std::ops::Range<usize>; 2] = [24..28, 92..100];

impl Store {
    pub(super) fn pragma(&self, name: &str) -> Result<i64> {
        self.sql(|connection| connection.pragma_query_value(None, name, |row| row.get(0)))
    }

    pub(super) fn watch_tables(&self) -> Result<()> {
        let tables: Vec<(String,)> = self.rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name != 'checksum'", [])?;
        for (table, change) in tables.iter().flat_map(|(table,)| {
            ["INSERT", "UPDATE", "DELETE"].map(|change| (table.replace('"', "\"\""), change))
        }) {
            let trigger = format!(
                "CREATE TRIGGER IF NOT EXISTS \"{table} {change}\" AFTER {change} ON \"{table}\" BEGIN DELETE FROM checksum WHERE id = 1; END"
            );
            self.sql(|connection| connection.execute_batch(&trigger))?;
        }
        Ok(())
    }

    /// The page that holds the checksum, counted from 1. Older saves have none.
    fn own_page(&self) -> Result<Option<i64>> {
        let pages: Vec<(i64,)> =
            self.rows("SELECT rootpage FROM sqlite_schema WHERE name = 'checksum'", [])?;
        Ok(pages.first().map(|(page,)| *page))
    }

    /// The stored checksum, if nothing has been changed since.
    fn stored_checksum(&self) -> Result<Option<u32>> {
        if self.own_page()?.is_none() {
            return Ok(None);
        }
        let rows: Vec<(u32,)> = self
            .rows("SELECT crc FROM checksum WHERE schema = ?", [self.pragma("schema_version")?])?;
        Ok(rows.first().map(|(crc,)| *crc))
    }

    fn checksum(&self, mut file: &File) -> Result<u32> {
        let (pages, own, mut crc) = (self.pragma("page_count")?, self.own_page()?, Crc::new());
        let mut page = vec![0; self.pragma("page_size")? as usize];
        let mut read = || {
            file.rewind()?;
            let mut file = io::BufReader::with_capacity(1 << 18, file);
            for number in 1..=pages {
                file.read_exact(&mut page)?;
                COUNTERS
                    .into_iter()
                    .filter(|_| number == 1)
                    .for_each(|counter| page[counter].fill(0));
                crc.update(if Some(number) == own { &[] } else { &page });
            }
            Ok(crc.sum())
        };
        read().map_err(|cause| Error::io("read", &self.path, cause))
    }

    /// With no checksum to go by, only the file's structure can be checked.
    pub(super) fn verify(&self, file: &File) -> Result<()> {
        let is_sound = match self.stored_checksum()? {
            Some(stored) => stored == self.checksum(file)?,
            None => self.rows::<(String,)>("PRAGMA quick_check(1)", [])? == [("ok".into(),)],
        };
        if is_sound { Ok(()) } else { Err(damaged(&self.path, "some of its bytes have changed")) }
    }

    fn close(&self, file: &File) -> Result<()> {
        if self.stored_checksum()?.is_some() {
            return Ok(());
        }
        self.checkpoint()?;
        self.run(
            "REPLACE INTO checksum VALUES (1, ?, ?)",
            (self.checksum(file)?, self.pragma("schema_version")?),
        )
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.file.as_ref().map(|file| self.close(file)) {
            tracing::warn!("the save was closed without its checksum: {error}");
        }
    }
}
