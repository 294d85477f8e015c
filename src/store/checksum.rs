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
/// SQLite never writes the page at this place. It locks it, and Windows lets nobody else read it.
const LOCK_PAGE_AT: usize = 1 << 30;

/// Of the first `pages` of `file`, without the page numbered `own`.
fn sum_pages(mut file: &File, page_size: usize, pages: i64, own: Option<i64>) -> io::Result<u32> {
    file.rewind()?;
    // The buffer's size divides a gigabyte, so it never reads ahead into the lock page.
    let mut file = io::BufReader::with_capacity(1 << 18, file);
    let (mut page, mut crc) = (vec![0; page_size], Crc::new());
    for number in 1..=pages {
        if number as usize - 1 == LOCK_PAGE_AT / page_size {
            file.seek_relative(page_size as i64)?;
            page.fill(0);
        } else {
            file.read_exact(&mut page)?;
        }
        COUNTERS.into_iter().filter(|_| number == 1).for_each(|counter| page[counter].fill(0));
        crc.update(if Some(number) == own { &[] } else { &page });
    }
    Ok(crc.sum())
}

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

    fn checksum(&self, file: &File) -> Result<u32> {
        let (page_size, pages) = (self.pragma("page_size")? as usize, self.pragma("page_count")?);
        sum_pages(file, page_size, pages, self.own_page()?)
            .map_err(|cause| Error::io("read", &self.path, cause))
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

#[cfg(test)]
mod tests {
    use std::io::{SeekFrom, Write};

    use super::*;

    #[test]
    fn the_lock_page_counts_as_zeros_and_the_next_one_as_it_is() {
        const PAGE: usize = 1 << 16;
        let mut file = tempfile::tempfile().unwrap();
        file.seek(SeekFrom::Start(LOCK_PAGE_AT as u64)).unwrap();
        file.write_all(&[[1; PAGE], [2; PAGE]].concat()).unwrap();
        let (before, mut expected) = (LOCK_PAGE_AT / PAGE, Crc::new());
        (0..=before).for_each(|_| expected.update(&[0; PAGE]));
        expected.update(&[2; PAGE]);
        assert_eq!(sum_pages(&file, PAGE, before as i64 + 2, None).unwrap(), expected.sum());
    }
}
