//! What went wrong with a save, in words that name the cure.

use std::{fmt::Display, path::Path};

use rusqlite::ErrorCode;

use crate::error::{Error, ErrorKind};

pub fn not_a_save(path: &Path) -> Error {
    Error::new(
        ErrorKind::Save,
        format!(
            "{} is not a Townsfolk save, and was left as it is; choose another file",
            path.display()
        ),
    )
}

pub fn explain(path: &Path, cause: rusqlite::Error) -> Error {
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
        Some(ErrorCode::DatabaseCorrupt) => return damaged(path, cause),
        Some(ErrorCode::ReadOnly) => return read_only(path),
        _ => format!(
            "cannot use the save {file}: {cause}; check the path, its permissions and the free space"
        ),
    };
    Error::new(ErrorKind::Save, message)
}

pub fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::new(
        ErrorKind::Save,
        format!(
            "{} is damaged ({cause}), and was left as it is; restore it from a copy",
            path.display()
        ),
    )
}

pub fn read_only(path: &Path) -> Error {
    Error::new(
        ErrorKind::Save,
        format!(
            "the save {} is read-only, or its folder is; allow writing, or copy it elsewhere",
            path.display()
        ),
    )
}
