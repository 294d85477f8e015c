//! Where remote models are, and what they may cost.

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::Value;

use crate::{
    error::{Error, Result, within},
    files::{data_dir, read_text},
    text::{nearest, one_line},
};

const OPENAI: &str = "https://api.openai.com/v1";
const KEYS: [&str; 16] = [
    "client",
    "model",
    "model-key",
    "model-endpoint",
    "model-api-version",
    "model-costs",
    "model-prefill",
    "embeddings-client",
    "embeddings",
    "embeddings-key",
    "embeddings-endpoint",
    "embeddings-api-version",
    "embeddings-costs",
    "experiment-name",
    "cost-upperbound",
    "timeout",
];

/// A model behind an OpenAI-compatible or Azure endpoint.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// Such as `http://localhost:8000/v1`, or an Azure resource's address.
    pub url: String,
    /// The model's name there, or Azure's deployment.
    pub model: String,
    /// It is sent to `url` alone, and never printed, logged or saved.
    pub key: Option<String>,
    /// An API version, which makes it an Azure endpoint.
    pub azure_version: Option<String>,
    /// Dollars for a million tokens of prompt.
    pub input_price: f64,
    /// Dollars for a million tokens of reply.
    pub output_price: f64,
    /// Prices of 0 mean that calls cost nothing. Otherwise they mean that the cost is unknown.
    pub free: bool,
    /// The server continues an unfinished message, as vLLM and `llama-server` do. Otherwise the
    /// model is asked to begin with the engine's words.
    pub prefill: bool,
    /// The longest that one attempt may take.
    pub timeout: Duration,
}

impl Endpoint {
    /// With no key and no prices, and a minute for each attempt.
    pub fn new(url: impl Into<String>, model: impl Into<String>) -> Self {
        let (url, model, timeout) = (url.into(), model.into(), Duration::from_secs(60));
        Self {
            url,
            model,
            key: None,
            azure_version: None,
            input_price: 0.0,
            output_price: 0.0,
            free: false,
            prefill: false,
            timeout,
        }
    }

    pub(crate) fn is_priced(&self) -> bool {
        self.free || self.input_price > 0.0 || self.output_price > 0.0
    }

    /// The scheme and host alone, since the rest may hold a secret.
    pub(crate) fn host(&self) -> String {
        let (scheme, rest) = self.url.trim().split_once("://").unwrap_or_default();
        let authority = rest.split(['/', '?']).next().unwrap_or_default();
        format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
    }

    /// The address of `route`, also where `url` was copied with a route on it.
    pub(crate) fn address(&self, route: &str) -> String {
        let (base, query) = self.url.trim().split_once('?').unwrap_or((self.url.trim(), ""));
        let base = base
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions")
            .trim_end_matches("/embeddings");
        match &self.azure_version {
            Some(version) => {
                let resource =
                    base.split("/openai/").next().unwrap_or(base).trim_end_matches("/openai");
                format!(
                    "{resource}/openai/deployments/{}/{route}?api-version={version}",
                    self.model
                )
            }
            None => {
                let version = if base.matches('/').count() == 2 { "/v1" } else { "" };
                format!("{base}{version}/{route}{}{query}", if query.is_empty() { "" } else { "?" })
            }
        }
    }

    fn check(&self) -> Result<()> {
        if !["http://", "https://"].iter().any(|scheme| self.url.trim().starts_with(scheme)) {
            return Err(Error::input(format!(
                "the endpoint of {} is no address; write it as https://host/v1",
                one_line(&self.model)
            )));
        }
        if self.key.iter().any(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::input(format!(
                "the key for {} has a space or an odd character in it; copy it again",
                self.host()
            )));
        }
        within("the input price", self.input_price, 0.0..=1e6)?;
        within("the output price", self.output_price, 0.0..=1e6)?;
        within("the time-out in seconds", self.timeout.as_secs_f64(), 0.001..=3600.0)
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Endpoint")
            .field("host", &self.host())
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}

/// Remote models to use in place of local ones. They need the `remote` feature.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Endpoints {
    /// Takes the place of [`Config::model`](crate::Config::model).
    pub generation: Option<Endpoint>,
    /// Takes the place of [`Config::embedder`](crate::Config::embedder).
    pub embeddings: Option<Endpoint>,
    /// The name that calls are logged under.
    pub experiment: String,
    /// Dollars that the experiment may cost over all its runs. No call is made that could pass it.
    pub cost_limit: Option<f64>,
    /// The file that gets a JSON line for each call.
    pub cost_log: PathBuf,
}

impl Default for Endpoints {
    fn default() -> Self {
        Self {
            generation: None,
            embeddings: None,
            experiment: "default".into(),
            cost_limit: None,
            cost_log: data_dir().join("costs.jsonl"),
        }
    }
}

