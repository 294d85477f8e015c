//! A PEFT LoRA adapter for a language model. It is added to the weights before they are packed, and
//! so costs nothing for each token.

use std::{borrow::Cow, collections::HashMap, fmt, path::Path};

use candle_core::{DType, Device, Tensor, safetensors::Load};
use flate2::Crc;
use safetensors::SafeTensors;
use serde_json::Value;

use crate::{
    error::{Error, Result},
    files::read_up_to,
    model::fetch::{Source, read_json},
};

const CONFIG: &str = "adapter_config.json";
const TENSORS: &str = "adapter_model.safetensors";
const MAX_BYTES: usize = 1 << 30;
/// What PEFT puts before the name of a module.
const WRAPPER: &str = "base_model.model.";
const HALVES: [&str; 2] = [".lora_A.weight", ".lora_B.weight"];
/// Settings that make an adapter more than a sum of products with one scale.
const UNSUPPORTED: [&str; 6] = [
    "use_dora",
    "fan_in_fan_out",
    "alpha_pattern",
    "layer_replication",
    "alora_invocation_tokens",
    "use_qalora",
];

macro_rules! built_in {
    ($($model:literal),*) => {
        [$((
            $model,
            include_str!(concat!("../../../models/voice-", $model, "/adapter_config.json")),
            include_bytes!(concat!("../../../models/voice-", $model, "/adapter_model.safetensors")),
        )),*]
    };
}

/// For NPC speech, from `training/voice.py`.
const BUILT_IN: &[(&str, &str, &[u8])] = &built_in!("smollm2-1.7b");

pub struct Adapter {
    /// What to call it in messages.
    pub name: String,
    config: Value,
    bytes: Cow<'static, [u8]>,
}

/// Its content, which the name of the packed weights is made from.
impl fmt::Debug for Adapter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sum = Crc::new();
        sum.update(&self.bytes);
        write!(out, "{} {} {}", self.config, sum.sum(), sum.amount())
    }
}

impl Adapter {
    pub fn built_in(source: &Source) -> Option<Self> {
        let name = &source.entry?.name;
        let (_, config, bytes) = BUILT_IN.iter().find(|(model, ..)| model == name)?;
        let config = serde_json::from_str(config).ok()?;
        Some(Self { name: "Townsfolk's voice".into(), config, bytes: Cow::Borrowed(bytes) })
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let name = folder.display().to_string();
        if !folder.is_dir() {
            return Err(Error::model(format!(
                "the adapter {name} is no folder; give the one that has its {CONFIG}"
            )));
        }
        if let Some(file) = [CONFIG, TENSORS].iter().find(|file| !folder.join(file).is_file()) {
            return Err(Error::model(format!(
                "the adapter {name} has no {file}; give the folder that PEFT's save_pretrained wrote"
            )));
        }
        let bytes = read_up_to(&folder.join(TENSORS), MAX_BYTES)?;
        let adapter = Self { name, config: read_json(&folder.join(CONFIG))?, bytes: bytes.into() };
        let is_set = |key: &&&str| match &adapter.config[**key] {
            Value::Object(entries) => !entries.is_empty(),
            other => *other != false && !other.is_null(),
        };
        let kind = adapter.config["peft_type"].as_str().unwrap_or("LORA");
        let fault = match UNSUPPORTED.iter().find(is_set) {
            _ if adapter.bytes.len() > MAX_BYTES => {
                format!("is over the limit of {} MB; train it at a lower rank", MAX_BYTES >> 20)
            }
            _ if kind != "LORA" => format!("is of the kind {kind}; train a plain LoRA"),
            Some(key) => format!("uses {key}, which is not supported; train it without"),
            None if !adapter.config["lora_alpha"].is_number() => {
                format!("has no lora_alpha in its {CONFIG}; add the one that it was trained with")
            }
            None => return Ok(adapter),
        };
        Err(adapter.fault(fault))
    }

    pub fn fault(&self, cause: impl fmt::Display) -> Error {
        Error::model(format!("the adapter {} {cause}", self.name))
    }

    fn tensors(&self) -> Result<SafeTensors<'_>> {
        SafeTensors::deserialize(&self.bytes).map_err(|cause| {
            self.fault(format!("has a damaged {TENSORS} ({cause}); copy it again"))
        })
    }

    /// `matrices` has the rows and columns of each of the model's tensors that can be adapted.
    pub fn check(&self, source: &Source, matrices: &HashMap<&str, [usize; 2]>) -> Result<()> {
        let base = self.config["base_model_name_or_path"].as_str().unwrap_or("another model");
        let misfit = || {
            self.fault(format!(
                "was trained for {base}, and does not fit {}; give that model, or train it for this one",
                source.name
            ))
        };
        // A folder's name says nothing of the model in it, and a copy on the hub has another owner.
        let title = |id: &str| match id.split('/').collect::<Vec<&str>>()[..] {
            [owner, title] if !Path::new(id).exists() && !owner.trim_matches('.').is_empty() => {
                Some(title.to_lowercase())
            }
            _ => None,
        };
        let model = source.entry.map_or(&source.name, |entry| &entry.repository);
        if title(base).zip(title(model)).is_some_and(|(base, model)| base != model) {
            return Err(misfit());
        }
        let tensors = self.tensors()?;
        let mut names = tensors.names();
        names.sort_unstable();
        for name in &names {
            let bare = name.strip_prefix(WRAPPER).unwrap_or(name);
            let module = HALVES.iter().find_map(|half| bare.strip_suffix(half));
            let Some(module) = module.filter(|module| module.contains(".layers.")) else {
                return Err(self.fault(format!(
                    "changes {bare}, which is not supported; train only the attention and MLP projections"
                )));
            };
            let shape = |half: &str| tensors.tensor(&format!("{WRAPPER}{module}{half}")).ok();
            let halves = HALVES.map(|half| shape(half).map(|view| view.shape().to_vec()));
            match (matrices.get(format!("{module}.weight").as_str()), halves) {
                (Some(&[rows, columns]), [Some(narrow), Some(wide)])
                    if narrow.get(1..) == Some(&[columns]) && wide == [rows, narrow[0]] => {}
                _ => return Err(misfit()),
            }
        }
        if names.is_empty() { Err(self.fault("holds no tensors; save it again")) } else { Ok(()) }
    }

    /// What to add to the model's tensor `name`.
    pub fn update(&self, name: &str) -> Result<Option<Tensor>> {
        let (tensors, module) = (self.tensors()?, name.strip_suffix(".weight").unwrap_or(name));
        let [Ok(narrow), Ok(wide)] =
            HALVES.map(|half| tensors.tensor(&format!("{WRAPPER}{module}{half}")))
        else {
            return Ok(None);
        };
        let rank = narrow.shape()[0] as f64;
        let scale = self.config["lora_alpha"].as_f64().unwrap_or(rank)
            / if self.config["use_rslora"] == true { rank.sqrt() } else { rank };
        let narrow = (narrow.load(&Device::Cpu)?.to_dtype(DType::F32)? * scale)?;
        let wide = wide.load(&Device::Cpu)?.to_dtype(DType::F32)?;
        if !(narrow.sum_all()? + wide.sum_all()?)?.to_scalar::<f32>()?.is_finite() {
            return Err(self.fault(format!("holds no numbers for {module}; train it again")));
        }
        Ok(Some(wide.matmul(&narrow)?))
    }
}
