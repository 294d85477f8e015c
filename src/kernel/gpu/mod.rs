//! Compute shaders for any Vulkan, DirectX 12 or Metal adapter, through `wgpu`.

mod device;
mod passes;
mod shader;

pub use device::{Fault, GpuDevice};
pub use passes::{Dispatch, Passes};
pub use shader::{Attend, Project, Shader, Shaders, TALLEST_TILE};
pub use wgpu::Buffer;