impl Endpoints {
    /// Reads an `openai_config.json`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (file, text) = (path.as_ref().display(), read_text(path.as_ref())?);
        let settings: Value = serde_json::from_str(&text).map_err(|cause| {
            Error::input(format!(
                "{file}:{}: this is not sound JSON ({cause}); correct it there",
                cause.line()
            ))
        })?;
        Self::from_json(&settings).map_err(|cause| Error::input(format!("{file}: {cause}")))
    }

    /// No error repeats a value, as a key may have been pasted into the wrong place.
    pub(crate) fn from_json(given: &Value) -> Result<Self> {
        let given = given
            .as_object()
            .ok_or_else(|| Error::input("the settings must be one JSON object"))?;
        let settings = Settings(
            given
                .iter()
                .map(|(key, value)| (key.trim().to_lowercase().replace('_', "-"), value.clone()))
                .collect(),
        );
        // Other programs add keys of their own, but a slip in the limit's name must not lift it.
        for key in settings
            .0
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys())
            .filter(|key| !KEYS.contains(&key.as_str()))
        {
            if let Some(near) =
                nearest(key, KEYS).filter(|near| strsim::damerau_levenshtein(key, near) <= 2)
            {
                return Err(Error::input(format!(
                    "`{}` is no setting; did you mean `{near}`?",
                    one_line(key)
                )));
            }
        }
        let endpoints = Self {
            generation: settings.endpoint("client", "model")?,
            embeddings: settings.endpoint("embeddings-client", "embeddings")?,
            experiment: settings.text("experiment-name")?.unwrap_or(Self::default().experiment),
            cost_limit: number("cost-upperbound", &settings.0["cost-upperbound"])?,
            ..Self::default()
        };
        if endpoints.all().next().is_none() {
            return Err(Error::input("it names no remote model; add `model` or `embeddings`"));
        }
        endpoints.check().map(|()| endpoints)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Endpoint> {
        self.generation.iter().chain(&self.embeddings)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.all().next().is_some() && !cfg!(feature = "remote") {
            return Err(Error::input(
                "this build has no remote models; build with `--features remote`",
            ));
        }
        within("the cost limit", self.cost_limit.unwrap_or(0.0), 0.0..=1e9)?;
        self.all().try_for_each(Endpoint::check)
    }
}

struct Settings(Value);

fn number(key: &str, value: &Value) -> Result<Option<f64>> {
    let read =
        value.as_f64().or_else(|| value.as_str()?.trim().trim_start_matches('$').parse().ok());
    if read.is_none() && !value.is_null() {
        return Err(Error::input(format!("`{key}` is no number; write it as 0.5")));
    }
    Ok(read)
}

impl Settings {
    fn text(&self, key: &str) -> Result<Option<String>> {
        match &self.0[key] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
            _ => Err(Error::input(format!("`{key}` is not text; put it in quotes"))),
        }
    }

    fn endpoint(&self, client: &str, role: &str) -> Result<Option<Endpoint>> {
        let Some(model) = self.text(role)? else { return Ok(None) };
        let part = |name: &str| self.text(&format!("{role}-{name}"));
        let needed = |name: &str| {
            part(name)?.ok_or_else(|| Error::input(format!("Azure needs `{role}-{name}`; add it")))
        };
        let (url, azure_version) = match self
            .text(client)?
            .or(self.text("client")?)
            .map(|client| client.to_lowercase())
            .as_deref()
        {
            Some("azure") => (needed("endpoint")?, Some(needed("api-version")?)),
            Some("openai") | None => (part("endpoint")?.unwrap_or(OPENAI.into()), None),
            Some("local") => return Ok(None),
            _ => {
                return Err(Error::input(format!(
                    "`{client}` must be \"openai\", \"azure\" or \"local\""
                )));
            }
        };
        let costs = &self.0[format!("{role}-costs")];
        if !costs.is_null() && costs.get("input").is_none() {
            return Err(Error::input(format!(
                "`{role}-costs` must be such as {{\"input\": 0.5, \"output\": 1.5}}"
            )));
        }
        let price = |side: &str| {
            number(&format!("{role}-costs.{side}"), &costs[side]).map(Option::unwrap_or_default)
        };
        let (input_price, output_price) = (price("input")?, price("output")?);
        let usual = Endpoint::new(url, model);
        let timeout = number("timeout", &self.0["timeout"])?
            .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default());
        Ok(Some(Endpoint {
            key: part("key")?,
            azure_version,
            input_price,
            output_price,
            free: !costs["input"].is_null() && input_price + output_price == 0.0,
            prefill: self.0[format!("{role}-prefill")] == true,
            timeout: timeout.unwrap_or(usual.timeout),
            ..usual
        }))
    }
}
