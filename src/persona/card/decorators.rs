//! The `@@` lines of a lorebook entry, as Character Card V3 defines them.

use std::collections::BTreeSet;

use crate::text::one_line;

#[derive(Default)]
pub struct Decorators {
    pub activate: bool,
    dont_activate: bool,
    /// The number of the one greeting that the entry goes with.
    greeting: Option<u64>,
    pub additional_keys: Vec<String>,
    pub exclude_keys: Vec<String>,
    /// Those that are unknown here, or have no sound value.
    pub ignored: BTreeSet<String>,
}

impl Decorators {
    pub fn read(content: &str) -> Self {
        let (mut all, mut heeded, mut needs_fallback) = (Self::default(), BTreeSet::new(), false);
        for line in content.lines().filter_map(|line| line.trim().strip_prefix("@@")) {
            // A third `@` makes it stand in for the one before, if that was ignored.
            let line = match line.strip_prefix('@') {
                Some(_) if !needs_fallback => continue,
                fallback => fallback.unwrap_or(line),
            };
            let (name, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let name = name.to_lowercase();
            // Of several with one name, the first counts.
            needs_fallback = !heeded.contains(&name) && !all.heed(&name, value.trim());
            if needs_fallback {
                all.ignored.insert(format!("@@{name}"));
            } else {
                heeded.insert(name);
            }
        }
        all
    }

    fn heed(&mut self, name: &str, value: &str) -> bool {
        let keys = Vec::from_iter(value.split(',').map(one_line).filter(|key| !key.is_empty()));
        match (name, value.parse()) {
            ("activate", _) => self.activate = true,
            ("dont_activate", _) => self.dont_activate = true,
            ("is_greeting", Ok(number)) => self.greeting = Some(number),
            ("additional_keys", _) if !keys.is_empty() => self.additional_keys = keys,
            ("exclude_keys", _) if !keys.is_empty() => self.exclude_keys = keys,
            _ => return false,
        }
        true
    }

    /// The decorator, if any, that keeps the entry from ever being used.
    pub fn bar(&self) -> Option<&'static str> {
        // Only `first_mes`, which is greeting 0, is ever said.
        if self.greeting > Some(0) {
            return Some("@@is_greeting");
        }
        (self.dont_activate && !self.activate).then_some("@@dont_activate")
    }
}
