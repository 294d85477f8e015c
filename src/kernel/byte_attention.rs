//! Attention over a narrow cache, as two integer products.

use half::f16;

use super::{
    BLOCK, Isa, Matrix, Scratch,
    matmul::product,
    queries::Queries,
    simd::{Kernel, LANES, Simd},
};

/// Queries at a time: few enough that their scores stay near at hand.
const QUERIES: usize = 12;

/// Kept between calls, so that they do not allocate.
#[derive(Default)]
pub struct Buffers {
    pub scores: Vec<f32>,
    /// The queries, and then what they find.
    rows: Vec<f32>,
    scratch: Scratch,
}

pub fn attend_to_bytes(
    isa: Isa,
    queries: &Queries<'_>,
    [keys, values]: [Matrix<'_>; 2],
    scales: &[[f16; LANES]],
    Buffers { scores, rows, scratch }: &mut Buffers,
) {
    let size = queries.heads.size;
    for first in queries.numbers.clone().step_by(QUERIES) {
        let numbers = first..queries.numbers.end.min(first + QUERIES);
        let seen = queries.visible(numbers.end - 1).end.next_multiple_of(BLOCK);
        let len = numbers.len() * seen;
        scores.resize(scores.len().max(len.next_power_of_two()), 0.0);
        rows.clear();
        numbers.clone().for_each(|number| rows.extend(queries.query(number)));
        product(isa, None, keys.corner(seen, size), rows, scratch, &mut scores[..len]);
        for (scores, number) in scores.chunks_exact_mut(seen).zip(numbers.clone()) {
            isa.run(ShareOut { queries, number, scales, scores });
        }
        product(isa, None, values.corner(size, seen), &scores[..len], scratch, rows);
        for (found, number) in rows.chunks_exact(size).zip(numbers) {
            // SAFETY: each query is taken once.
            unsafe { queries.out(number) }.copy_from_slice(found);
        }
    }
}

/// Turns one query's scores into shares, each times the scale of its position's value.
struct ShareOut<'a> {
    queries: &'a Queries<'a>,
    number: usize,
    scales: &'a [[f16; LANES]],
    scores: &'a mut [f32],
}

impl Kernel for ShareOut<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        self.queries.share_out(self.number, self.scores);
        for (shares, scales) in self.scores.as_chunks_mut().0.iter_mut().zip(self.scales) {
            *shares = simd.store(simd.mul(simd.load(shares), simd.load_half(scales)));
        }
    }
}
