//! What the products of floats and of integers have in common.

use std::ops::Range;

use super::{Matrix, disjoint::Disjoint, simd::LANES};

/// How far ahead of the weights being read to ask for more.
pub const PREFETCH_BYTES: usize = 2048;

/// One task's part of a product.
pub struct Share<'a> {
    pub matrix: Matrix<'a>,
    pub panels: Range<usize>,
    /// Rows of input in all, and in a tile.
    pub inputs: usize,
    pub height: usize,
    pub out: &'a Disjoint<'a, f32>,
}

impl Share<'_> {
    #[inline(always)]
    pub fn write(&self, panel: usize, row: usize, values: [f32; LANES]) {
        assert!(self.panels.contains(&panel));
        let (width, first) = (self.matrix.rows, panel * LANES);
        // SAFETY: these columns of the output belong to this panel, and it to this task.
        let out = unsafe { self.out.part(row * width + first, LANES.min(width - first)) };
        match <&mut [f32; LANES]>::try_from(&mut *out) {
            Ok(whole) => *whole = values,
            Err(_) => out.copy_from_slice(&values[..out.len()]),
        }
    }
}

/// Evaluates `$body` with the constant `$rows` set to `$height`, which is at most `$tallest`.
macro_rules! by_height {
    ($height:expr, $tallest:expr, |$rows:ident| $body:expr) => {
        by_height!($height, $tallest, |$rows| $body, 1 2 3 4 5 6 7 8 9 10 11 12)
    };
    ($height:expr, $tallest:expr, |$rows:ident| $body:expr, $($each:literal)*) => {
        match $height {
            $($each if const { $each <= $tallest } => {
                const $rows: usize = $each;
                $body
            })*
            _ => unreachable!("no tile is taller than its instruction set allows"),
        }
    };
}
pub(super) use by_height;
