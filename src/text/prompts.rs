//! The templates of `prompts.toml`.

use std::{collections::HashMap, sync::LazyLock};

use super::{english::capitalised, filled};

static TEMPLATES: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    toml::from_str(include_str!("prompts.toml")).expect("every test of a talk reads it")
});

/// Empty if there is none of that name.
pub fn template(key: &str) -> &'static str {
    TEMPLATES.get(key).map_or("", String::as_str)
}

/// The two who talk, whom any template may name.
#[derive(Clone, Copy)]
pub struct People<'a> {
    pub npc: &'a str,
    pub player: &'a str,
}

impl People<'_> {
    /// The template `key`, with the two names and these other slots.
    pub fn prompt(self, key: &str, slots: &[(&str, &str)]) -> String {
        filled(template(key), |slot| match slot {
            "npc" => self.npc.into(),
            "player" => self.player.into(),
            "Player" => capitalised(self.player),
            _ => slots.iter().find(|(name, _)| *name == slot).map_or("", |own| own.1).into(),
        })
    }
}
