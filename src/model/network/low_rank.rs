//! An adapter's correction to one product: through [`BLOCK`] columns, and back.

use bytemuck::cast_slice;

use crate::kernel::{BLOCK, Cores, Format, Matrix, Scratch, matmul, pack};

pub struct LowRank {
    narrowing: Vec<u16>,
    widening: Vec<u16>,
    inputs: usize,
    outputs: usize,
}

impl LowRank {
    pub fn new(cores: &Cores, narrowing: &[f32], widening: &[f32]) -> Self {
        let (inputs, outputs) = (narrowing.len() / BLOCK, widening.len() / BLOCK);
        Self {
            narrowing: pack(cores, Format::F16, narrowing, inputs),
            widening: pack(cores, Format::F16, widening, BLOCK),
            inputs,
            outputs,
        }
    }

    /// What to add to the product of `input`.
    pub fn update(&self, cores: &Cores, input: &[f32], scratch: &mut Scratch) -> Vec<f32> {
        let rows = input.len() / self.inputs;
        let (mut narrow, mut wide) = (vec![0.0; rows * BLOCK], vec![0.0; rows * self.outputs]);
        let narrowing = Matrix::new(Format::F16, BLOCK, self.inputs, cast_slice(&self.narrowing));
        let widening = Matrix::new(Format::F16, self.outputs, BLOCK, cast_slice(&self.widening));
        matmul(cores, narrowing, input, scratch, &mut narrow);
        matmul(cores, widening, &narrow, scratch, &mut wide);
        wide
    }
}
