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
    // Tiles of one height, since a low one spends most of its time unpacking weights.
    let height = inputs.div_ceil(inputs.div_ceil(cores.isa.tallest_tile()).max(1)).max(1);
    let shape = [height, matrix.columns];
    match matrix.format {
        Format::Q4 | Format::Q4Shifted => scratch.fill(cores, input, shape, Block::<4, 0>::ZERO),
        Format::Q8 => scratch.fill(cores, input, shape, Block::<8, 0>::ZERO),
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
            height,
            floats: input,
            blocks: &scratch.0,
            out: &out,
        });
    });
}

impl Scratch {
    fn fill(
        &mut self,
        cores: &Cores,
        input: &[f32],
        [height, columns]: [usize; 2],
        zero_point: i32,
    ) {
        let blocks = input.len() / BLOCK;
        self.0.resize(blocks.max(self.0.len()), InputBlock::default());
        cores.pool.chunks(&mut self.0[..blocks], height * columns / BLOCK, |tile, out| {
            let input = &input[tile * height * columns..][..out.len() * BLOCK];
            cores.isa.run(Quantise { input, columns, zero_point, out });
        });
    }
}

struct Product<'a> {
    matrix: Matrix<'a>,
    panels: Range<usize>,
    inputs: usize,
    height: usize,
    floats: &'a [f32],
    blocks: &'a [InputBlock],
    out: &'a Disjoint<'a, f32>,
}

impl Kernel for Product<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let count = self.inputs.div_ceil(self.height);
        let bytes = self.matrix.format.packed_bytes(LANES, self.matrix.columns);
        let step = self.matrix.format.packed_bytes(LANES, BLOCK).div_ceil(count.max(1));
        for panel in self.panels.clone() {
            let start = self.matrix.panel::<u8>(panel).as_ptr();
            for tile in 0..count {
                let distance =
                    if count == 1 { PREFETCH_BYTES } else { bytes + tile * bytes / count };
                let (ahead, first) =
                    (Ahead { start: start.wrapping_add(distance), step }, tile * self.height);
                macro_rules! by_height {
                    ($($rows:literal)*) => {
                        match self.height.min(self.inputs - first) {
                            $($rows if $rows <= S::TALLEST_TILE => self.tile::<S, $rows>(simd, panel, first, ahead),)*
                            _ => unreachable!("no tile is taller than its instruction set allows"),
                        }
                    };
                }
                by_height!(1 2 3 4 5 6 7 8 9 10 11 12);
            }
        }
    }
}

/// The weights that a tile asks memory for. A panel's tiles each ask for a part of the next panel,
/// so that memory is read all the while. A lone tile asks for its own.
#[derive(Clone, Copy)]
struct Ahead {
    start: *const u8,
    /// Bytes for each block.
    step: usize,
}

impl Product<'_> {
    /// Multiplies `ROWS` rows of input by one panel.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize>(&self, simd: S, panel: usize, first: usize, ahead: Ahead) {
        let Matrix { rows: width, columns, .. } = self.matrix;
        macro_rules! integers {
            ($bits:literal, $centres:literal, $nibbles:literal) => {
                integer_tile::<S, ROWS, $bits, $centres, $nibbles>(
                    simd,
                    self.matrix.panel(panel),
                    self.blocks[first * columns / BLOCK..].as_chunks().0,
                    ahead,
                )
            };
        }
        let totals: [S::Floats; ROWS] = match self.matrix.format {
            Format::Q4 => integers!(4, 0, true),
            Format::Q4Shifted => integers!(4, 1, true),
            Format::Q8 => integers!(8, 0, false),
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
    inputs: &[[InputBlock; ROWS]],
    ahead: Ahead,
) -> [S::Floats; ROWS] {
    let mut totals = [simd.splat(0.0); ROWS];
    for (at, (block, inputs)) in panel.iter().zip(inputs).enumerate() {
        // A constant spares plain decoding the tests below.
        let step = if ROWS == 1 { size_of_val(block) } else { ahead.step };
        for line in 0..size_of_val(block).div_ceil(64) {
            if 64 * line >= step {
                break;
            }
            simd.prefetch(ahead.start.wrapping_add(at * step + 64 * line));
        }
        let mut sums: [S::Sums; ROWS] =
            std::array::from_fn(|row| simd.first_sums(inputs[row].offset));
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
                    sums[row] = simd.dot::<NIBBLES>(sums[row], weights, inputs[row].quads[$group]);
                }
            )*};
        }
        each_group!(0 1 2 3 4 5 6 7);
        let scales = simd.load_half(&block.scales);
        for row in 0..ROWS {
            let input = &inputs[row];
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
