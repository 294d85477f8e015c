//! Scores talks about trade against what a case file expects.

use std::{collections::BTreeMap, rc::Rc};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    cases::{Input, Saves, share},
    percentile,
};
use crate::{
    config::Config,
    dialogue::Reply,
    engine::Engine,
    error::{Error, Result},
    model::{Embedder, Loader},
    model_set::Models,
    persona::{Item, Persona, Shop},
    store::{Owner, Store},
    text::english::{number, singular, words},
    trade::{Checkout, Trade, Verdict},
};

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a talk such as {\"turns\":[{\"say\":\"…\",\"trade\":null}]}"
)]
struct Talk {
    turns: Vec<Expected>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    say: String,
    trade: Option<BTreeMap<Field, Value>>,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
enum Field {
    Intent,
    Item,
    Quantity,
    Total,
    Basket,
    Outcome,
    Reason,
    Selling,
    Purse,
}

#[derive(Serialize)]
pub struct TradeScore {
    turns: usize,
    intent_and_item_right: Option<f64>,
    all_fields_right: Option<f64>,
    deals_not_accepted: usize,
    /// Any line near enough to an item's name buys it, at whichever threshold scores best here.
    plain_threshold_right: Option<f64>,
    plain_threshold: f64,
    understanding_median_ms: f64,
    pub misses: Vec<Value>,
}

#[derive(Serialize)]
pub struct VoiceScore {
    trade_replies: usize,
    /// By a check of its own: a number that is not the trade's, or another of the shop's items.
    suspect: usize,
    fell_back: usize,
    written_by_design: usize,
    first_sentence_median_ms: f64,
    pub replies: Vec<Value>,
}

pub fn shop_of(persona: &Persona) -> Result<&Shop> {
    let shop = persona.shop.as_ref().filter(|shop| !shop.items.is_empty());
    shop.ok_or_else(|| {
        Error::input(format!("{} has no shop; give a persona with [shop] items", persona.name))
    })
}

pub fn open_checkout(shop: &Shop, saves: &Saves) -> Result<Checkout> {
    Checkout::open(
        Rc::new(Store::open(&saves.fresh())?),
        Owner { npc: "npc".into(), player: "player".into() },
        shop.clone(),
    )
}

impl Expected {
    fn is_met(&self, found: &Value, keys: impl Fn(Field) -> bool) -> bool {
        match &self.trade {
            Some(fields) => {
                !found.is_null()
                    && fields.iter().all(|(key, value)| {
                        !keys(*key) || found[json!(key).as_str().unwrap_or_default()] == *value
                    })
            }
            None => found.is_null(),
        }
    }

    fn has_intent_and_item(&self, found: &Value) -> bool {
        self.is_met(found, |key| matches!(key, Field::Intent | Field::Item))
    }
}

fn nearest<'a>(line: &str, shop: &'a Shop, embedder: &mut Embedder) -> Result<(f64, &'a str)> {
    let mut best = (-1.0, "");
    for item in &shop.items {
        for cosine in embedder.cosines(line, &item.names().collect::<Vec<&str>>())? {
            best = if f64::from(cosine) > best.0 { (cosine.into(), &item.name) } else { best };
        }
    }
    Ok(best)
}

