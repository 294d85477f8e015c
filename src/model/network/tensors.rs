//! The backend made of candle's operations. It runs on GPUs, takes shapes that our kernels
//! do not, and is the reference that they are tested against.

use candle_core::{
    D, DType, Device, Module, Tensor,
    quantized::{GgmlDType, QMatMul, ggml_file::qtensor_from_ggml},
};

use super::{
    Backend, CacheShape, Slot, Span,
    backend::{Attention, Linear, Norm, unwritten, wanted_rows},
    tensor_attention::TensorAttention,
};
use crate::{
    error::{Error, ErrorKind, Result},
    kernel::{Activation, Format, Heads, KvCache, NormKind},
    model::weights::{Checkpoint, Packed, Plan, Use, WeightId},
};

pub struct Tensors {
    device: Device,
    weights: Vec<QMatMul>,
    heads: Heads,
    attention: TensorAttention,
}

#[derive(Default)]
pub struct Rows(Option<Tensor>);

impl Rows {
    fn get(&self) -> Result<&Tensor> {
        self.0.as_ref().ok_or_else(unwritten)
    }

    fn set(&mut self, tensor: Tensor) -> Result<()> {
        self.0 = Some(tensor);
        Ok(())
    }
}

impl Tensors {
    fn new(weights: Vec<QMatMul>, shape: CacheShape, device: &Device, floats: DType) -> Self {
        let attention = TensorAttention::new(shape, device, floats);
        Self { device: device.clone(), weights, heads: shape.heads, attention }
    }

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
        Ok(Self::new(weights, shape, device, DType::F32))
    }

    /// The very weights that the CPU runs, moved to `device`. Keys, values and unquantised
    /// matrices are kept as `floats`.
    pub fn quantised(
        packed: &Packed,
        shape: CacheShape,
        device: &Device,
        floats: DType,
    ) -> Result<Self> {
        let upload = |id: WeightId| -> candle_core::Result<QMatMul> {
            if packed.plan.weights[id.0].role == Use::Vector {
                return Tensor::new(packed.vector(id), device).map(QMatMul::Tensor);
            }
            let matrix = packed.matrix(id);
            let words = matrix.to_ggml();
            let kind = match matrix.format {
                Format::Q4 => GgmlDType::Q4_0,
                Format::Q4Shifted => GgmlDType::Q4_1,
                Format::Q8 => GgmlDType::Q8_0,
                Format::F16 => {
                    let halves: &[half::f16] = bytemuck::cast_slice(&words);
                    let tensor = Tensor::from_slice(halves, (matrix.rows, matrix.columns), device)?;
                    return match floats {
                        DType::F16 => Ok(QMatMul::TensorF16(tensor)),
                        wider => tensor.to_dtype(wider).map(QMatMul::Tensor),
                    };
                }
            };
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
        Ok(Self::new(weights, shape, device, floats))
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
}

impl Backend for Tensors {
    type Rows = Rows;

    fn begin(&mut self, _: &[Span]) -> Result<()> {
        self.attention.begin();
        Ok(())
    }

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
            Activation::GatedGelu => {
                let halves = rows.chunk(2, 1)?;
                (halves[0].gelu()? * &halves[1])?
            }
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
        let (Heads { queries, shared, size }, qkv) = (self.heads, qkv.get()?);
        let all = qkv.reshape((qkv.dim(0)?, (), size))?;
        let heads = match attention.head_norms {
            Some([query_norm, key_norm]) => {
                let own = self.normed(query_norm, &all.narrow(1, 0, queries)?)?;
                Tensor::cat(&[own, self.normed(key_norm, &all.narrow(1, queries, shared)?)?], 1)?
            }
            None => all.narrow(1, 0, queries + shared)?,
        };
        let values = all.narrow(1, queries + shared, shared)?;
        out.set(self.attention.attend(&attention, spans, heads, values)?)
    }

    fn add(&mut self, rows: &mut Rows, update: &Rows) -> Result<()> {
        rows.set((rows.get()? + update.get()?)?)
    }

    fn keep_wanted(&mut self, spans: &[Span], rows: &mut Rows) -> Result<()> {
        let wanted = wanted_rows(spans);
        if wanted.len() == rows.get()?.dim(0)? {
            return Ok(());
        }
        rows.set(rows.get()?.contiguous()?.index_select(&Tensor::new(wanted, &self.device)?, 0)?)
    }

    fn read(&mut self, rows: &Rows, out: &mut Vec<f32>) -> Result<()> {
        *out = rows.get()?.flatten_all()?.to_vec1()?;
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.attention.release(slot);
    }

    fn cache(&mut self, _slot: Slot) -> Option<&mut KvCache> {
        None
    }
}
