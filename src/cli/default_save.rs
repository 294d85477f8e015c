//! Which file a persona is saved in when none is named.

use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;

use super::output::warn;
use crate::{
    error::Result,
    files::{data_dir, fingerprint, is_device_name},
    store::Store,
    text::composed,
};

fn stem(id: &str) -> String {
    let plain: String = id
        .to_lowercase()
        .chars()
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .take(40)
        .collect();
    if plain.contains(char::is_alphanumeric) { plain } else { fingerprint(id) }
}

/// The file is named after the id. If another persona has that name, as "D Arcy" has "D'Arcy"'s,
/// or Windows reserves it, a hash is added. Where two have shared a file, each goes on from a copy.
pub fn default_save(id: &str) -> Result<PathBuf> {
    let (id, file) =
        (composed(id), |stem: String| data_dir().join("saves").join(format!("{stem}.db")));
    let hashed = file(format!("{}-{}", stem(&id), &fingerprint(&id)[..8]));
    if hashed.exists() || (cfg!(windows) && is_device_name(&stem(&id))) {
        return Ok(hashed);
    }
    // Earlier versions named the file after the id as it was spelt.
    let (usual, decomposed) = (file(stem(&id)), file(stem(&String::from_iter(id.nfd()))));
    let plain = if !usual.exists() && decomposed.exists() { &decomposed } else { &usual };
    if *plain != decomposed && decomposed.exists() {
        warn(format!(
            "note: {} is another save of {id}; open it with --save",
            decomposed.display()
        ));
    }
    if !plain.metadata().is_ok_and(|about| about.len() > 0) {
        return Ok(plain.clone());
    }
    let store = Store::open(plain)?;
    let npcs = store.npcs()?;
    if !npcs.iter().any(|other| *other != id && stem(other) == stem(&id)) {
        return Ok(plain.clone());
    }
    if npcs.contains(&id) {
        store.snapshot(&hashed)?;
    }
    Ok(hashed)
}
