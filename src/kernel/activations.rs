//! Rounds a product's input to signed bytes.
//!
//! For 4-bit weights, a row has one scale for a whole band, which spares a multiplication at each block.
//! For 8-bit weights each block has its own, which keeps the sum of each pair of neighbours within
//! ±128. A pair times two unsigned weights then fits 16 bits, so AVX2 multiplies them without juggling signs.

use bytemuck::cast;

use super::{
    BLOCK, Format, Isa, Matrix, Pool,
    layout::Block,
    pointwise::{ROUNDER, largest_size},
    simd::{InputBlock, Kernel, Simd},
};

/// Blocks in a band of columns.
pub const BAND: usize = 8;
/// Fewer blocks than this are not worth another thread's time.
const BLOCKS_PER_TASK: usize = 256;

/// The quantised input, kept between products so that they do not allocate.
#[derive(Default)]
pub struct Scratch(Vec<InputBlock>);

impl Scratch {
    /// In the order that a product reads: by band, then by tile of `height` rows, by block, and by row.
    pub(super) fn quantise(
        &mut self,
        isa: Isa,
        pool: Option<&Pool>,
        matrix: Matrix<'_>,
        input: &[f32],
        height: usize,
    ) -> &[InputBlock] {
        let Matrix { format, columns, .. } = matrix;
        let blocks = if format == Format::F16 { 0 } else { input.len() / BLOCK };
        self.0.resize(blocks.max(self.0.len()), InputBlock::default());
        let band = BAND * (input.len() / columns);
        let bands = BLOCKS_PER_TASK.div_ceil(band);
        let quantise = |task: usize, out: &mut [InputBlock]| {
            for (index, out) in (task * bands..).zip(out.chunks_mut(band)) {
                let (first, has_four_bits) = (index * BAND * BLOCK, format != Format::Q8);
                isa.run(Quantise { input, columns, first, height, has_four_bits, out });
            }
        };
        match pool {
            Some(pool) => pool.chunks(&mut self.0[..blocks], bands * band, quantise),
            None => quantise(0, &mut self.0[..blocks]),
        }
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
    has_four_bits: bool,
    out: &'a mut [InputBlock],
}

impl Kernel for Quantise<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let len = BAND.min((self.columns - self.first) / BLOCK);
        let zero_point = if self.has_four_bits { Block::<4, 0>::ZERO } else { Block::<8, 0>::ZERO };
        let tiles = self.input.chunks(self.height * self.columns);
        for (input, out) in tiles.zip(self.out.chunks_mut(self.height * len)) {
            let height = out.len() / len;
            for (row, values) in input.chunks_exact(self.columns).enumerate() {
                let values = &values[self.first..][..len * BLOCK];
                let shared = if self.has_four_bits { largest_size(values) } else { 0.0 };
                for (at, values) in values.as_chunks::<BLOCK>().0.iter().enumerate() {
                    let reach = if self.has_four_bits { shared } else { largest_pair(values) };
                    out[at * height + row] = round(values, reach, zero_point);
                }
            }
        }
    }
}

/// The largest size of a value, or of the sum of a pair of neighbours.
#[inline(always)]
fn largest_pair(values: &[f32; BLOCK]) -> f32 {
    // Swapped as one word, which the compiler does for many pairs at once.
    let mut pairs: [u64; BLOCK / 2] = cast(*values);
    pairs.iter_mut().for_each(|pair| *pair = pair.rotate_left(32));
    let mut reach: [f32; BLOCK] = cast(pairs);
    for (b, a) in reach.iter_mut().zip(values) {
        *b = a.abs() + b.abs() + (a + *b).abs();
    }
    largest_size(&reach) * 0.5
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
