//! The operations that a transformer is made of.

use super::rotary::Rotary;
use crate::{
    error::{Error, ErrorKind, Result},
    kernel::{Activation, Heads, KvCache, NormKind},
    model::weights::{Part, Plan, Use, WeightId},
};

/// Names one sequence's keys and values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(pub u64);

/// A run of a batch's rows that continues one sequence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub slot: Slot,
    /// The position of the first row. Whatever the sequence held from here on is forgotten.
    pub start: usize,
    pub len: usize,
    /// How many rows give an output: a decoder's last, or an encoder's first.
    pub wanted: usize,
}

/// The rows of a batch that give an output.
pub fn wanted_rows(spans: &[Span]) -> Vec<u32> {
    let (mut end, mut wanted) = (0, Vec::new());
    for span in spans {
        end += span.len as u32;
        wanted.extend(end - span.wanted as u32..end);
    }
    wanted
}

pub fn unwritten() -> Error {
    Error::new(ErrorKind::Internal, "a buffer was read before it was written")
}

#[derive(Debug, Clone, Copy)]
pub struct CacheShape {
    pub layers: usize,
    pub heads: Heads,
    pub positions: usize,
    /// On the CPU, keys and values are rounded to bytes.
    pub is_narrow: bool,
}

impl CacheShape {
    /// No later call reads an encoder's keys, so all its layers share one.
    pub fn of_encoder(heads: Heads, positions: usize) -> Self {
        Self { layers: 1, heads, positions, is_narrow: false }
    }
}

#[derive(Clone, Copy)]
pub struct Linear {
    pub weight: WeightId,
    pub bias: Option<WeightId>,
}

impl Linear {
    /// Plans one projection from modules whose outputs are laid side by side.
    pub fn plan(plan: &mut Plan, modules: &[Part], columns: usize, bias: bool) -> Self {
        let tensors = |suffix: &str| -> Vec<Part> {
            modules
                .iter()
                .map(|part| Part { name: format!("{}.{suffix}", part.name), ..*part })
                .collect()
        };
        Self {
            weight: plan.add(Use::Matrix, tensors("weight"), columns),
            bias: bias.then(|| plan.add(Use::Vector, tensors("bias"), 1)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Norm {
    pub kind: NormKind,
    pub epsilon: f32,
    pub gain: WeightId,
    pub bias: Option<WeightId>,
}

impl Norm {
    pub fn plan(plan: &mut Plan, module: &str, width: usize, kind: NormKind, epsilon: f32) -> Self {
        let mut vector = |suffix: &str| {
            plan.add(Use::Vector, vec![Part::new(format!("{module}.{suffix}"), width)], 1)
        };
        Self {
            kind,
            epsilon,
            gain: vector("weight"),
            bias: (kind == NormKind::Layer).then(|| vector("bias")),
        }
    }
}

/// A projection with the steps around it.
#[derive(Clone, Copy)]
pub struct Product {
    /// Of the input.
    pub norm: Option<Norm>,
    pub linear: Linear,
    pub activation: Option<Activation>,
    /// The result is added to what the output holds.
    pub adds: bool,
}

impl Product {
    pub fn of(linear: Linear) -> Self {
        Self { norm: None, linear, activation: None, adds: false }
    }
}

pub struct Attention<'a> {
    pub layer: usize,
    /// With rotary positions a row sees those before it; without, its whole span.
    pub rotary: Option<&'a Rotary>,
    /// Norms for each query head and each key head.
    pub head_norms: Option<[Norm; 2]>,
    /// How many positions a row sees at most, its own among them.
    pub window: Option<usize>,
    /// Scores are softened to stay within this.
    pub cap: Option<f32>,
}

/// Our kernels, our shaders, or candle's operations. Results go to `out`, so that a backend
/// can keep its buffers from one token to the next.
pub trait Backend {
    /// A row of floats for each token.
    type Rows: Default;

    /// Starts a pass over a batch.
    fn begin(&mut self, _spans: &[Span]) -> Result<()> {
        Ok(())
    }
    fn look_up(&mut self, table: WeightId, ids: &[u32], out: &mut Self::Rows) -> Result<()>;
    fn normalise(&mut self, norm: Norm, rows: &Self::Rows, out: &mut Self::Rows) -> Result<()>;
    fn project(&mut self, linear: Linear, rows: &Self::Rows, out: &mut Self::Rows) -> Result<()>;
    /// Does all of `product` in one step, and says so, where the backend can.
    fn project_fused(&mut self, _: Product, _: &Self::Rows, _: &mut Self::Rows) -> Result<bool> {
        Ok(false)
    }
    fn activate(&mut self, kind: Activation, rows: &Self::Rows, out: &mut Self::Rows)
    -> Result<()>;
    fn attend(
        &mut self,
        attention: Attention<'_>,
        spans: &[Span],
        qkv: &mut Self::Rows,
        out: &mut Self::Rows,
    ) -> Result<()>;
    fn add(&mut self, rows: &mut Self::Rows, update: &Self::Rows) -> Result<()>;
    /// Drops the rows that give no output.
    fn keep_wanted(&mut self, spans: &[Span], rows: &mut Self::Rows) -> Result<()>;
    fn read(&mut self, rows: &Self::Rows, out: &mut Vec<f32>) -> Result<()>;
    /// Ends a pass of which nothing is read.
    fn end_unread(&mut self) -> Result<()> {
        Ok(())
    }
    fn release(&mut self, slot: Slot);
    fn cache(&mut self, slot: Slot) -> Option<&mut KvCache>;
}
