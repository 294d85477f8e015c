//! The methods of an NPC, called by name with JSON arguments.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Request, recalled_json, written_json};
use crate::{
    Counter, Deal, Error, Item, Memory, MemoryId, NewMemory, Npc, Result,
    memory::{Entry, exported, parse_time},
    text::one_line,
};

const DEFAULT_TOP: usize = 5;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    Say { line: String },
    SpeakFirst {},
    Observe { event: String },
    EndTalk {},
    Learn { transcript: String },
    SetScene { scene: Option<String> },
    Counter {},
    Ledger {},
    SetPurse { amount: u64 },
    SetGoods { goods: BTreeMap<String, u64> },
    SetItems { items: Vec<Ware> },
    AskBeforeDeals { ask: bool },
    State {},
    SetState { key: String, value: crate::Value },
    SetTime { time: String },
    Relationship {},
    Remember { memories: Vec<Entry> },
    Search { query: String, top: Option<usize> },
    Memories {},
    History {},
    Edit { number: MemoryId, text: Option<String>, rating: Option<u8> },
    Forget { number: MemoryId },
    ForgetPlayer {},
    Export {},
    Import { lines: String },
    Snapshot { slot: PathBuf },
    Restore { slot: PathBuf },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an item such as {\"name\":\"axe\",\"price\":25}")]
pub struct Ware {
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
    description: Option<String>,
    price: u64,
    floor: Option<u64>,
    pays: Option<u64>,
    stock: Option<u64>,
}

/// Godot and Lua write every number with a fraction.
fn make_whole(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) =
                number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15)
            {
                *value = (whole as i64).into();
            }
        }
        Value::Array(values) => values.iter_mut().for_each(make_whole),
        Value::Object(values) => values.values_mut().for_each(make_whole),
        _ => {}
    }
}

impl Call {
    /// Blank text is an empty object.
    pub fn arguments(text: &str) -> Result<Value> {
        let text = Some(text.trim_start_matches('\u{FEFF}')).filter(|text| !text.trim().is_empty());
        let parsed: Value = serde_json::from_str(text.unwrap_or("{}")).map_err(|cause| {
            Error::input(format!("this is not sound JSON ({cause}); give one object"))
        })?;
        let mut object = Some(parsed)
            .filter(Value::is_object)
            .ok_or_else(|| Error::input("give one JSON object, such as {\"line\":\"Hello.\"}"))?;
        make_whole(&mut object);
        Ok(object)
    }

    pub fn parse(method: &str, arguments: Value) -> Result<Self> {
        serde_json::from_value(json!({ method: arguments })).map_err(|cause| {
            let cause = cause
                .to_string()
                .replace("unknown variant", "unknown method")
                .replace(" field", " argument")
                .replace("u64", "a whole number from 0");
            Error::input(
                one_line(&format!("{method}: {cause}")).chars().take(600).collect::<String>(),
            )
        })
    }

    pub fn is_turn(&self) -> bool {
        matches!(self, Self::Say { .. } | Self::SpeakFirst {})
    }

    pub fn make(self, npc: &Npc) -> Result<Request> {
        let nothing = |pending| Request::of(pending, |()| Value::Null);
        let listed = |pending| {
            Request::of(pending, |memories: Vec<Memory>| memories.iter().map(exported).collect())
        };
        Ok(match self {
            Self::Say { line } => Request::Turn(npc.say(&line)),
            Self::SpeakFirst {} => Request::Turn(npc.speak_first()),
            Self::Observe { event } => nothing(npc.observe(&event)),
            Self::EndTalk {} => Request::of(npc.end_talk(), |written| written_json(&written)),
            Self::Learn { transcript } => {
                Request::of(npc.learn(&transcript), |written| written_json(&written))
            }
            Self::SetScene { scene } => {
                nothing(npc.set_scene(scene.as_deref().filter(|scene| !scene.is_empty())))
            }
            Self::Counter {} => Request::of(npc.counter(), counter_json),
            Self::Ledger {} => {
                Request::of(npc.ledger(), |deals| deals.iter().map(deal_json).collect())
            }
            Self::SetPurse { amount } => nothing(npc.set_purse(amount)),
            Self::SetGoods { goods } => nothing(npc.set_goods(goods)),
            Self::SetItems { items } => nothing(npc.set_items(items.into_iter().map(
                |Ware { name, aliases, description, price, floor, pays, stock }| Item {
                    description,
                    name,
                    aliases,
                    price,
                    floor,
                    pays,
                    stock,
                },
            ))),
            Self::AskBeforeDeals { ask } => nothing(npc.ask_before_deals(ask)),
            Self::State {} => Request::of(npc.state(), |state| json!(state)),
            Self::SetState { key, value } => nothing(npc.set_state(&key, value)),
            Self::SetTime { time } => nothing(npc.set_time(parse_time(&time)?)),
            Self::Relationship {} => Request::of(npc.relationship(), |found| json!(found)),
            Self::Remember { memories } => {
                let new: Vec<NewMemory> = memories
                    .iter()
                    .map(|entry| entry.memory(&NewMemory::new("")))
                    .collect::<Result<_>>()?;
                Request::of(npc.remember(new), |outcomes| json!(outcomes))
            }
            Self::Search { query, top } => {
                Request::of(npc.search(&query, top.unwrap_or(DEFAULT_TOP)), |found| {
                    recalled_json(&found)
                })
            }
            Self::Memories {} => listed(npc.memories()),
            Self::History {} => listed(npc.history()),
            Self::Edit { number, text, rating } => {
                Request::of(npc.edit(number, text.as_deref(), rating), |memory| exported(&memory))
            }
            Self::Forget { number } => Request::of(npc.forget(number), |memory| exported(&memory)),
            Self::ForgetPlayer {} => Request::of(npc.forget_player(), Value::from),
            Self::Export {} => Request::of(npc.export(), Value::from),
            Self::Import { lines } => Request::of(npc.import(&lines), Value::from),
            Self::Snapshot { slot } => nothing(npc.snapshot(slot)),
            Self::Restore { slot } => nothing(npc.restore(slot)),
        })
    }
}

fn counter_json(Counter { currency, items, purse, goods }: Counter) -> Value {
    json!({ "currency": currency, "items": items, "purse": purse, "goods": Value::from_iter(goods) })
}

fn deal_json(Deal { item, quantity, total, currency, selling, purse, time }: &Deal) -> Value {
    let time = jiff::Timestamp::try_from(*time).ok().map(|time| time.to_string());
    json!({ "item": item, "quantity": quantity, "total": total, "currency": currency, "selling": selling, "purse": purse, "time": time })
}
