//! How an embedder's token states become one vector, going by its sentence-transformers files.

use serde_json::Value;

use super::fetch::{POOLING_FILE, Source};
use crate::error::{Error, Result};

/// Older configs have a flag `pooling_mode_…` for each mode.
const FLAGS: [(&str, &str); 6] = [
    ("cls_token", "cls"),
    ("max_tokens", "max"),
    ("mean_tokens", "mean"),
    ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
    ("weightedmean_tokens", "weightedmean"),
    ("lasttoken", "lasttoken"),
];

fn modes(config: &Value) -> Vec<String> {
    let name = |mode: &Value| mode.as_str().map_or_else(|| mode.to_string(), str::to_owned);
    match &config["pooling_mode"] {
        Value::Null => FLAGS
            .iter()
            .filter(|(flag, _)| config[format!("pooling_mode_{flag}")] == true)
            .map(|(_, mode)| (*mode).to_owned())
            .collect(),
        Value::Array(modes) => modes.iter().map(name).collect(),
        mode => vec![name(mode)],
    }
}

/// Whether the model is read at its first token, and not by the mean of all.
pub(super) fn reads_first_token(source: &Source) -> Result<bool> {
    let (path, config) = (source.path.join(POOLING_FILE), source.optional_json(POOLING_FILE)?);
    let modules = source.optional_json("modules.json")?;
    let is_listed =
        modules.as_array().into_iter().flatten().any(|module| module["path"] == "1_Pooling");
    if is_listed && config.is_null() {
        return Err(Error::model(format!(
            "{} is missing, so the embedder's pooling is not known; fetch or copy the whole model",
            path.display()
        )));
    }
    match modes(&config).join(" and ").as_str() {
        // The last differs from the mean only in length, and vectors are made unit length.
        "" | "mean" | "mean_sqrt_len_tokens" => Ok(false),
        "cls" => Ok(true),
        other => Err(Error::model(format!(
            "{} asks for {other} pooling, which is not supported; choose an embedder with mean or cls pooling, such as minilm",
            path.display()
        ))),
    }
}
