//! The backend made of our own shaders. It lists a pass's dispatches, and runs them at its end.

use std::{collections::HashMap, rc::Rc};

use bytemuck::cast_slice;

use super::{
    Backend, CacheShape, Slot, Span,
    backend::{Attention, Linear, Norm, Product, wanted_rows},
    cells::Cells,
};
use crate::{
    error::{Error, Result},
    kernel::{
        Activation, KvCache, LANES, NormKind,
        gpu::{
            Attend, Buffer, Dispatch, Fault, GpuDevice, Passes, Project, Shader, Shaders,
            TALLEST_TILE,
        },
    },
    model::weights::{Packed, Use, WeightId},
};

/// A dispatch has at most 65,535 workgroups along a side.
const MOST_PANELS: usize = 1 << 15;

pub struct Gpu {
    device: GpuDevice,
    shaders: Shaders,
    passes: Passes,
    pass: Vec<Dispatch>,
    tile: usize,
    packed: Rc<Packed>,
    /// Each weight that has been used, in as many buffers as it needs, with their first rows.
    uploaded: HashMap<usize, Rc<[(usize, Buffer)]>>,
    turns: HashMap<usize, Buffer>,
    shape: CacheShape,
    cells: Cells,
    /// Keys and values, for each layer.
    caches: Vec<Buffer>,
    /// The batch as `attend.wgsl` reads it, and its wanted rows as `keep.wgsl` does.
    batch: Rows,
    wanted: Rows,
    /// Stands in for a gain or a bias that a shader does not read.
    unused: Buffer,
}

#[derive(Default)]
pub struct Rows {
    buffer: Option<Buffer>,
    count: usize,
    width: usize,
}

impl Rows {
    fn buffer(&self) -> Result<&Buffer> {
        self.buffer.as_ref().ok_or_else(super::backend::unwritten)
    }
}

fn failed(fault: Fault) -> Error {
    Error::model(fault)
}

impl Gpu {
    pub fn new(
        device: &GpuDevice,
        packed: Rc<Packed>,
        shape: CacheShape,
        gives_way: bool,
    ) -> Result<Self> {
        let empty = || device.buffer(16).map_err(failed);
        Ok(Self {
            device: device.clone(),
            shaders: Shaders::default(),
            passes: Passes::new(device, gives_way).map_err(failed)?,
            pass: Vec::new(),
            tile: 1,
            packed,
            uploaded: HashMap::new(),
            turns: HashMap::new(),
            shape,
            cells: Cells::default(),
            caches: (0..shape.layers).map(|_| empty()).collect::<Result<_>>()?,
            batch: Rows::default(),
            wanted: Rows::default(),
            unused: empty()?,
        })
    }

    fn push(&mut self, shader: Shader, buffers: &[&Buffer], inputs: usize) -> Result<()> {
        let dispatch = self.shaders.dispatch(&self.device, shader, buffers, inputs);
        self.pass.push(dispatch.map_err(failed)?);
        Ok(())
    }

    /// Makes room in `rows`, whose contents may be lost.
    fn reshape(&mut self, rows: &mut Rows, count: usize, width: usize) -> Result<Buffer> {
        let bytes = count.next_multiple_of(TALLEST_TILE) * width * size_of::<f32>();
        (rows.count, rows.width) = (count, width);
        if rows.buffer.as_ref().is_none_or(|buffer| buffer.size() < bytes as u64) {
            let roomy = bytes.next_power_of_two().min(self.device.largest_buffer());
            rows.buffer = Some(self.device.buffer(roomy.max(bytes)).map_err(failed)?);
            self.shaders.unbind();
        }
        rows.buffer().cloned()
    }

    fn list(&mut self, mut rows: Rows, numbers: &[u32]) -> Result<Rows> {
        let buffer = self.reshape(&mut rows, 1, numbers.len())?;
        self.device.write(&buffer, cast_slice(numbers));
        Ok(rows)
    }

