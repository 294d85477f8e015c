//! A causal model's tokenizer, with its frame and the tokens that end a turn.

use std::{fmt::Display, fs, path::Path};

use candle_core::quantized::{gguf_file, tokenizer::TokenizerFromGguf};
use serde_json::Value;
use tokenizers::{
    AddedToken, Tokenizer,
    pre_tokenizers::{byte_level::ByteLevel, digits::Digits, sequence::Sequence},
};

use super::frame::{ChatTemplate, Frame, Piece, Prompt};
use crate::{
    error::{Error, Result},
    model::{fetch::Source, weights::Gguf},
};

/// SmolLM3's own template puts today's date before the persona, and drops later system messages.
const SMOLLM3_TEMPLATE: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n\
    {% if message.role == 'assistant' %}<think>\n\n</think>\n{% endif %}{{ message.content }}<|im_end|>\n{% endfor %}\
    {% if add_generation_prompt %}<|im_start|>assistant\n<think>\n\n</think>\n{% endif %}";

pub struct Vocabulary {
    tokenizer: Tokenizer,
    frame: Frame,
    /// Control tokens and their ids, longest first.
    controls: Vec<(String, u32)>,
    /// What the tokenizer puts before every text.
    opening: Vec<u32>,
}

/// The tokenizer of a model folder, without the padding and truncation it may be saved with.
pub fn read_tokenizer(folder: &Path) -> Result<Tokenizer> {
    let path = folder.join("tokenizer.json");
    let bytes = fs::read(&path).map_err(|cause| {
        Error::model(format!(
            "cannot read {}: {cause}; save the model with a fast tokenizer",
            path.display()
        ))
    })?;
    let mut tokenizer =
        Tokenizer::from_bytes(bytes).map_err(|cause| Error::damaged(&path, cause))?;
    tokenizer.with_padding(None).with_truncation(None).map_err(failure)?;
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}

fn failure(cause: impl Display) -> Error {
    Error::model(format!("the tokenizer failed: {cause}"))
}

impl Vocabulary {
    pub fn from_folder(source: &Source) -> Result<Self> {
        let tokenizer = read_tokenizer(&source.path)?;
        let settings = source.optional_json("tokenizer_config.json")?;
        let token = |key: &str| {
            settings[key].as_str().or(settings[key]["content"].as_str()).unwrap_or_default()
        };
        let template = match &settings["chat_template"] {
            Value::Array(named) => named
                .iter()
                .find(|entry| entry["name"] == "default")
                .and_then(|entry| entry["template"].as_str()),
            single => single.as_str(),
        };
        let template = fs::read_to_string(source.path.join("chat_template.jinja"))
            .ok()
            .or(template.map(str::to_owned));
        let is_smollm3 = source.optional_json("config.json")?["model_type"] == "smollm3";
        let template = template.map(|own| if is_smollm3 { SMOLLM3_TEMPLATE.into() } else { own });
        let chat = template.map(|text| {
            ChatTemplate::new(&source.name, &text, token("bos_token"), token("eos_token"))
        });
        Self::new(tokenizer, chat.transpose()?)
    }

