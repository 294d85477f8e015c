//! Attention in candle's operations. All sequences share one cache and one product, and a mask
//! keeps them apart. What depends on the batch is sent to the device once, not for each layer.

use std::{collections::HashMap, ops::Range};

use candle_core::{DType, Device, Tensor};

use super::{CacheShape, Slot, Span, backend::Attention, cells::Cells, rotary::Rotary};
use crate::{error::Result, kernel::Heads};

pub struct TensorAttention {
    device: Device,
    floats: DType,
    shape: CacheShape,
    cells: Cells,
    /// A layer's keys and then its values: `(2 × shared heads, cells, head size)`.
    caches: HashMap<usize, Tensor>,
    /// Cosines and sines for every position, by the rotary's index.
    angles: HashMap<usize, [Tensor; 2]>,
    batch: Batch,
}

/// What the layers of one pass share, each made when first needed.
#[derive(Default)]
struct Batch {
    angles: HashMap<usize, [Tensor; 2]>,
    /// By window.
    masks: HashMap<Option<usize>, Tensor>,
    /// The cell of every fresh number, and the cells that any row sees.
    places: Option<(Tensor, Range<usize>)>,
}

impl TensorAttention {
    pub fn new(shape: CacheShape, device: &Device, floats: DType) -> Self {
        Self {
            device: device.clone(),
            floats,
            shape,
            cells: Cells::default(),
            caches: HashMap::new(),
            angles: HashMap::new(),
            batch: Batch::default(),
        }
    }

    pub fn begin(&mut self) {
        self.batch = Batch::default();
    }

    pub fn release(&mut self, slot: Slot) {
        self.cells.release(slot);
    }

    /// `heads` is `(rows, query and key heads, head size)`, and `values` is alike.
    pub fn attend(
        &mut self,
        attention: &Attention<'_>,
        spans: &[Span],
        heads: Tensor,
        values: Tensor,
    ) -> Result<Tensor> {
        let (Heads { queries, shared, size }, rows) = (self.shape.heads, heads.dim(0)?);
        let heads = match attention.rotary {
            Some(rotary) => self.rotated(&heads, rotary, spans)?,
            None => heads,
        };
        let all = Tensor::cat(&[heads, values], 1)?.transpose(0, 1)?.to_dtype(self.floats)?;
        let all = all.contiguous()?;
        let fresh = all.narrow(0, queries, 2 * shared)?;
        let (seen, mask) = match attention.rotary {
            Some(_) => self.remember(attention, spans, &fresh)?,
            None => (fresh, self.own_spans(spans, rows)?),
        };
        // Queries that share a key head are stacked as rows, so the keys need no copies.
        let grouped = all.narrow(0, 0, queries)?.reshape((shared, (), size))?;
        let scores = (grouped / (size as f64).sqrt())?.matmul(&seen.narrow(0, 0, shared)?.t()?)?;
        let mut scores = scores.reshape((queries, rows, ()))?.to_dtype(DType::F32)?;
        if let Some(cap) = attention.cap.map(f64::from) {
            scores = ((scores / cap)?.tanh()? * cap)?;
        }
        let shares = candle_nn::ops::softmax_last_dim(&scores.broadcast_add(&mask)?)?;
        let shares = shares.to_dtype(self.floats)?.reshape((shared, (), seen.dim(1)?))?;
        let mixed = shares.matmul(&seen.narrow(0, shared, shared)?)?;
        let mixed = mixed.reshape((queries, rows, size))?.transpose(0, 1)?;
        Ok(mixed.to_dtype(DType::F32)?.reshape((rows, ()))?)
    }

