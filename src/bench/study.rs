//! The threshold study: how well a cosine alone tells what a shop stocks, by how the stock is worded.

use serde::Serialize;

use super::{
    cases::{Input, Saves, WARES},
    percentile,
    trade::{open_checkout, shop_of},
};
use crate::{
    config::Config,
    error::Result,
    model::{Embedder, Loader},
    model_set::Models,
    persona::{Item, Persona, Shop},
    text::english::{listed, plural},
    trade::Checkout,
};

const ASKINGS: [&str; 5] = [
    "I want to buy the {}.",
    "I want to sell the {}.",
    "How much for the {}?",
    "Give me the {}.",
    "I want the {}.",
];
const NO_ITEM: [&str; 4] =
    ["Good morning.", "How is your family?", "Which way is the inn?", "I should be going."];
/// The cosine with an item's name from which other goods count as a near miss.
const NEAR: f32 = 0.4;
const KINDS: [&str; 4] = ["stocked", "near miss", "other goods", "no item"];
/// A suggested threshold stays this far above the nearest word for something else.
const MARGIN: f32 = 0.05;

#[derive(Serialize)]
pub struct Study {
    pub queries: usize,
    /// How many the engine's own reading calls stocked or not, as labelled.
    pub engine_right: usize,
    pub designs: Vec<Design>,
    suggested_threshold: f32,
    pub advice: String,
}

#[derive(Serialize)]
pub struct Design {
    pub design: &'static str,
    example: String,
    pub threshold: f64,
    pub right: f64,
    pub kinds: Vec<Spread>,
}

#[derive(Serialize)]
pub struct Spread {
    pub kind: &'static str,
    queries: usize,
    /// The least, the three quartiles and the greatest.
    pub quartiles: [f64; 5],
}

struct Query {
    text: String,
    item: Option<String>,
    is_stocked: bool,
}

/// Needs the columns `query` and `stocked`, and may have `item`.
fn read_queries(input: &Input) -> Result<Vec<Query>> {
    let is_skipped =
        |line: &&str| line.trim().is_empty() || line.to_lowercase().starts_with("sep=");
    let skipped = input.text.lines().take_while(is_skipped).count();
    let text = input.text.lines().skip(skipped).collect::<Vec<&str>>().join("\n");
    let header = text.lines().next().unwrap_or_default();
    let delimiter = [b',', b';', b'\t', b'|']
        .into_iter()
        .max_by_key(|mark| header.matches(char::from(*mark)).count())
        .unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .flexible(true)
        .from_reader(text.as_bytes());
    let header = reader.headers().map_err(|cause| input.fault(1, cause))?.clone();
    let column = |name: &str| header.iter().position(|title| title.eq_ignore_ascii_case(name));
    let needed = |name: &str| {
        column(name).ok_or_else(|| {
            input.fault(
                skipped + 1,
                format!("there is no column {name}; the first row must name query and stocked"),
            )
        })
    };
    let (query, stocked, item) = (needed("query")?, needed("stocked")?, column("item"));
    let mut queries = Vec::new();
    for row in reader.records() {
        let row = row.map_err(|cause| input.fault(1, cause))?;
        let cell = |column: usize| row.get(column).unwrap_or_default();
        if row.iter().all(str::is_empty) {
            continue;
        }
        if !listed("true false yes no 1 0", cell(stocked)) || cell(query).is_empty() {
            return Err(input.fault(
                skipped + row.position().map_or(1, |at| at.line() as usize),
                "a row needs a query, and true or false under stocked",
            ));
        }
        let item = item.map_or("goods", cell);
        queries.push(Query {
            text: cell(query).into(),
            item: (!item.is_empty() && !item.eq_ignore_ascii_case("no item")).then(|| item.into()),
            is_stocked: listed("true yes 1", cell(stocked)),
        });
    }
    if queries.is_empty() {
        Err(input.fault(2, "there is no query in this file; add one"))
    } else {
        Ok(queries)
    }
}

fn own_queries(shop: &Shop, others: &[&str]) -> Vec<Query> {
    let stocked = shop.items.iter().map(|item| (item.name.as_str(), true));
    let asked =
        stocked.chain(others.iter().map(|other| (*other, false))).flat_map(|(item, is_stocked)| {
            ASKINGS.map(|asking| Query {
                text: asking.replace("{}", item),
                item: Some(item.into()),
                is_stocked,
            })
        });
    asked
        .chain(NO_ITEM.map(|text| Query { text: text.into(), item: None, is_stocked: false }))
        .collect()
}

fn nearest(text: &str, memories: &[&str], embedder: &mut Embedder) -> Result<f32> {
    Ok(embedder.cosines(text, memories)?.into_iter().fold(-1.0, f32::max))
}

