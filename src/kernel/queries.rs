//! The side of attention that is the same for every kind of cache.

use std::ops::Range;

use super::{
    Heads,
    disjoint::Disjoint,
    pointwise::{exp, largest, soften, sum},
};

/// One task's queries for one shared head. They are numbered by row, and within a row by head.
pub struct Queries<'a> {
    pub heads: Heads,
    pub head: usize,
    pub numbers: Range<usize>,
    pub qkv: &'a [f32],
    pub visible: &'a dyn Fn(usize) -> Range<usize>,
    pub cap: Option<f32>,
    pub out: &'a Disjoint<'a, f32>,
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
