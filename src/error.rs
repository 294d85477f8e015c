//! The one error type: a kind for programs, a sentence for people.

use schemars::JsonSchema;
use std::{fmt, io, ops::RangeInclusive, path::Path};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, for a program to branch on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A line, memory, name or setting was refused. The talk can go on.
    Input,
    /// A persona could not be read.
    Persona,
    /// A model is missing, damaged or of an unsupported kind.
    Model,
    /// A model could not be fetched.
    Download,
    /// A remote model failed, after any retries.
    Remote,
    /// A call to a remote model was not made, as it could have passed the cost limit.
    CostLimit,
    /// A save could not be read or written.
    Save,
    /// The save, or this NPC in it, is already open elsewhere.
    InUse,
    /// Some other file could not be read or written.
    Io,
    /// A fault in Townsfolk itself.
    Internal,
}

/// An error whose text names the file, the place and the cure.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn model(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Model, message)
    }

    pub(crate) fn damaged(file: &Path, cause: impl fmt::Display) -> Self {
        Self::model(format!(
            "{} is damaged or cut off ({cause}); delete it and fetch the model again",
            file.display()
        ))
    }

    pub(crate) fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        let cure = match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
            _ => "check the path and its permissions",
        };
        let message = format!("cannot {action} {}: {cause}; {cure}", path.display());
        Self::new(ErrorKind::Io, message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

// `main` prints a returned error with `Debug`, so that too reads as a sentence.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}

/// Refuses a number outside `range`.
pub fn within<T: PartialOrd + fmt::Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{name} is {value}; it must be from {} to {}",
        range.start(),
        range.end()
    )))
}
