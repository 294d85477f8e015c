//! Scaled dot-product attention over a [`KvCache`].

use std::{cell::RefCell, ops::Range};

use half::f16;

use super::{
    Cores, Heads, KvCache,
    disjoint::Disjoint,
    matmul::{float_tile, rows},
    pointwise::{exp, largest, soften, sum},
    simd::{Kernel, LANES, Simd},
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
    let count = qkv.len() / heads.qkv_width();
    let stretches = count.div_ceil(ROWS_PER_TASK);
    let out = Disjoint::new(out);
    cores.pool.run(heads.shared * stretches, |task| {
        let (head, first) = (task / stretches, task % stretches * ROWS_PER_TASK);
        let (keys, values) = cache.head(layer, head);
        let rows = first..count.min(first + ROWS_PER_TASK);
        SCORES.with_borrow_mut(|scores| {
            cores.isa.run(Attend {
                heads,
                head,
                rows,
                keys,
                values,
                qkv,
                visible: &visible,
                cap,
                scores,
                out: &out,
            });
        });
    });
}

/// Some rows' queries for one shared head.
struct Attend<'a> {
    heads: Heads,
    head: usize,
    rows: Range<usize>,
    keys: &'a [[f16; LANES]],
    values: &'a [[f16; LANES]],
    qkv: &'a [f32],
    visible: &'a dyn Fn(usize) -> Range<usize>,
    cap: Option<f32>,
    scores: &'a mut Vec<f32>,
    out: &'a Disjoint<'a, f32>,
}

impl Kernel for Attend<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let group = self.heads.queries / self.heads.shared;
        let (mut query, end) = (self.rows.start * group, self.rows.end * group);
        while query < end {
            query += match end - query {
                4.. => self.tile::<S, 4>(simd, query),
                3 => self.tile::<S, 3>(simd, query),
                2 => self.tile::<S, 2>(simd, query),
                _ => self.tile::<S, 1>(simd, query),
            };
        }
    }
}

impl Attend<'_> {
    /// Attends from `N` queries at once, and returns `N`.
    #[inline(always)]
    fn tile<S: Simd, const N: usize>(&mut self, simd: S, first: usize) -> usize {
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

        for (tile, keys) in self.keys.chunks_exact(size).take(stride / LANES).enumerate() {
            for (n, scores) in float_tile(simd, keys, queries).into_iter().enumerate() {
                self.scores[n * stride + tile * LANES..][..LANES]
                    .copy_from_slice(&simd.store(scores));
            }
        }
        for (scores, (row, _)) in self.scores.chunks_exact_mut(stride).zip(places) {
            let (visible, root) = ((self.visible)(row), (size as f32).sqrt());
            scores[..visible.start].fill(0.0);
            scores[visible.end..].fill(0.0);
            if let Some(cap) = self.cap {
                soften(&mut scores[visible.clone()], cap * root);
            }
            softmax(&mut scores[visible], root.recip());
        }

        // SAFETY: each query of each row belongs to one task, and is in one place of one tile.
        let mut outs = places
            .map(|(row, column)| unsafe { self.out.part(row * heads.out_width() + column, size) });
        outs.iter_mut().for_each(|out| out.fill(0.0));
        let shares: [&[f32]; N] = rows(self.scores, 0, stride);
        let slices = size / LANES;
        for start in (0..seen).step_by(STRETCH) {
            let end = seen.min(start + STRETCH);
            let values = &self.values[start * slices..end * slices];
            let shares = shares.map(|shares| &shares[start..end]);
            for slice in 0..slices {
                let mixed = mix(simd, values, slices, slice, shares);
                for (out, mixed) in outs.iter_mut().zip(mixed) {
                    for (out, part) in
                        out[slice * LANES..][..LANES].iter_mut().zip(simd.store(mixed))
                    {
                        *out += part;
                    }
                }
            }
        }
        N
    }
}

/// One sixteen-wide slice of the values, weighted by each query's shares.
#[inline(always)]
fn mix<S: Simd, const N: usize>(
    simd: S,
    values: &[[f16; LANES]],
    slices: usize,
    slice: usize,
    shares: [&[f32]; N],
) -> [S::Floats; N] {
    let mut mixed = [simd.splat(0.0); N];
    for (position, value) in values.chunks_exact(slices).enumerate() {
        // The first pass over a stretch would wait for memory, so each pass fetches a part of the next.
        let ahead = values.len() + slice * STRETCH + position;
        simd.prefetch(values.as_ptr().wrapping_add(ahead).cast());
        let value = simd.load_half(&value[slice]);
        for n in 0..N {
            mixed[n] = simd.mul_add(value, simd.splat(shares[n][position]), mixed[n]);
        }
    }
    mixed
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
