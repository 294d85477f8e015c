//! Lines that an author writes for an outcome, with `{slots}` and `*cues*`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::source::Source;
use crate::{
    error::Result,
    text::{checked, enclosed},
};

const MAX_LINE_CHARS: usize = 1000;

/// For each outcome, the lines that take turns.
pub type Lines = BTreeMap<String, Vec<String>>;
pub type LinesEntry = BTreeMap<Spanned<String>, OneOrMore>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a line in quotes, or a list of them")]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl Source<'_> {
    /// `slots` gives those that an outcome has values for.
    pub fn lines<'s>(
        &self,
        entry: &LinesEntry,
        outcomes: &[&str],
        slots: impl Fn(&str) -> Vec<&'s str>,
        cues: &[String],
    ) -> Result<Lines> {
        let mut lines = Lines::new();
        for (key, written) in entry {
            let outcome = key.get_ref();
            self.among(key.span(), "outcome", outcome, outcomes)?;
            let written = match written {
                OneOrMore::One(line) => std::slice::from_ref(line),
                OneOrMore::More(lines) => lines,
            };
            for line in written {
                let line = checked("the line", line, MAX_LINE_CHARS)
                    .map_err(|fault| self.fault(key.span(), fault))?;
                for slot in enclosed(&line, '{', '}') {
                    self.among(key.span(), "slot", slot, &slots(outcome))?;
                }
                if let Some(cue) = enclosed(&line, '*', '*')
                    .into_iter()
                    .find(|cue| !cues.iter().any(|known| known == cue))
                {
                    return Err(self.fault(
                        key.span(),
                        format!(
                            "*{cue}* is no declared cue; add it to `cues` at the top of the file"
                        ),
                    ));
                }
                if !line.split('*').step_by(2).any(|speech| speech.contains(char::is_alphanumeric))
                {
                    return Err(self.fault(key.span(), "the line has no words to say; add some"));
                }
                lines.entry(outcome.clone()).or_default().push(line);
            }
        }
        Ok(lines)
    }
}
