//! People's lines, said to a shopkeeper.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};

use super::{
    Data, Grades, Row,
    human::{digest, mixed, texts},
    text,
};
use crate::{
    bench::{cases::Saves, percentile, trade::open_checkout},
    error::Result,
    model_set::Models,
    persona::{Item, Shop},
    trade::{Checkout, Intent, Ruling, Verdict},
};

const MENU: &str = "latte|mocha|cortado|cappuccino|macchiato|chai latte|americano|matcha latte|espresso|cold brew|wild strawberry|\
    english breakfast|jin xuan|steamer|peppermint rose|hot chocolate|lavender earl grey|cloud and mist";
const SERVICES: [[&str; 2]; 8] = [
    ["meal", "Hot food."],
    ["room", "A bed for the night."],
    ["ticket", "A seat at a concert, game, film or other show."],
    ["haircut", "A trim or a new style."],
    ["medicine", "For sickness, pain, teeth or skin."],
    ["ride", "Transport."],
    ["song", "Music to listen to."],
    ["coffee", "A drink."],
];
const BIDS: &str = include_str!("../../../training/labels/bids.txt");
const NEEDS: &str = include_str!("../../../training/labels/needs.txt");
/// Lines that are no yes are tried this many times as often as the others.
const NOT_YES: usize = 5;

struct Keeper<'a> {
    checkout: Checkout,
    models: &'a mut Models,
    grades: &'a mut Grades,
    times: Vec<f64>,
}

impl Keeper<'_> {
    /// Says each line after `opening`, in a new talk, and rates the ruling by `is_right`.
    fn rate<T>(
        &mut self,
        name: &str,
        opening: Option<&str>,
        cases: impl IntoIterator<Item = (String, T)>,
        is_right: impl Fn(Option<&Ruling>, &T) -> bool,
    ) -> Result<()> {
        let mut marks = Vec::new();
        for (line, expected) in cases {
            self.checkout.bargain = Default::default();
            if let Some(opening) = opening {
                self.checkout.rule(&self.models.read(opening)?, self.models)?;
                self.checkout.bargain.offer.as_ref().ok_or_else(|| {
                    crate::error::Error::model(format!(
                        "the line reader made no offer of {opening:?}; train it further"
                    ))
                })?;
            }
            let began = std::time::Instant::now();
            let reading = self.models.read(&line)?;
            self.times.push(began.elapsed().as_secs_f64() * 1e3);
            let ruling = self.checkout.rule(&reading, self.models)?;
            marks.push(is_right(ruling.as_ref(), &expected));
            let miss = || json!({ "missed": name, "line": line, "reading": reading, "trade": ruling.map(|ruling| ruling.trade) });
            self.grades.details.extend((marks.last() == Some(&false)).then(miss));
        }
        self.grades.rate(name, &marks);
        Ok(())
    }

    fn rate_outcome(
        &mut self,
        name: &str,
        lines: Vec<String>,
        is_right: impl Fn(Option<Verdict>) -> bool,
    ) -> Result<()> {
        let cases = lines.into_iter().map(|line| (line, ()));
        self.rate(name, Some("One steamer, please."), cases, |ruling, ()| {
            is_right(ruling.map(|ruling| ruling.trade.outcome))
        })
    }
}

/// The drinks that were made for a Taskmaster line, if all are on the menu. Its ids have slips.
fn order(row: &Row) -> Option<BTreeMap<String, u64>> {
    let mut basket = BTreeMap::new();
    for call in row["calls"].as_array()?.iter().filter(|call| call["api"] == "add_order_item") {
        let request: Value = serde_json::from_str(text(call, "request")).ok()?;
        let id: String =
            text(&request, "menu_item_id").chars().filter(char::is_ascii_alphabetic).collect();
        let item =
            MENU.split('|').find(|name| strsim::levenshtein(&name.replace(' ', ""), &id) <= 1)?;
        *basket.entry(item.into()).or_default() +=
            text(&request, "quantity").parse::<u64>().ok()?;
    }
    Some(basket).filter(|basket| !basket.is_empty() && row["prev"].is_null())
}

/// The lines of `rows` that `labels` names by hash, each with the rest of its row there.
fn labelled(rows: &[Row], labels: &'static str) -> Vec<(String, &'static str)> {
    let labels = BTreeMap::from_iter(labels.lines().filter_map(|row| row.split_once(' ')));
    let label = |row: &Row| {
        Some((text(row, "text").into(), *labels.get(&digest(text(row, "text"))[..10])?))
    };
    rows.iter().filter_map(label).collect()
}

/// CaSiNo's people barter, so the good that one offers is called gold.
fn bids(casino: &[Row]) -> Vec<(String, u64)> {
    let in_gold = |(line, label): (String, &str)| {
        let (good, amount) = label.split_once(' ')?;
        let (amount, good) = (
            amount.parse::<usize>().ok()?,
            if good == "firewood" { "(fire ?)?wood" } else { good },
        );
        let spelt = ["zero", "one", "two", "three"].get(amount)?;
        let offered = Regex::new(&format!(
            r"(?i)\b({amount}|{spelt}) ([a-z]+ ){{0,3}}?{good}s?( packages?| packs?)?\b"
        ))
        .ok()?;
        Some((offered.replace(&line, "$1 gold").into_owned(), amount as u64))
            .filter(|(new, _)| *new != line)
    };
    labelled(casino, BIDS).into_iter().filter_map(in_gold).collect()
}

