//! A causal model's tokenizer, with its frame and the tokens that end a turn.

use std::{collections::HashSet, fmt::Display, fs, mem, path::Path};

use serde_json::Value;
use tokenizers::{AddedToken, Tokenizer};

use super::{
    frame::{ChatTemplate, Frame, Piece, Prompt},
    gguf,
    sentencepiece::{self, Spacing},
};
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
    /// Longest first.
    controls: Vec<Control>,
    /// Gemma has thousands of controls, too many to try at every token and every letter.
    control_ids: HashSet<u32>,
    control_initials: HashSet<char>,
    /// What the tokenizer puts before every text.
    opening: Vec<u32>,
    /// For a SentencePiece vocabulary.
    spacing: Option<Spacing>,
}

struct Control {
    text: String,
    id: u32,
    /// White space after it is dropped.
    trims: bool,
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

    pub fn from_gguf(file: &mut Gguf) -> Result<Self> {
        let tokenizer = gguf::tokenizer(file)?;
        let [bos, eos] = ["bos", "eos"].map(|role| {
            gguf::token_id(file, role).and_then(|id| tokenizer.id_to_token(id)).unwrap_or_default()
        });
        let chat = file.text("tokenizer.chat_template").map(|own| {
            let text = if file.architecture() == "smollm3" { SMOLLM3_TEMPLATE } else { own };
            ChatTemplate::new(&file.path.display().to_string(), text, &bos, &eos)
        });
        Self::new(tokenizer, chat.transpose()?)
    }

    pub fn new(mut tokenizer: Tokenizer, chat: Option<ChatTemplate>) -> Result<Self> {
        let spacing = Spacing::take_from(&mut tokenizer).map_err(failure)?;
        // Some models leave markers such as `<think>` unflagged, where a player could type them.
        let is_control =
            |token: &AddedToken| token.special || token.content.starts_with(['<', '#', '[']);
        let added =
            tokenizer.get_added_tokens_decoder().into_iter().filter(|(_, token)| is_control(token));
        let mut controls: Vec<Control> = added
            .map(|(id, token)| Control { text: token.content, id, trims: token.rstrip })
            .collect();
        controls.sort_by_key(|control| (std::cmp::Reverse(control.text.len()), control.id));
        tokenizer
            .add_special_tokens(controls.iter().map(|own| AddedToken::from(&own.text, true)))
            .map_err(failure)?;
        tokenizer.set_encode_special_tokens(true);
        let frame = match chat {
            Some(template) => Frame::Chat(Box::new(template)),
            None if tokenizer.token_to_id("### End").is_some() => Frame::Dolly,
            None => Frame::Script,
        };
        let opening = match frame {
            // Some SentencePiece models' templates leave this token to the tokenizer.
            Frame::Chat(_) if spacing.is_none() => Vec::new(),
            _ => tokenizer
                .encode_fast("", true)
                .map_err(failure)?
                .get_ids()
                .iter()
                .take(1)
                .copied()
                .collect(),
        };
        let control_ids = controls.iter().map(|control| control.id).collect();
        let control_initials = controls.iter().filter_map(|own| own.text.chars().next()).collect();
        Ok(Self { tokenizer, frame, controls, control_ids, control_initials, opening, spacing })
    }

    pub fn is_control(&self, token: u32) -> bool {
        self.control_ids.contains(&token)
    }

    pub fn control_tokens(&self) -> impl Iterator<Item = u32> {
        self.controls.iter().map(|control| control.id)
    }

    /// Whether a turn is one line of a script, and not closed by a control token.
    pub fn is_script(&self) -> bool {
        !matches!(self.frame, Frame::Chat(_))
    }

    /// The token that the tokenizer's file spells so.
    pub fn id(&self, token: &str) -> Option<u32> {
        self.tokenizer.token_to_id(token)
    }

    /// Tokens for just this text, with no space added and no control token.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(failure)?.get_ids().to_vec())
    }

    /// Tokens for what stands between two control tokens.
    fn encode_run(&self, run: &str, after: Option<&Control>) -> Result<Vec<u32>> {
        let run = if after.is_some_and(|control| control.trims) { run.trim_start() } else { run };
        let lacks_space = self.spacing.is_some_and(|spacing| spacing.is_prefixed)
            && run.starts_with(|first| first != ' ');
        if lacks_space { self.encode(&format!(" {run}")) } else { self.encode(run) }
    }

    pub fn encode_prompt(&self, prompt: Prompt<'_>) -> Result<Vec<u32>> {
        let (mut tokens, mut run, mut last) = (Vec::new(), String::new(), None);
        for piece in self.frame.pieces(prompt)? {
            let mut markup = match &piece {
                Piece::Markup(markup) => markup.as_str(),
                Piece::Text(text) => {
                    run.push_str(text);
                    continue;
                }
            };
            while let Some(next) = markup.chars().next() {
                if self.control_initials.contains(&next)
                    && let Some(control) =
                        self.controls.iter().find(|control| markup.starts_with(&control.text))
                {
                    tokens.extend(self.encode_run(&mem::take(&mut run), last.replace(control))?);
                    tokens.push(control.id);
                    markup = &markup[control.text.len()..];
                } else {
                    run.push(next);
                    markup = &markup[next.len_utf8()..];
                }
            }
        }
        tokens.extend(self.encode_run(&run, last)?);
        Ok(if tokens.starts_with(&self.opening) {
            tokens
        } else {
            [&self.opening[..], &tokens].concat()
        })
    }

    /// Text for tokens, less a last character whose bytes have not all come.
    pub fn decode(&self, tokens: &[u32]) -> Result<String> {
        let text = if self.spacing.is_some() {
            let plain = tokens.iter().filter(|token| !self.is_control(**token));
            sentencepiece::decode(plain.filter_map(|token| self.tokenizer.id_to_token(*token)))
        } else {
            self.tokenizer.decode(tokens, true).map_err(failure)?
        };
        Ok(text.replace(char::REPLACEMENT_CHARACTER, ""))
    }
}