    fn rotated(&mut self, heads: &Tensor, rotary: &Rotary, spans: &[Span]) -> Result<Tensor> {
        let (half, size, all) = (rotary.width / 2, self.shape.heads.size, self.shape.positions);
        if !self.angles.contains_key(&rotary.index) {
            let turns = Tensor::from_slice(rotary.turns(0, all), (all, 2 * half), &self.device)?;
            let part = |first: usize| turns.narrow(1, first, half)?.contiguous();
            self.angles.insert(rotary.index, [part(0)?, part(half)?]);
        }
        if !self.batch.angles.contains_key(&rotary.index) {
            let positions = spans.iter().flat_map(|span| span.start..span.start + span.len);
            let positions = Tensor::from_iter(positions.map(|at| at as u32), &self.device)?;
            let part = |part: usize| self.angles[&rotary.index][part].index_select(&positions, 0);
            self.batch.angles.insert(rotary.index, [part(0)?, part(1)?]);
        }
        let [cos, sin] = &self.batch.angles[&rotary.index];
        let leading = heads.narrow(2, 0, rotary.width)?.contiguous()?.unsqueeze(0)?;
        let turned = candle_nn::rotary_emb::rope_thd(&leading, cos, sin)?.squeeze(0)?;
        if rotary.width == size {
            return Ok(turned);
        }
        Ok(Tensor::cat(&[turned, heads.narrow(2, rotary.width, size - rotary.width)?], 2)?)
    }

    /// Stores the fresh keys and values. Returns those that any row sees, and which rows do.
    fn remember(
        &mut self,
        attention: &Attention<'_>,
        spans: &[Span],
        fresh: &Tensor,
    ) -> Result<(Tensor, Tensor)> {
        let (heads, rows, size) = fresh.dims3()?;
        let (places, seen) = match self.batch.places.clone() {
            Some(known) => known,
            None => self.place(spans, fresh)?,
        };
        let room = self.cells.room();
        if self.caches.get(&attention.layer).is_none_or(|cache| cache.dims()[1] < room) {
            let larger = Tensor::zeros((heads, room, size), self.floats, &self.device)?;
            if let Some(smaller) = self.caches.insert(attention.layer, larger.clone()) {
                larger.slice_set(&smaller, 1, 0)?;
            }
        }
        if !self.batch.masks.contains_key(&attention.window) {
            let mask = self.mask(spans, &seen, attention.window.unwrap_or(usize::MAX));
            let mask = Tensor::from_vec(mask, (rows, seen.len()), &self.device)?;
            self.batch.masks.insert(attention.window, mask);
        }
        let cache = &self.caches[&attention.layer];
        cache.scatter_set(&places, fresh, 1)?;
        Ok((cache.narrow(1, seen.start, seen.len())?, self.batch.masks[&attention.window].clone()))
    }

    fn place(&mut self, spans: &[Span], fresh: &Tensor) -> Result<(Tensor, Range<usize>)> {
        let (mut own, mut first, mut end) = (Vec::<u32>::new(), usize::MAX, 0);
        for span in spans {
            let cells = self.cells.place(span);
            own.extend(&cells[span.start..]);
            for &cell in cells {
                (first, end) = (first.min(cell as usize), end.max(cell as usize + 1));
            }
        }
        let places = Tensor::new(own, &self.device)?.reshape((1, (), 1))?;
        let places = places.broadcast_as(fresh.shape())?.contiguous()?;
        Ok(self.batch.places.insert((places, first..end)).clone())
    }

    fn mask(&mut self, spans: &[Span], seen: &Range<usize>, window: usize) -> Vec<f32> {
        let mut mask = Vec::new();
        for span in spans {
            let cells = self.cells.place(span);
            for end in span.start + 1..=span.start + span.len {
                let row = mask.len();
                mask.resize(row + seen.len(), f32::NEG_INFINITY);
                for &cell in &cells[end.saturating_sub(window)..end] {
                    mask[row + cell as usize - seen.start] = 0.0;
                }
            }
        }
        mask
    }

    /// An encoder's mask, by which a row sees its own text.
    fn own_spans(&mut self, spans: &[Span], rows: usize) -> Result<Tensor> {
        if !self.batch.masks.contains_key(&None) {
            let (mut mask, mut first) = (vec![f32::NEG_INFINITY; rows * rows], 0);
            for span in spans {
                for row in mask.chunks_exact_mut(rows).skip(first).take(span.len) {
                    row[first..][..span.len].fill(0.0);
                }
                first += span.len;
            }
            self.batch.masks.insert(None, Tensor::from_vec(mask, (rows, rows), &self.device)?);
        }
        Ok(self.batch.masks[&None].clone())
    }
}
