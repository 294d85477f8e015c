//! Rows of bytes times 4-bit or 8-bit weights.
//!
//! A few panels are taken a band of columns at a time, and every tile of rows passes over that
//! band while it is in the first-level cache.

use std::cell::RefCell;

use super::{
    BLOCK,
    activations::BAND,
    layout::Block,
    share::{PREFETCH_BYTES, Share, by_height},
    simd::{InputBlock, Kernel, LANES, Simd},
};

/// One row's sums for one panel, over the bands so far.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Totals([f32; LANES]);

thread_local! {
    static TOTALS: RefCell<Vec<Totals>> = const { RefCell::new(Vec::new()) };
}

/// For each panel, the weights that a tile asks memory for: `lines` cache lines at each block,
/// `step` bytes after those of the block before.
#[derive(Clone, Copy)]
struct Ahead<const PANELS: usize> {
    starts: [*const u8; PANELS],
    step: usize,
    lines: usize,
}

pub struct IntegerProduct<'a, const BITS: usize, const CENTRES: usize> {
    pub share: Share<'a>,
    pub blocks: &'a [InputBlock],
}

impl<const BITS: usize, const CENTRES: usize> Kernel for IntegerProduct<'_, BITS, CENTRES> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        // Taken out, since a closure would be compiled without the vector instructions.
        let mut totals = TOTALS.take();
        let (inputs, panels) = (self.share.inputs, S::TILE.panels_for(self.share.inputs));
        totals.resize(inputs * panels, Totals::default());
        macro_rules! by_width {
            ($($each:literal)*) => {
                match panels {
                    $($each if const { S::TILE.takes($each) } => {
                        self.multiply::<S, $each>(simd, totals.as_chunks_mut().0)
                    })*
                    _ => unreachable!("a tile is as wide as a power of two"),
                }
            };
        }
        by_width!(1 2 4 8);
        TOTALS.set(totals);
    }
}

impl<const BITS: usize, const CENTRES: usize> IntegerProduct<'_, BITS, CENTRES> {
    #[inline(always)]
    fn multiply<S: Simd, const PANELS: usize>(&self, simd: S, totals: &mut [[Totals; PANELS]]) {
        let Share { matrix, inputs, height, .. } = self.share;
        let (end, size) = (self.share.panels.end, size_of::<Block<BITS, CENTRES>>());
        let blocks = matrix.columns / BLOCK;
        // Each tile asks for a part of the next band, so that memory is read all the while.
        let step = size.div_ceil(inputs.div_ceil(height));
        let distance = if inputs > height { BAND * size } else { PREFETCH_BYTES };
        // The tile's panels lie apart, so that each is followed by the one that takes its place.
        let apart = self.share.panels.len().div_ceil(PANELS);
        for first in self.share.panels.clone().take(apart) {
            // The last panel fills the places that are left over.
            let panels: [&[Block<BITS, CENTRES>]; PANELS] =
                std::array::from_fn(|index| matrix.panel((first + index * apart).min(end - 1)));
            totals.fill([Totals::default(); PANELS]);
            for start in (0..blocks).step_by(BAND) {
                let len = BAND.min(blocks - start);
                let bands = panels.map(|panel| &panel[start..][..len]);
                let input = &self.blocks[start * inputs..][..len * inputs];
                let starts = bands.map(|band| band.as_ptr().cast::<u8>().wrapping_add(distance));
                let parts = input.chunks(height * len).zip(totals.chunks_mut(height));
                for (tile, (input, totals)) in parts.enumerate() {
                    let starts = starts.map(|start| start.wrapping_add(tile * len * step));
                    let ahead = Ahead { starts, step, lines: step.div_ceil(64) };
                    by_height!(totals.len(), S::TILE.rows_for(PANELS), |ROWS| {
                        Self::tile::<S, PANELS, ROWS>(simd, bands, input, ahead, totals)
                    });
                }
            }
            for (row, totals) in totals.iter().enumerate() {
                for (panel, total) in (first..end).step_by(apart).zip(totals) {
                    self.share.write(panel, row, total.0);
                }
            }
        }
    }

    /// Adds the products of `ROWS` rows and one band of each panel to those rows' totals.
    #[inline(always)]
    fn tile<S: Simd, const PANELS: usize, const ROWS: usize>(
        simd: S,
        bands: [&[Block<BITS, CENTRES>]; PANELS],
        input: &[InputBlock],
        ahead: Ahead<PANELS>,
        totals: &mut [[Totals; PANELS]],
    ) {
        let input: &[[InputBlock; ROWS]] = input.as_chunks().0;
        assert!(bands.iter().all(|band| band.len() == input.len()));
        let mut band_sums = [[simd.splat(0.0); PANELS]; ROWS];
        for (at, input) in input.iter().enumerate() {
            for start in ahead.starts {
                for line in 0..size_of::<Block<BITS, CENTRES>>().div_ceil(64) {
                    if line > 0 && line >= ahead.lines {
                        break;
                    }
                    simd.prefetch(start.wrapping_add(at * ahead.step + 64 * line));
                }
            }
            let mut sums = [[simd.first_sums(0); PANELS]; ROWS];
            for (sums, input) in sums.iter_mut().zip(input) {
                *sums = [simd.first_sums(input.offset); PANELS];
            }
            // Spelt out, since the compiler leaves a loop rolled and tests `group` at run time.
            macro_rules! each_pair {
                ($($group:literal)*) => {$(
                    let mut weights = [[bands[0][at].group(simd, $group); PANELS]; 2];
                    for (panel, band) in bands.iter().enumerate() {
                        weights[0][panel] = band[at].group(simd, $group);
                        weights[1][panel] = band[at].group(simd, $group + 1);
                    }
                    simd.dot_tile::<BITS, PANELS, ROWS>(&mut sums, weights, input, $group);
                )*};
            }
            each_pair!(0 2 4 6);
            let sums = simd.by_row(sums);
            for (panel, band) in bands.iter().enumerate() {
                let scales = simd.load_half(&band[at].scales);
                for (row, input) in input.iter().enumerate() {
                    let sum = &mut band_sums[row][panel];
                    let scales =
                        if BITS == 4 { scales } else { simd.mul(scales, simd.splat(input.scale)) };
                    *sum = simd.mul_add(
                        simd.total::<BITS>(sums[row][panel], input.offset),
                        scales,
                        *sum,
                    );
                    if let Some(centres) = band[at].centres.first() {
                        let input_sum = input.offset / -Block::<BITS, CENTRES>::ZERO;
                        *sum = simd.mul_add(
                            simd.load_half(centres),
                            simd.splat(input_sum as f32),
                            *sum,
                        );
                    }
                }
            }
        }
        for ((totals, sums), input) in totals[..ROWS].iter_mut().zip(band_sums).zip(&input[0]) {
            let scale = simd.splat(if BITS == 4 { input.scale } else { 1.0 });
            for (Totals(total), sum) in totals.iter_mut().zip(sums) {
                *total = simd.store(simd.mul_add(sum, scale, simd.load(total)));
            }
        }
    }
}

impl<const BITS: usize, const CENTRES: usize> Block<BITS, CENTRES> {
    /// The weights of four columns.
    #[inline(always)]
    fn group<S: Simd>(&self, simd: S, group: usize) -> S::Weights {
        let quads = &self.quads[group * BITS / 8];
        match (BITS, group % 2) {
            (4, 0) => simd.low_nibbles(quads),
            (4, _) => simd.high_nibbles(quads),
            _ => simd.bytes(quads),
        }
    }
}