    pub fn from_gguf(gguf: &mut Gguf) -> Result<Self> {
        let name = gguf.path.display().to_string();
        let kind = gguf.text("tokenizer.ggml.model").unwrap_or("missing").to_owned();
        let splitting = gguf.text("tokenizer.ggml.pre").unwrap_or("default").to_owned();
        let known = ["default", "gpt-2", "smollm", "qwen2", "llama-bpe", "llama3", "llama-v3"];
        if kind != "gpt2" || !known.contains(&splitting.as_str()) {
            return Err(Error::model(format!(
                "the tokenizer of {name} ({kind}, {splitting}) is not supported in GGUF; give the model's folder or hub id"
            )));
        }
        if splitting.starts_with("llama") {
            // candle knows this way of splitting under one of its names only.
            gguf.content
                .metadata
                .insert("tokenizer.ggml.pre".into(), gguf_file::Value::String("llama3".into()));
            gguf.content
                .metadata
                .insert("tokenizer.ggml.ignore_merges".into(), gguf_file::Value::Bool(true));
        }
        let mut tokenizer = Tokenizer::from_gguf(&gguf.content)
            .map_err(|cause| Error::damaged(&gguf.path, cause))?;
        let bytes = ByteLevel::new(false, true, true);
        match splitting.as_str() {
            "smollm" => tokenizer.with_pre_tokenizer(Some(Sequence::new(vec![
                Digits::new(true).into(),
                bytes.into(),
            ]))),
            "default" | "gpt-2" => tokenizer.with_pre_tokenizer(Some(bytes)),
            _ => &mut tokenizer,
        };
        let token = |role: &str| {
            let id = gguf.number(&format!("tokenizer.ggml.{role}_token_id"))?.as_u64()?;
            tokenizer.id_to_token(id as u32)
        };
        let (bos, eos) = (token("bos").unwrap_or_default(), token("eos").unwrap_or_default());
        let chat = gguf
            .text("tokenizer.chat_template")
            .map(|text| ChatTemplate::new(&name, text, &bos, &eos));
        Self::new(tokenizer, chat.transpose()?)
    }

    pub fn new(mut tokenizer: Tokenizer, chat: Option<ChatTemplate>) -> Result<Self> {
        // Some models leave markers such as `<think>` unflagged, where a player could type them.
        let is_control =
            |token: &AddedToken| token.special || token.content.starts_with(['<', '#', '[']);
        let added =
            tokenizer.get_added_tokens_decoder().into_iter().filter(|(_, token)| is_control(token));
        let mut controls: Vec<(String, u32)> =
            added.map(|(id, token)| (token.content, id)).collect();
        controls.sort_by_key(|(text, id)| (std::cmp::Reverse(text.len()), *id));
        tokenizer
            .add_special_tokens(controls.iter().map(|(text, _)| AddedToken::from(text, true)))
            .map_err(failure)?;
        tokenizer.set_encode_special_tokens(true);
        let frame = match chat {
            Some(template) => Frame::Chat(Box::new(template)),
            None if tokenizer.token_to_id("### End").is_some() => Frame::Dolly,
            None => Frame::Script,
        };
        let opening = match frame {
            Frame::Chat(_) => Vec::new(),
            _ => tokenizer
                .encode_fast("", true)
                .map_err(failure)?
                .get_ids()
                .iter()
                .take(1)
                .copied()
                .collect(),
        };
        Ok(Self { tokenizer, frame, controls, opening })
    }

    pub fn is_control(&self, token: u32) -> bool {
        self.controls.iter().any(|&(_, id)| id == token)
    }

    pub fn control_tokens(&self) -> impl Iterator<Item = u32> {
        self.controls.iter().map(|&(_, id)| id)
    }

    /// Whether a turn is one line of a script, and not closed by a control token.
    pub fn is_script(&self) -> bool {
        !matches!(self.frame, Frame::Chat(_))
    }

    /// Tokens for text, none of them a control token.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(failure)?.get_ids().to_vec())
    }

    pub fn encode_prompt(&self, prompt: Prompt<'_>) -> Result<Vec<u32>> {
        let (mut tokens, mut run) = (self.opening.clone(), String::new());
        for piece in self.frame.pieces(prompt)? {
            let mut markup = match &piece {
                Piece::Markup(markup) => markup.as_str(),
                Piece::Text(text) => {
                    run.push_str(text);
                    continue;
                }
            };
            while let Some(next) = markup.chars().next() {
                if let Some((control, id)) =
                    self.controls.iter().find(|(control, _)| markup.starts_with(control))
                {
                    tokens.extend(self.encode(&std::mem::take(&mut run))?);
                    tokens.push(*id);
                    markup = &markup[control.len()..];
                } else {
                    run.push(next);
                    markup = &markup[next.len_utf8()..];
                }
            }
        }
        tokens.extend(self.encode(&run)?);
        Ok(tokens)
    }

    /// Text for tokens, less a last character whose bytes have not all come.
    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        Ok(self
            .tokenizer
            .decode(tokens, true)
            .map_err(failure)?
            .replace(char::REPLACEMENT_CHARACTER, ""))
    }
}
