//! Rounds a product's input to signed bytes.
//!
//! For 4-bit weights, a row has one scale for a whole band, which spares a multiplication at each block.
//! For 8-bit weights each block has its own, which keeps the sum of each pair of neighbours within
//! ±128. A pair times two unsigned weights then fits 16 bits, so AVX2 multiplies them without juggling signs.

use bytemuck::cast;

use super::{
    BLOCK, Cores, Format, Matrix,
    layout::Block,
    pointwise::{ROUNDER, largest, largest_size},
    simd::{Kernel, LANES, Simd},
};

/// Blocks in a band of columns.
pub const BAND: usize = 8;
/// Fewer blocks than this are not worth another thread's time.
const BLOCKS_PER_TASK: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct InputBlock {
    /// 32 signed bytes, four to a word.
    pub quads: [i32; BLOCK / 4],
    pub scale: f32,
    /// Takes the weights' zero point back out of the sum.
    pub offset: i32,
}

/// The quantised input, kept between products so that they do not allocate.
#[derive(Default)]
pub struct Scratch(Vec<InputBlock>);

impl Scratch {
    /// In the order that a product reads: by band, then by tile of `height` rows, by block, and by row.
    pub(super) fn quantise(
        &mut self,
        cores: &Cores,
        matrix: Matrix<'_>,
        input: &[f32],
        height: usize,
    ) -> &[InputBlock] {
        let Matrix { format, columns, .. } = matrix;
        let blocks = if format == Format::F16 { 0 } else { input.len() / BLOCK };
        self.0.resize(blocks.max(self.0.len()), InputBlock::default());
        let band = BAND * (input.len() / columns);
        let bands = BLOCKS_PER_TASK.div_ceil(band);
        cores.pool.chunks(&mut self.0[..blocks], bands * band, |task, out| {
            for (index, out) in (task * bands..).zip(out.chunks_mut(band)) {
                let (first, is_narrow) = (index * BAND * BLOCK, format != Format::Q8);
                cores.isa.run(Quantise { input, columns, first, height, is_narrow, out });
            }
        });
        &self.0[..blocks]
    }
}

/// One band of every row.
struct Quantise<'a> {
    input: &'a [f32],
    columns: usize,
    /// The band's first column.
    first: usize,
    height: usize,
    /// The weights have 4 bits.
    is_narrow: bool,
    out: &'a mut [InputBlock],
}

impl Kernel for Quantise<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let len = BAND.min((self.columns - self.first) / BLOCK);
        let zero_point = if self.is_narrow { Block::<4, 0>::ZERO } else { Block::<8, 0>::ZERO };
        let tiles = self.input.chunks(self.height * self.columns);
        for (input, out) in tiles.zip(self.out.chunks_mut(self.height * len)) {
            let height = out.len() / len;
            for (row, values) in input.chunks_exact(self.columns).enumerate() {
                let values = &values[self.first..][..len * BLOCK];
                let shared = if self.is_narrow { largest_size(values) } else { 0.0 };
                for (at, values) in values.as_chunks::<BLOCK>().0.iter().enumerate() {
                    let reach = if self.is_narrow { shared } else { largest_pair(values) };
                    out[at * height + row] = round(values, reach, zero_point);
                }
            }
        }
    }
}

/// The largest size of a value, or of the sum of a pair of neighbours.
#[inline(always)]
fn largest_pair(values: &[f32; BLOCK]) -> f32 {
    let mut reach = [0.0f32; LANES];
    for (reach, [a, b]) in reach.iter_mut().zip(values.as_chunks::<2>().0) {
        *reach = (a.abs() + b.abs() + (a + b).abs()) * 0.5;
    }
    largest(&reach)
}

#[inline(always)]
fn round(values: &[f32; BLOCK], reach: f32, zero_point: i32) -> InputBlock {
    let inverse = if reach > 1e-30 { 127.0 / reach } else { 0.0 };
    let (mut bytes, mut sum) = ([0i8; BLOCK], 0i32);
    for (byte, value) in bytes.iter_mut().zip(values) {
        *byte = (value * inverse + ROUNDER).to_bits() as i8;
        sum += i32::from(*byte);
    }
    InputBlock { quads: cast(bytes), scale: reach / 127.0, offset: -zero_point * sum }
}
