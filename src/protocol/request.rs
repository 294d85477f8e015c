//! Any work under way, as a series of JSON events that ends in `done` or `failed`.

use serde_json::{Value, json};

use super::reply_json;
use crate::{Error, Event, Pending, Result, Turn};

pub enum Request {
    Turn(Turn),
    Other(Box<dyn FnMut() -> Option<Value> + Send>),
}

pub fn failed(error: &Error) -> Value {
    json!({ "event": "failed", "error": { "kind": error.kind(), "message": error.to_string() } })
}

pub fn is_last(event: &Value) -> bool {
    event["event"] == "done" || event["event"] == "failed"
}

fn ended(result: Result<Value>) -> Value {
    result
        .map_or_else(|error| failed(&error), |result| json!({ "event": "done", "result": result }))
}

impl Request {
    pub fn of<T: Send + 'static>(mut pending: Pending<T>, form: fn(T) -> Value) -> Self {
        Self::Other(Box::new(move || pending.poll().map(|result| ended(result.map(form)))))
    }

    /// Loads the models, with an event whenever that has come further.
    #[cfg(feature = "ffi")]
    pub fn load(engine: &crate::Engine) -> Self {
        let (mut loading, latest, mut told) =
            (Self::of(engine.preload(), |()| Value::Null), engine.watch_progress(), None);
        let mut is_over = false;
        Self::Other(Box::new(move || {
            match latest().filter(|step| !is_over && told.as_ref() != Some(step)) {
                Some(step) => {
                    let crate::Progress { task, done, total } = told.insert(step);
                    Some(json!({ "event": "progress", "task": task, "done": done, "total": total }))
                }
                None => loading.poll().inspect(|_| is_over = true),
            }
        }))
    }

    pub fn poll(&mut self) -> Option<Value> {
        Some(match self {
            Self::Other(poll) => poll()?,
            Self::Turn(turn) => match turn.poll()? {
                Event::Text(text) => json!({ "event": "text", "text": text }),
                Event::Sentence(text) => json!({ "event": "sentence", "text": text }),
                Event::Proposal(trade) => json!({ "event": "proposal", "trade": trade }),
                Event::Trade(trade) => json!({ "event": "trade", "trade": trade }),
                Event::Action(action) => json!({ "event": "action", "action": action }),
                Event::Cue(cue) => json!({ "event": "cue", "cue": cue }),
                Event::Blocked(blocked) => json!({ "event": "blocked", "blocked": blocked }),
                Event::Done(reply) => ended(Ok(reply_json(&reply))),
                Event::Failed(error) => failed(&error),
            },
        })
    }

    pub fn turn(&self) -> Result<&Turn> {
        match self {
            Self::Turn(turn) => Ok(turn),
            Self::Other(_) => {
                Err(Error::input("this request is no turn; give one from `say` or `speak_first`"))
            }
        }
    }
}