    fn pieces(&mut self, id: WeightId) -> Result<Rc<[(usize, Buffer)]>> {
        if let Some(pieces) = self.uploaded.get(&id.0) {
            return Ok(Rc::clone(pieces));
        }
        let (weight, bytes) = (&self.packed.plan.weights[id.0], self.packed.bytes(id));
        let panel = match weight.role {
            Use::Vector => bytes.len(),
            _ => weight.format.packed_bytes(LANES, weight.columns),
        };
        let panels = (self.device.largest_buffer() / panel).clamp(1, MOST_PANELS);
        let upload = |(index, piece): (usize, &[u8])| {
            Ok((index * panels * LANES, self.device.upload(piece).map_err(failed)?))
        };
        let pieces = bytes.chunks(panels * panel).enumerate().map(upload).collect::<Result<_>>()?;
        Ok(Rc::clone(self.uploaded.entry(id.0).or_insert(pieces)))
    }

    fn vector(&mut self, id: Option<WeightId>) -> Result<Buffer> {
        id.map_or(Ok(self.unused.clone()), |id| Ok(self.pieces(id)?[0].1.clone()))
    }

    fn multiply(&mut self, product: Product, rows: &Rows, out: &mut Rows) -> Result<()> {
        let Product { norm, linear, activation: gate, adds } = product;
        let weight = &self.packed.plan.weights[linear.weight.0];
        let (format, columns) = (weight.format, weight.columns);
        let width = weight.rows() / (1 + usize::from(gate.is_some()));
        let output = self.reshape(out, rows.count, width)?;
        let (gain, bias) = (self.vector(norm.map(|norm| norm.gain))?, self.vector(linear.bias)?);
        let pieces = self.pieces(linear.weight)?;
        for (index, (first_row, weights)) in pieces.iter().enumerate() {
            let project = Project {
                format,
                columns,
                width,
                first_row: *first_row,
                rows: pieces.get(index + 1).map_or(width, |next| next.0) - first_row,
                norm: norm.map(|norm| norm.epsilon.to_bits()),
                gate,
                is_biased: linear.bias.is_some(),
                adds,
                tile: Project::tile_for(rows.count),
            };
            let buffers = [weights, rows.buffer()?, &gain, &bias, &output];
            self.push(Shader::Project(project), &buffers, rows.count)?;
        }
        Ok(())
    }

    fn run(&mut self, wanted: Option<(Buffer, usize)>, out: &mut Vec<f32>) -> Result<()> {
        self.passes.run(std::mem::take(&mut self.pass), self.tile, wanted, out).map_err(failed)
    }
}

impl Backend for Gpu {
    type Rows = Rows;

    fn begin(&mut self, spans: &[Span]) -> Result<()> {
        let count: usize = spans.iter().map(|span| span.len).sum();
        let (mut rows, mut lists) = (Vec::new(), Vec::new());
        for span in spans {
            let list = (2 * count + lists.len()) as u32;
            rows.extend((span.start..span.start + span.len).flat_map(|at| [at as u32, list]));
            lists.extend_from_slice(self.cells.place(span));
        }
        rows.append(&mut lists);
        let batch = std::mem::take(&mut self.batch);
        self.batch = self.list(batch, &rows)?;
        let heads = self.shape.heads;
        let bytes = self.cells.room() * 2 * heads.shared * heads.size * size_of::<half::f16>();
        for cache in self.caches.iter_mut().filter(|cache| cache.size() < bytes as u64) {
            self.shaders.unbind();
            *cache = self.device.grown(cache, bytes).map_err(failed)?;
        }
        self.pass.clear();
        self.tile = Project::tile_for(count);
        Ok(())
    }

    /// A few rows are sooner sent than a whole table is kept.
    fn look_up(&mut self, table: WeightId, ids: &[u32], out: &mut Rows) -> Result<()> {
        let table = self.packed.matrix(table);
        let (columns, mut rows) = (table.columns, vec![0.0; ids.len() * table.columns]);
        for (row, &id) in rows.chunks_exact_mut(columns).zip(ids) {
            table.read_row(id as usize, row);
        }
        let buffer = self.reshape(out, ids.len(), columns)?;
        self.device.write(&buffer, cast_slice(&rows));
        Ok(())
    }

