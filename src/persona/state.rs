//! Game state as a persona declares it, and conditions on it.

use std::{cmp::Ordering, collections::BTreeMap};

use toml::Spanned;

use super::source::Source;
use crate::{
    error::Result,
    store::{MAX_NAME_CHARS, Value},
};

/// Numbers that the engine keeps, which a condition can read and nothing can set.
pub const BUILT_IN: [&str; 3] = ["purse", "affinity", "talks"];
const COMPARISONS: [(&str, &[Ordering]); 7] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("==", &[Ordering::Equal]),
    ("=", &[Ordering::Equal]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
];

pub type State = BTreeMap<String, Value>;
pub type StateEntry = Value;

#[derive(Debug, Clone)]
pub struct Condition {
    /// As the author wrote it.
    pub text: String,
    key: String,
    accepted: &'static [Ordering],
    value: Value,
}

fn compared(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Flag(a), Value::Flag(b)) => Some(a.cmp(b)),
        (Value::Number(a), Value::Number(b)) => Some(a.cmp(b)),
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        _ => None,
    }
}

impl Condition {
    pub fn holds(&self, state: &State) -> bool {
        let order = state.get(&self.key).and_then(|value| compared(value, &self.value));
        order.is_some_and(|order| self.accepted.contains(&order))
    }

    /// `has_pass`, `not night`, `pelts >= 5` or `quest = done`.
    fn parse(text: &str) -> Self {
        let split = COMPARISONS
            .iter()
            .find_map(|(sign, accepted)| Some((text.split_once(sign)?, *accepted)));
        let ((key, value), accepted) = split.unwrap_or_else(|| {
            (
                text.trim().strip_prefix("not ").map_or((text, "true"), |key| (key, "false")),
                &[Ordering::Equal],
            )
        });
        Self {
            text: text.trim().into(),
            key: key.trim().into(),
            accepted,
            value: Value::read(value),
        }
    }
}

impl Source<'_> {
    pub fn state(&self, entry: &BTreeMap<Spanned<String>, StateEntry>) -> Result<State> {
        let read = |(key, value): (&Spanned<String>, &Value)| {
            let name = self.text("the key", key, MAX_NAME_CHARS)?;
            if ["improvise", "greeting", "description", "cues"].contains(&name.as_str()) {
                return Err(self.fault(
                    key.span(),
                    format!(
                        "`{name}` belongs at the top of the file; move it above the first [table]"
                    ),
                ));
            }
            if BUILT_IN.contains(&name.as_str()) {
                return Err(self.fault(
                    key.span(),
                    format!("`{name}` is kept by the engine; choose another name"),
                ));
            }
            Ok((name, value.checked().map_err(|fault| self.fault(key.span(), fault))?))
        };
        entry.iter().map(read).collect()
    }

    /// Refuses a key that is not declared, or a value of another type than its own.
    pub fn declared(
        &self,
        place: &Spanned<String>,
        key: &str,
        value: &Value,
        state: &State,
    ) -> Result<()> {
        let message = match state.get(key) {
            Some(start) if compared(start, value).is_some() => return Ok(()),
            Some(start) => format!(
                "`{key}` starts as {start}, which is of another type than {value}; make them agree"
            ),
            None => format!("`{key}` is not in [state]; declare it there with its starting value"),
        };
        Err(self.fault(place.span(), message))
    }

    /// Conditions joined by `and`.
    pub fn conditions(
        &self,
        when: &Option<Spanned<String>>,
        state: &State,
    ) -> Result<Vec<Condition>> {
        let Some(when) = when else { return Ok(Vec::new()) };
        let mut state = state.clone();
        state.extend(BUILT_IN.map(|key| (key.into(), Value::Number(0))));
        let text = self.text("the condition", when, 1000)?;
        if text.contains(" or ") {
            return Err(self.fault(
                when.span(),
                "conditions can be joined only by `and`; have the game set one key for either case",
            ));
        }
        let read = |part: &str| {
            let condition = Condition::parse(part);
            self.declared(when, &condition.key, &condition.value, &state).map(|()| condition)
        };
        text.split(" and ").map(read).collect()
    }
}
