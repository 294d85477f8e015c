//! The backend made of our own kernels over mapped weights.

use std::{
    cell::RefCell,
    collections::{HashMap, hash_map::Entry},
    rc::Rc,
};

use super::{
    Backend, CacheShape, LowRank, Slot, Span,
    backend::{Attention, Linear, Norm},
};
use crate::{
    error::{Error, Result},
    kernel::{self, Activation, Cores, KvCache, Scratch},
    model::weights::{Packed, Usage, WeightId},
};

pub struct Cpu {
    cores: Rc<Cores>,
    weights: Rc<Packed>,
    shape: CacheShape,
    caches: HashMap<Slot, KvCache>,
    scratch: Scratch,
    /// The part of a table that was read last.
    panel: Vec<u16>,
    /// A trained correction for some of the matrices, by their ids.
    pub adapter: HashMap<usize, LowRank>,
    /// While calibrating, where the inputs of products are summed up.
    pub usage: Option<Rc<RefCell<Usage>>>,
}

/// A buffer that only grows, so that the token loop does not allocate.
#[derive(Default)]
pub struct Rows {
    buffer: Vec<f32>,
    count: usize,
    width: usize,
}

impl Rows {
    fn values(&self) -> &[f32] {
        &self.buffer[..self.count * self.width]
    }

    fn reshape(&mut self, count: usize, width: usize) -> &mut [f32] {
        (self.count, self.width) = (count, width);
        self.buffer.resize(self.buffer.len().max(count * width), 0.0);
        &mut self.buffer[..count * width]
    }
}

impl Cpu {
    pub fn new(cores: Rc<Cores>, weights: Rc<Packed>, shape: CacheShape) -> Self {
        Self {
            cores,
            weights,
            shape,
            caches: HashMap::new(),
            scratch: Scratch::default(),
            panel: Vec::new(),
            adapter: HashMap::new(),
            usage: None,
        }
    }

    fn add_bias(&self, bias: Option<WeightId>, rows: &mut [f32]) {
        if let Some(bias) = bias.map(|id| self.weights.vector(id)) {
            rows.chunks_exact_mut(bias.len()).for_each(|row| add(row, bias));
        }
    }

    fn normalise_in_place(&self, norm: Norm, rows: &mut [f32]) {
        kernel::normalise(
            &self.cores,
            norm.kind,
            norm.epsilon,
            self.weights.vector(norm.gain),
            rows,
        );
        self.add_bias(norm.bias, rows);
    }
}

fn add(values: &mut [f32], update: &[f32]) {
    values.iter_mut().zip(update).for_each(|(value, update)| *value += update);
}

fn open(
    caches: &mut HashMap<Slot, KvCache>,
    slot: Slot,
    shape: CacheShape,
) -> Result<&mut KvCache> {
    Ok(match caches.entry(slot) {
        Entry::Occupied(cache) => cache.into_mut(),
        Entry::Vacant(place) => place.insert(
            KvCache::new(shape.layers, shape.heads, shape.positions, shape.is_narrow).map_err(
                |cause| {
                    Error::model(format!(
                        "no memory for a context of {} tokens ({cause}); choose a smaller one",
                        shape.positions
                    ))
                },
            )?,
        ),
    })
}

impl Backend for Cpu {
    type Rows = Rows;

    fn look_up(&mut self, table: WeightId, ids: &[u32], out: &mut Rows) -> Result<()> {
        let width = self.weights.matrix(table).columns;
        for (row, &id) in out.reshape(ids.len(), width).chunks_exact_mut(width).zip(ids) {
            self.weights.read_row(table, id as usize, &mut self.panel, row)?;
        }
        Ok(())
    }

    fn normalise(&mut self, norm: Norm, rows: &Rows, out: &mut Rows) -> Result<()> {
        let out = out.reshape(rows.count, rows.width);
        out.copy_from_slice(rows.values());
        self.normalise_in_place(norm, out);
        Ok(())
    }

