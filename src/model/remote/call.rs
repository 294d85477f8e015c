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
    dialect::{Dialect, THINKING_TOKENS},
    relay::{Part, Relay, reply_tokens},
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

pub struct Client {
    pub endpoint: Endpoint,
    pub meter: Arc<Meter>,
    transport: Transport,
    dialect: Mutex<Dialect>,
}

/// The answer comes through `parts`, which closes after the last.
pub struct Call {
    pub parts: Receiver<Result<Part>>,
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

enum Outcome {
    Done,
    /// The tokens went on thinking, or may have, and nothing was passed on.
    Unanswered,
    Rejected {
        status: u16,
        complaint: String,
        retry: Option<Duration>,
    },
    /// With how long to wait, if another attempt may help.
    Failed {
        cause: String,
        retry: Option<Duration>,
    },
}

impl Client {
    pub fn new(endpoint: &Endpoint, meter: Arc<Meter>) -> Self {
        Self {
            transport: Transport::new(endpoint),
            endpoint: endpoint.clone(),
            meter,
            dialect: Mutex::default(),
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

    pub fn fault(&self, cause: &str) -> Error {
        self.fault_with(cause, "check the endpoint, its key and the model's name")
    }

    /// An endpoint may quote the key back, so it is taken out of every message.
    fn fault_with(&self, cause: &str, cure: &str) -> Error {
        let Endpoint { model, key, .. } = &self.endpoint;
        let cause = key
            .iter()
            .filter(|key| !key.is_empty())
            .fold(cause.to_owned(), |cause, key| cause.replace(key, "[key]"));
        let cause: String = one_line(&cause).chars().take(MAX_FAULT_CHARS).collect();
        let host = self.endpoint.host();
        Error::new(ErrorKind::Remote, format!("{model} at {host} failed: {cause}; {cure}"))
    }

    fn persist(
        &self,
        route: &str,
        body: &Value,
        parts: &Sender<Result<Part>>,
        wanted: &Weak<()>,
    ) -> Result<()> {
        let known = locked(&self.dialect).clone();
        let (mut dialect, mut extra, mut attempt) = (known.clone(), known.thinking_tokens, 0);
        while wanted.strong_count() > 0 {
            let (sent, wait) = (dialect.request(body, extra), FIRST_WAIT * (1 << attempt));
            let mut relay = Relay::new(&sent, &dialect, extra, parts);
            let (cause, retry) = match self.attempt(route, &sent, &mut relay, wait)? {
                Outcome::Done => {
                    relay.teach(&mut dialect);
                    // Only what led to an answer is kept, as a complaint may have been misread.
                    if dialect != known {
                        *locked(&self.dialect) = dialect;
                    }
                    let refusal = relay.answer.refusal.trim();
                    if !refusal.is_empty() {
                        let cause = format!("it declined to answer ({refusal})");
                        tracing::warn!("{}", self.fault_with(&cause, "see its content rules"));
                    }
                    relay.finish();
                    break;
                }
                Outcome::Unanswered => {
                    extra = self.make_room(&mut dialect, &relay)?;
                    continue;
                }
                Outcome::Rejected { status, complaint, retry } => {
                    if dialect.concede(&sent, status, &complaint) {
                        continue;
                    }
                    (format!("HTTP {status}, {complaint}"), retry)
                }
                Outcome::Failed { cause, retry } => (cause, retry),
            };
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

    /// After an attempt with no answer: first thinking is switched off, and then it is given
    /// tokens. Returns how many the next attempt gets.
    fn make_room(&self, dialect: &mut Dialect, relay: &Relay<'_>) -> Result<u64> {
        const CURE: &str = "switch thinking off in its server, or choose another model";
        let Relay { answer, extra, .. } = relay;
        let was_curbed = std::mem::replace(&mut dialect.curbs_thinking, true);
        // Text that may be an unmarked thought has to be read to its end, to find out.
        if !was_curbed && answer.has_thought {
            return Ok(*extra);
        }
        if !answer.is_cut {
            return Err(self.fault_with("it thought, and then gave no answer", CURE));
        }
        let more = THINKING_TOKENS.into_iter().find(|tokens| tokens > extra).ok_or_else(|| {
            let cause = format!("it was given {extra} tokens to think in, and came to no answer");
            self.fault_with(&cause, CURE)
        })?;
        if answer.has_thought {
            dialect.allow_thinking(more);
        }
        Ok(more)
    }

    fn attempt(
        &self,
        route: &str,
        body: &Value,
        relay: &mut Relay<'_>,
        wait: Duration,
    ) -> Result<Outcome> {
        let (text, reply) = (body.to_string(), reply_tokens(body));
        let role = if reply.is_some() { "generation" } else { "embeddings" };
        // No token is shorter than a byte.
        let most = [text.len() as u64 + TEMPLATE_TOKENS, reply.unwrap_or(0)];
        let call = self.meter.reserve(role, &self.endpoint, most).map_err(|error| {
            let (model, extra) = (&self.endpoint.model, relay.extra);
            match extra {
                0 => error,
                _ => Error::new(
                    error.kind(),
                    format!("{model} may need {extra} tokens to think, but {error}"),
                ),
            }
        })?;
        match self.transport.post(&self.endpoint, route, &text) {
            Err(Failure { cause, was_sent }) => {
                if was_sent {
                    self.meter.settle(call, None)?
                } else {
                    self.meter.release(call)
                }
                Ok(Outcome::Failed { cause, retry: Some(wait) })
            }
            Ok(Response { status: 200..300, body, .. }) => {
                let (mut used, mut has_begun) = (None, false);
                let read = read_answer(body, |part| {
                    (used, has_begun) = (tokens_used(&part["usage"]).or(used), true);
                    relay.pass(part);
                });
                self.meter.settle(call, used.map(|used| (&self.endpoint, used)))?;
                Ok(match read {
                    Ok(()) if relay.is_answered() => Outcome::Done,
                    Ok(()) => Outcome::Unanswered,
                    Err(mut cause) => {
                        if relay.answer.has_thought && relay.answer.is_empty() {
                            cause += " while it was thinking";
                        }
                        Outcome::Failed { cause, retry: (!has_begun).then_some(wait) }
                    }
                })
            }
            Ok(Response { status, retry_after, body }) => {
                self.meter.release(call);
                let text = std::io::read_to_string(body.take(1 << 16)).unwrap_or_default();
                let complaint = serde_json::from_str(&text)
                    .ok()
                    .and_then(|answer| complaint(&answer))
                    .unwrap_or(text);
                let retry =
                    matches!(status, 408 | 429 | 500..).then_some(retry_after.unwrap_or(wait));
                Ok(Outcome::Rejected { status, complaint, retry })
            }
        }
    }
}

/// Some servers count thinking in the total alone.
fn tokens_used(usage: &Value) -> Option<[u64; 2]> {
    let input = usage["prompt_tokens"].as_u64()?;
    let [output, total] =
        ["completion_tokens", "total_tokens"].map(|name| usage[name].as_u64().unwrap_or(0));
    Some([input, output.max(total.saturating_sub(input))])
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
