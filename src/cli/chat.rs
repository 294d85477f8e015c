//! `townsfolk chat`, and its JSON form.

use clap::Args;
use serde_json::{Value, json};

use super::{
    input,
    options::{Roles, Who},
    output::{print, rounded, warn},
    repl,
};
use crate::{Config, ErrorKind, Label, Memory, Npc, Recalled, Reply, Result, Sampling, WriteBack};

/// The text of the reply to a line that was refused.
const NOT_HEARD: &str = "That is more than I can take in.";

#[derive(Args)]
pub struct Chat {
    #[command(flatten)]
    who: Who,
    /// Read a player line from each line of stdin, and write JSON events
    #[arg(long)]
    json: bool,
    /// Set the player's money first [default: as saved; a new player has 100]
    #[arg(long, value_name = "N")]
    purse: Option<u64>,
    /// Set what the player carries first, such as axe,dagger:3
    #[arg(long, value_name = "ITEM,…", value_delimiter = ',')]
    goods: Option<Vec<String>>,
    /// Set game state first; give it once for each key
    #[arg(long, value_name = "KEY=VALUE")]
    state: Vec<String>,
    /// The most memories recalled in a turn
    #[arg(long, value_name = "K", default_value_t = Config::default().recall)]
    recall: usize,
    /// Makes the replies repeatable
    #[arg(long, value_name = "N", help_heading = "Sampling")]
    seed: Option<u64>,
    /// 0 always takes the likeliest word; higher is more varied
    #[arg(long, value_name = "T", help_heading = "Sampling", default_value_t = Sampling::default().temperature)]
    temperature: f32,
    /// Draw only from the likeliest words, up to this share of the probability
    #[arg(long, value_name = "P", help_heading = "Sampling", default_value_t = Sampling::default().top_p)]
    top_p: f32,
    /// Above 1, words already in the reply become less likely
    #[arg(long, value_name = "R", help_heading = "Sampling", default_value_t = Sampling::default().repeat_penalty)]
    repeat_penalty: f32,
    /// The longest reply, in tokens
    #[arg(long, value_name = "N", help_heading = "Sampling", default_value_t = Sampling::default().max_tokens)]
    max_tokens: usize,
    #[command(flatten)]
    roles: Roles,
}

impl Chat {
    pub fn run(self) -> Result<()> {
        let Self { seed, temperature, top_p, repeat_penalty, max_tokens, recall, .. } = self;
        let sampling = Sampling { temperature, top_p, repeat_penalty, max_tokens, seed };
        let opened = self.who.open(Config { sampling, recall, ..self.roles.config() })?;
        self.purse.map(|purse| opened.npc.set_purse(purse).wait()).transpose()?;
        if let Some(goods) = &self.goods {
            let counted = |entry: &String| {
                let split = entry
                    .rsplit_once(':')
                    .and_then(|(name, count)| Some((name, count.trim().parse().ok()?)));
                split.map_or((entry.clone(), 1), |(name, count)| (name.to_owned(), count))
            };
            opened
                .npc
                .set_goods(goods.iter().filter(|entry| !entry.trim().is_empty()).map(counted))
                .wait()?;
        }
        self.state.iter().try_for_each(|setting| super::slash::set_state(&opened.npc, setting))?;
        opened.engine.preload().wait()?;
        if self.json { converse(&opened.npc) } else { repl::run(&opened) }
    }
}

fn converse(npc: &Npc) -> Result<()> {
    print(json!({ "event": "ready" }))?;
    for line in input::lines()? {
        match line.text().and_then(|text| npc.say(text).wait()) {
            Ok(reply) => print(reply_event(&reply))?,
            Err(error) if error.kind() == ErrorKind::Input => {
                warn(format!("refused: {error}"));
                let mut event = reply_event(&Reply { text: NOT_HEARD.into(), ..Reply::default() });
                event["error"] = error.to_string().into();
                print(event)?;
            }
            Err(error) => return Err(error),
        }
    }
    print(end_event(&npc.end_talk().wait()?))
}

fn reply_event(reply: &Reply) -> Value {
    json!({
        "event": "reply",
        "text": reply.text,
        "recalled": recalled_json(&reply.recalled),
        "trade": reply.trade, "action": reply.action, "cues": reply.cues, "answer": reply.answer, "scripted": reply.scripted, "fell_back": reply.fell_back, "held": reply.held,
        "first_word_ms": reply.first_word.as_millis() as u64,
        "total_ms": reply.total.as_millis() as u64,
        "prompt_tokens": reply.prompt_tokens,
        "reused_tokens": reply.reused_tokens,
        "reply_tokens": reply.reply_tokens,
    })
}

pub fn end_event(written: &WriteBack) -> Value {
    json!({ "event": "end", "remembered": written.remembered, "discarded": written.discarded })
}

/// The id that a memory was added with, or else its number.
pub fn shown_id(memory: &Memory) -> Label {
    memory.label.clone().unwrap_or(Label::Number(memory.id.0))
}

pub fn recalled_json(recalled: &[Recalled]) -> Value {
    let entry = |Recalled { memory, similarity, score }: &Recalled| json!({ "id": shown_id(memory), "text": memory.text, "score": rounded(*score, 4), "similarity": rounded(*similarity, 4), "rating": memory.rating });
    recalled.iter().map(entry).collect()
}