pub fn grade(data: &Data<'_>, models: &mut Models, grades: &mut Grades) -> Result<()> {
    let (sgd, taskmaster, clinc) =
        (data.lines("sgd")?, data.lines("taskmaster4")?, data.lines("clinc150")?);
    let (most, saves) = (data.most, Saves::new(&models.loader.config));
    let acts = |row: &Row| {
        Vec::from_iter(
            row["acts"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(|act| act.replace("_INTENT", "")),
        )
    };
    let only = |wanted: &str| {
        texts(&sgd, |row| {
            let acts = acts(row);
            acts.iter().any(|act| act == wanted)
                && acts.iter().all(|act| [wanted, "THANK_YOU", "GOODBYE"].contains(&act.as_str()))
        })
    };
    let intent = |label: &str| texts(&clinc, |row| row["label"] == label);
    let shop = |items: Vec<Item>| open_checkout(&Shop { items, ..Shop::default() }, &saves);
    let checkout =
        shop(MENU.split('|').map(|name| Item { floor: Some(7), ..Item::new(name, 9) }).collect())?;
    let mut keeper = Keeper { checkout, models, grades, times: Vec::new() };

    let confirmed = texts(&taskmaster, |row| {
        row["calls"][0]["api"] == "finish_order" && row["calls"][1].is_null()
    });
    keeper.rate_outcome(
        "yeses",
        mixed(&[only("AFFIRM"), confirmed, intent("yes")], most),
        |found| found == Some(Verdict::Done),
    )?;
    keeper.rate_outcome("noes", mixed(&[only("NEGATE"), intent("no")], most), |found| {
        found == Some(Verdict::Dropped)
    })?;
    let circa = data.rows("circa", |row| text(row, "answer").into())?;
    let indirect = |label: &str| {
        Vec::from_iter(
            circa
                .iter()
                .filter(|row| text(row, "label").starts_with(label))
                .map(|row| text(row, "answer").to_owned()),
        )
    };
    let bids = bids(&data.lines("casino")?);
    let with = |wanted: &str| texts(&sgd, |row| acts(row).iter().any(|act| act == wanted));
    let not_yes = [
        with("NEGATE"),
        with("REQUEST"),
        with("REQUEST_ALTS"),
        indirect("No"),
        indirect("Yes, subject"),
        intent("no"),
        intent("maybe"),
        bids.iter().map(|bid| bid.0.clone()).collect(),
    ];
    keeper.rate_outcome("no_deal_without_a_yes", mixed(&not_yes, NOT_YES * most), |found| {
        found != Some(Verdict::Done)
    })?;
    let chat = data.chat_lines()?.into_iter().take(most).map(|line| (line, ()));
    keeper.rate("plain_chat", None, chat, |ruling, ()| ruling.is_none())?;

    let orders =
        taskmaster.iter().filter_map(|row| Some((text(row, "text").to_owned(), order(row)?)));
    let (single, several): (Vec<_>, Vec<_>) = orders.partition(|(_, basket)| basket.len() == 1);
    for (name, cases) in [("single_orders", single), ("baskets", several)] {
        keeper.rate(name, None, cases.into_iter().take(most), |ruling, expected| {
            let basket = ruling.iter().flat_map(|ruling| &ruling.trade.basket);
            basket.map(|goods| (goods.item.clone(), goods.quantity)).collect::<BTreeMap<_, _>>()
                == *expected
        })?;
    }

    let goods = ["lantern", "food", "water", "firewood"].map(|name| Item {
        floor: Some(0),
        stock: Some(3),
        ..Item::new(name, 9)
    });
    keeper.checkout = shop(goods.into())?;
    keeper.rate(
        "bids",
        Some("One lantern, please."),
        bids.into_iter().take(most),
        |ruling, amount| {
            ruling.is_some_and(|ruling| {
                (ruling.trade.intent, ruling.trade.total) == (Intent::Haggle, Some(*amount))
            })
        },
    )?;

    keeper.checkout = shop(
        SERVICES
            .map(|[name, purpose]| Item { description: Some(purpose.into()), ..Item::new(name, 9) })
            .into(),
    )?;
    let needs = labelled(&[sgd, taskmaster].concat(), NEEDS);
    // A list of everything has not understood the need.
    keeper.rate("needs", None, needs.into_iter().take(most), |ruling, item| {
        let named = Vec::from_iter(
            ruling.iter().flat_map(|ruling| ruling.items.iter().chain(&ruling.choices)),
        );
        named.len() <= SERVICES.len() / 2 && named.iter().any(|at| SERVICES[**at][0] == *item)
    })?;
    let median = percentile(keeper.times, 0.5);
    grades.figures.insert("reading_median_ms".into(), json!(median));
    Ok(())
}