fn design(
    design: &'static str,
    memories: &[String],
    queries: &[Query],
    kinds: &[&'static str],
    embedder: &mut Embedder,
) -> Result<Design> {
    let memories: Vec<&str> = memories.iter().map(String::as_str).collect();
    let cosines: Vec<f64> = queries
        .iter()
        .map(|query| nearest(&query.text, &memories, embedder).map(f64::from))
        .collect::<Result<_>>()?;
    let right_at = |threshold: f64| {
        cosines
            .iter()
            .zip(queries)
            .filter(|(cosine, query)| (**cosine >= threshold) == query.is_stocked)
            .count()
    };
    let scores: Vec<(usize, f64)> = (0..=100)
        .map(|step| f64::from(step) / 100.0)
        .map(|threshold| (right_at(threshold), threshold))
        .collect();
    let best = scores.iter().map(|(right, _)| *right).max().unwrap_or(0);
    let spread = |kind: &'static str| {
        let own: Vec<f64> = cosines
            .iter()
            .zip(kinds)
            .filter(|(_, own)| **own == kind)
            .map(|(cosine, _)| *cosine)
            .collect();
        (!own.is_empty()).then(|| Spread {
            kind,
            queries: own.len(),
            quartiles: [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| percentile(own.clone(), share)),
        })
    };
    Ok(Design {
        design,
        example: memories[0].into(),
        threshold: percentile(
            scores
                .iter()
                .filter(|(right, _)| *right == best)
                .map(|(_, threshold)| *threshold)
                .collect(),
            0.5,
        ),
        right: best as f64 / queries.len() as f64,
        kinds: KINDS.into_iter().filter_map(spread).collect(),
    })
}

fn is_stocked(checkout: &mut Checkout, line: &str, models: &mut Models) -> Result<bool> {
    checkout.bargain = Default::default();
    Ok(checkout.rule(&models.read(line)?, models)?.is_some_and(|ruling| !ruling.items.is_empty()))
}

/// `sort` is one word for all of the shop's items, such as "weapon".
pub fn study(
    config: Config,
    persona: &Persona,
    queries: Option<&Input>,
    sort: &str,
) -> Result<Study> {
    let (shop, saves, given) =
        (shop_of(persona)?, Saves::new(&config), queries.map(read_queries).transpose()?);
    let models = &mut Models::new(Loader::new(config, Default::default())?);
    let names: Vec<&str> = shop.items.iter().flat_map(Item::names).collect();
    let others: Vec<&str> = WARES
        .split(' ')
        .filter(|ware| !names.iter().any(|name| name.to_lowercase().contains(ware)))
        .collect();
    let queries = given.unwrap_or_else(|| own_queries(shop, &others));
    let (mut kinds, mut engine_right, mut checkout) = (Vec::new(), 0, open_checkout(shop, &saves)?);
    for query in &queries {
        kinds.push(
            KINDS[match &query.item {
                _ if query.is_stocked => 0,
                Some(item) => 2 - usize::from(nearest(item, &names, models.embedder()?)? >= NEAR),
                None => 3,
            }],
        );
        engine_right +=
            usize::from(is_stocked(&mut checkout, &query.text, models)? == query.is_stocked);
    }
    let sold = |name: &str| format!("I sell {}.", plural(name));
    let wordings: [(&str, Vec<String>); 4] = [
        ("concrete, no verb", shop.items.iter().map(|item| item.name.clone()).collect()),
        ("concrete, with a verb", shop.items.iter().map(|item| sold(&item.name)).collect()),
        ("abstract, no verb", vec![sort.into()]),
        ("abstract, with a verb", vec![sold(sort)]),
    ];
    let designs = wordings
        .iter()
        .map(|(name, memories)| design(name, memories, &queries, &kinds, models.embedder()?))
        .collect::<Result<_>>()?;
    let mut rival = (0.0, "");
    for other in others.into_iter().chain(
        queries.iter().filter(|query| !query.is_stocked).filter_map(|query| query.item.as_deref()),
    ) {
        let cosine = nearest(other, &names, models.embedder()?)?;
        rival = if cosine > rival.0 { (cosine, other) } else { rival };
    }
    let suggested_threshold = (((rival.0 + MARGIN) * 100.0).ceil() / 100.0).min(1.0);
    let advice = format!(
        "Suggested for this shop and embedder: threshold = {suggested_threshold:.2} under [shop]. The nearest word for something else is \"{}\", at {:.2}; if that is one of your items, make it an alias and run this again.",
        rival.1, rival.0
    );
    Ok(Study { queries: queries.len(), engine_right, designs, suggested_threshold, advice })
}
