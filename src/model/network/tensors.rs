//! The backend made of candle's operations. It runs on GPUs, takes shapes that our kernels
//! do not, and is the reference that they are tested against.

use std::collections::{HashMap, hash_map::Entry};

use candle_core::{
    D, DType, Device, Module, Tensor,
    quantized::{GgmlDType, QMatMul, ggml_file::qtensor_from_ggml},
};

use super::{
    Backend, CacheShape, Slot, Span,
    backend::{Attention, Linear, Norm},
    rotary::Rotary,
};
use crate::{
    error::{Error, ErrorKind, Result},
    kernel::{Activation, Format, KvCache, NormKind},
    model::weights::{Checkpoint, Packed, Plan, Use, WeightId},
};

pub struct Tensors {
    device: Device,
    weights: Vec<QMatMul>,
    shape: CacheShape,
    /// Keys and values of a layer, each `(shared heads, room, head size)`.
    caches: HashMap<(Slot, usize), [Tensor; 2]>,
    cache_type: DType,
}

#[derive(Default)]
pub struct Rows(Option<Tensor>);

impl Rows {
    fn get(&self) -> Result<&Tensor> {
        self.0.as_ref().ok_or_else(|| {
            Error::new(ErrorKind::Internal, "a buffer was read before it was written")
        })
    }

    fn set(&mut self, tensor: Tensor) -> Result<()> {
        self.0 = Some(tensor);
        Ok(())
    }
}

impl Tensors {
    /// The checkpoint's own weights, as 32-bit floats.
    pub fn exact(
        checkpoint: &Checkpoint,
        plan: &Plan,
        shape: CacheShape,
        device: &Device,
    ) -> Result<Self> {
        let read = |weight| {
            Ok(QMatMul::Tensor(checkpoint.read(weight)?.to_dtype(DType::F32)?.to_device(device)?))
        };
        let weights = plan.weights.iter().map(read).collect::<Result<_>>()?;
        Ok(Self {
            device: device.clone(),
            weights,
            shape,
            caches: HashMap::new(),
            cache_type: DType::F32,
        })
    }

    /// The very weights that the CPU runs, moved to `device`.
    pub fn quantised(packed: &Packed, shape: CacheShape, device: &Device) -> Result<Self> {
        let upload = |id: WeightId| -> candle_core::Result<QMatMul> {
            if packed.plan.weights[id.0].role == Use::Vector {
                return Tensor::new(packed.vector(id), device).map(QMatMul::Tensor);
            }
            let matrix = packed.matrix(id);
            let kind = match matrix.format {
                Format::Q4 => GgmlDType::Q4_0,
                Format::Q4Shifted => GgmlDType::Q4_1,
                Format::Q8 => GgmlDType::Q8_0,
                Format::F16 => GgmlDType::F16,
            };
            let words = matrix.to_ggml();
            QMatMul::from_qtensor(qtensor_from_ggml(
                kind,
                bytemuck::cast_slice(&words),
                vec![matrix.rows, matrix.columns],
                device,
            )?)
        };
        let weights = (0..packed.plan.weights.len())
            .map(WeightId)
            .map(upload)
            .collect::<candle_core::Result<_>>()?;
        Ok(Self {
            device: device.clone(),
            weights,
            shape,
            caches: HashMap::new(),
            cache_type: DType::F16,
        })
    }

    fn vector(&self, id: WeightId) -> Result<Tensor> {
        match &self.weights[id.0] {
            QMatMul::Tensor(vector) => Ok(vector.flatten_all()?),
            _ => Err(Error::new(ErrorKind::Internal, "a matrix was used as a vector")),
        }
    }

    fn biased(&self, rows: Tensor, bias: Option<WeightId>) -> Result<Tensor> {
        match bias {
            Some(bias) => Ok(rows.broadcast_add(&self.vector(bias)?)?),
            None => Ok(rows),
        }
    }

    fn normed(&self, norm: Norm, rows: &Tensor) -> Result<Tensor> {
        let centred = match norm.kind {
            NormKind::Rms => rows.contiguous()?,
            NormKind::Layer => rows.broadcast_sub(&rows.mean_keepdim(D::Minus1)?)?,
        };
        self.biased(
            candle_nn::ops::rms_norm(&centred, &self.vector(norm.gain)?, norm.epsilon)?,
            norm.bias,
        )
    }

    /// Turns `(heads, positions, head size)`.
    fn rotated(&self, heads: &Tensor, rotary: &Rotary, span: &Span) -> Result<Tensor> {
        let (half, size) = (rotary.width / 2, self.shape.heads.size);
        let turns = Tensor::from_slice(
            rotary.turns(span.start, span.len),
            (span.len, rotary.width),
            &self.device,
        )?;
        let (cos, sin) =
            (turns.narrow(1, 0, half)?.contiguous()?, turns.narrow(1, half, half)?.contiguous()?);
        let leading = heads.narrow(2, 0, rotary.width)?.contiguous()?.unsqueeze(0)?;
        let turned = candle_nn::rotary_emb::rope(&leading, &cos, &sin)?.squeeze(0)?;
        if rotary.width == size {
            return Ok(turned);
        }
        Ok(Tensor::cat(&[turned, heads.narrow(2, rotary.width, size - rotary.width)?], 2)?)
    }