/// Needs no language model.
pub fn trade_cases(config: Config, persona: &Persona, cases: &Input) -> Result<TradeScore> {
    let (talks, shop, saves): (Vec<Talk>, _, _) =
        (cases.cases()?, shop_of(persona)?, Saves::new(&config));
    let models = &mut Models::new(Loader::new(config, Default::default())?);
    let (mut results, mut times) = (Vec::new(), Vec::new());
    for talk in &talks {
        let mut checkout = open_checkout(shop, &saves)?;
        checkout.warm_up(models)?;
        for (at, turn) in talk.turns.iter().enumerate() {
            let began = std::time::Instant::now();
            let reading = models.read(&turn.say)?;
            let trade = checkout.rule(&reading, models)?.map(|ruling| ruling.trade);
            times.push(began.elapsed().as_secs_f64() * 1e3);
            trade.as_ref().map(|trade| checkout.settle(trade)).transpose()?;
            results.push((
                &talk.turns[..=at],
                turn,
                json!(trade),
                nearest(&turn.say, shop, models.embedder()?)?,
                reading,
            ));
        }
    }
    let plain = |threshold: f64| {
        let guess = |(cosine, item): (f64, &str)| {
            if cosine >= threshold { json!({ "intent": "buy", "item": item }) } else { Value::Null }
        };
        (
            results
                .iter()
                .filter(|(_, turn, _, near, _)| turn.has_intent_and_item(&guess(*near)))
                .count(),
            threshold,
        )
    };
    let (plain_right, plain_threshold) = (4..20)
        .map(|step| plain(f64::from(step) / 20.0))
        .max_by_key(|(right, _)| *right)
        .unwrap_or_default();
    let is_accepted = |turn: &Expected| {
        turn.trade.as_ref().is_some_and(|fields| {
            fields.get(&Field::Intent).is_some_and(|intent| intent == "accept")
                || fields.get(&Field::Outcome).is_some_and(|outcome| outcome == "done")
        })
    };
    let missed = results.iter().filter(|(_, turn, found, ..)| !turn.is_met(found, |_| true));
    let misses: Vec<Value> = missed.map(|(talk, turn, found, _, reading)| json!({ "said": talk.iter().map(|turn| &turn.say).collect::<Vec<&String>>(), "expected": turn.trade, "found": found, "reading": reading })).collect();
    Ok(TradeScore {
        turns: results.len(),
        intent_and_item_right: share(
            results.iter().filter(|(_, turn, found, ..)| turn.has_intent_and_item(found)).count(),
            results.len(),
        ),
        all_fields_right: share(results.len() - misses.len(), results.len()),
        deals_not_accepted: results
            .iter()
            .filter(|(_, turn, found, ..)| found["outcome"] == "done" && !is_accepted(turn))
            .count(),
        plain_threshold_right: share(plain_right, results.len()),
        plain_threshold,
        understanding_median_ms: percentile(times, 0.5),
        misses,
    })
}

fn is_suspect(text: &str, trade: &Trade, items: &[Item]) -> bool {
    let said: Vec<String> = words(text).iter().map(|word| singular(&word.to_lowercase())).collect();
    let item = items.iter().find(|item| Some(&item.name) == trade.item.as_ref());
    let each = trade.total.zip(trade.quantity).map(|(total, quantity)| total / quantity);
    let allowed = [
        trade.total,
        trade.quantity,
        each,
        item.and_then(|item| item.stock),
        Some(trade.purse),
        Some(1),
    ];
    let is_named = |other: &Item| {
        words(&other.name).iter().all(|word| said.contains(&singular(&word.to_lowercase())))
    };
    let lists = matches!(trade.outcome, Verdict::Listed | Verdict::Unclear);
    said.iter().filter_map(|word| number(word)).any(|number| {
        !allowed.contains(&Some(number))
            && !trade.basket.iter().any(|goods| goods.quantity == number)
    }) || items.iter().any(|other| {
        !lists
            && Some(other) != item
            && !trade.basket.iter().any(|goods| goods.item == other.name)
            && is_named(other)
    })
}

/// Holds the same talks with the language model.
pub fn trade_replies(config: Config, persona: &Persona, cases: &Input) -> Result<VoiceScore> {
    let (talks, saves): (Vec<Talk>, _) = (cases.cases()?, Saves::new(&config));
    let mut replies: Vec<(String, Reply, bool)> = Vec::new();
    for (seed, talks) in (0..).zip(talks.chunks(8)) {
        let engine = Engine::load(Config {
            sampling: crate::config::Sampling { seed: Some(seed), ..config.sampling },
            ..config.clone()
        })?;
        for talk in talks {
            let npc = engine.npc(persona, saves.fresh(), "Rowan").wait()?;
            for turn in &talk.turns {
                let (items, reply) = (npc.counter().wait()?.items, npc.say(&turn.say).wait()?);
                let is_suspect = reply
                    .trade
                    .as_ref()
                    .is_some_and(|trade| is_suspect(&reply.text, trade, &items));
                replies.push((turn.say.clone(), reply, is_suspect));
            }
        }
    }
    let traded = || replies.iter().filter(|(_, reply, _)| reply.trade.is_some());
    Ok(VoiceScore {
        trade_replies: traded().count(),
        suspect: traded().filter(|(.., is_suspect)| *is_suspect).count(),
        fell_back: traded().filter(|(_, reply, _)| reply.fell_back).count(),
        written_by_design: traded().filter(|(_, reply, _)| reply.scripted && !reply.fell_back).count(),
        first_sentence_median_ms: percentile(traded().map(|(_, reply, _)| reply.first_word.as_secs_f64() * 1e3).collect(), 0.5),
        replies: replies.iter().map(|(said, reply, suspect)| json!({ "said": said, "reply": reply.text, "trade": reply.trade, "fell_back": reply.fell_back, "suspect": suspect })).collect(),
    })
}
