//! Results as JSON.

use serde_json::{Value, json};

use crate::{Label, Recalled, Reply, WriteBack};

/// A number with `places` decimals.
pub fn rounded(number: impl Into<f64>, places: i32) -> f64 {
    (number.into() * 10f64.powi(places)).round() / 10f64.powi(places)
}

pub fn reply_json(reply: &Reply) -> Value {
    json!({
        "text": reply.text,
        "recalled": recalled_json(&reply.recalled),
        "reading": reply.reading,
        "trade": reply.trade,
        "action": reply.action,
        "cues": reply.cues,
        "answer": reply.answer,
        "blocked": reply.blocked,
        "scripted": reply.scripted,
        "fell_back": reply.fell_back,
        "held": reply.held,
        "interrupted": reply.interrupted,
        "first_word_ms": reply.first_word.as_millis() as u64,
        "total_ms": reply.total.as_millis() as u64,
        "prompt_tokens": reply.prompt_tokens,
        "reused_tokens": reply.reused_tokens,
        "reply_tokens": reply.reply_tokens,
    })
}

pub fn written_json(written: &WriteBack) -> Value {
    json!({ "remembered": written.remembered, "discarded": written.discarded })
}

/// The id is the one that a memory was added with, or else its number.
pub fn recalled_json(recalled: &[Recalled]) -> Value {
    let entry = |Recalled { memory, similarity, score }: &Recalled| {
        json!({
            "id": memory.label.clone().unwrap_or(Label::Number(memory.id.0)),
            "text": memory.text,
            "score": rounded(*score, 4),
            "similarity": rounded(*similarity, 4),
            "rating": memory.rating,
        })
    };
    recalled.iter().map(entry).collect()
}
