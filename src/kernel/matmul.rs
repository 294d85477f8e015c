//! Rows of input times a packed matrix.

use std::ops::Range;

use half::f16;

use super::{
    BLOCK, Cores, Format, Matrix,
    activations::{InputBlock, Quantise},
    disjoint::Disjoint,
    layout::Block,
    simd::{Kernel, LANES, Simd},
};

/// How far ahead of the weights being read to ask for more.
const PREFETCH_BYTES: usize = 2048;
/// Several tasks a thread even out a core that is shared with the game.
const TASKS_PER_THREAD: usize = 8;

/// The quantised input, kept between products so that they do not allocate.
#[derive(Default)]
pub struct Scratch(Vec<InputBlock>);

/// `out[row] = matrix · input[row]`, for row-major `input` and `out`.
pub fn matmul(
    cores: &Cores,
    matrix: Matrix<'_>,
    input: &[f32],
    scratch: &mut Scratch,
    out: &mut [f32],
) {
    let inputs = input.len() / matrix.columns;
    assert_eq!(out.len(), inputs * matrix.rows);
    match matrix.format {
        Format::Q4 | Format::Q4Shifted => {
            scratch.fill(cores, input, matrix.columns, Block::<4, 0>::ZERO)
        }
        Format::Q8 => scratch.fill(cores, input, matrix.columns, Block::<8, 0>::ZERO),
        Format::F16 => {}
    }
    let panels = matrix.rows.div_ceil(LANES);
    let share = panels.div_ceil(cores.pool.threads() * TASKS_PER_THREAD);
    let out = Disjoint::new(out);
    cores.pool.run(panels.div_ceil(share), |task| {
        let panels = task * share..panels.min((task + 1) * share);
        cores.isa.run(Product {
            matrix,
            panels,
            inputs,
            floats: input,
            blocks: &scratch.0,
            out: &out,
        });
    });
}

impl Scratch {
    fn fill(&mut self, cores: &Cores, input: &[f32], columns: usize, zero_point: i32) {
        const ROWS_PER_TASK: usize = 4;
        let blocks = input.len() / BLOCK;
        self.0.resize(blocks.max(self.0.len()), InputBlock::default());
        cores.pool.chunks(&mut self.0[..blocks], ROWS_PER_TASK * columns / BLOCK, |task, out| {
            cores.isa.run(Quantise {
                input: &input[task * ROWS_PER_TASK * columns..],
                zero_point,
                out,
            });
        });
    }
}

struct Product<'a> {
    matrix: Matrix<'a>,
    panels: Range<usize>,
    inputs: usize,
    floats: &'a [f32],
    blocks: &'a [InputBlock],
    out: &'a Disjoint<'a, f32>,
}

impl Kernel for Product<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for panel in self.panels.clone() {
            let mut row = 0;
            while row < self.inputs {
                row += match self.inputs - row {
                    8.. if S::WIDE => self.tile::<S, 8>(simd, panel, row),
                    4.. => self.tile::<S, 4>(simd, panel, row),
                    3 => self.tile::<S, 3>(simd, panel, row),
                    2 => self.tile::<S, 2>(simd, panel, row),
                    _ => self.tile::<S, 1>(simd, panel, row),
                };
            }
        }
    }
}

impl Product<'_> {
    /// Multiplies `ROWS` rows of input by one panel, and returns `ROWS`.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize>(&self, simd: S, panel: usize, first: usize) -> usize {
        let Matrix { rows: width, columns, .. } = self.matrix;
        let blocks = columns / BLOCK;
        let totals: [S::Floats; ROWS] = match self.matrix.format {
            Format::Q4 => integer_tile::<S, ROWS, 4, 0, true>(
                simd,
                self.matrix.panel(panel),
                rows(self.blocks, first, blocks),
            ),
            Format::Q4Shifted => integer_tile::<S, ROWS, 4, 1, true>(
                simd,
                self.matrix.panel(panel),
                rows(self.blocks, first, blocks),
            ),
            Format::Q8 => integer_tile::<S, ROWS, 8, 0, false>(
                simd,
                self.matrix.panel(panel),
                rows(self.blocks, first, blocks),
            ),
            Format::F16 => {
                float_tile(simd, self.matrix.panel(panel), rows(self.floats, first, columns))
            }
        };
        let lanes = LANES.min(width - panel * LANES);
        for (row, total) in totals.into_iter().enumerate() {
            // SAFETY: these columns of the output belong to this panel, and it to this task.
            let out = unsafe { self.out.part((first + row) * width + panel * LANES, lanes) };
            match <&mut [f32; LANES]>::try_from(&mut *out) {
                Ok(whole) => *whole = simd.store(total),
                Err(_) => out.copy_from_slice(&simd.store(total)[..lanes]),
            }
        }
        ROWS
    }
}

