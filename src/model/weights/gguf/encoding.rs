//! The ways in which GGUF stores a tensor's numbers.

use candle_core::{
    Device, Tensor,
    quantized::{GgmlDType, ggml_file::qtensor_from_ggml},
};
use half::f16;

use crate::kernel::Format;

/// What the sixteen codes of IQ4 stand for, in units of their block's scale.
const IQ4_LEVELS: [i8; 16] =
    [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];

#[derive(Clone, Copy)]
pub enum Encoding {
    Candle(GgmlDType),
    Iq4Nl,
    Iq4Xs,
}

impl Encoding {
    /// The error is the name of a type that is not supported.
    pub fn numbered(number: u32) -> Result<Self, String> {
        let refused = |name: &str| Err(name.into());
        Ok(Self::Candle(match number {
            0 => GgmlDType::F32,
            1 => GgmlDType::F16,
            2 => GgmlDType::Q4_0,
            3 => GgmlDType::Q4_1,
            6 => GgmlDType::Q5_0,
            7 => GgmlDType::Q5_1,
            8 => GgmlDType::Q8_0,
            10 => GgmlDType::Q2K,
            11 => GgmlDType::Q3K,
            12 => GgmlDType::Q4K,
            13 => GgmlDType::Q5K,
            14 => GgmlDType::Q6K,
            15 => GgmlDType::Q8K,
            30 => GgmlDType::BF16,
            20 => return Ok(Self::Iq4Nl),
            23 => return Ok(Self::Iq4Xs),
            16 => return refused("IQ2_XXS"),
            17 => return refused("IQ2_XS"),
            18 => return refused("IQ3_XXS"),
            19 => return refused("IQ1_S"),
            21 => return refused("IQ3_S"),
            22 => return refused("IQ2_S"),
            29 => return refused("IQ1_M"),
            34 => return refused("TQ1_0"),
            35 => return refused("TQ2_0"),
            39 => return refused("MXFP4"),
            other => return Err(format!("type {other}")),
        }))
    }

    /// The weights and the bytes of a block.
    fn block(self) -> (usize, usize) {
        match self {
            Self::Candle(kind) => (kind.block_size(), kind.type_size()),
            Self::Iq4Nl => (32, 18),
            Self::Iq4Xs => (256, 136),
        }
    }

    /// The size of a tensor, if it can be stored this way.
    pub fn bytes(self, sides: &[usize]) -> Option<usize> {
        let (weights, bytes) = self.block();
        let count = sides.iter().try_fold(1usize, |count, &side| count.checked_mul(side))?;
        let fits = count > 0 && sides.last()?.is_multiple_of(weights);
        (count / weights).checked_mul(bytes).filter(|_| fits)
    }

    /// The narrowest of our formats that holds it without loss worth the name.
    pub fn format(self) -> Format {
        match self {
            Self::Candle(GgmlDType::Q4_0) => Format::Q4,
            Self::Candle(GgmlDType::Q4K | GgmlDType::Q4_1) => Format::Q4Shifted,
            Self::Candle(GgmlDType::F32 | GgmlDType::F16 | GgmlDType::BF16) => Format::F16,
            // IQ4's levels are uneven, and ours are not.
            _ => Format::Q8,
        }
    }

    pub fn decode(self, bytes: &[u8], sides: &[usize]) -> candle_core::Result<Tensor> {
        if let Self::Candle(kind) = self {
            return qtensor_from_ggml(kind, bytes, sides.into(), &Device::Cpu)?
                .dequantize(&Device::Cpu);
        }
        let mut weights = Vec::with_capacity(sides.iter().product());
        for block in bytes.chunks_exact(self.block().1) {
            let scale = f16::from_le_bytes([block[0], block[1]]).to_f32();
            if let Self::Iq4Nl = self {
                weights.extend(levels(&block[2..], scale));
                continue;
            }
            // Each run of 32 has a 6-bit factor, whose top two and low four bits lie apart.
            let tops = u16::from_le_bytes([block[2], block[3]]);
            let lows = u32::from_le_bytes([block[4], block[5], block[6], block[7]]);
            for (run, codes) in block[8..].chunks_exact(16).enumerate() {
                let factor = u32::from((tops >> (2 * run)) & 3) * 16 + ((lows >> (4 * run)) & 15);
                weights.extend(levels(codes, scale * (factor as f32 - 32.0)));
            }
        }
        Tensor::from_vec(weights, sides, &Device::Cpu)
    }
}

/// The low halves of the bytes come first.
fn levels(codes: &[u8], scale: f32) -> impl Iterator<Item = f32> {
    let codes = codes.iter().map(|byte| byte & 15).chain(codes.iter().map(|byte| byte >> 4));
    codes.map(move |code| scale * f32::from(IQ4_LEVELS[usize::from(code)]))
}
