//! The summary model's part in a write-back, a step at a time.

use super::{
    facts::{Statement, is_whole},
    summary_prompts as prompts,
};
use crate::{
    Result, Sampling,
    model::{Generation, LanguageModel, Message, Models, Prompt, Slot, Summariser},
};

/// Every write-back begins with the same examples, so all share one cache.
pub const SLOT: Slot = Slot(0);
/// Prompt tokens a step, few enough that a live turn does not wait long.
const CHUNK: usize = 32;

/// `None` while the model is at work.
pub type Progress<T> = Result<Option<T>>;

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
) -> Progress<Option<String>> {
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
    let (messages, lead) = (prompts::completing(&excerpt.text), excerpt.lead());
    let opening = format!("{} {lead}", prompts::FACT);
    let Some(text) = write(model, (SLOT, generation), &messages, opening.trim_end(), longest)?
    else {
        return Ok(None);
    };
    let text = lead + &text.unwrap_or_default();
    if let Some(sentence) = excerpt.completion(text.trim())
        && is_whole(sentence, models)?
    {
        statement.draft = Some(sentence.into());
    }
    Ok(Some(None))
}

/// A step towards one line in answer to the last of `messages`. The others are cached on disk.
/// There is no line if they do not fit the context.
pub fn write(
    model: &mut LanguageModel,
    (slot, going): (Slot, &mut Option<Generation>),
    messages: &[Message],
    opening: &str,
    max_tokens: usize,
) -> Progress<Option<String>> {
    let generation = match going {
        Some(generation) => generation,
        None => {
            let examples = model.vocabulary.encode_prompt(Prompt {
                messages: &messages[..messages.len() - 1],
                opening: None,
            })?;
            let prompt =
                model.vocabulary.encode_prompt(Prompt { messages, opening: Some(opening) })?;
            if prompt.len() + max_tokens > model.limits.context {
                return Ok(Some(None));
            }
            let greedy = Sampling {
                temperature: 0.0,
                repeat_penalty: 1.0,
                max_tokens,
                ..Sampling::default()
            };
            let generation = going.insert(model.start(slot, prompt, greedy)?);
            model.keep_prefix(generation, &examples);
            generation
        }
    };
    model.step(&mut [generation], CHUNK)?;
    let text = model.vocabulary.decode(generation.drawn())?;
    let end = text
        .char_indices()
        .skip_while(|(_, c)| c.is_whitespace())
        .find(|(_, c)| *c == '\n')
        .map(|(end, _)| end);
    let line =
        end.or(generation.ending.map(|_| text.len())).map(|end| Some(text[..end].to_owned()));
    going.take_if(|_| line.is_some());
    Ok(line)
}
