//! A call to an endpoint, on a thread of its own: attempts, waits between them, and its cost.

use std::{
    io::{BufRead, BufReader, Read},
    sync::{
        Arc, Mutex, Weak,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    cost::Meter,
    transport::{Failure, Response, Transport},
};
use crate::{
    config::Endpoint,
    error::{Error, ErrorKind, Result},
    sync::locked,
    text::one_line,
};

const ATTEMPTS: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_ANSWER_BYTES: u64 = 64 << 20;
const MAX_FAULT_CHARS: usize = 300;
/// Tokens that a server's own template may add to a prompt.
const TEMPLATE_TOKENS: u64 = 64;
/// Fields that some endpoints refuse by name. The call is then made without them.
const OPTIONAL: [&str; 6] =
    ["stream_options", "temperature", "top_p", "seed", "max_tokens", "response_format"];

pub struct Client {
    pub endpoint: Endpoint,
    pub meter: Arc<Meter>,
    transport: Transport,
    refused: Mutex<Vec<&'static str>>,
}

/// Each JSON object of the answer comes through `parts`, which closes after the last.
pub struct Call {
    pub parts: Receiver<Result<Value>>,
    /// Once this is dropped, no further attempt is made. One under way is read to its end, for its cost.
    _wanted: Arc<()>,
}

/// A generation's call, and the text that it has brought.
pub struct Streaming {
    pub(super) call: Call,
    pub(super) opening: String,
    /// The generation's tokens when the call began.
    pub(super) start: usize,
    pub(super) text: String,
}

struct Setback {
    cause: String,
    /// How long to wait, if another attempt may help.
    retry: Option<Duration>,
}

impl Client {
    pub fn new(endpoint: &Endpoint, meter: Arc<Meter>) -> Self {
        Self {
            transport: Transport::new(endpoint),
            endpoint: endpoint.clone(),
            meter,
            refused: Mutex::default(),
        }
    }

    pub fn call(self: &Arc<Self>, route: &'static str, body: Value) -> Result<Call> {
        let ((sender, parts), wanted) = (channel(), Arc::new(()));
        let (client, is_wanted) = (Arc::clone(self), Arc::downgrade(&wanted));
        let run = move || {
            client
                .persist(route, &body, &sender, &is_wanted)
                .unwrap_or_else(|error| drop(sender.send(Err(error))))
        };
        let started = thread::Builder::new().name("townsfolk-remote".into()).spawn(run);
        started
            .map(|_| Call { parts, _wanted: wanted })
            .map_err(|cause| self.fault(&cause.to_string()))
    }

    /// An endpoint may quote the key back, so it is taken out of every message.
    pub fn fault(&self, cause: &str) -> Error {
        let Endpoint { model, key, .. } = &self.endpoint;
        let cause = key
            .iter()
            .filter(|key| !key.is_empty())
            .fold(cause.to_owned(), |cause, key| cause.replace(key, "[key]"));
        let cause: String = one_line(&cause).chars().take(MAX_FAULT_CHARS).collect();
        let host = self.endpoint.host();
        Error::new(
            ErrorKind::Remote,
            format!(
                "{model} at {host} failed: {cause}; check the endpoint, its key and the model's name"
            ),
        )
    }

    fn persist(
        &self,
        route: &str,
        body: &Value,
        parts: &Sender<Result<Value>>,
        wanted: &Weak<()>,
    ) -> Result<()> {
        let mut attempt = 0;
        while wanted.strong_count() > 0 {
            let refused = locked(&self.refused).clone();
            let Some(Setback { cause, retry }) =
                self.attempt(route, &without(body, &refused), parts, FIRST_WAIT * (1 << attempt))?
            else {
                break;
            };
            let is_refused = |field: &&str| {
                cause.starts_with("HTTP 4")
                    && cause.contains(field)
                    && body.get(field).is_some()
                    && !refused.contains(field)
            };
            if let Some(field) = OPTIONAL.into_iter().find(is_refused).filter(|_| retry.is_none()) {
                locked(&self.refused).push(field);
                continue;
            }
            attempt += 1;
            let until = match retry.filter(|_| attempt < ATTEMPTS) {
                Some(wait) if wait <= LONGEST_WAIT => Instant::now() + wait,
                Some(wait) => {
                    return Err(self
                        .fault(&format!("it asks for a wait of {} s ({cause})", wait.as_secs())));
                }
                None => return Err(self.fault(&cause)),
            };
            while Instant::now() < until && wanted.strong_count() > 0 {
                thread::sleep(Duration::from_millis(10));
            }
        }
        Ok(())
    }

    fn attempt(
        &self,
        route: &str,
        body: &Value,
        parts: &Sender<Result<Value>>,
        wait: Duration,
    ) -> Result<Option<Setback>> {
        let text = body.to_string();
        let reply = body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64());
        let role = if reply.is_some() { "generation" } else { "embeddings" };
        // No token is shorter than a byte.
        let call = self.meter.reserve(
            role,
            &self.endpoint,
            [text.len() as u64 + TEMPLATE_TOKENS, reply.unwrap_or(0)],
        )?;
        match self.transport.post(&self.endpoint, route, &text) {
            Err(Failure { cause, was_sent }) => {
                if was_sent {
                    self.meter.settle(call, None)?
                } else {
                    self.meter.release(call)
                }
                Ok(Some(Setback { cause, retry: Some(wait) }))
            }
            Ok(Response { status: 200..300, body, .. }) => {
                let (mut used, mut has_begun) = (None, false);
                let read = read_answer(body, |part| {
                    let count = |name: &str| part["usage"][name].as_u64();
                    used = count("prompt_tokens")
                        .map(|input| [input, count("completion_tokens").unwrap_or(0)])
                        .or(used);
                    has_begun = true;
                    drop(parts.send(Ok(part)));
                });
                self.meter.settle(call, used.map(|used| (&self.endpoint, used)))?;
                Ok(read.err().map(|cause| Setback { cause, retry: (!has_begun).then_some(wait) }))
            }
            Ok(Response { status, retry_after, body }) => {
                self.meter.release(call);
                let text = std::io::read_to_string(body.take(1 << 16)).unwrap_or_default();
                let said = serde_json::from_str(&text)
                    .ok()
                    .and_then(|answer| complaint(&answer))
                    .unwrap_or(text);
                let retry =
                    matches!(status, 408 | 429 | 500..).then_some(retry_after.unwrap_or(wait));
                Ok(Some(Setback { cause: format!("HTTP {status}, {said}"), retry }))
            }
        }
    }
}

