//! Rounds a product's input to signed bytes.
//!
//! The scale keeps the sum of each pair of neighbours within ±128. A pair times two unsigned
//! 8-bit weights then fits 16 bits, so AVX2 multiplies them without juggling signs.

use bytemuck::cast;

use super::{
    BLOCK,
    pointwise::{ROUNDER, largest},
    simd::{Kernel, LANES, Simd},
};

#[derive(Clone, Copy, Default)]
pub struct InputBlock {
    /// 32 signed bytes, four to a word.
    pub quads: [i32; BLOCK / 4],
    pub scale: f32,
    /// Takes the weights' zero point back out of the sum.
    pub offset: i32,
}

/// One tile's rows. All their first blocks come before any second one, so a product reads straight on.
pub struct Quantise<'a> {
    pub input: &'a [f32],
    pub columns: usize,
    pub zero_point: i32,
    pub out: &'a mut [InputBlock],
}

impl Kernel for Quantise<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let height = self.input.len() / self.columns;
        for (row, values) in self.input.chunks_exact(self.columns).enumerate() {
            for (block, values) in
                self.out[row..].iter_mut().step_by(height).zip(values.as_chunks::<BLOCK>().0)
            {
                let mut reach = [0.0f32; LANES];
                for (reach, [a, b]) in reach.iter_mut().zip(values.as_chunks::<2>().0) {
                    *reach = (a.abs() + b.abs() + (a + b).abs()) * 0.5;
                }
                let reach = largest(&reach);
                let inverse = if reach > 1e-30 { 127.0 / reach } else { 0.0 };
                let (mut bytes, mut sum) = ([0i8; BLOCK], 0i32);
                for (byte, value) in bytes.iter_mut().zip(values) {
                    *byte = (value * inverse + ROUNDER).to_bits() as i8;
                    sum += i32::from(*byte);
                }
                *block = InputBlock {
                    quads: cast(bytes),
                    scale: reach / 127.0,
                    offset: -self.zero_point * sum,
                };
            }
        }
    }
}
