//! Promises, by either side, as facts of one form: "Rowan promised to bring Brenna ore."

use crate::{
    error::Result,
    model_set::Models,
    text::english::{is_grammar, joined, listed, tokens},
    understand::Kind,
};

/// `said` in the first person and in that form, if it is a promise.
pub fn promise(said: &[String], models: &mut Models) -> Result<Option<Vec<String>>> {
    if said.len() < 3 || models.kind(&joined(said))? != Kind::Promise {
        return Ok(None);
    }
    // Whatever leads up to the deed, such as "I swear", is no part of it.
    let deed = (1..said.len() - 1).find(|&at| {
        let subject = said[..at].iter().rfind(|word| listed("I we it that you", word));
        let is_own = subject.is_some_and(|word| listed("I we", word));
        is_own && (listed("will shall", &said[at]) || (said[at] == "to" && at <= 3))
    });
    Ok(Some(match deed {
        Some(at) if said[at + 1] == "not" => {
            [&tokens("I promised not to"), &said[at + 2..]].concat()
        }
        Some(at) => [&tokens("I promised to"), &said[at + 1..]].concat(),
        None => {
            let mut whole = said.to_vec();
            if is_grammar(&whole[0]) && whole[0] != "I" {
                whole[0].make_ascii_lowercase();
            }
            [tokens("I promised that"), whole].concat()
        }
    }))
}

/// Whether a fact is a promise that `name` made.
pub fn is_promise_of(fact: &str, name: &str) -> bool {
    fact.to_lowercase().starts_with(&format!("{} promise", name.to_lowercase()))
}
