//! The summary model's part in a write-back, a step at a time.

use super::prompts;
use crate::{
    dialogue::{
        completion::{Step, write},
        facts::Statement,
    },
    error::Result,
    model::{Generation, LanguageModel, Slot, Summariser},
    model_set::Models,
};

/// Every write-back begins with the same examples, so all share one cache.
pub const SLOT: Slot = Slot(0);
/// The summary model, if it is a language model.
pub fn causal(models: &mut Models) -> Result<Option<&mut LanguageModel>> {
    if matches!(models.summariser()?, Summariser::Speaker) {
        return models.language().map(Some);
    }
    Ok(if let Summariser::Causal(model) = models.summariser()? { Some(model) } else { None })
}

/// A step towards the summary model's own wording of `statement`, if it has one. A language model
/// completes a statement that cannot stand alone, and a T5 or a BART rewords any.
pub fn reword(
    statement: &mut Statement,
    generation: &mut Option<Generation>,
    models: &mut Models,
) -> Step<Option<String>> {
    let longest = 24 + statement.said.len() / 2;
    match models.summariser()? {
        Summariser::T5(t5) if statement.rewordable => {
            return Ok(Some(Some(t5.answer(&prompts::rewording_text(statement), longest)?)));
        }
        Summariser::Bart(bart) if statement.rewordable => {
            return Ok(Some(Some(bart.answer(&prompts::rewording(statement).text, longest)?)));
        }
        _ => {}
    }
    let (Some(excerpt), Some(model)) = (&statement.excerpt, causal(models)?) else {
        return Ok(Some(None));
    };
    let (messages, prefix) = (prompts::completing(&excerpt.text), excerpt.prefix());
    let opening = format!("{} {prefix}", prompts::FACT);
    let Some(text) = write(model, (SLOT, generation), &messages, opening.trim_end(), longest)?
    else {
        return Ok(None);
    };
    let text = prefix + &text.unwrap_or_default();
    if let Some(sentence) = excerpt.completion(text.trim()) {
        statement.draft = Some(sentence.into());
    }
    Ok(Some(None))
}
