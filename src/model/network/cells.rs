//! Where each position's keys and values are, when all sequences share one cache on a GPU.

use std::collections::{BTreeSet, HashMap};

use super::{Slot, Span};

/// A cache grows by this many cells at least, as growing copies it.
const GROWTH: usize = 512;

#[derive(Default)]
pub struct Cells {
    held: HashMap<Slot, Vec<u32>>,
    free: BTreeSet<u32>,
    count: usize,
}

impl Cells {
    /// The cell of each position, up to the end of `span`.
    pub fn place(&mut self, span: &Span) -> &[u32] {
        let (cells, end) = (self.held.entry(span.slot).or_default(), span.start + span.len);
        while cells.len() < end {
            cells.push(self.free.pop_first().unwrap_or_else(|| {
                self.count += 1;
                self.count as u32 - 1
            }));
        }
        &cells[..end]
    }

    /// How many cells the cache must have.
    pub fn room(&self) -> usize {
        self.count.next_multiple_of(GROWTH)
    }

    pub fn release(&mut self, slot: Slot) {
        self.free.extend(self.held.remove(&slot).into_iter().flatten());
    }
}
