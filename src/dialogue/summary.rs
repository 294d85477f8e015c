//! The summary model's part in a write-back, a step at a time.

use super::{
    facts::{Fact, Statement},
    summary_prompts as prompts,
};
use crate::{
    Result, Sampling,
    model::{Generation, LanguageModel, Message, Models, Prompt, Slot, Summariser},
};

/// Every write-back begins with the same examples, so all share one cache.
const SLOT: Slot = Slot(0);
/// Prompt tokens a step, few enough that a live turn does not wait long.
const CHUNK: usize = 32;
/// The margins of "fact" over "chatter" below which a fact is dropped: one that plainly matters, an
/// ordinary one, and one that the rules had passed over. `townsfolk bench memory` set them.
const WEIGHTY: f32 = -1.0;
const ORDINARY: f32 = -0.5;
const RESCUED: f32 = 0.0;
const WEIGHTY_RATING: u8 = 7;

/// What the summary model makes of a statement.
pub enum Offer {
    Nothing,
    Wording(String),
    Chatter,
}

/// `None` while the model is at work.
type Progress<T> = Result<Option<T>>;

/// A step towards a draft of `statement` that stands alone. Its excerpt is gone once that is over.
pub fn complete(
    statement: &mut Statement,
    generation: &mut Option<Generation>,
    models: &mut Models,
) -> Result<()> {
    let Some(excerpt) = &statement.excerpt else { return Ok(()) };
    let model = match models.summariser()? {
        Summariser::Causal(model) => model,
        Summariser::Speaker => models.language()?,
        _ => {
            statement.excerpt = None;
            return Ok(());
        }
    };
    let (messages, longest) = (prompts::completing(&excerpt.text), 24 + excerpt.clause.len() / 3);
    let lead = excerpt.lead();
    let opening = format!("{} {lead}", prompts::FACT);
    let Some(text) = write(model, generation, &messages, opening.trim_end(), longest)? else {
        return Ok(());
    };
    let text = lead + &text.unwrap_or_default();
    statement.draft = excerpt.completion(text.trim()).map(Into::into).or(statement.draft.take());
    statement.excerpt = None;
    Ok(())
}

pub fn weigh_up(
    statement: &Statement,
    generation: &mut Option<Generation>,
    models: &mut Models,
) -> Progress<Offer> {
    if statement.is_rescued && statement.draft.is_none() {
        return Ok(Some(Offer::Nothing));
    }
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
    match statement.fact(None) {
        Some(fact) => sift(model, generation, &fact.text, least_margin(statement, &fact)),
        None => Ok(Some(Offer::Nothing)),
    }
}

fn least_margin(statement: &Statement, fact: &Fact) -> f32 {
    match () {
        () if statement.is_exact() => WEIGHTY,
        () if statement.is_rescued => RESCUED,
        () if statement.rewordable && fact.rating >= WEIGHTY_RATING => WEIGHTY,
        () => ORDINARY,
    }
}

fn sift(
    model: &mut LanguageModel,
    going: &mut Option<Generation>,
    fact: &str,
    least: f32,
) -> Progress<Offer> {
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
        Some((_, margin)) => margin < least,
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
