//! Parts a model's answer from its thinking, as the text streams in.

use serde_json::Value;

/// What opens and closes a thought, where the server leaves it in the text.
const MARKS: [(&str, &str); 8] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
];
/// Where a server puts a thought that it has taken out of the text.
const FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "thinking"];

/// One attempt's answer.
#[derive(Default)]
pub struct Answer {
    /// What is known to be outside any marks, and has not been taken.
    text: String,
    /// What may yet turn out to be a mark.
    unread: String,
    /// The mark that will end the thought under way.
    closing: Option<&'static str>,
    /// Blank space after a thought is no part of the answer.
    follows_thought: bool,
    pub taken: usize,
    pub has_thought: bool,
    /// Some templates open the thought themselves, so that only its end is marked.
    pub began_in_thought: bool,
    /// Thinking has been told from the answer, so the rest of the text is the answer.
    pub is_parted: bool,
    /// It ran out of tokens.
    pub is_cut: bool,
    /// Why the endpoint would not answer.
    pub refusal: String,
}

fn has_words(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.trim().is_empty())
}

impl Answer {
    /// Takes in an event of a stream, or a whole response.
    pub fn read(&mut self, part: &Value) {
        let choice = &part["choices"][0];
        let said = choice.get("delta").unwrap_or(&choice["message"]);
        let blocks = said["content"].as_array().map_or(&[][..], Vec::as_slice);
        let hidden = &part["usage"]["completion_tokens_details"]["reasoning_tokens"];
        if FIELDS.iter().any(|field| has_words(&said[field]))
            || blocks.iter().any(|block| block["type"] == "thinking")
            || hidden.as_u64() > Some(0)
        {
            (self.has_thought, self.is_parted) = (true, true);
        }
        let texts = blocks.iter().filter(|block| block["type"] == "text");
        let texts = texts.map(|block| &block["text"]).chain([&said["content"]]);
        self.unread.extend(texts.filter_map(Value::as_str));
        self.sift();
        self.refusal += said["refusal"].as_str().unwrap_or_default();
        match choice["finish_reason"].as_str() {
            Some("length") => self.is_cut = true,
            Some("content_filter") => self.refusal += " its content filter stopped it",
            _ => {}
        }
    }

    fn sift(&mut self) {
        let unread = std::mem::take(&mut self.unread);
        let mut rest = unread.as_str();
        while let Some(next) = rest.chars().next() {
            let awaited = self.closing;
            let marks = MARKS
                .into_iter()
                .flat_map(|(opening, closing)| [(opening, Some(closing)), (closing, None)]);
            let mut marks = marks.filter(|(mark, _)| awaited.is_none_or(|only| only == *mark));
            match marks.find(|(mark, _)| rest.starts_with(mark) || mark.starts_with(rest)) {
                Some((mark, _)) if rest.len() < mark.len() => break,
                Some((mark, closing)) => {
                    if awaited.is_none() && closing.is_none() {
                        self.has_thought |= self.taken > 0 || !self.text.trim().is_empty();
                        self.began_in_thought = true;
                        self.text.clear();
                    }
                    if self.taken == 0 && self.text.trim().is_empty() {
                        self.text.clear();
                        self.follows_thought = true;
                    }
                    (self.closing, self.is_parted, rest) = (closing, true, &rest[mark.len()..]);
                }
                None => {
                    if awaited.is_some() {
                        self.has_thought |= !next.is_whitespace();
                    } else if !(self.follows_thought && next.is_whitespace()) {
                        self.follows_thought = false;
                        self.text.push(next);
                    }
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        self.unread = rest.into();
    }

    pub fn is_empty(&self) -> bool {
        self.taken == 0 && self.text.is_empty()
    }

    /// The text that has come since the last time, while the whole is within `most` bytes.
    pub fn take(&mut self, most: usize) -> String {
        let mut text = std::mem::take(&mut self.text);
        let left = most.saturating_sub(self.taken);
        self.taken += text.len();
        text.truncate(text.floor_char_boundary(left));
        text
    }
}
