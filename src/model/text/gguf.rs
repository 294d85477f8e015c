//! The tokenizer that a GGUF file describes.

use std::{collections::HashMap, mem};

use candle_core::quantized::{
    gguf_file::{Content, Value, VersionedMagic},
    tokenizer::TokenizerFromGguf,
};
use tokenizers::{
    SplitDelimiterBehavior, Tokenizer,
    pre_tokenizers::{
        byte_level::ByteLevel,
        digits::Digits,
        sequence::Sequence,
        split::{Split, SplitPattern},
    },
};

use super::sentencepiece::{self, Entry, Kind};
use crate::{
    error::{Error, Result},
    model::weights::Gguf,
};

/// How a byte-level tokenizer cuts a text into words.
enum Splitting {
    Gpt2,
    /// GPT-2's, with each digit alone.
    Digits,
    /// One that candle knows, by its name there.
    Named(&'static str),
    Pattern(String),
}

pub fn tokenizer(gguf: &mut Gguf) -> Result<Tokenizer> {
    let kind = gguf.text("tokenizer.ggml.model").unwrap_or("missing");
    let name = gguf.text("tokenizer.ggml.pre").unwrap_or("default");
    let built = match (kind, splitting(name)) {
        ("llama", _) => sentence_pieces(gguf),
        ("gpt2", Some((splitting, whole_words))) => byte_level(gguf, splitting, whole_words),
        _ => {
            return Err(Error::model(format!(
                "the tokenizer of {} ({kind}, {name}) is not supported in GGUF; give the model's folder or hub id",
                gguf.path.display()
            )));
        }
    };
    built.map_err(|cause| Error::damaged(&gguf.path, cause))
}

/// The id of the token that has a role such as `bos`.
pub fn token_id(gguf: &Gguf, role: &str) -> Option<u32> {
    gguf.integer(&format!("tokenizer.ggml.{role}_token_id"))?.try_into().ok()
}

/// With whether a word that is in the vocabulary is taken whole, whatever the merges would give.
fn splitting(name: &str) -> Option<(Splitting, bool)> {
    Some(match name {
        "default" | "gpt-2" => (Splitting::Gpt2, false),
        "smollm" | "refact" | "starcoder" => (Splitting::Digits, false),
        "qwen2" => (Splitting::Named("qwen2"), false),
        "llama-bpe" | "llama3" | "llama-v3" | "smaug-bpe" => (Splitting::Named("llama3"), true),
        "dbrx" => (Splitting::Named("llama3"), false),
        "tekken" => (by_case("", 1), true),
        "gpt-4o" => (by_case("(?i:'s|'t|'re|'ve|'m|'ll|'d)?", 3), false),
        _ => return None,
    })
}

/// A capital after a small letter begins a new word.
fn by_case(ending: &str, digits: usize) -> Splitting {
    let [upper, lower] = [r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"];
    let word = format!(r"[^\r\n\p{{L}}\p{{N}}]?(?:{upper}*{lower}+|{upper}+{lower}*){ending}");
    let rest = r" ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+";
    Splitting::Pattern(format!(r"{word}|\p{{N}}{{1,{digits}}}|{rest}"))
}

fn byte_level(
    gguf: &mut Gguf,
    splitting: Splitting,
    whole_words: bool,
) -> tokenizers::Result<Tokenizer> {
    if let Splitting::Named(name) = splitting {
        gguf.metadata.insert("tokenizer.ggml.pre".into(), Value::String(name.into()));
    }
    if whole_words {
        gguf.metadata.insert("tokenizer.ggml.ignore_merges".into(), Value::Bool(true));
    }
    let lent = Content {
        magic: VersionedMagic::GgufV3,
        metadata: mem::take(&mut gguf.metadata),
        tensor_infos: HashMap::new(),
        tensor_data_offset: 0,
    };
    let tokenizer = Tokenizer::from_gguf(&lent);
    gguf.metadata = lent.metadata;
    let mut tokenizer = tokenizer?;
    let bytes = |splits: bool| ByteLevel::new(false, true, splits).into();
    let steps = match splitting {
        Splitting::Named(_) => return Ok(tokenizer),
        Splitting::Gpt2 => vec![bytes(true)],
        Splitting::Digits => vec![Digits::new(true).into(), bytes(true)],
        Splitting::Pattern(pattern) => {
            let (pattern, kept) = (SplitPattern::Regex(pattern), SplitDelimiterBehavior::Isolated);
            vec![Split::new(pattern, kept, false)?.into(), bytes(false)]
        }
    };
    tokenizer.with_pre_tokenizer(Some(Sequence::new(steps)));
    Ok(tokenizer)
}

fn sentence_pieces(gguf: &Gguf) -> tokenizers::Result<Tokenizer> {
    let texts = gguf.list("tokenizer.ggml.tokens", |text| text.to_string().ok());
    let texts = texts.ok_or("it lists no tokens")?;
    let scores = gguf.list("tokenizer.ggml.scores", |score| score.to_f32().ok());
    let kinds = gguf.integers("tokenizer.ggml.token_type");
    let (scores, kinds) = scores
        .zip(kinds)
        .filter(|(scores, kinds)| scores.len() == texts.len() && kinds.len() == texts.len())
        .ok_or("its tokens do not each have a score and a type")?;
    let opening = token_id(gguf, "bos").unwrap_or(1);
    let markers = [Some(opening), token_id(gguf, "eos"), token_id(gguf, "eot")];
    let template = gguf.text("tokenizer.chat_template").unwrap_or_default();
    // Phi-3's markers swallow the line break after them, which GGUF has no way to say.
    let is_phi = gguf.architecture() == "phi3";
    let entry = |(id, text): (usize, &String)| {
        // Many files list the template's markers as plain words, which would end no turn.
        let is_marker = markers.contains(&Some(id as u32))
            || (text.len() > 2
                && text.starts_with('<')
                && text.ends_with('>')
                && template.contains(text));
        let kind = match kinds[id] {
            2 => Kind::Unknown,
            3 | 5 => Kind::Control,
            _ if is_marker => Kind::Control,
            4 => Kind::UserDefined,
            6 => Kind::Byte,
            _ => Kind::Normal,
        };
        let trims = is_phi && text.starts_with("<|") && text != "<|endoftext|>";
        Entry { text: text.clone(), score: scores[id], kind, trims }
    };
    let entries: Vec<Entry> = texts.into_iter().enumerate().map(entry).collect();
    let flag = |key: &str| gguf.flag(&format!("tokenizer.ggml.{key}")).unwrap_or(true);
    let opening = flag("add_bos_token").then_some(opening);
    sentencepiece::tokenizer(&entries, flag("add_space_prefix"), opening)
}