/// `ROWS` neighbouring rows of a row-major buffer.
#[inline(always)]
pub(super) fn rows<T, const ROWS: usize>(buffer: &[T], first: usize, width: usize) -> [&[T]; ROWS] {
    std::array::from_fn(|row| &buffer[(first + row) * width..][..width])
}

#[inline(always)]
fn integer_tile<
    S: Simd,
    const ROWS: usize,
    const BITS: usize,
    const CENTRES: usize,
    const NIBBLES: bool,
>(
    simd: S,
    panel: &[Block<BITS, CENTRES>],
    inputs: [&[InputBlock]; ROWS],
) -> [S::Floats; ROWS] {
    assert!(inputs.iter().all(|input| input.len() == panel.len()));
    let mut totals = [simd.splat(0.0); ROWS];
    for (at, block) in panel.iter().enumerate() {
        let ahead = std::ptr::from_ref(block).cast::<u8>().wrapping_add(PREFETCH_BYTES);
        for line in 0..size_of_val(block).div_ceil(64) {
            simd.prefetch(ahead.wrapping_add(64 * line));
        }
        let mut sums = [simd.zero_sums(); ROWS];
        // Spelt out, since the compiler leaves a loop rolled and tests `group` at run time.
        macro_rules! each_group {
            ($($group:literal)*) => {$(
                let quads = &block.quads[$group * BITS / 8];
                let weights = match (NIBBLES, $group % 2) {
                    (true, 0) => simd.low_nibbles(quads),
                    (true, _) => simd.high_nibbles(quads),
                    (false, _) => simd.bytes(quads),
                };
                for row in 0..ROWS {
                    sums[row] = simd.dot::<NIBBLES>(sums[row], weights, inputs[row][at].quads[$group]);
                }
            )*};
        }
        each_group!(0 1 2 3 4 5 6 7);
        let scales = simd.load_half(&block.scales);
        for row in 0..ROWS {
            let input = &inputs[row][at];
            let scale = simd.mul(scales, simd.splat(input.scale));
            totals[row] =
                simd.mul_add(simd.total::<NIBBLES>(sums[row], input.offset), scale, totals[row]);
            if let Some(centres) = block.centres.first() {
                let input_sum =
                    input.offset as f32 * input.scale / -Block::<BITS, CENTRES>::ZERO as f32;
                totals[row] =
                    simd.mul_add(simd.load_half(centres), simd.splat(input_sum), totals[row]);
            }
        }
    }
    totals
}

/// Rows of floats times sixteen lanes of 16-bit floats: weights, keys or values.
#[inline(always)]
pub(super) fn float_tile<S: Simd, const ROWS: usize>(
    simd: S,
    panel: &[[f16; LANES]],
    inputs: [&[f32]; ROWS],
) -> [S::Floats; ROWS] {
    assert!(inputs.iter().all(|input| input.len() == panel.len()));
    let mut totals = [simd.splat(0.0); ROWS];
    for (at, column) in panel.iter().enumerate() {
        simd.prefetch(column.as_ptr().cast::<u8>().wrapping_add(PREFETCH_BYTES));
        let weights = simd.load_half(column);
        for row in 0..ROWS {
            totals[row] = simd.mul_add(weights, simd.splat(inputs[row][at]), totals[row]);
        }
    }
    totals
}
