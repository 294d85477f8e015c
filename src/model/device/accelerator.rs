//! A GPU that is open, through whichever interface.

use std::rc::Rc;

use candle_core::DType;

use crate::{
    config::Device,
    error::{Error, Result},
    kernel::BLOCK,
    model::{
        network::{Backend, CacheShape, Decoder, Layout, Network, Shape, Tensors, caught},
        weights::Packed,
    },
};
#[cfg(feature = "gpu")]
use crate::{kernel::gpu::GpuDevice, model::network::Gpu};

#[derive(Clone)]
pub enum Accelerator {
    #[cfg(feature = "gpu")]
    Shaders(Box<GpuDevice>),
    Candle(candle_core::Device),
}

/// A decoder without its weights.
pub struct Blueprint {
    pub shape: Shape,
    pub layout: Layout,
    pub positions: usize,
    /// Whether all its matrices have 4 bits.
    pub has_four_bits: bool,
}

impl Blueprint {
    pub fn cache(&self) -> CacheShape {
        let Shape { layers, heads, attention_bias, .. } = self.shape;
        // Where heads share keys the cache is small anyway, and a bias makes keys too uneven for bytes.
        let is_narrow = self.has_four_bits
            && heads.shared == heads.queries
            && !attention_bias
            && heads.size.is_multiple_of(BLOCK);
        CacheShape { layers, heads, positions: self.positions, is_narrow }
    }

    pub fn on(&self, backend: impl Backend + 'static) -> Box<dyn Network> {
        Box::new(Decoder::new(backend, self.shape.clone(), self.layout.clone(), self.positions))
    }
}

impl Accelerator {
    /// `device` is one of [`Device::GPUS`].
    pub fn open(device: Device) -> Result<Self> {
        let name = device.name();
        if !device.is_built() {
            return Err(Error::input(format!(
                "this build has no {name} support; build with `--features {name}`, or use the cpu"
            )));
        }
        let opened = caught(|| match device {
            #[cfg(feature = "gpu")]
            Device::Gpu => GpuDevice::open().map(Box::new).map(Self::Shaders).map_err(Error::model),
            #[cfg(all(feature = "cuda", target_os = "linux", target_arch = "x86_64"))]
            Device::Cuda if !super::cuda_driver::is_loaded() => {
                Err(Error::model("NVIDIA's driver is not installed"))
            }
            Device::Cuda => Ok(Self::Candle(candle_core::Device::new_cuda(0)?)),
            _ => Ok(Self::Candle(candle_core::Device::new_metal(0)?)),
        });
        opened.map_err(|cause| {
            Error::input(format!(
                "there is no usable {name} device ({cause}); check the driver, or use the cpu"
            ))
        })
    }

    #[cfg(feature = "cli")]
    pub fn device(&self) -> Device {
        match self {
            #[cfg(feature = "gpu")]
            Self::Shaders(_) => Device::Gpu,
            Self::Candle(candle_core::Device::Cuda(_)) => Device::Cuda,
            Self::Candle(candle_core::Device::Metal(_)) => Device::Metal,
            Self::Candle(candle_core::Device::Cpu) => Device::Cpu,
        }
    }

    pub fn description(&self) -> String {
        match self {
            #[cfg(feature = "gpu")]
            Self::Shaders(gpu) => gpu.description.clone(),
            #[cfg(feature = "cuda")]
            Self::Candle(candle_core::Device::Cuda(cuda)) => {
                cuda.cuda_stream().context().name().unwrap_or_default()
            }
            Self::Candle(_) => "the first device".into(),
        }
    }

    pub fn is_software(&self) -> bool {
        match self {
            #[cfg(feature = "gpu")]
            Self::Shaders(gpu) => gpu.is_software,
            Self::Candle(_) => false,
        }
    }

    /// With `gives_way`, long work is cut up so that a game can draw in between.
    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))]
    pub fn decoder(
        &self,
        blueprint: &Blueprint,
        packed: &Rc<Packed>,
        gives_way: bool,
    ) -> Result<Box<dyn Network>> {
        let cache = blueprint.cache();
        Ok(match self {
            #[cfg(feature = "gpu")]
            Self::Shaders(gpu) => blueprint.on(Gpu::new(gpu, Rc::clone(packed), cache, gives_way)?),
            Self::Candle(device) => {
                blueprint.on(Tensors::quantised(packed, cache, device, DType::F16)?)
            }
        })
    }
}
