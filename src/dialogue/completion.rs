//! Has a language model write one line, a step at a time, so that live turns can come between.

use crate::{
    config::Sampling,
    error::Result,
    model::{Generation, LanguageModel, Message, Prompt, Slot},
};

/// Prompt tokens a step, few enough that a live turn does not wait long.
const CHUNK: usize = 32;

/// `None` while the model is at work.
pub type Step<T> = Result<Option<T>>;

/// A step towards one line in answer to the last of `messages`. The others are cached on disk.
/// There is no line if they do not fit the context.
pub fn write(
    model: &mut LanguageModel,
    (slot, going): (Slot, &mut Option<Generation>),
    messages: &[Message],
    opening: &str,
    max_tokens: usize,
) -> Step<Option<String>> {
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
