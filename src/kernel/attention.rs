//! Scaled dot-product attention over a [`KvCache`].

use std::{cell::RefCell, ops::Range};

use super::{
    Cores, Heads, KvCache,
    byte_attention::{Buffers, attend_to_bytes},
    cache::Head,
    disjoint::Disjoint,
    float_attention::FloatAttention,
    pointwise::{exp, largest, soften, sum},
};

const ROWS_PER_TASK: usize = 48;

thread_local! {
    static BUFFERS: RefCell<Buffers> = RefCell::default();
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
    let (out, group) = (&Disjoint::new(out), heads.queries / heads.shared);
    cores.pool.run(heads.shared * stretches, |task| {
        let (head, first) = (task / stretches, task % stretches * ROWS_PER_TASK);
        let numbers = first * group..count.min(first + ROWS_PER_TASK) * group;
        let queries = &Queries { heads, head, numbers, qkv, visible: &visible, cap, out };
        BUFFERS.with_borrow_mut(|buffers| match cache.head(layer, head) {
            Head::Floats { keys, values } => {
                cores.isa.run(FloatAttention { queries, keys, values, scores: &mut buffers.scores })
            }
            Head::Bytes { keys, values, scales } => {
                attend_to_bytes(cores.isa, queries, [keys, values], scales, buffers)
            }
        });
    });
}

/// One task's queries for one shared head. They are numbered by row, and within a row by head.
pub(super) struct Queries<'a> {
    pub heads: Heads,
    head: usize,
    pub numbers: Range<usize>,
    qkv: &'a [f32],
    visible: &'a dyn Fn(usize) -> Range<usize>,
    cap: Option<f32>,
    out: &'a Disjoint<'a, f32>,
}

impl Queries<'_> {
    /// A query's row, and its first column.
    #[inline(always)]
    fn place(&self, number: usize) -> (usize, usize) {
        let group = self.heads.queries / self.heads.shared;
        (number / group, (self.head * group + number % group) * self.heads.size)
    }

    #[inline(always)]
    pub fn query(&self, number: usize) -> &[f32] {
        let (row, column) = self.place(number);
        &self.qkv[row * self.heads.qkv_width() + column..][..self.heads.size]
    }

    #[inline(always)]
    pub fn visible(&self, number: usize) -> Range<usize> {
        (self.visible)(self.place(number).0)
    }

    /// Turns a query's scores into shares that sum to one, with none for what it does not see.
    #[inline(always)]
    pub fn share_out(&self, number: usize, scores: &mut [f32]) {
        let (visible, root) = (self.visible(number), (self.heads.size as f32).sqrt());
        scores[..visible.start].fill(0.0);
        scores[visible.end..].fill(0.0);
        if let Some(cap) = self.cap {
            soften(&mut scores[visible.clone()], cap * root);
        }
        softmax(&mut scores[visible], root.recip());
    }

    /// # Safety
    /// No other result for the same query may be alive.
    #[allow(clippy::mut_from_ref)]
    #[inline(always)]
    pub unsafe fn out(&self, number: usize) -> &mut [f32] {
        assert!(self.numbers.contains(&number));
        let (row, column) = self.place(number);
        // SAFETY: the query belongs to this task alone, and the caller takes it once.
        unsafe { self.out.part(row * self.heads.out_width() + column, self.heads.size) }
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
