//! Two runs side by side: who knew what and when, who came, relationships and tokens.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::{Environment, context, value::Serde};
use serde::Serialize;

use super::{record::Record, summary::Spread};
use crate::{
    error::{Error, ErrorKind, Result},
    town::{clock::Step, event::Event},
};

/// The plot's size, in the units of the page's SVG.
const PLOT: (f64, f64) = (560.0, 160.0);

/// One thing that is compared. A value is empty where that run has none.
#[derive(Serialize)]
pub struct Row {
    pub measure: &'static str,
    pub subject: String,
    pub person: String,
    pub values: [String; 2],
}

#[derive(Serialize)]
struct Chart {
    title: String,
    top: u64,
    /// The points of each run's line.
    lines: [String; 2],
}

pub struct Comparison<'a> {
    runs: [&'a Record; 2],
    until: Step,
    spreads: [Vec<Spread>; 2],
    pub rows: Vec<Row>,
}

impl<'a> Comparison<'a> {
    /// Up to the end of the shorter run.
    pub fn new(runs: [&'a Record; 2]) -> Self {
        let until = runs[0].state.step.min(runs[1].state.step);
        let spreads = runs.map(|run| run.spreads(until));
        let mut values: BTreeMap<(u8, String, &'static str, String), [String; 2]> = BTreeMap::new();
        for (side, run) in runs.iter().enumerate() {
            let mut put = |rank, measure, subject: &str, person: &str, value: String| {
                values.entry((rank, subject.into(), measure, person.into())).or_default()[side] =
                    value;
            };
            let tally = run.tallies(until).pop().unwrap_or_default().1;
            for (measure, value) in [
                ("conversations", tally.conversations),
                ("tokens", tally.tokens),
                ("model calls", tally.model_calls),
                ("fallbacks", tally.fallbacks),
            ] {
                put(0, measure, "", "", value.to_string());
            }
            for spread in &spreads[side] {
                put(1, "knowers", &spread.text, "", spread.knowers.len().to_string());
                if spread.is_gathering {
                    put(
                        1,
                        "guests",
                        &spread.text,
                        "",
                        spread.count(|knower| knower.came).to_string(),
                    );
                }
                for knower in &spread.knowers {
                    put(2, "knew", &spread.text, &knower.name, knower.time.clone());
                    if let Some(from) = &knower.from {
                        put(2, "told by", &spread.text, &knower.name, from.clone());
                    }
                    if let Some(going) =
                        knower.going.filter(|_| knower.from.is_some() || knower.came)
                    {
                        put(
                            2,
                            "came",
                            &spread.text,
                            &knower.name,
                            if knower.came {
                                "yes"
                            } else if going {
                                "accepted only"
                            } else {
                                "declined"
                            }
                            .into(),
                        );
                    }
                }
            }
            for ((agent, other), tie) in run.ties(until) {
                put(3, "affinity", run.name(other), run.name(agent), tie.affinity.to_string());
            }
        }
        let rows = values.into_iter().map(|((_, subject, measure, person), values)| Row {
            measure,
            subject,
            person,
            values,
        });
        Self { runs, until, spreads, rows: rows.collect() }
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        // A spreadsheet would take such a cell for a formula.
        let inert = |cell: &str| {
            if cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err() {
                format!("'{cell}")
            } else {
                cell.into()
            }
        };
        let mut out = csv::Writer::from_writer(Vec::new());
        let rows = self
            .rows
            .iter()
            .map(|row| [row.measure, &row.subject, &row.person, &row.values[0], &row.values[1]]);
        let mut all =
            [["measure", "subject", "person", "baseline", "changed"]].into_iter().chain(rows);
        all.try_for_each(|row| out.write_record(row.map(inert))).map_err(failed)?;
        out.into_inner().map_err(failed)
    }

    /// Lines that rise in steps, from each run's counts over time.
    fn chart(&self, title: String, series: [Vec<(Step, u64)>; 2]) -> Chart {
        let top = series.iter().flatten().map(|(_, value)| *value).max().unwrap_or(0).max(1);
        let x = |step: Step| f64::from(step) / f64::from(self.until.max(1)) * PLOT.0;
        let lines = series.map(|series| {
            let steps = series.iter().map(|(step, value)| {
                format!("H{:.1}V{:.1}", x(*step), PLOT.1 * (1.0 - *value as f64 / top as f64))
            });
            format!("M0 {}{}H{}", PLOT.1, steps.collect::<String>(), PLOT.0)
        });
        Chart { title, top, lines }
    }

    /// A page that needs nothing else. `change` says what differs between the runs.
    pub fn html(&self, change: &str) -> Result<String> {
        let texts: BTreeSet<&String> =
            self.spreads.iter().flatten().map(|spread| &spread.text).collect();
        let knowers = |text: &String, side: usize| {
            let knowers = self.spreads[side]
                .iter()
                .filter(|spread| spread.text == *text)
                .flat_map(|spread| &spread.knowers);
            knowers.map(|knower| knower.step).zip(1..).collect()
        };
        let mut charts: Vec<Chart> = texts
            .iter()
            .map(|text| {
                self.chart(format!("Who knew: {text}"), [knowers(text, 0), knowers(text, 1)])
            })
            .collect();
        let talks = self.runs.map(|run| {
            run.until(self.until)
                .iter()
                .filter(|(_, event)| matches!(event, Event::Talk { .. }))
                .map(|(step, _)| *step)
                .zip(1..)
                .collect()
        });
        charts.push(self.chart("Conversations".into(), talks));
        let tokens = self.runs.map(|run| {
            run.tallies(self.until).iter().map(|(step, tally)| (*step, tally.tokens)).collect()
        });
        charts.push(self.chart("Tokens".into(), tokens));
        let values = context! {
            change, town => self.runs[0].setting.name.clone(), from => self.runs[0].time(0), until => self.runs[0].time(self.until),
            charts => Serde(&charts), rows => Serde(&self.rows),
        };
        // The name's ending turns escaping on.
        Environment::new()
            .render_named_str("report.html", include_str!("report.html"), values)
            .map_err(failed)
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Internal, format!("the report could not be written: {cause}"))
}
