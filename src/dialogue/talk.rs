//! What the model sees of a talk. It only grows at its end, so the cache of it stays good.

use std::cmp::Reverse;

use super::{acquaintance::is_name_fact, prompts};
use crate::{
    Memory, MemoryId, Origin, Persona, Result,
    model::{LanguageModel, Message, Prompt, Voice},
};

/// The most memories of each kind, the persona's and the player's, at the head of the prompt.
const HEAD_MEMORIES: usize = 8;
/// Each kind may take one part in this many of the context.
const HEAD_SHARE: usize = 8;
/// A longer memory is cut short in a prompt.
const PROMPT_MEMORY_CHARS: usize = 400;

#[derive(Clone)]
pub struct Exchange {
    /// The memories put beside the line.
    pub notes: Vec<Memory>,
    pub line: String,
    /// Empty if it was stopped before its first word.
    pub reply: String,
}

#[derive(Default)]
pub struct Talk {
    head: Vec<Message>,
    in_head: Vec<MemoryId>,
    pub exchanges: Vec<Exchange>,
}

fn abridged(memory: &Memory) -> String {
    memory.text.chars().take(PROMPT_MEMORY_CHARS).collect()
}

impl Talk {
    pub fn has_head(&self) -> bool {
        !self.head.is_empty()
    }

    /// Writes the head anew: the persona, and the highest-rated memories of each kind.
    pub fn set_head(
        &mut self,
        persona: &Persona,
        player: Option<&str>,
        mut memories: Vec<Memory>,
        model: &LanguageModel,
    ) -> Result<()> {
        memories.retain(|memory| !is_name_fact(memory));
        // Of equals, the author's come in their order and the player's newest first.
        memories.sort_by_key(|memory| {
            (
                Reverse(memory.rating),
                if memory.origin == Origin::Persona { memory.id.0 } else { -memory.id.0 },
            )
        });
        self.in_head.clear();
        let mut choose = |authored: bool| -> Result<Vec<String>> {
            let (mut room, mut chosen) = (model.limits.context / HEAD_SHARE, Vec::new());
            for memory in memories
                .iter()
                .filter(|memory| (memory.origin == Origin::Persona) == authored)
                .take(HEAD_MEMORIES)
            {
                let text = abridged(memory);
                if let Some(left) = room.checked_sub(model.vocabulary.encode(&text)?.len()) {
                    room = left;
                    chosen.push(text);
                    self.in_head.push(memory.id);
                }
            }
            Ok(chosen)
        };
        self.head = vec![
            prompts::character(persona, &choose(true)?),
            prompts::company(player, &choose(false)?),
        ];
        self.head.extend(
            persona.greeting.iter().map(|greeting| Message::new(Voice::Assistant, greeting)),
        );
        Ok(())
    }

    pub fn head_only(&self) -> Self {
        Self { head: self.head.clone(), ..Self::default() }
    }

    /// Takes a forgotten memory out of the prompt.
    pub fn remove(&mut self, id: MemoryId) {
        self.head.clear();
        self.exchanges.iter_mut().for_each(|exchange| exchange.notes.retain(|note| note.id != id));
    }

    pub fn shows(&self, id: MemoryId) -> bool {
        self.in_head.contains(&id)
            || self.exchanges.iter().any(|exchange| exchange.notes.iter().any(|note| note.id == id))
    }

    /// What the NPC last said, be it the greeting.
    pub fn last_reply(&self) -> &str {
        let greeting = self
            .head
            .last()
            .filter(|message| message.voice == Voice::Assistant)
            .map(|message| &message.text);
        self.exchanges
            .iter()
            .rev()
            .map(|exchange| &exchange.reply)
            .find(|reply| !reply.is_empty())
            .or(greeting)
            .map_or("", String::as_str)
    }

    /// The talk so far, and with `next` the opening of the reply to it.
    pub fn tokens(
        &self,
        next: Option<&Exchange>,
        names: [&str; 2],
        model: &LanguageModel,
    ) -> Result<Vec<u32>> {
        let mut messages = self.head.clone();
        for Exchange { notes, line, reply } in self.exchanges.iter().chain(next) {
            if !notes.is_empty() {
                messages
                    .push(prompts::recalled(&notes.iter().map(abridged).collect::<Vec<String>>()));
            }
            messages.push(Message::new(Voice::User, line));
            messages.extend((!reply.is_empty()).then(|| Message::new(Voice::Assistant, reply)));
        }
        model.vocabulary.encode_prompt(Prompt {
            messages: &messages,
            user: names[0],
            assistant: names[1],
            open: next.is_some(),
        })
    }

    /// The tokens that every talk with this persona begins with.
    pub fn character_tokens(&self, model: &LanguageModel) -> Result<Vec<u32>> {
        model.vocabulary.encode_prompt(Prompt {
            messages: &self.head[..1],
            user: "",
            assistant: "",
            open: false,
        })
    }
}
