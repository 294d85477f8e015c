//! Loads a model for each role, on the chosen device.

use std::{
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use super::{
    Embedder, LanguageModel,
    fetch::{Source, read_json},
    language::Limits,
    network::{Bert, BertLayout, CacheShape, Cpu, Decoder, Layout, Network, Shape, Tensors},
    prompt_cache::PromptCache,
    t5::T5,
    text::Vocabulary,
    weights::{Checkpoint, Gguf, Packed, Plan},
};
use crate::{
    Config, Device, Error, ErrorKind, Progress, Quant, Result,
    kernel::{Cores, Format, LANES},
};

/// What rewrites a talk as facts.
pub enum Summariser {
    /// The model that also speaks.
    Speaker,
    Causal(Box<LanguageModel>),
    T5(Box<T5>),
    Rules,
}

pub struct Loader {
    pub config: Config,
    pub cores: Rc<Cores>,
    pub(super) device: candle_core::Device,
    pub(super) route: Route,
    closing: Arc<AtomicBool>,
}

/// Which code runs a model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Route {
    Kernels,
    /// candle's operations on the packed weights.
    Quantised,
    /// candle's operations on the checkpoint's own weights.
    Exact,
}

enum Loaded {
    Cpu(Cpu),
    Tensors(Tensors),
}

impl Loader {
    /// Setting `closing` ends a download or a quantisation that is under way.
    pub fn new(config: Config, closing: Arc<AtomicBool>) -> Result<Self> {
        config.check()?;
        let device = open_device(config.device)?;
        let cores = Cores::new(config.threads).map_err(|cause| {
            Error::new(
                ErrorKind::Io,
                format!("cannot start {} threads ({cause}); ask for fewer", config.threads),
            )
        })?;
        let route = if device.is_cpu() { Route::Kernels } else { Route::Quantised };
        Ok(Self { config, cores: Rc::new(cores), device, route, closing })
    }