/// The length of a reply is never left open, as the cost limit rests on it.
fn without(body: &Value, refused: &[&str]) -> Value {
    let kept = |(field, value): (&String, &Value)| match field.as_str() {
        "max_tokens" if refused.contains(&"max_tokens") => {
            Some(("max_completion_tokens".to_owned(), value.clone()))
        }
        field => (!refused.contains(&field)).then(|| (field.to_owned(), value.clone())),
    };
    body.as_object().into_iter().flatten().filter_map(kept).collect()
}

fn complaint(answer: &Value) -> Option<String> {
    let error = answer.get("error").filter(|error| !error.is_null())?;
    Some(error["message"].as_str().map_or_else(|| error.to_string(), String::from))
}

/// Reads a stream of events, or one JSON object.
fn read_answer(body: impl Read, mut take: impl FnMut(Value)) -> std::result::Result<(), String> {
    let mut pass = |text: &str| {
        let part: Value =
            serde_json::from_str(text).map_err(|_| "its answer is not JSON".to_owned())?;
        let is_last = part["choices"][0]["finish_reason"].is_string();
        complaint(&part).map_or_else(
            || {
                take(part);
                Ok(is_last)
            },
            Err,
        )
    };
    let (mut whole, mut is_stream, mut has_ended) = (String::new(), false, false);
    for line in BufReader::new(body.take(MAX_ANSWER_BYTES)).lines() {
        let line = line.map_err(|cause| format!("its answer broke off ({cause})"))?;
        match line.strip_prefix("data:").map(str::trim) {
            Some("[DONE]") => has_ended = true,
            Some(event) => has_ended |= pass(event)?,
            None => whole += &line,
        }
        is_stream |= line.starts_with("data:");
    }
    match is_stream {
        true if has_ended => Ok(()),
        true => Err("its answer broke off".into()),
        false => pass(&whole).map(drop),
    }
}
