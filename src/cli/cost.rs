//! `townsfolk cost`.

use std::{collections::BTreeMap, io::Write, path::PathBuf};

use clap::Args;
use minijinja::{context, value::Serde};
use serde::Serialize;
use serde_json::json;

use super::output::{print, table, warn};
use crate::{
    bench::render,
    config::Endpoints,
    error::{Error, Result},
    files::write_whole,
    model::remote::{Charge, read_log},
    text::nearest,
};

const BAR_WIDTH: f64 = 20.0;
/// The most points in a curve.
const POINTS: usize = 400;

#[derive(Args)]
pub struct Cost {
    /// The cost log [default: costs.jsonl in your data folder]
    log: Option<PathBuf>,
    /// Only this experiment
    #[arg(long, value_name = "NAME")]
    experiment: Option<String>,
    /// Also write a page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write JSON lines
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, Default)]
struct Total {
    experiment: String,
    role: String,
    model: String,
    calls: u64,
    estimated_calls: u64,
    input_tokens: u64,
    output_tokens: u64,
    /// Of the calls whose prices were known.
    dollars: f64,
    unpriced_calls: u64,
}

/// A sum, which is only the least that was spent if some of its calls had no prices.
fn shown(sign: &str, dollars: f64, unpriced_calls: u64) -> String {
    match unpriced_calls {
        0 => format!("{sign}{dollars:.4}"),
        _ if dollars > 0.0 => format!("{sign}{dollars:.4} + unknown"),
        _ => "unknown".into(),
    }
}

impl Total {
    fn cost(&self) -> String {
        shown("", self.dollars, self.unpriced_calls)
    }
}

fn totals(charges: &[Charge]) -> Vec<Total> {
    let mut totals = BTreeMap::new();
    for charge @ Charge { experiment, role, model, .. } in charges {
        let fresh = || Total {
            experiment: experiment.clone(),
            role: role.clone(),
            model: model.clone(),
            ..Total::default()
        };
        let total = totals.entry((experiment, role, model)).or_insert_with(fresh);
        total.calls += 1;
        total.estimated_calls += u64::from(charge.estimated);
        total.input_tokens = total.input_tokens.saturating_add(charge.input_tokens);
        total.output_tokens = total.output_tokens.saturating_add(charge.output_tokens);
        total.dollars += charge.dollars;
        total.unpriced_calls += u64::from(!charge.is_priced());
    }
    totals.into_values().collect()
}

/// For each experiment, dollars and tokens so far after each call, as points in a unit square.
fn curves(charges: &[Charge]) -> Vec<serde_json::Value> {
    let mut runs: BTreeMap<&str, Vec<&Charge>> = BTreeMap::new();
    charges.iter().for_each(|charge| runs.entry(&charge.experiment).or_default().push(charge));
    let curve = |calls: &[&Charge], amount: fn(&Charge) -> f64| {
        let (total, stride) =
            (calls.iter().map(|call| amount(call)).sum::<f64>(), calls.len().div_ceil(POINTS));
        let sums = calls
            .iter()
            .scan(0.0, |sum, call| Some(*sum + amount(call)).inspect(|next| *sum = *next));
        let points = (1..).zip(sums).filter(|(at, _)| at % stride == 0 || *at == calls.len());
        let point = |(at, sum): (usize, f64)| {
            format!(
                " {:.4},{:.4}",
                at as f64 / calls.len() as f64,
                1.0 - sum / total.max(f64::MIN_POSITIVE)
            )
        };
        json!({ "total": total, "points": format!("0,1{}", points.map(point).collect::<String>()) })
    };
    let describe = |(name, calls): (&str, Vec<&Charge>)| {
        json!({
            "name": name, "calls": calls.len(), "from": calls[0].time, "to": calls[calls.len() - 1].time,
            "unpriced_calls": calls.iter().filter(|call| !call.is_priced()).count(),
            "dollars": curve(&calls, |call| call.dollars),
            "tokens": curve(&calls, |call| call.input_tokens as f64 + call.output_tokens as f64),
        })
    };
    runs.into_iter().map(describe).collect()
}

impl Cost {
    pub fn run(self) -> Result<()> {
        let path = self.log.clone().unwrap_or(Endpoints::default().cost_log);
        let (mut charges, unread) = if self.log.is_none() && !path.exists() {
            Default::default()
        } else {
            read_log(&path)?
        };
        if let Some(first) = unread.first() {
            let fault = format!("{}:{first}: this is no logged call", path.display());
            if charges.is_empty() {
                return Err(Error::input(format!(
                    "{fault}; give the cost log as it was written, in UTF-8"
                )));
            }
            warn(format!("note: {fault}; lines left out: {}", unread.len()));
        }
        if let Some(wanted) = &self.experiment {
            let names = charges.iter().map(|charge| charge.experiment.as_str());
            let hint = nearest(wanted, names)
                .map(|near| format!("; did you mean {near}?"))
                .unwrap_or_default();
            charges.retain(|charge| charge.experiment == *wanted);
            if charges.is_empty() {
                return Err(Error::input(format!(
                    "{} has no experiment {wanted}{hint}",
                    path.display()
                )));
            }
        }
        let totals = totals(&charges);
        if let Some(file) = &self.html {
            let costs = Vec::from_iter(totals.iter().map(Total::cost));
            let page = render(
                include_str!("cost.html"),
                context! { totals => Serde(&totals), costs => Serde(&costs), experiments => Serde(curves(&charges)) },
            )?;
            write_whole(file, |out| out.write_all(page.as_bytes()))?;
        }
        if self.json {
            totals.iter().try_for_each(|total| print(json!(total)))
        } else {
            show(&totals)
        }
    }
}

fn show(totals: &[Total]) -> Result<()> {
    if totals.is_empty() {
        return print("No remote calls have been logged.");
    }
    let most = totals.iter().map(|total| total.dollars).fold(f64::MIN_POSITIVE, f64::max);
    let header = [
        "experiment",
        "role",
        "model",
        "calls",
        "estimated",
        "tokens in",
        "tokens out",
        "dollars",
        "",
    ];
    let row = |total: &Total| {
        let counts = [total.calls, total.estimated_calls, total.input_tokens, total.output_tokens];
        let money = [total.cost(), "█".repeat((BAR_WIDTH * total.dollars / most).ceil() as usize)];
        let names = [&total.experiment, &total.role, &total.model].map(String::clone);
        names.into_iter().chain(counts.map(|count| count.to_string())).chain(money).collect()
    };
    table(&Vec::from_iter(
        [header.map(String::from).to_vec()].into_iter().chain(totals.iter().map(row)),
    ))?;
    let unpriced = totals.iter().map(|total| total.unpriced_calls).sum();
    let dollars = totals.iter().map(|total| total.dollars).sum();
    print(format!("In all: {}", shown("$", dollars, unpriced)))?;
    if unpriced > 0 {
        print(format!("Calls with no prices: {unpriced}. Prices come from --openai-config."))?;
    }
    Ok(())
}