    fn project(&mut self, linear: Linear, rows: &Rows, out: &mut Rows) -> Result<()> {
        if let Some(mut usage) = self.usage.as_ref().map(|usage| usage.borrow_mut()) {
            let sums = usage.entry(linear.weight.0).or_insert_with(|| vec![0.0; rows.width]);
            rows.values().chunks_exact(rows.width).for_each(|row| {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value)
            });
        }
        let matrix = self.weights.matrix(linear.weight);
        let out = out.reshape(rows.count, matrix.rows);
        kernel::matmul(&self.cores, matrix, rows.values(), &mut self.scratch, out);
        if let Some(low_rank) = self.adapter.get(&linear.weight.0) {
            add(out, &low_rank.update(&self.cores, rows.values(), &mut self.scratch));
        }
        self.add_bias(linear.bias, out);
        Ok(())
    }

    fn activate(&mut self, kind: Activation, rows: &Rows, out: &mut Rows) -> Result<()> {
        let width = if kind.is_gated() { rows.width / 2 } else { rows.width };
        kernel::activate(&self.cores, kind, rows.values(), width, out.reshape(rows.count, width));
        Ok(())
    }

    fn attend(
        &mut self,
        attention: Attention<'_>,
        spans: &[Span],
        qkv: &mut Rows,
        out: &mut Rows,
    ) -> Result<()> {
        let heads = self.shape.heads;
        let mut out = out.reshape(qkv.count, heads.out_width());
        let mut qkv = qkv.reshape(qkv.count, heads.qkv_width());
        for span in spans {
            let (rows, attended);
            (rows, qkv) = qkv.split_at_mut(span.len * heads.qkv_width());
            (attended, out) = out.split_at_mut(span.len * heads.out_width());
            for (position, row) in (span.start..).zip(rows.chunks_exact_mut(heads.qkv_width())) {
                let queries_and_keys = &mut row[..(heads.queries + heads.shared) * heads.size];
                if let Some([query_norm, key_norm]) = attention.head_norms {
                    let (queries, keys) = queries_and_keys.split_at_mut(heads.out_width());
                    self.normalise_in_place(query_norm, queries);
                    self.normalise_in_place(key_norm, keys);
                }
                if let Some(turns) = attention.rotary.map(|rotary| rotary.turns(position, 1)) {
                    queries_and_keys
                        .chunks_exact_mut(heads.size)
                        .for_each(|head| kernel::rotate(head, turns));
                }
            }
            let cache = open(&mut self.caches, span.slot, self.shape)?;
            cache.write(&self.cores, attention.layer, span.start, rows);
            let visible = |row: usize| {
                let end = span.start + if attention.rotary.is_some() { row + 1 } else { span.len };
                attention.window.map_or(0, |window| end.saturating_sub(window))..end
            };
            let layer = (&*cache, attention.layer);
            kernel::attend(&self.cores, heads, layer, rows, visible, attention.cap, attended);
        }
        Ok(())
    }

    fn add(&mut self, rows: &mut Rows, update: &Rows) -> Result<()> {
        add(&mut rows.buffer, update.values());
        Ok(())
    }

    fn keep_wanted(&mut self, spans: &[Span], rows: &mut Rows) -> Result<()> {
        let (mut end, mut kept) = (0, 0);
        for span in spans {
            end += span.len;
            rows.buffer
                .copy_within((end - span.wanted) * rows.width..end * rows.width, kept * rows.width);
            kept += span.wanted;
        }
        rows.count = kept;
        Ok(())
    }

    fn read(&mut self, rows: &Rows, out: &mut Vec<f32>) -> Result<()> {
        out.clear();
        out.extend_from_slice(rows.values());
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.caches.remove(&slot);
    }

    fn cache(&mut self, slot: Slot) -> Option<&mut KvCache> {
        open(&mut self.caches, slot, self.shape).ok()
    }
}
