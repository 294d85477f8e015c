//! A vocabulary with a token for each byte, for a model whose own tokenizer is not at hand.

use std::collections::HashMap;

use serde_json::json;
use tokenizers::{Tokenizer, pre_tokenizers::byte_level::ByteLevel};

use super::{Message, Vocabulary, Voice, frame::ChatTemplate};
use crate::error::{Error, Result};

const START: u32 = 256;
pub const END: u32 = 257;
pub const TOKENS: usize = 258;
pub const TEMPLATE: &str = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}\
    {% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

pub fn tokenizer() -> Result<Tokenizer> {
    let mut alphabet: Vec<char> = ByteLevel::alphabet().into_iter().collect();
    alphabet.sort_unstable();
    let vocab: HashMap<char, usize> = alphabet.into_iter().zip(0..).collect();
    let control = |id: u32, content: &str| json!({ "id": id, "content": content, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false });
    let bytes = json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false });
    let file = json!({
        "added_tokens": [control(START, "<|im_start|>"), control(END, "<|im_end|>")],
        "pre_tokenizer": bytes,
        "decoder": bytes,
        "model": { "type": "BPE", "vocab": vocab, "merges": [] },
    });
    Tokenizer::from_bytes(file.to_string()).map_err(|cause| Error::model(cause.to_string()))
}

pub fn vocabulary() -> Result<Vocabulary> {
    Vocabulary::new(tokenizer()?, Some(ChatTemplate::new("bytes", TEMPLATE, "", "")?))
}

/// The messages that `tokens` were made from, and the opening of the next. Plain text is one message.
pub fn messages(vocabulary: &Vocabulary, tokens: &[u32]) -> Result<(Vec<Message>, String)> {
    if tokens.first() != Some(&START) {
        return Ok((vec![Message::new(Voice::User, vocabulary.decode(tokens)?)], String::new()));
    }
    let mut messages = Vec::new();
    for part in tokens[1..].split(|&token| token == START) {
        let end = part.iter().position(|&token| token == END);
        let text = vocabulary.decode(&part[..end.unwrap_or(part.len())])?;
        let (role, text) = text.split_once('\n').unwrap_or_default();
        if end.is_none() {
            return Ok((messages, text.into()));
        }
        let voice =
            [Voice::System, Voice::Assistant].into_iter().find(|voice| voice.role() == role);
        messages.push(Message::new(voice.unwrap_or(Voice::User), text));
    }
    Ok((messages, String::new()))
}
