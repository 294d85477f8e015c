//! Godot's paths, as the system knows them.

use std::path::{Path, PathBuf};

use godot::{
    classes::{Engine, FileAccess, Os},
    prelude::*,
};

use crate::handle::{Persona, Result};

/// A `user://` or `res://` path as a real one. Any other is left as it is.
pub fn real(path: &str) -> String {
    // Called by name, since this class is not among the few that are generated.
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    settings.map_or_else(
        || path.into(),
        |mut settings| settings.call("globalize_path", &[path.to_variant()]).to_string(),
    )
}

/// Models are mapped from disk, so they lie beside an exported game and not in its pack.
pub fn beside_game(path: &str) -> String {
    let home = if Os::singleton().has_feature("editor") {
        PathBuf::from(real("res://"))
    } else {
        let executable = Os::singleton().get_executable_path().to_string();
        Path::new(&executable).with_file_name("")
    };
    home.join(real(path.trim_start_matches("res://"))).to_string_lossy().into_owned()
}

/// Only Godot can read what is in a pack.
pub fn persona(path: &str) -> Result<Persona> {
    if !path.contains("://") {
        return Ok(Persona::Named(path.into()));
    }
    if !FileAccess::file_exists(path) {
        return Err(format!(
            "there is no persona file {path}; in an export, add it to the filter for non-resource files"
        ));
    }
    Ok(Persona::Bytes(FileAccess::get_file_as_bytes(path).to_vec()))
}
