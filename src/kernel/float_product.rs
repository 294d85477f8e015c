//! Rows of floats times 16-bit floats: weights, keys or values.

use half::f16;

use super::{
    share::{PREFETCH_BYTES, Share, by_height},
    simd::{Kernel, LANES, Simd},
};

pub struct FloatProduct<'a> {
    pub share: Share<'a>,
    pub input: &'a [f32],
}

impl Kernel for FloatProduct<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Share { matrix, inputs, height, .. } = self.share;
        for panel in self.share.panels.clone() {
            for first in (0..inputs).step_by(height) {
                by_height!(height.min(inputs - first), S::TILE.rows_for(1), |ROWS| {
                    let inputs = rows::<_, ROWS>(self.input, first, matrix.columns);
                    let totals = float_tile(simd, [matrix.panel(panel)], inputs, PREFETCH_BYTES);
                    for (row, [total]) in (first..).zip(totals) {
                        self.share.write(panel, row, simd.store(total));
                    }
                });
            }
        }
    }
}

/// `ROWS` neighbouring rows of a row-major buffer.
#[inline(always)]
pub fn rows<T, const ROWS: usize>(buffer: &[T], first: usize, width: usize) -> [&[T]; ROWS] {
    std::array::from_fn(|row| &buffer[(first + row) * width..][..width])
}

/// Each of `inputs` times each of `panels`, asking memory for what lies `ahead` bytes further on.
#[inline(always)]
pub fn float_tile<S: Simd, const PANELS: usize, const ROWS: usize>(
    simd: S,
    panels: [&[[f16; LANES]]; PANELS],
    inputs: [&[f32]; ROWS],
    ahead: usize,
) -> [[S::Floats; PANELS]; ROWS] {
    let len = panels[0].len();
    assert!(panels.iter().all(|panel| panel.len() == len));
    assert!(inputs.iter().all(|input| input.len() == len));
    let mut totals = [[simd.splat(0.0); PANELS]; ROWS];
    for at in 0..len {
        for (index, panel) in panels.iter().enumerate() {
            simd.prefetch(panel[at].as_ptr().cast::<u8>().wrapping_add(ahead));
            let weights = simd.load_half(&panel[at]);
            for (totals, input) in totals.iter_mut().zip(inputs) {
                totals[index] = simd.mul_add(weights, simd.splat(input[at]), totals[index]);
            }
        }
    }
    totals
}