    /// The vector code or the GPU that runs the models.
    pub fn backend(&self) -> &'static str {
        match self.device {
            candle_core::Device::Cpu => self.cores.isa.name(),
            candle_core::Device::Cuda(_) => "cuda",
            candle_core::Device::Metal(_) => "metal",
        }
    }

    pub(super) fn report(&self, task: &str, done: u64, total: u64) -> Result<()> {
        (self.config.observer.0)(&Progress { task, done, total });
        if self.closing.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Internal, "the engine was dropped while it loaded"));
        }
        Ok(())
    }

    /// Fetches and prepares a model of any role.
    #[cfg(feature = "cli")]
    pub fn pull(&self, name: &str) -> Result<()> {
        let source = Source::locate(name, self)?;
        match source.optional_json("config.json")?["model_type"].as_str() {
            Some("bert") => self.embedder(name).map(drop),
            Some("t5") => Ok(()),
            _ => self.language(name).map(drop),
        }
    }

    pub fn language(&self, name: &str) -> Result<LanguageModel> {
        let source = Source::locate(name, self)?;
        let mut gguf = source.is_gguf().then(|| Gguf::open(&source.path)).transpose()?;
        let config = gguf
            .as_ref()
            .map_or_else(|| read_json(&source.path.join("config.json")), Gguf::config)?;
        let shape = Shape::decoder(&source.name, &config)?;
        let vocabulary = gguf
            .as_mut()
            .map_or_else(|| Vocabulary::from_folder(&source), Vocabulary::from_gguf)?;

        let mut plan = Plan::default();
        let layout = Layout::plan(&mut plan, &shape, gguf.is_some());
        let quant = self.config.quant.or(source.entry.and_then(|entry| entry.quant));
        plan.choose_formats(|part| match (quant, &gguf) {
            (None, Some(gguf)) => gguf.format(&part.name),
            _ => quant.unwrap_or(Quant::Q4).into(),
        });
        drop(gguf);

        let context = self.config.context.min(shape.positions);
        let position_bytes =
            2 * shape.layers * shape.heads.shared * shape.heads.size * size_of::<half::f16>();
        let cached = self.config.talk_memory_mb.saturating_mul(1 << 20) / position_bytes;
        let limits = Limits { context, tokens: shape.vocabulary, cached };
        let cache = CacheShape { layers: shape.layers, heads: shape.heads, positions: context };
        let identity = format!("{} {shape:?} {}", env!("CARGO_PKG_VERSION"), self.backend());
        let (loaded, weights) = self.backend_for(&source, plan, cache)?;
        let network: Box<dyn Network> = match loaded {
            Loaded::Cpu(backend) => Box::new(Decoder::new(backend, shape, layout, context)),
            Loaded::Tensors(backend) => Box::new(Decoder::new(backend, shape, layout, context)),
        };
        let mut model = LanguageModel::new(network, vocabulary, limits);
        model.drafting = self.config.drafting;
        model.disk = (self.config.prompt_cache_mb > 0).then(|| PromptCache {
            folder: self.config.cache_dir.join("prompts"),
            model: identity + &weights,
            limit_bytes: (self.config.prompt_cache_mb as u64).saturating_mul(1 << 20),
        });
        Ok(model)
    }

    pub fn embedder(&self, name: &str) -> Result<Embedder> {
        let source = Source::locate(name, self)?;
        let config = read_json(&source.path.join("config.json"))?;
        let shape = Shape::encoder(&source.name, &config)?;
        let mut plan = Plan::default();
        let layout = BertLayout::plan(
            &mut plan,
            &shape,
            config["type_vocab_size"].as_u64().unwrap_or(2) as usize,
        );
        plan.choose_formats(|_| Format::F16);
        let sample = Checkpoint::open(&source)?.sample(&plan)?;
        let cache = CacheShape { layers: 1, heads: shape.heads, positions: shape.positions };
        let network: Box<dyn Network> = match self.backend_for(&source, plan, cache)?.0 {
            Loaded::Cpu(backend) => Box::new(Bert::new(backend, shape.clone(), layout)),
            Loaded::Tensors(backend) => Box::new(Bert::new(backend, shape.clone(), layout)),
        };
        Embedder::new(&source, &shape, network, &sample)
    }

    pub fn summariser(&self) -> Result<Summariser> {
        let name = match self.config.summariser.as_deref() {
            Some(name) if name.eq_ignore_ascii_case("rules") => return Ok(Summariser::Rules),
            Some(name) if name != self.config.model => name,
            _ => return Ok(Summariser::Speaker),
        };
        let source = Source::locate(name, self)?;
        let config = source.optional_json("config.json")?;
        Ok(match config["model_type"].as_str() {
            Some("t5") => Summariser::T5(Box::new(T5::load(&source, config, &self.device)?)),
            _ => Summariser::Causal(Box::new(self.language(name)?)),
        })
    }

    /// The backend with the plan's weights, and their fingerprint.
    fn backend_for(
        &self,
        source: &Source,
        plan: Plan,
        cache: CacheShape,
    ) -> Result<(Loaded, String)> {
        if self.route == Route::Exact
            || !plan.fits_kernels()
            || !cache.heads.size.is_multiple_of(LANES)
        {
            let exact = Tensors::exact(&Checkpoint::open(source)?, &plan, cache, &self.device)?;
            return Ok((Loaded::Tensors(exact), String::new()));
        }
        let packed = Packed::open(source, plan, self)?;
        let fingerprint = packed.fingerprint.clone();
        let loaded = match self.route {
            Route::Kernels => Loaded::Cpu(Cpu::new(Rc::clone(&self.cores), packed, cache)),
            _ => Loaded::Tensors(Tensors::quantised(&packed, cache, &self.device)?),
        };
        Ok((loaded, fingerprint))
    }
}

fn open_device(device: Device) -> Result<candle_core::Device> {
    let gpu = |name: &str,
               built: bool,
               open: fn(usize) -> candle_core::Result<candle_core::Device>| {
        if !built {
            return Err(Error::input(format!(
                "this build has no {name} support; build with `--features {name}`, or use the cpu"
            )));
        }
        // A missing driver library shows as a panic.
        let opened = std::panic::catch_unwind(|| open(0).map_err(|cause| cause.to_string()));
        opened.unwrap_or_else(|_| Err("its driver did not load".into())).map_err(|cause| {
            Error::input(format!(
                "there is no usable {name} device ({cause}); check the driver, or use the cpu"
            ))
        })
    };
    let cuda = || gpu("cuda", cfg!(feature = "cuda"), candle_core::Device::new_cuda);
    let metal = || gpu("metal", cfg!(feature = "metal"), candle_core::Device::new_metal);
    match device {
        Device::Auto => Ok(cuda().or_else(|_| metal()).unwrap_or(candle_core::Device::Cpu)),
        Device::Cpu => Ok(candle_core::Device::Cpu),
        Device::Cuda => cuda(),
        Device::Metal => metal(),
    }
}
