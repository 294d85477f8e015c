//! What a card holds that is not used, for `persona check` to name.

use std::collections::BTreeSet;

use serde_json::Value;

const OF_CARD: &str = "name char_name nickname description char_persona personality scenario world_scenario \
    first_mes char_greeting mes_example example_dialogue character_book spec spec_version";
const OF_BOOK: &str = "entries";
const OF_ENTRY: &str = "keys key secondary_keys keysecondary selective selectiveLogic case_sensitive caseSensitive \
    content constant enabled disable";

#[derive(Debug, Default)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub struct Dropped {
    pub fields: BTreeSet<String>,
    pub decorators: BTreeSet<String>,
    pub macros: BTreeSet<String>,
    /// Each lorebook entry's number, with the reason.
    pub entries: Vec<String>,
}

#[cfg(feature = "cli")]
impl Dropped {
    pub fn notes(&self) -> Vec<String> {
        let lists: [(&str, Vec<&String>); 4] = [
            ("these fields are not used", self.fields.iter().collect()),
            ("these decorators have no effect", self.decorators.iter().collect()),
            ("these macros leave nothing", self.macros.iter().collect()),
            ("these lorebook entries are left out", self.entries.iter().collect()),
        ];
        let note = |(what, names): (&str, Vec<&String>)| {
            let names = Vec::from_iter(names.into_iter().map(|name| crate::text::one_line(name)));
            (!names.is_empty()).then(|| format!("{what}: {}", names.join(", ")))
        };
        lists.into_iter().filter_map(note).collect()
    }
}

/// Editors write every field, so one that is empty or off loses nothing.
fn holds_something(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(parts) => parts.iter().any(holds_something),
        Value::Object(parts) => parts.values().any(holds_something),
        _ => true,
    }
}

pub fn unused_fields(card: &Value, entries: &[&Value]) -> BTreeSet<String> {
    let entries = entries.iter().map(|entry| (*entry, "character_book.entries.", OF_ENTRY));
    let objects = [(card, "", OF_CARD), (&card["character_book"], "character_book.", OF_BOOK)];
    let mut unused = BTreeSet::new();
    for (object, path, read) in objects.into_iter().chain(entries) {
        let fields = object.as_object().into_iter().flatten();
        let dropped = fields.filter(|(key, value)| {
            !read.split(' ').any(|own| own == *key) && holds_something(value)
        });
        unused.extend(dropped.map(|(key, _)| format!("{path}{key}")));
    }
    unused
}
