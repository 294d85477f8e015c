//! The summary model's part in a write-back, a step at a time.

use super::{facts::Statement, prompts};
use crate::{
    Result, Sampling,
    model::{Generation, LanguageModel, Message, Models, Prompt, Slot, Summariser},
};

/// Every write-back begins with the same examples, so all share one cache.
const SLOT: Slot = Slot(0);
/// Prompt tokens a step, few enough that a live turn does not wait long.
const CHUNK: usize = 32;
/// The margin of "fact" over "chatter" below which a fact is dropped. `townsfolk bench memory` set it.
const CHATTER: f32 = -1.0;

/// What the summary model makes of a statement.
pub enum Offer {
    Nothing,
    Wording(String),
    Chatter,
}

/// `None` while the model is at work.
type Progress<T> = Result<Option<T>>;

pub fn weigh_up(
    statement: &Statement,
    generation: &mut Option<Generation>,
    models: &mut Models,
) -> Progress<Offer> {
    let longest = 24 + statement.said.len() / 2;
    let model = match models.summariser()? {
        Summariser::T5(t5) if statement.rewordable => {
            return Ok(Some(Offer::Wording(
                t5.answer(&prompts::rewording_text(statement), longest)?,
            )));
        }
        Summariser::Bart(bart) if statement.rewordable => {
            return Ok(Some(Offer::Wording(
                bart.answer(&prompts::rewording(statement).text, longest)?,
            )));
        }
        Summariser::Causal(model) => model,
        Summariser::Speaker => models.language()?,
        _ => return Ok(Some(Offer::Nothing)),
    };
    // A causal model words a fact no better than the rules, but it does know chatter.
    if let Some(fact) = statement.fact(None) {
        return sift(model, generation, &fact.text);
    }
    let messages = [prompts::rewording_examples(), vec![prompts::rewording(statement)]].concat();
    Ok(write(model, generation, &messages, prompts::FACT, longest)?
        .map(|text| text.map_or(Offer::Nothing, Offer::Wording)))
}

fn sift(model: &mut LanguageModel, going: &mut Option<Generation>, fact: &str) -> Progress<Offer> {
    let generation = match going {
        Some(generation) => generation,
        None if model.remote().is_some() => {
            let prompt = model.vocabulary.encode(&prompts::sifting(fact))?;
            let generation = going.insert(model.start(SLOT, prompt, Sampling::default())?);
            generation.choices = prompts::SIFTED.map(String::from).into();
            generation
        }
        None => {
            let [examples, prompt, kept, dropped] =
                [prompts::SIFTING, &prompts::sifting(fact), prompts::SIFTED[0], prompts::SIFTED[1]]
                    .map(|text| model.vocabulary.encode(text));
            let (prompt, contest) =
                (prompt?, kept?.first().copied().zip(dropped?.first().copied()));
            let Some(contest) = contest
                .filter(|(kept, dropped)| kept != dropped && prompt.len() < model.limits.context)
            else {
                return Ok(Some(Offer::Nothing));
            };
            let generation = going.insert(model.start(
                SLOT,
                prompt,
                Sampling { max_tokens: 1, ..Sampling::default() },
            )?);
            generation.contest = Some((contest.into(), 0.0));
            model.keep_prefix(generation, &examples?);
            generation
        }
    };
    model.step(&mut [generation], CHUNK)?;
    let Some(ended) = going.take_if(|generation| generation.ending.is_some()) else {
        return Ok(None);
    };
    let is_chatter = match ended.contest {
        Some((_, margin)) => margin < CHATTER,
        None => model.vocabulary.decode(ended.drawn())? == prompts::SIFTED[1],
    };
    Ok(Some(if is_chatter { Offer::Chatter } else { Offer::Nothing }))
}

/// A step towards one line in answer to the last of `messages`. The others are cached on disk.
/// There is no line if they do not fit the context.
pub fn write(
    model: &mut LanguageModel,
    going: &mut Option<Generation>,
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
            let generation = going.insert(model.start(SLOT, prompt, greedy)?);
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
