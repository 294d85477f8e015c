//! Promises, by either side, as facts of one form: "Rowan promised to bring Brenna ore."

use crate::{
    error::Result,
    model_set::Models,
    text::english::{is_grammar, joined, listed, listed_in, tokens},
    understand::Kind,
};

const VOWS: &str = "promise swear vow";

/// `said` in the first person and in that form, if it is a promise.
pub fn promise(said: &[String], models: &mut Models) -> Result<Option<Vec<String>>> {
    // A need or a present errand can read like a promise, but commits to nothing.
    let commits = |at: &usize| {
        listed("will shall", &said[*at])
            || (said[*at] == "to" && listed_in(&["going", VOWS], &said[at - 1]))
    };
    let Some(at) = (1..said.len().saturating_sub(1)).find(commits) else { return Ok(None) };
    if models.kind(&joined(said))? != Kind::Promise {
        return Ok(None);
    }
    let said = without_closing_vow(said, at + 2);
    let subject = said[..at].iter().rfind(|word| listed("I we it that you", word));
    let has_condition = said[..at].iter().any(|word| listed("if when once unless", word));
    if has_condition || !subject.is_some_and(|word| listed("I we", word)) {
        let mut whole = said.to_vec();
        if is_grammar(&whole[0]) && whole[0] != "I" {
            whole[0].make_ascii_lowercase();
        }
        return Ok(Some([tokens("I promised that"), whole].concat()));
    }
    // Whatever else leads up to the deed, such as "I swear", is no part of it.
    Ok(Some(match said[at + 1].as_str() {
        "not" => [&tokens("I promised not to"), &said[at + 2..]].concat(),
        _ => [&tokens("I promised to"), &said[at + 1..]].concat(),
    }))
}

/// A last "I promise" is no part of the deed. The line reader may have dropped its verb already.
fn without_closing_vow(mut said: &[String], least: usize) -> &[String] {
    let whole = said;
    for (ending, is_needed) in [(VOWS, false), ("I", true), (",", false)] {
        match said.split_last() {
            Some((last, rest)) if listed(ending, last) && rest.len() >= least => said = rest,
            _ if is_needed => return whole,
            _ => {}
        }
    }
    said
}

/// Whether a fact is a promise that `name` made.
pub fn is_promise_of(fact: &str, name: &str) -> bool {
    fact.to_lowercase().starts_with(&format!("{} promise", name.to_lowercase()))
}
