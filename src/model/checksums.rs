//! Finds damage in large files. Reading one whole would slow every start, so a file is read only if
//! it has been touched since it was last found sound, and by `models pull`.

use std::{
    fs::{self, File},
    io::{self, BufReader},
    path::{Path, PathBuf},
};

use flate2::CrcWriter;

use crate::{
    config::Config,
    files::{create_parent, fingerprint},
};

pub fn checksum(path: &Path) -> io::Result<u32> {
    let mut sum = CrcWriter::new(io::sink());
    io::copy(&mut BufReader::with_capacity(1 << 18, File::open(path)?), &mut sum)?;
    Ok(sum.crc().sum())
}

/// What any write to the file changes.
fn stamp(path: &Path) -> io::Result<String> {
    let about = fs::metadata(path)?;
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (about.ctime(), about.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = about.modified()?;
    Ok(format!("{} {changed:?}", about.len()))
}

fn record_of(path: &Path, config: &Config) -> PathBuf {
    config.cache_dir.join("checked").join(fingerprint(path.as_os_str().as_encoded_bytes()))
}

/// For a file that has been removed.
pub fn forget(path: &Path, config: &Config) {
    let _ = fs::remove_file(record_of(path, config));
}

pub fn is_sound(path: &Path, expected: u32, config: &Config) -> bool {
    let Ok(stamp) = stamp(path).map(|stamp| format!("{expected} {stamp}")) else { return false };
    let record = record_of(path, config);
    if !config.reads_whole_files && fs::read(&record).is_ok_and(|held| held == stamp.as_bytes()) {
        return true;
    }
    let is_sound = checksum(path).is_ok_and(|found| found == expected);
    // Without its record, the file is only read again.
    let _ = create_parent(&record).map(|()| fs::write(&record, if is_sound { &stamp } else { "" }));
    is_sound
}
