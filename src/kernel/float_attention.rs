//! Attention over keys and values that are 16-bit floats.

use std::ops::Range;

use half::f16;

use super::{
    float_product::{float_tile, rows},
    queries::Queries,
    simd::{Kernel, LANES, Simd},
};

/// Positions whose values are mixed at a time, so that they stay in the first-level cache.
const STRETCH: usize = 64;

pub struct FloatAttention<'a> {
    pub queries: &'a Queries<'a>,
    pub keys: &'a [[f16; LANES]],
    pub values: &'a [[f16; LANES]],
    pub scores: &'a mut Vec<f32>,
}

impl Kernel for FloatAttention<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let Range { start: mut query, end } = self.queries.numbers;
        while query < end {
            // The fewer the queries, the more keys or slices at once, so that no sum waits for itself.
            query += match (end - query, const { S::TILE.panels > 1 }) {
                (4.., true) => self.tile::<S, 4, 4>(simd, query),
                (3, true) => self.tile::<S, 3, 4>(simd, query),
                (2, true) => self.tile::<S, 2, 4>(simd, query),
                (4.., false) => self.tile::<S, 4, 1>(simd, query),
                (3, false) => self.tile::<S, 3, 1>(simd, query),
                (2, false) => self.tile::<S, 2, 2>(simd, query),
                _ => self.tile::<S, 1, 4>(simd, query),
            };
        }
    }
}

impl FloatAttention<'_> {
    /// Attends from `N` queries at once, over `WIDE` vectors at a time, and returns `N`.
    #[inline(always)]
    fn tile<S: Simd, const N: usize, const WIDE: usize>(&mut self, simd: S, first: usize) -> usize {
        let (all, size) = (self.queries, self.queries.heads.size);
        let queries: [&[f32]; N] = std::array::from_fn(|n| all.query(first + n));
        let seen = all.visible(first + N - 1).end;
        let stride = seen.next_multiple_of(LANES);
        if self.scores.len() < N * stride {
            self.scores.resize((N * stride).next_power_of_two(), 0.0);
        }

        let tiles = stride / LANES;
        for first in (0..tiles).step_by(WIDE) {
            // The last tile of keys fills the places that are left over.
            let tiles: [usize; WIDE] = std::array::from_fn(|at| (first + at).min(tiles - 1));
            let keys = tiles.map(|tile| &self.keys[tile * size..][..size]);
            let ahead = WIDE * size_of_val(keys[0]);
            for (n, scores) in float_tile(simd, keys, queries, ahead).into_iter().enumerate() {
                for (tile, scores) in tiles.into_iter().zip(scores) {
                    self.scores[n * stride + tile * LANES..][..LANES]
                        .copy_from_slice(&simd.store(scores));
                }
            }
        }
        for (scores, query) in self.scores.chunks_exact_mut(stride).zip(first..first + N) {
            all.share_out(query, scores);
        }

        // SAFETY: each query is in one place of one tile.
        let mut outs = std::array::from_fn(|n| unsafe { all.out(first + n) });
        outs.iter_mut().for_each(|out| out.fill(0.0));
        let shares: [&[f32]; N] = rows(self.scores, 0, stride);
        let slices = size / LANES;
        for start in (0..seen).step_by(STRETCH) {
            let end = seen.min(start + STRETCH);
            let values = &self.values[start * slices..end * slices];
            let shares = shares.map(|shares| &shares[start..end]);
            let whole = slices / WIDE * WIDE;
            for first in (0..whole).step_by(WIDE) {
                mix::<S, N, WIDE>(simd, values, first..slices, shares, &mut outs);
            }
            for first in whole..slices {
                mix::<S, N, 1>(simd, values, first..slices, shares, &mut outs);
            }
        }
        N
    }
}

/// Adds the first `WIDE` of a value's remaining sixteen-wide `slices`, weighted by each query's shares.
#[inline(always)]
fn mix<S: Simd, const N: usize, const WIDE: usize>(
    simd: S,
    values: &[[f16; LANES]],
    slices: Range<usize>,
    shares: [&[f32]; N],
    outs: &mut [&mut [f32]; N],
) {
    let mut mixed = [[simd.splat(0.0); WIDE]; N];
    for (position, value) in values.chunks_exact(slices.end).enumerate() {
        // The first pass over a stretch would wait for memory, so each pass fetches a part of the next.
        let ahead = values.len() + slices.start * STRETCH + position * WIDE;
        for (slice, value) in value[slices.start..][..WIDE].iter().enumerate() {
            if slice % 2 == 0 {
                simd.prefetch(values.as_ptr().wrapping_add(ahead + slice).cast());
            }
            let value = simd.load_half(value);
            for (mixed, shares) in mixed.iter_mut().zip(shares) {
                mixed[slice] = simd.mul_add(value, simd.splat(shares[position]), mixed[slice]);
            }
        }
    }
    for (out, mixed) in outs.iter_mut().zip(mixed) {
        for (out, mixed) in out.as_chunks_mut().0[slices.start..].iter_mut().zip(mixed) {
            *out = simd.store(simd.mul_add(mixed, simd.splat(1.0), simd.load(out)));
        }
    }
}