    /// Stores a span's keys and values, and returns those of the whole sequence.
    fn remember(&mut self, layer: usize, span: &Span, fresh: [Tensor; 2]) -> Result<[Tensor; 2]> {
        let (heads, end) = (self.shape.heads, span.start + span.len);
        let room = |positions: usize| {
            Tensor::zeros((heads.shared, positions, heads.size), self.cache_type, &self.device)
        };
        let cache = match self.caches.entry((span.slot, layer)) {
            Entry::Occupied(cache) => cache.into_mut(),
            Entry::Vacant(place) => place.insert([room(end)?, room(end)?]),
        };
        let mut whole = fresh.clone();
        for ((stored, fresh), whole) in cache.iter_mut().zip(fresh).zip(&mut whole) {
            if stored.dim(1)? < end {
                let larger = room(end.next_multiple_of(256))?;
                larger.slice_set(stored, 1, 0)?;
                *stored = larger;
            }
            stored.slice_set(&fresh.to_dtype(self.cache_type)?.contiguous()?, 1, span.start)?;
            *whole = stored.narrow(1, 0, end)?.to_dtype(DType::F32)?.contiguous()?;
        }
        Ok(whole)
    }

    fn attend_span(
        &mut self,
        attention: &Attention<'_>,
        span: &Span,
        qkv: &Tensor,
    ) -> Result<Tensor> {
        let (heads, end) = (self.shape.heads, span.start + span.len);
        let all = qkv.reshape((span.len, (), heads.size))?.transpose(0, 1)?;
        let mut queries = all.narrow(0, 0, heads.queries)?;
        let mut keys = all.narrow(0, heads.queries, heads.shared)?;
        let values = all.narrow(0, heads.queries + heads.shared, heads.shared)?;
        if let Some([query_norm, key_norm]) = attention.head_norms {
            (queries, keys) = (self.normed(query_norm, &queries)?, self.normed(key_norm, &keys)?);
        }
        if let Some(rotary) = attention.rotary {
            (queries, keys) =
                (self.rotated(&queries, rotary, span)?, self.rotated(&keys, rotary, span)?);
        }
        let [keys, values] = self.remember(attention.layer, span, [keys, values])?;
        // Queries that share a key head are stacked as rows, so the keys need no copies.
        let grouped = queries.contiguous()?.reshape((heads.shared, (), heads.size))?;
        let mut scores = (grouped.matmul(&keys.t()?)? / (heads.size as f64).sqrt())?.reshape((
            heads.queries,
            span.len,
            end,
        ))?;
        if attention.rotary.is_some() && span.len > 1 {
            let hide = |row: usize| {
                (0..end).map(move |seen| if seen > row { f32::NEG_INFINITY } else { 0.0 })
            };
            let mask = Tensor::from_iter((span.start..end).flat_map(hide), &self.device)?;
            scores = scores.broadcast_add(&mask.reshape((span.len, end))?)?;
        }
        let shares = candle_nn::ops::softmax_last_dim(&scores)?.reshape((heads.shared, (), end))?;
        let mixed = shares.matmul(&values)?.reshape((heads.queries, span.len, heads.size))?;
        Ok(mixed.transpose(0, 1)?.reshape((span.len, ()))?)
    }
}

impl Backend for Tensors {
    type Rows = Rows;

    fn look_up(&mut self, table: WeightId, ids: &[u32], out: &mut Rows) -> Result<()> {
        out.set(
            self.weights[table.0]
                .embedding(&Tensor::new(ids, &self.device)?)?
                .to_dtype(DType::F32)?,
        )
    }

    fn normalise(&mut self, norm: Norm, rows: &Rows, out: &mut Rows) -> Result<()> {
        out.set(self.normed(norm, rows.get()?)?)
    }

    fn project(&mut self, linear: Linear, rows: &Rows, out: &mut Rows) -> Result<()> {
        out.set(self.biased(
            self.weights[linear.weight.0].forward(&rows.get()?.contiguous()?)?,
            linear.bias,
        )?)
    }

    fn activate(&mut self, kind: Activation, rows: &Rows, out: &mut Rows) -> Result<()> {
        let rows = rows.get()?;
        out.set(match kind {
            Activation::GatedSilu => candle_nn::ops::swiglu(rows)?,
            Activation::Gelu => rows.gelu_erf()?,
            Activation::GeluTanh => rows.gelu()?,
        })
    }

    fn attend(
        &mut self,
        attention: Attention<'_>,
        spans: &[Span],
        qkv: &mut Rows,
        out: &mut Rows,
    ) -> Result<()> {
        let (mut first, mut attended) = (0, Vec::new());
        for span in spans {
            attended.push(self.attend_span(
                &attention,
                span,
                &qkv.get()?.narrow(0, first, span.len)?,
            )?);
            first += span.len;
        }
        out.set(Tensor::cat(&attended, 0)?)
    }

    fn add(&mut self, rows: &mut Rows, update: &Rows) -> Result<()> {
        rows.set((rows.get()? + update.get()?)?)
    }

    fn keep_wanted(&mut self, spans: &[Span], rows: &mut Rows) -> Result<()> {
        let (mut end, mut wanted) = (0, Vec::new());
        for span in spans {
            end += span.len as u32;
            wanted.extend(end - span.wanted as u32..end);
        }
        rows.set(rows.get()?.contiguous()?.index_select(&Tensor::new(wanted, &self.device)?, 0)?)
    }

    fn read(&mut self, rows: &Rows, out: &mut Vec<f32>) -> Result<()> {
        *out = rows.get()?.flatten_all()?.to_vec1()?;
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.caches.retain(|&(owner, _), _| owner != slot);
    }

    fn cache(&mut self, _slot: Slot) -> Option<&mut KvCache> {
        None
    }
}
