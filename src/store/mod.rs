//! A save: one SQLite file, open in one process at a time.

mod acquaintances;
mod memories;
mod records;
mod snapshots;
mod state;
mod talks;
#[cfg(test)]
mod tests;
mod town;
mod trade;

use std::{
    cell::{Cell, RefCell},
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

pub use records::{
    DEFAULT_PLAYER, DEFAULT_RATING, Label, Line, LineId, MAX_MEMORY_CHARS, MAX_NAME_CHARS, Memory,
    MemoryId, Origin, Owner, Sharing, Side, TalkId, UNNAMED,
};
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};

pub use state::Value;
pub use town::{Progress, StreamEntry};
pub use trade::Deal;

use crate::{
    error::{Error, ErrorKind, Result},
    files::create_parent,
};

/// "TWNF" in the file's header, which tells a save from any other database.
const APPLICATION_ID: i32 = 0x5457_4E46;
/// Script `n` takes a save from version `n` to `n + 1`. A released script never changes.
const MIGRATIONS: [&str; 2] = [include_str!("schema_1.sql"), include_str!("schema_2.sql")];
/// Long enough for a process that is exiting to let go.
const LOCK_WAIT: Duration = Duration::from_millis(500);

pub struct Store {
    connection: RefCell<Connection>,
    path: PathBuf,
    revision: Cell<Revision>,
    clock: Cell<Option<SystemTime>>,
}

/// Counts of changes, by which a copy in memory can tell how stale it is.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Revision {
    pub additions: u64,
    /// Changes to memories that were there already.
    pub edits: u64,
    /// Changes that end the talks in hand, as a restore does.
    pub resets: u64,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() || path.as_os_str().is_empty() {
            return Err(Error::new(
                ErrorKind::Save,
                format!("the save {path:?} is a folder; give a file name"),
            ));
        }
        create_parent(path)?;
        // A full path is never taken for one of SQLite's special names.
        let full = std::path::absolute(path).map_err(|cause| Error::io("open", path, cause))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_CREATE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection =
            Connection::open_with_flags(&full, flags).map_err(|cause| explain(path, cause))?;
        let store = Self {
            connection: RefCell::new(connection),
            path: path.into(),
            revision: Cell::default(),
            clock: Cell::default(),
        };
        let version = store.version(full.metadata().map_or(0, |about| about.len()))?;
        store.sql(|connection| {
            connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; BEGIN EXCLUSIVE; COMMIT;",
            )
        })?;
        for (from, script) in MIGRATIONS.iter().enumerate().skip(version) {
            let stamp = format!(
                "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {};",
                from + 1
            );
            store.atomically(|| {
                store.sql(|connection| connection.execute_batch(&format!("{script}{stamp}")))
            })?;
        }
        store.load_clock()?;
        Ok(store)
    }

    /// The file's schema version, found before anything is written to it.
    fn version(&self, bytes: u64) -> Result<usize> {
        let (application, version, tables): (i32, i64, i64) = self.sql(|connection| {
            connection.busy_timeout(LOCK_WAIT)?;
            connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
            let query = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
            connection.query_row(query, [], |row| row.try_into())
        })?;
        // SQLite would take a file of one byte for an empty database.
        let is_new = (application, version, tables) == (0, 0, 0) && bytes != 1;
        if !is_new && (application != APPLICATION_ID || version < 1) {
            return Err(not_a_save(&self.path));
        }
        if version as usize > MIGRATIONS.len() {
            let message = format!(
                "{} was written by a newer Townsfolk (save version {version}; this one reads up to {}); update Townsfolk",
                self.path.display(),
                MIGRATIONS.len()
            );
            return Err(Error::new(ErrorKind::Save, message));
        }
        Ok(version as usize)
    }

    fn load_clock(&self) -> Result<()> {
        let rows: Vec<(i64,)> = self.rows("SELECT time FROM clock", [])?;
        self.clock.set(rows.first().map(|(time,)| moment(*time)));
        Ok(())
    }

    pub fn now(&self) -> SystemTime {
        self.clock.get().unwrap_or_else(SystemTime::now)
    }

    pub fn set_clock(&self, time: SystemTime) -> Result<()> {
        self.run("REPLACE INTO clock VALUES (1, ?)", [seconds(time)])?;
        self.load_clock()
    }

    pub fn revision(&self) -> Revision {
        self.revision.get()
    }

    /// Keeps all of the changes that `work` makes, or none.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let connection = self.connection.borrow();
        if !connection.is_autocommit() {
            return work();
        }
        let transaction =
            connection.unchecked_transaction().map_err(|cause| explain(&self.path, cause))?;
        let outcome = work().and_then(|value| self.sql(|_| transaction.commit()).map(|()| value));
        outcome.inspect_err(|_| self.touch())
    }

    fn touch(&self) {
        self.revision.update(|revision| Revision { edits: revision.edits + 1, ..revision });
    }

    fn reset(&self) {
        self.touch();
        self.revision.update(|revision| Revision { resets: revision.resets + 1, ..revision });
    }

    fn run(&self, statement: &str, values: impl Params) -> Result<()> {
        self.sql(|connection| connection.prepare_cached(statement)?.execute(values).map(drop))
    }

    /// Each row as a tuple.
    fn rows<T>(&self, query: &str, values: impl Params) -> Result<Vec<T>>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
    {
        self.sql(|connection| {
            connection.prepare_cached(query)?.query_map(values, |row| T::try_from(row))?.collect()
        })
    }

    fn sql<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection.borrow()).map_err(|cause| explain(&self.path, cause))
    }
}

pub fn seconds(time: SystemTime) -> i64 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_secs() as i64,
        Err(before) => -(before.duration().as_secs() as i64),
    }
}

pub fn rfc_3339(time: SystemTime) -> Option<String> {
    jiff::Timestamp::try_from(time).ok().map(|time| time.to_string())
}

pub fn moment(seconds: i64) -> SystemTime {
    let distance = Duration::from_secs(seconds.unsigned_abs());
    let time = if seconds < 0 {
        UNIX_EPOCH.checked_sub(distance)
    } else {
        UNIX_EPOCH.checked_add(distance)
    };
    time.unwrap_or(UNIX_EPOCH)
}

fn not_a_save(path: &Path) -> Error {
    Error::new(
        ErrorKind::Save,
        format!(
            "{} is not a Townsfolk save, and was left as it is; choose another file",
            path.display()
        ),
    )
}

fn explain(path: &Path, cause: rusqlite::Error) -> Error {
    let file = path.display();
    let message = match cause.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => return not_a_save(path),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            let message = format!(
                "the save {file} is in use by another process; close that one, or choose another save"
            );
            return Error::new(ErrorKind::InUse, message);
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            format!(
                "cannot write the save {file}: the disk is full or failing ({cause}); free some space. What was saved before is safe"
            )
        }
        Some(ErrorCode::DatabaseCorrupt) => {
            format!("the save {file} is damaged ({cause}); restore it from a copy")
        }
        _ => format!(
            "cannot use the save {file}: {cause}; check the path, its permissions and the free space"
        ),
    };
    Error::new(ErrorKind::Save, message)
}
