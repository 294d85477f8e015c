//! Lays a talk out as a model expects it: by its chat template, in Dolly's instruction frame,
//! or as a script for a base model. Markup and people's text are kept apart throughout.

use minijinja::{Environment, ErrorKind, Value, context, syntax::SyntaxConfig};

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Voice {
    System,
    User,
    Assistant,
}

impl Voice {
    pub fn role(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub voice: Voice,
    pub text: String,
}

impl Message {
    pub fn new(voice: Voice, text: impl Into<String>) -> Self {
        Self { voice, text: text.into() }
    }
}

#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub messages: &'a [Message],
    /// The start of the assistant's next message, if the word is handed to it.
    pub opening: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    /// May hold control tokens.
    Markup(String),
    /// Never does, whatever it spells.
    Text(String),
}

pub enum Frame {
    Chat(Box<ChatTemplate>),
    Dolly,
    Script,
}

const DOLLY_OPENING: &str = "Below is an instruction that describes a task. \
    Write a response that appropriately completes the request.\n\n### Instruction:\n";
/// Stands on both sides of a message's number while the template runs.
const PLACEHOLDER: char = '\u{E000}';

impl Frame {
    pub fn pieces(&self, prompt: Prompt<'_>) -> Result<Vec<Piece>> {
        let lines =
            || prompt.messages.iter().map(|message| Piece::Text(format!("{}\n", message.text)));
        let mut pieces: Vec<Piece> = match self {
            Self::Chat(template) => template.pieces(prompt)?,
            Self::Dolly => {
                let response = prompt.opening.map(|_| Piece::Markup("\n### Response:\n".into()));
                [Piece::Markup(DOLLY_OPENING.into())]
                    .into_iter()
                    .chain(lines())
                    .chain(response)
                    .collect()
            }
            Self::Script => lines().collect(),
        };
        pieces.extend(
            prompt.opening.filter(|text| !text.is_empty()).map(|text| Piece::Text(text.into())),
        );
        Ok(pieces)
    }
}

pub struct ChatTemplate {
    environment: Environment<'static>,
    /// The template takes only user and assistant messages, turn about.
    alternating: bool,
    /// White space that it puts before the assistant's messages, but not when it asks for one.
    gap: String,
}

impl ChatTemplate {
    pub fn new(model: &str, source: &str, bos: &str, eos: &str) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::model(format!(
                "the chat template of {model} cannot be used ({cause}); correct it or choose another model"
            ))
        };
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        environment.set_syntax(syntax.map_err(|cause| unusable(&cause))?);
        environment.set_fuel(Some(5_000_000));
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function(
            "raise_exception",
            |message: String| -> std::result::Result<Value, minijinja::Error> {
                Err(minijinja::Error::new(ErrorKind::InvalidOperation, message))
            },
        );
        // Without a system message some templates name the day, and no two days would share a cache.
        environment.add_function("strftime_now", |_: String| "unknown");
        environment.add_global("bos_token", bos);
        environment.add_global("eos_token", eos);
        environment.add_global("enable_thinking", false);
        environment
            .add_template_owned("chat", source.to_owned())
            .map_err(|cause| unusable(&cause))?;

        let mut template = Self { environment, alternating: false, gap: String::new() };
        let voices = [Voice::System, Voice::Assistant, Voice::System, Voice::User];
        let messages = voices.map(|voice| Message::new(voice, "probe"));
        let probe = Prompt { messages: &messages, opening: Some("") };
        let shown = |pieces: Vec<Piece>| {
            pieces.iter().filter(|piece| matches!(piece, Piece::Text(_))).count()
        };
        template.alternating = template.pieces(probe).map(shown).ok() != Some(messages.len());
        template.pieces(probe).map_err(|cause| unusable(&cause))?;
        template.gap = template.find_gap().unwrap_or_default();
        Ok(template)
    }

    fn find_gap(&self) -> Option<String> {
        let messages =
            [Message::new(Voice::User, "probe"), Message::new(Voice::Assistant, "probe")];
        let asking = self.pieces(Prompt { messages: &messages[..1], opening: Some("") }).ok()?;
        let answered = self.pieces(Prompt { messages: &messages, opening: None }).ok()?;
        let (Piece::Markup(asking), Piece::Markup(answered)) = (asking.get(2)?, answered.get(2)?)
        else {
            return None;
        };
        answered.strip_prefix(asking.as_str()).filter(|gap| gap.trim().is_empty()).map(String::from)
    }

    fn pieces(&self, prompt: Prompt<'_>) -> Result<Vec<Piece>> {
        let merged = self.alternating.then(|| turn_about(prompt.messages));
        let messages = merged.as_deref().unwrap_or(prompt.messages);
        let stand_in = |(number, message): (usize, &Message)| {
            context! { role => message.voice.role(), content => format!("{PLACEHOLDER}{number}{PLACEHOLDER}") }
        };
        let stand_ins: Vec<Value> = messages.iter().enumerate().map(stand_in).collect();
        let values =
            context! { messages => stand_ins, add_generation_prompt => prompt.opening.is_some() };
        let rendered =
            self.environment.get_template("chat").and_then(|template| template.render(values));
        let mut rendered =
            rendered.map_err(|cause| Error::model(format!("the chat template failed: {cause}")))?;
        let piece = |(place, part): (usize, &str)| match part
            .parse()
            .ok()
            .and_then(|number: usize| messages.get(number))
        {
            Some(message) if place % 2 == 1 => Piece::Text(message.text.clone()),
            _ => Piece::Markup(part.into()),
        };
        if prompt.opening.is_some_and(|text| text.starts_with(|first: char| !first.is_whitespace()))
        {
            rendered += &self.gap;
        }
        Ok(rendered.split(PLACEHOLDER).enumerate().map(piece).collect())
    }
}

/// System messages become part of the user's.
fn turn_about(messages: &[Message]) -> Vec<Message> {
    let mut merged: Vec<Message> = Vec::new();
    for message in messages {
        let voice = if message.voice == Voice::Assistant { Voice::Assistant } else { Voice::User };
        match merged.last_mut() {
            Some(last) if last.voice == voice => last.text += &format!("\n\n{}", message.text),
            _ => merged.push(Message::new(voice, &message.text)),
        }
    }
    merged
}
