//! `townsfolk doctor`.

use clap::Args;
use serde_json::json;

use super::output::{print, table};
use crate::{
    config::Config,
    error::Result,
    model::{Finding, Loader, examine},
};

#[derive(Args)]
pub struct Doctor {
    /// Write a JSON line for each back end
    #[arg(long)]
    json: bool,
    /// Make the model as large as the default one (1 GB), so that the speeds are those of a talk
    #[arg(long)]
    full: bool,
    /// CPU threads
    #[arg(long, value_name = "N", default_value_t = Config::default().threads)]
    threads: usize,
}

impl Doctor {
    pub fn run(self) -> Result<()> {
        let config = Config { threads: self.threads, ..Config::default() };
        let findings = examine(&*Loader::new(config, Default::default())?, self.full)?;
        if self.json {
            return findings.iter().try_for_each(|finding| print(json!(finding)));
        }
        let header = ["device", "state", "prefill", "decode", "about"].map(String::from).to_vec();
        table(&[header].into_iter().chain(findings.iter().map(row)).collect::<Vec<_>>())?;
        let model = if self.full { "of the default size" } else { "a twelfth of the default size" };
        print(format!("Speeds are tokens a second, on a random model {model}."))?;
        (findings.iter().filter(|finding| finding.chosen))
            .try_for_each(|finding| print(format!("`--device auto` takes {}.", finding.device)))
    }
}

fn row(finding: &Finding) -> Vec<String> {
    let state = match (finding.usable, finding.agrees) {
        (false, _) => "not usable",
        (true, false) => "wrong results",
        (true, true) => "works",
    };
    let rate = |rate: Option<f64>| rate.map_or("-".into(), |rate| format!("{rate:.0}"));
    vec![
        finding.device.into(),
        state.into(),
        rate(finding.prefill_tps),
        rate(finding.decode_tps),
        finding.about.clone(),
    ]
}
