//! The flags for remote models.

use std::path::PathBuf;

use clap::Args;

use crate::config::{Endpoint, Endpoints};

#[derive(Args)]
#[command(next_help_heading = "Remote models")]
pub struct Remote {
    /// Take endpoints, keys, prices and a cost limit from an openai_config.json
    #[arg(long, value_name = "FILE", value_parser = |file: &str| Endpoints::load(file))]
    openai_config: Option<Endpoints>,
    /// Ask this OpenAI-compatible endpoint for --model, with any key in TOWNSFOLK_MODEL_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    model_url: Option<String>,
    /// That server continues an unfinished message, as vLLM and llama-server do
    #[arg(long, requires = "model_url")]
    model_prefill: bool,
    /// Likewise for --embedder, with any key in TOWNSFOLK_EMBEDDER_KEY
    #[arg(long, value_name = "URL", requires = "embedder")]
    embedder_url: Option<String>,
    /// The dollars that the experiment may cost, at the file's prices
    #[arg(long, value_name = "DOLLARS", requires = "openai_config")]
    cost_limit: Option<f64>,
    /// The name that calls are logged and limited under
    #[arg(long, value_name = "NAME")]
    experiment: Option<String>,
    /// Where calls are logged [default: costs.jsonl in your data folder]
    #[arg(long, value_name = "FILE")]
    cost_log: Option<PathBuf>,
}

impl Remote {
    pub fn endpoints(&self, model: Option<&str>, embedder: Option<&str>) -> Endpoints {
        let file = self.openai_config.clone().unwrap_or_default();
        let given = |url: &Option<String>, name: Option<&str>, variable: &str| {
            let key = std::env::var(variable)
                .ok()
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty());
            Some(Endpoint {
                key,
                prefill: self.model_prefill,
                ..Endpoint::new(url.as_ref()?, name?)
            })
        };
        Endpoints {
            generation: given(&self.model_url, model, "TOWNSFOLK_MODEL_KEY").or(file.generation),
            embeddings: given(&self.embedder_url, embedder, "TOWNSFOLK_EMBEDDER_KEY")
                .or(file.embeddings),
            experiment: self.experiment.clone().unwrap_or(file.experiment),
            cost_limit: self.cost_limit.or(file.cost_limit),
            cost_log: self.cost_log.clone().unwrap_or(file.cost_log),
        }
    }
}
