//! Models behind an OpenAI-compatible or Azure endpoint.
//!
//! A remote language model has a vocabulary of bytes, so that a turn builds its prompt and
//! checks its reply just as with a local one.

mod call;
mod cost;
mod dialect;
mod messages;
mod opening;
mod relay;
#[cfg(all(test, feature = "remote"))]
mod tests;
mod thinking;
mod transport;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{RecvTimeoutError, TryRecvError},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Ending, Generation, Message, Voice,
    text::{Vocabulary, bytes},
};
use crate::{
    config::{Endpoint, Sampling},
    error::Result,
    kernel::dot,
};
pub use call::Streaming;
use call::{Call, Client};
pub use cost::Meter;
#[cfg(feature = "cli")]
pub use cost::{Charge, read_log};
use relay::Part;
use serde_json::{Value, json};

const CHAT: &str = "chat/completions";
/// How long the engine's thread rests when no text has come.
const PAUSE: Duration = Duration::from_millis(2);
/// How long a call that is under way may delay the end of an engine.
const GRACE: Duration = Duration::from_secs(2);
const TEXTS_A_CALL: usize = 128;
/// Tokens for the JSON around a choice.
const CHOICE_FRAME: usize = 16;

pub struct Remote {
    client: Arc<Client>,
    closing: Arc<AtomicBool>,
}

/// Which of `options` an answer picks, also from a server that has ignored the schema.
fn picked(answer: &str, options: &[&str]) -> Option<usize> {
    let parsed: Value = serde_json::from_str(answer).unwrap_or_default();
    let answer = parsed["choice"].as_str().unwrap_or(answer).trim().trim_matches(['"', '.']);
    options
        .iter()
        .position(|option| option.trim().trim_matches(['"', '.']).eq_ignore_ascii_case(answer))
}

impl Remote {
    pub fn new(endpoint: &Endpoint, meter: Arc<Meter>, closing: Arc<AtomicBool>) -> Self {
        Self { client: Arc::new(Client::new(endpoint, meter)), closing }
    }

    /// Differs between remote models. It is stored in saves, and so holds no secret.
    pub fn identity(&self) -> String {
        crate::files::fingerprint(format!(
            "{} {}",
            self.client.endpoint.host(),
            self.client.endpoint.model
        ))
    }

    fn chat(&self, messages: &[Message], sampling: Sampling) -> Value {
        json!({
            "model": self.client.endpoint.model,
            "messages": messages::as_json(messages),
            "max_tokens": sampling.max_tokens, "temperature": sampling.temperature.min(2.0), "top_p": sampling.top_p.max(0.01),
            "seed": sampling.seed.unwrap_or(0) >> 33,
        })
    }

    fn ask_to_choose(&self, messages: &[Message], options: &[&str]) -> Result<Call> {
        let max_tokens =
            CHOICE_FRAME + options.iter().map(|option| option.len()).max().unwrap_or(0);
        let mut body =
            self.chat(messages, Sampling { temperature: 0.0, max_tokens, ..Sampling::default() });
        let choice = json!({ "choice": { "type": "string", "enum": Value::from_iter(options.iter().map(|option| option.trim())) } });
        let schema = json!({ "type": "object", "properties": choice, "required": ["choice"], "additionalProperties": false });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": "choice", "strict": true, "schema": schema } });
        self.client.call(CHAT, body)
    }

    fn ask_to_write(
        &self,
        mut messages: Vec<Message>,
        opening: &str,
        sampling: Sampling,
    ) -> Result<Call> {
        let prefills = self.client.endpoint.prefill && !opening.is_empty();
        match messages.last_mut() {
            _ if prefills => messages.push(Message::new(Voice::Assistant, opening)),
            Some(last) if !opening.is_empty() => {
                last.text += &format!("\n\nBegin your answer with exactly: {opening}")
            }
            _ => {}
        }
        // The model spends tokens on repeating the opening.
        let max_tokens = sampling.max_tokens + if prefills { 0 } else { opening.len().div_ceil(3) };
        let mut body = self.chat(&messages, Sampling { max_tokens, ..sampling });
        (body["stream"], body["stream_options"]) = (true.into(), json!({ "include_usage": true }));
        if prefills {
            (body["continue_final_message"], body["add_generation_prompt"]) =
                (true.into(), false.into());
        }
        self.client.call(CHAT, body)
    }

    /// Takes in the text that has come for each generation, starting its call if need be. One
    /// that fails leaves the others going.
    pub fn step(&self, vocabulary: &Vocabulary, generations: &mut [&mut Generation]) -> Result<()> {
        let (mut outcome, mut has_news) = (Ok(()), false);
        for generation in generations.iter_mut().filter(|generation| generation.ending.is_none()) {
            match self.advance(vocabulary, generation) {
                Ok(is_new) => has_news |= is_new,
                Err(error) => (generation.streaming, outcome) = (None, Err(error)),
            }
        }
        if !has_news && outcome.is_ok() {
            thread::sleep(PAUSE);
        }
        outcome
    }

