//! Scaled dot-product attention over a [`KvCache`].

use std::{cell::RefCell, ops::Range};

use half::f16;

use super::{
    Cores, Heads, KvCache,
    cache::{Head, Scales},
    disjoint::Disjoint,
    float_product::{float_tile, rows},
    pointwise::{exp, largest, soften, sum},
    simd::{Kernel, LANES, Number, Simd},
};

const ROWS_PER_TASK: usize = 32;
/// Positions whose values are mixed at a time, so that they stay in the first-level cache.
const STRETCH: usize = 64;

thread_local! {
    static SCORES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// Attends from each row of `qkv`, whose keys and values are in `cache` already.
/// `visible` gives the positions that a row sees, whose end never falls. Scores stay within `cap`.
pub fn attend(
    cores: &Cores,
    heads: Heads,
    (cache, layer): (&KvCache, usize),
    qkv: &[f32],
    visible: impl Fn(usize) -> Range<usize> + Sync,
    cap: Option<f32>,
    out: &mut [f32],
) {
    let attend = if cache.is_narrow { attend_to::<i8> } else { attend_to::<f16> };
    attend(cores, heads, (cache, layer), qkv, &visible, cap, out);
}

fn attend_to<T: Number>(
    cores: &Cores,
    heads: Heads,
    (cache, layer): (&KvCache, usize),
    qkv: &[f32],
    visible: &(dyn Fn(usize) -> Range<usize> + Sync),
    cap: Option<f32>,
    out: &mut [f32],
) {
    let count = qkv.len() / heads.qkv_width();
    let stretches = count.div_ceil(ROWS_PER_TASK);
    let out = Disjoint::new(out);
    cores.pool.run(heads.shared * stretches, |task| {
        let (head, first) = (task / stretches, task % stretches * ROWS_PER_TASK);
        let cached = cache.head::<T>(layer, head);
        let rows = first..count.min(first + ROWS_PER_TASK);
        SCORES.with_borrow_mut(|scores| {
            cores.isa.run(Attend {
                heads,
                head,
                rows,
                cached,
                qkv,
                visible,
                cap,
                scores,
                out: &out,
            });
        });
    });
}

/// Some rows' queries for one shared head.
struct Attend<'a, T> {
    heads: Heads,
    head: usize,
    rows: Range<usize>,
    cached: Head<'a, T>,
    qkv: &'a [f32],
    visible: &'a dyn Fn(usize) -> Range<usize>,
    cap: Option<f32>,
    scores: &'a mut Vec<f32>,
    out: &'a Disjoint<'a, f32>,
}

impl<T: Number> Kernel for Attend<'_, T> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let group = self.heads.queries / self.heads.shared;
        let (mut query, end) = (self.rows.start * group, self.rows.end * group);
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

impl<T: Number> Attend<'_, T> {
    /// Attends from `N` queries at once, over `WIDE` vectors at a time, and returns `N`.
    #[inline(always)]
    fn tile<S: Simd, const N: usize, const WIDE: usize>(&mut self, simd: S, first: usize) -> usize {
        let (heads, size) = (self.heads, self.heads.size);
        let group = heads.queries / heads.shared;
        let places: [(usize, usize); N] = std::array::from_fn(|n| {
            ((first + n) / group, (self.head * group + (first + n) % group) * size)
        });
        let queries =
            places.map(|(row, column)| &self.qkv[row * heads.qkv_width() + column..][..size]);
        let seen = (self.visible)(places[N - 1].0).end;
        let stride = seen.next_multiple_of(LANES);
        if self.scores.len() < N * stride {
            self.scores.resize((N * stride).next_power_of_two(), 0.0);
        }

        let tiles = stride / LANES;
        for first in (0..tiles).step_by(WIDE) {
            // The last tile of keys fills the places that are left over.
            let tiles: [usize; WIDE] = std::array::from_fn(|at| (first + at).min(tiles - 1));
            let keys = tiles.map(|tile| &self.cached.keys[tile * size..][..size]);
            let ahead = WIDE * size_of_val(keys[0]);
            for (n, scores) in float_tile(simd, keys, queries, ahead).into_iter().enumerate() {
                for (tile, scores) in tiles.into_iter().zip(scores) {
                    self.scores[n * stride + tile * LANES..][..LANES]
                        .copy_from_slice(&simd.store(scores));
                }
            }
        }
        for (scores, (row, _)) in self.scores.chunks_exact_mut(stride).zip(places) {
            let (visible, root) = ((self.visible)(row), (size as f32).sqrt());
            rescale(simd, scores, self.cached.scales, 0);
            scores[..visible.start].fill(0.0);
            scores[visible.end..].fill(0.0);
            if let Some(cap) = self.cap {
                soften(&mut scores[visible.clone()], cap * root);
            }
            softmax(&mut scores[visible], root.recip());
            rescale(simd, scores, self.cached.scales, 1);
        }

        // SAFETY: each query of each row belongs to one task, and is in one place of one tile.
        let mut outs = places
            .map(|(row, column)| unsafe { self.out.part(row * heads.out_width() + column, size) });
        outs.iter_mut().for_each(|out| out.fill(0.0));
        let shares: [&[f32]; N] = rows(self.scores, 0, stride);
        let slices = size / LANES;
        for start in (0..seen).step_by(STRETCH) {
            let end = seen.min(start + STRETCH);
            let values = &self.cached.values[start * slices..end * slices];
            let shares = shares.map(|shares| &shares[start..end]);
            let whole = slices / WIDE * WIDE;
            for first in (0..whole).step_by(WIDE) {
                mix::<S, T, N, WIDE>(simd, values, first..slices, shares, &mut outs);
            }
            for first in whole..slices {
                mix::<S, T, N, 1>(simd, values, first..slices, shares, &mut outs);
            }
        }
        N
    }
}

/// Adds the first `WIDE` of a value's remaining sixteen-wide `slices`, weighted by each query's shares.
#[inline(always)]
fn mix<S: Simd, T: Number, const N: usize, const WIDE: usize>(
    simd: S,
    values: &[[T; LANES]],
    slices: Range<usize>,
    shares: [&[f32]; N],
    outs: &mut [&mut [f32]; N],
) {
    let mut mixed = [[simd.splat(0.0); WIDE]; N];
    for (position, value) in values.chunks_exact(slices.end).enumerate() {
        // The first pass over a stretch would wait for memory, so each pass fetches a part of the next.
        let ahead = values.len() + slices.start * STRETCH + position * WIDE;
        for (slice, value) in value[slices.start..][..WIDE].iter().enumerate() {
            if (slice * size_of_val(value)).is_multiple_of(64) {
                simd.prefetch(values.as_ptr().wrapping_add(ahead + slice).cast());
            }
            let value = T::load(simd, value);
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

/// Multiplies each position's score by the scale of its key, with `part` 0, or of its value.
#[inline(always)]
fn rescale<S: Simd>(simd: S, scores: &mut [f32], scales: &[Scales], part: usize) {
    for (scores, scales) in scores.as_chunks_mut().0.iter_mut().zip(scales) {
        *scores = simd.store(simd.mul(simd.load(scores), simd.load_half(&scales[part])));
    }
}

#[inline(always)]
fn softmax(scores: &mut [f32], scale: f32) {
    let top = largest(scores);
    for score in scores.iter_mut() {
        *score = exp((*score - top) * scale);
    }
    let share = sum(scores).recip();
    for score in scores {
        *score *= share;
    }
}
