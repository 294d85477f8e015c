//! Reading small files, and writing files so that a kill leaves them whole or absent.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use sha2::{Digest, Sha256};

use crate::{
    error::{Error, Result},
    text::decode,
};

pub const MAX_TEXT_BYTES: usize = 16 << 20;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A short name for some content.
pub fn fingerprint(content: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(content)[..12])
}

/// One byte more than `limit` at most, so that the caller can tell a file that is over it.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|cause| Error::io("read", path, cause))
}

/// The text of a file that people write, called `shown` in errors.
pub fn text_of(shown: &str, bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Error::input(format!(
            "{shown} is over the limit of {} MB of text; shorten it",
            MAX_TEXT_BYTES >> 20
        )));
    }
    decode(bytes).map_err(|line| {
        Error::input(format!("{shown}:{line}: this is not UTF-8 text; save the file as UTF-8"))
    })
}

pub fn read_text(path: &Path) -> Result<String> {
    text_of(&path.display().to_string(), &read_up_to(path, MAX_TEXT_BYTES)?)
}

/// A path from the environment, in which a leading `~` is the home folder.
pub fn env_path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(name).filter(|value| !value.is_empty())?);
    Some(
        path.strip_prefix("~")
            .ok()
            .zip(dirs::home_dir())
            .map_or(path.clone(), |(rest, home)| home.join(rest)),
    )
}

pub fn data_dir() -> PathBuf {
    env_path("TOWNSFOLK_DATA")
        .unwrap_or_else(|| dirs::data_dir().unwrap_or_default().join("townsfolk"))
}

/// The same for every spelling of a file's path. Some of Windows' virtual drives cannot resolve links.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// Whether Windows takes a file with this stem for a device, in any folder and with any ending.
#[cfg(feature = "cli")]
pub fn is_device_name(stem: &str) -> bool {
    let stem = stem.to_lowercase();
    let is_port = |kind: &str| {
        stem.strip_prefix(kind).and_then(|rest| rest.parse().ok()).is_some_and(char::is_numeric)
    };
    ["con", "prn", "aux", "nul"].contains(&stem.as_str()) || is_port("com") || is_port("lpt")
}

/// Windows refuses while another program has either file open, as a virus scanner has for a moment.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |cause: &io::Error| {
        cfg!(windows) && matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
    };
    for _ in 0..40 {
        match fs::rename(from, to) {
            Err(cause) if is_held(&cause) => thread::sleep(Duration::from_millis(50)),
            outcome => return outcome,
        }
    }
    fs::rename(from, to).map_err(|cause| {
        io::Error::new(cause.kind(), format!("{cause}; close any program that has it open"))
    })
}

pub fn create_parent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))
}

/// Waits until no other process holds `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    create_parent(path)?;
    let file = File::options().create(true).write(true).truncate(false).open(path);
    file.and_then(|file| file.lock().map(|()| file)).map_err(|cause| Error::io("lock", path, cause))
}

/// Writes beside `path` and renames. The temporary name is fixed, so a killed writer's
/// leavings are overwritten by the next one. `fill` may fail with one of our own errors.
pub fn write_whole(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let partial = path.with_extension("partial");
    let file = lock(&partial)?;
    if !partial.exists() {
        // The writer that held the lock has just renamed this very file into place.
        return Ok(());
    }
    let write = || {
        file.set_len(0)?;
        // Large writes let the system cache the file in large pages.
        let mut out = BufWriter::with_capacity(4 << 20, &file);
        fill(&mut out)?;
        out.into_inner()?.sync_all()?;
        rename(&partial, path)
    };
    write().map_err(|cause| {
        // The first failure is the one to report.
        let _ = fs::remove_file(&partial);
        cause.downcast::<Error>().unwrap_or_else(|cause| Error::io("write", path, cause))
    })
}

/// The copy appears whole or not at all.
#[cfg(feature = "cli")]
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut file = File::open(from).map_err(|cause| Error::io("read", from, cause))?;
    write_whole(to, |out| io::copy(&mut file, out).map(drop))
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    #[test]
    fn only_the_names_that_windows_reserves_are_devices() {
        let names = ["Con", "nul", "com1", "LPT²", "conan", "com", "com10", "coma"];
        let devices = Vec::from_iter(names.into_iter().filter(|name| super::is_device_name(name)));
        assert_eq!(devices, names[..4]);
    }
}