    fn advance(&self, vocabulary: &Vocabulary, generation: &mut Generation) -> Result<bool> {
        let sampling = generation.sampling();
        if sampling.max_tokens == 0 {
            generation.ending = Some(Ending::Finished);
            return Ok(true);
        }
        let Generation { streaming, tokens, choices, ending, .. } = generation;
        let choices = &Vec::from_iter(choices.iter().map(String::as_str));
        let streaming = match streaming {
            Some(streaming) => streaming,
            None => {
                let (messages, opening) = bytes::messages(vocabulary, tokens)?;
                let messages = messages::alternating(messages);
                let call = if choices.is_empty() {
                    self.ask_to_write(messages, &opening, sampling)
                } else {
                    self.ask_to_choose(&messages, choices)
                };
                streaming.insert(Streaming {
                    call: call?,
                    opening,
                    start: tokens.len(),
                    text: String::new(),
                })
            }
        };
        // A part at a time, so that a fault in a later one does not take the text before it.
        match streaming.call.parts.try_recv() {
            Err(TryRecvError::Empty) => return Ok(false),
            Err(TryRecvError::Disconnected) => *ending = Some(Ending::Finished),
            Ok(part) => {
                let part = part?;
                if let Part::Text(text) = &part {
                    streaming.text += text;
                }
                let is_cut = matches!(part, Part::Cut)
                    || streaming.text.len() > 16 * sampling.max_tokens + 1000;
                *ending = is_cut.then_some(Ending::CutOff);
            }
        }
        let text = if choices.is_empty() {
            opening::continuation(
                &streaming.opening,
                &streaming.text,
                self.client.endpoint.prefill,
                ending.is_some(),
            )
        } else {
            picked(&streaming.text, choices).map(|at| choices[at])
        };
        tokens.truncate(streaming.start);
        tokens.extend(vocabulary.encode(text.unwrap_or_default())?);
        Ok(true)
    }

    /// Waits for an answer of one part.
    fn answer(&self, call: &Call) -> Result<Value> {
        let (mut answer, mut grace) = (Value::Null, GRACE);
        loop {
            match call.parts.recv_timeout(10 * PAUSE) {
                Ok(part) => {
                    if let Part::Json(json) = part? {
                        answer = json;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) if self.closing.load(Ordering::Relaxed) => {
                    grace = grace.checked_sub(10 * PAUSE).ok_or_else(|| {
                        self.client.fault("the engine was dropped before it answered")
                    })?;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// Unit vectors, one for each text.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>> {
        let mut vectors: Vec<Vec<f32>> = Vec::new();
        for batch in texts.chunks(TEXTS_A_CALL) {
            // An empty text is refused by some endpoints.
            let input = Value::from_iter(batch.iter().map(|text| {
                Some(text.as_ref()).filter(|text| !text.trim().is_empty()).unwrap_or(".")
            }));
            let answer = self.answer(&self.client.call(
                "embeddings",
                json!({ "model": self.client.endpoint.model, "input": input }),
            )?)?;
            let mut rows = Vec::from_iter(answer["data"].as_array().into_iter().flatten());
            rows.sort_by_key(|row| row["index"].as_u64());
            let read: Option<Vec<Vec<f32>>> =
                rows.into_iter().map(|row| unit(&row["embedding"])).collect();
            let read = read.filter(|read| {
                read.len() == batch.len()
                    && read
                        .iter()
                        .all(|vector| vector.len() == vectors.first().unwrap_or(&read[0]).len())
            });
            vectors.extend(
                read.ok_or_else(|| self.client.fault("its answer lacks a vector for each text"))?,
            );
        }
        Ok(vectors)
    }
}

fn unit(numbers: &Value) -> Option<Vec<f32>> {
    let vector: Vec<f32> = numbers
        .as_array()?
        .iter()
        .map(|number| Some(number.as_f64()? as f32))
        .collect::<Option<_>>()?;
    let length = dot(&vector, &vector).sqrt();
    (length.is_finite() && !vector.is_empty())
        .then(|| vector.iter().map(|value| value / length.max(f32::MIN_POSITIVE)).collect())
}

/// The process may be about to end, so calls that are still open are logged now.
impl Drop for Remote {
    fn drop(&mut self) {
        let (meter, began) = (&self.client.meter, Instant::now());
        while !meter.open_calls().is_empty() && began.elapsed() < GRACE {
            thread::sleep(PAUSE);
        }
        meter.open_calls().into_iter().for_each(|call| drop(meter.settle(call, None)));
    }
}
