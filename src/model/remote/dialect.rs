//! What an endpoint has shown that it needs, and requests changed to suit.
//!
//! Strict servers refuse fields that they do not know, so none is sent until there is a reason.

use serde_json::{Value, json};

use super::messages::fold_system;

/// Fields that some endpoints refuse by name. The call is then made without them.
const OPTIONAL: [&str; 7] =
    ["stream_options", "temperature", "top_p", "seed", "max_tokens", "response_format", SWITCH];
/// How `llama-server` and vLLM switch thinking off.
const SWITCH: &str = "chat_template_kwargs";
/// How OpenAI and Ollama do, and its values from the least. No model takes them all.
const EFFORT: &str = "reasoning_effort";
const EFFORTS: [&str; 3] = ["none", "minimal", "low"];
const LOW: usize = 2;
/// Tokens for a model that cannot be kept from thinking: at first, and if those are too few.
pub const THINKING_TOKENS: [u64; 2] = [2048, 8192];

#[derive(Clone, Default, PartialEq)]
pub struct Dialect {
    refused: Vec<&'static str>,
    refuses_system: bool,
    /// The model is asked not to think.
    pub curbs_thinking: bool,
    /// A place in [`EFFORTS`], or past them once all are refused.
    effort: usize,
    /// Tokens for a model that thinks although it is asked not to.
    pub thinking_tokens: u64,
    /// Text has been seen not to begin inside a thought, so it can be shown as it comes.
    pub begins_plainly: bool,
}

impl Dialect {
    /// `body` as it is to be sent, with `extra` tokens for the reply.
    pub fn request(&self, body: &Value, extra: u64) -> Value {
        let mut fields = body.as_object().cloned().unwrap_or_default();
        // The length of a reply is never left open, as the cost limit rests on it.
        if let Some(tokens) = body["max_tokens"].as_u64() {
            let is_refused = self.refused.contains(&"max_tokens");
            let name = if is_refused { "max_completion_tokens" } else { "max_tokens" };
            fields.insert(name.into(), (tokens + extra).into());
        }
        if self.curbs_thinking {
            // Templates differ in the name, and ignore the one that is not theirs.
            let mut switch = json!({ "enable_thinking": false, "thinking": false });
            if self.effort == LOW {
                switch[EFFORT] = EFFORTS[LOW].into();
            }
            fields.insert(SWITCH.into(), switch);
            fields.extend(EFFORTS.get(self.effort).map(|effort| (EFFORT.into(), json!(effort))));
        }
        if self.refuses_system
            && let Some(Value::Array(messages)) = fields.get_mut("messages")
        {
            fold_system(messages);
        }
        fields.retain(|field, _| !self.refused.contains(&field.as_str()));
        fields.into()
    }

    /// Gives up whatever in `sent` the endpoint seems to object to. Says whether there was any.
    pub fn concede(&mut self, sent: &Value, status: u16, complaint: &str) -> bool {
        // `llama-server` reports a template's objection as a fault of its own.
        let is_objection = matches!(status, 400..500) && !matches!(status, 401 | 403 | 408 | 429);
        if !is_objection && status != 500 {
            return false;
        }
        let complaint = complaint.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let has = |field: &str| sent.get(field).is_some();
        let is_about_roles = names(&["role"])
            || (names(&["system", "developer"]) && names(&["instruction", "message", "prompt"]));
        if let Some(field) = OPTIONAL.into_iter().find(|field| has(field) && names(&[field])) {
            self.refused.push(field);
        } else if has("messages") && !self.curbs_thinking && names(&["thinking"]) {
            // `llama-server` will not continue a message while thinking is on.
            self.curbs_thinking = true;
        } else if has(EFFORT) && names(&["reasoning", "effort", "think"]) {
            self.effort += 1;
        } else if sent["messages"][0]["role"] == "system" && is_about_roles {
            self.refuses_system = true;
        } else if is_objection && has(SWITCH) {
            // Not every server names the field that it does not know.
            self.refused.push(SWITCH);
        } else if is_objection && has(EFFORT) {
            self.effort += 1;
        } else {
            return false;
        }
        true
    }

    /// A model that cannot stop thinking takes "none" for its usual effort, so "low" is less.
    pub fn allow_thinking(&mut self, tokens: u64) {
        self.thinking_tokens = tokens;
        if self.effort == 0 {
            self.effort = LOW;
        }
    }
}