    fn normalise(&mut self, norm: Norm, rows: &Rows, out: &mut Rows) -> Result<()> {
        let output = self.reshape(out, rows.count, rows.width)?;
        let (gain, bias) = (self.vector(Some(norm.gain))?, self.vector(norm.bias)?);
        let shader = Shader::Normalise {
            width: rows.width,
            epsilon: norm.epsilon.to_bits(),
            is_centred: norm.kind == NormKind::Layer,
            is_biased: norm.bias.is_some(),
        };
        self.push(shader, &[rows.buffer()?, &gain, &bias, &output], rows.count)
    }

    fn project(&mut self, linear: Linear, rows: &Rows, out: &mut Rows) -> Result<()> {
        self.multiply(Product::of(linear), rows, out)
    }

    fn project_fused(&mut self, product: Product, rows: &Rows, out: &mut Rows) -> Result<bool> {
        let is_whole = self.pieces(product.linear.weight)?.len() == 1;
        let can_fuse = product.norm.is_none_or(|norm| norm.kind == NormKind::Rms)
            && product.activation.is_none_or(|kind| kind.is_gated() && is_whole);
        if can_fuse {
            self.multiply(product, rows, out)?;
        }
        Ok(can_fuse)
    }

    fn activate(&mut self, kind: Activation, rows: &Rows, out: &mut Rows) -> Result<()> {
        let width = rows.width / (1 + usize::from(kind.is_gated()));
        let output = self.reshape(out, rows.count, width)?;
        self.push(Shader::Activate { width, kind }, &[rows.buffer()?, &output], rows.count)
    }

    fn attend(
        &mut self,
        attention: Attention<'_>,
        spans: &[Span],
        qkv: &mut Rows,
        out: &mut Rows,
    ) -> Result<()> {
        let Attention { layer, rotary, head_norms, window, cap } = attention;
        let rotary = rotary.ok_or_else(|| Error::model("it runs only causal models"))?;
        if !self.turns.contains_key(&rotary.index) {
            let turns = cast_slice(rotary.turns(0, self.shape.positions));
            self.turns.insert(rotary.index, self.device.upload(turns).map_err(failed)?);
        }
        let heads = self.shape.heads;
        let buffers = [
            qkv.buffer()?.clone(),
            self.batch.buffer()?.clone(),
            self.turns[&rotary.index].clone(),
            self.vector(head_norms.map(|[query, _]| query.gain))?,
            self.vector(head_norms.map(|[_, key]| key.gain))?,
            self.caches[layer].clone(),
            self.reshape(out, qkv.count, heads.out_width())?,
        ];
        let stages: &[[bool; 2]] = if qkv.count == spans.len() {
            &[[true, true]]
        } else {
            &[[true, false], [false, true]]
        };
        stages.iter().try_for_each(|&[stores, attends]| {
            let attend = Attend {
                heads,
                turned: rotary.width,
                norm: head_norms.map(|[query, _]| query.epsilon.to_bits()),
                window,
                cap: cap.map(f32::to_bits),
                stores,
                attends,
            };
            self.push(Shader::Attend(attend), &buffers.each_ref(), qkv.count)
        })
    }

    fn add(&mut self, rows: &mut Rows, update: &Rows) -> Result<()> {
        let buffers = [update.buffer()?, rows.buffer()?];
        self.push(Shader::Add { width: rows.width }, &buffers, rows.count)
    }

    fn keep_wanted(&mut self, spans: &[Span], rows: &mut Rows) -> Result<()> {
        let wanted = wanted_rows(spans);
        if wanted.len() < rows.count {
            rows.count = wanted.len();
            let list = std::mem::take(&mut self.wanted);
            self.wanted = self.list(list, &[&[wanted.len() as u32], &wanted[..]].concat())?;
            let list = self.wanted.buffer()?.clone();
            self.push(Shader::Keep { width: rows.width }, &[&list, rows.buffer()?], rows.count)?;
        }
        Ok(())
    }

    fn read(&mut self, rows: &Rows, out: &mut Vec<f32>) -> Result<()> {
        self.run(Some((rows.buffer()?.clone(), rows.count * rows.width * size_of::<f32>())), out)
    }

    fn end_unread(&mut self) -> Result<()> {
        self.run(None, &mut Vec::new())
    }

    fn release(&mut self, slot: Slot) {
        self.cells.release(slot);
    }

    fn cache(&mut self, _slot: Slot) -> Option<&mut KvCache> {
        None
    }
}
