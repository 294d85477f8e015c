//! Compiles each shader for the very shapes that it is used with, so that its loops unroll.

use std::collections::HashMap;

use wgpu::{BindGroup, Buffer, ComputePipeline};

use super::{Dispatch, Fault, GpuDevice};
use crate::kernel::{Activation, BLOCK, Format, Heads, LANES};

/// The most inputs that share one reading of the weights. Buffers hold whole tiles.
pub const TALLEST_TILE: usize = 8;

/// Floats are kept as their bits, so that a shader can be a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shader {
    Project(Project),
    Attend(Attend),
    Normalise { width: usize, epsilon: u32, is_centred: bool, is_biased: bool },
    Activate { width: usize, kind: Activation },
    Add { width: usize },
    Keep { width: usize },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Project {
    pub format: Format,
    pub columns: usize,
    /// Of a row of the output.
    pub width: usize,
    /// The part of that which these weights give.
    pub first_row: usize,
    pub rows: usize,
    /// The epsilon of an RMS norm of the input.
    pub norm: Option<u32>,
    pub gate: Option<Activation>,
    pub is_biased: bool,
    pub adds: bool,
    pub tile: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attend {
    pub heads: Heads,
    /// How many of a head's values are rotated.
    pub turned: usize,
    /// The epsilon of RMS norms of queries and keys.
    pub norm: Option<u32>,
    pub window: Option<usize>,
    pub cap: Option<u32>,
    pub stores: bool,
    pub attends: bool,
}

impl Project {
    /// One input is a plain step, and four are a step with a draft.
    pub fn tile_for(inputs: usize) -> usize {
        [1, 4].into_iter().find(|tile| inputs <= *tile).unwrap_or(TALLEST_TILE)
    }

    /// Four reads a thread keep the memory busy. Partial sums must fit a workgroup's own memory.
    fn threads(&self) -> usize {
        let sums = self.tile * (1 + usize::from(self.gate.is_some()));
        (self.columns / 8).next_power_of_two().min(1024 / sums).clamp(64, 512)
    }
}

impl Attend {
    fn threads(&self) -> usize {
        let usual = match (self.stores, self.attends) {
            (true, true) => 512,
            (false, true) => 128,
            _ => 64,
        };
        usual.max((self.heads.size / 4).next_power_of_two())
    }
}

fn activation_number(kind: Activation) -> usize {
    match kind {
        Activation::GatedSilu => 0,
        Activation::GatedGelu | Activation::GeluTanh => 1,
        Activation::Gelu => 2,
    }
}

impl Shader {
    fn source(&self, most_threads: usize) -> String {
        let count = |name: &str, value: usize| format!("const {name} = {value}u;\n");
        let flag = |name: &str, value: bool| format!("const {name} = {value};\n");
        let float = |name: &str, bits: Option<u32>| {
            format!("const {name} = {:e}f;\n", bits.map_or(0.0, f32::from_bits))
        };
        let activation = |kind: Activation| {
            count("ACTIVATION", activation_number(kind)) + include_str!("activation.wgsl")
        };
        let parts = match *self {
            Self::Project(project) => vec![
                count("FORMAT", project.format as usize),
                count("BLOCK_VECTORS", project.format.packed_bytes(LANES, BLOCK) / 16),
                count("COLUMNS", project.columns),
                count("WIDTH", project.width),
                count("FIRST_ROW", project.first_row),
                count("TOKENS", project.tile),
                count("THREADS", project.threads().min(most_threads)),
                flag("NORMED", project.norm.is_some()),
                float("EPSILON", project.norm),
                flag("GATED", project.gate.is_some()),
                flag("BIASED", project.is_biased),
                flag("ADDS", project.adds),
                activation(project.gate.unwrap_or(Activation::GatedSilu)),
                include_str!("project.wgsl").into(),
            ],
            Self::Attend(attend) => vec![
                count("QUERIES", attend.heads.queries),
                count("SHARED", attend.heads.shared),
                count("SIZE", attend.heads.size),
                count("TURNED", attend.turned),
                count("WINDOW", attend.window.unwrap_or(u32::MAX as usize)),
                count("THREADS", attend.threads().min(most_threads)),
                flag("NORMED", attend.norm.is_some()),
                float("EPSILON", attend.norm),
                float("CAP", attend.cap),
                flag("STORES", attend.stores),
                flag("ATTENDS", attend.attends),
                include_str!("attend.wgsl").into(),
            ],
            Self::Normalise { width, epsilon, is_centred, is_biased } => vec![
                count("WIDTH", width),
                float("EPSILON", Some(epsilon)),
                flag("CENTRED", is_centred),
                flag("BIASED", is_biased),
                include_str!("normalise.wgsl").into(),
            ],
            Self::Activate { width, kind } => vec![
                count("WIDTH", width),
                flag("GATED", kind.is_gated()),
                activation(kind),
                include_str!("activate.wgsl").into(),
            ],
            Self::Add { width } => vec![count("WIDTH", width), include_str!("add.wgsl").into()],
            Self::Keep { width } => vec![count("WIDTH", width), include_str!("keep.wgsl").into()],
        };
        parts.concat()
    }

    /// The workgroups for `inputs` rows, and the weights that they go through.
    fn size(&self, inputs: usize) -> ([usize; 2], usize) {
        match *self {
            Self::Project(Project { tile, rows, columns, gate, .. }) => {
                let tiles = inputs.div_ceil(tile);
                let weights = rows * columns * (1 + usize::from(gate.is_some()));
                ([tiles, rows.div_ceil(LANES)], tiles * weights)
            }
            Self::Attend(Attend { heads, attends, .. }) => {
                ([if attends { heads.queries } else { heads.shared }, inputs], 0)
            }
            Self::Normalise { .. } => ([inputs, 1], 0),
            Self::Activate { width, .. } | Self::Add { width } => ([width.div_ceil(64), inputs], 0),
            Self::Keep { width } => ([width.div_ceil(64), 1], 0),
        }
    }
}

/// As many as the shader with the most bindings has.
type Buffers = [Option<Buffer>; 7];

/// Compiled shaders, and their bindings to buffers.
#[derive(Default)]
pub struct Shaders {
    pipelines: HashMap<Shader, ComputePipeline>,
    bound: HashMap<(Shader, Buffers), (ComputePipeline, BindGroup)>,
}

impl Shaders {
    /// Bindings would keep a replaced buffer in memory.
    pub fn unbind(&mut self) {
        self.bound.clear();
    }

    /// `shader` over `inputs` rows, with `buffers` in the order of its bindings.
    pub fn dispatch(
        &mut self,
        gpu: &GpuDevice,
        shader: Shader,
        buffers: &[&Buffer],
        inputs: usize,
    ) -> Result<Dispatch, Fault> {
        let key = (shader, std::array::from_fn(|at| buffers.get(at).copied().cloned()));
        let (pipeline, bindings) = self.bound.entry(key).or_insert_with(|| {
            let pipeline = self.pipelines.entry(shader).or_insert_with(|| compile(gpu, &shader));
            (pipeline.clone(), bind(gpu, pipeline, buffers))
        });
        gpu.check()?;
        let (groups, work) = shader.size(inputs);
        Ok(Dispatch {
            pipeline: pipeline.clone(),
            bindings: bindings.clone(),
            groups: groups.map(|groups| groups as u32),
            work,
        })
    }
}

fn compile(gpu: &GpuDevice, shader: &Shader) -> ComputePipeline {
    let limit = (gpu.limits.max_compute_invocations_per_workgroup)
        .min(gpu.limits.max_compute_workgroup_size_x);
    let source = wgpu::ShaderSource::Wgsl(shader.source(1 << limit.ilog2()).into());
    // SAFETY: every loop is bounded by a constant or a row's position, and every index by the
    // shapes that the shader is compiled for and that its buffers are sized by. Checks would
    // keep the loops from unrolling.
    let module = unsafe {
        gpu.device.create_shader_module_trusted(
            wgpu::ShaderModuleDescriptor { label: None, source },
            wgpu::ShaderRuntimeChecks::unchecked(),
        )
    };
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    })
}

fn bind(gpu: &GpuDevice, pipeline: &ComputePipeline, buffers: &[&Buffer]) -> BindGroup {
    let entries: Vec<wgpu::BindGroupEntry> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        })
        .collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    })
}
