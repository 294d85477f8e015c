//! What a model folder says of weights that are packed already, as in a bundle.

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    kernel::Quant,
    model::fetch::{Source, read_json},
};

/// Raise this when the packed layout or the order of a plan changes. Bundles that games have
/// shipped hold the old one, so it must then still be read.
pub const LAYOUT: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Label {
    pub layout: u32,
    pub quant: Option<Quant>,
    pub fingerprint: String,
    /// The bits of an embedder's sample, so that saves made with the checkpoint keep their vectors.
    pub sample: Vec<u32>,
    /// The name of the adapter that is part of the weights.
    #[serde(default)]
    pub adapter: Option<String>,
}

impl Label {
    pub const FILE: &str = "packed.json";
    pub const WEIGHTS: &str = "weights.packed";

    pub fn of(source: &Source) -> Result<Option<Self>> {
        let path = source.path.join(Self::FILE);
        if !path.is_file() {
            return Ok(None);
        }
        let label: Self = serde_json::from_value(read_json(&path)?)
            .map_err(|cause| Error::damaged(&path, cause))?;
        if label.layout != LAYOUT {
            return Err(Error::model(format!(
                "{} was packed by another Townsfolk (layout {}; this one reads {LAYOUT}); update Townsfolk",
                source.path.display(),
                label.layout
            )));
        }
        Ok(Some(label))
    }
}
