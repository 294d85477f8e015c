//! The layout of packed weights.
//!
//! A matrix is cut into panels of sixteen rows, one row a lane, so a product needs no sums
//! across lanes. A quantised panel is a run of blocks of 32 columns: sixteen scales, then the
//! weights, four columns at a time. Weights are unsigned, with zero in the middle of the range.

use bytemuck::{Pod, Zeroable, cast_slice};
use half::f16;
use serde::{Deserialize, Serialize};

use super::simd::{LANES, Quads};

/// Columns that share a scale.
pub const BLOCK: usize = 32;

/// How a model's weights are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Quant {
    /// 4 bits a weight, with a scale for every 32: the smallest and fastest.
    Q4,
    /// 8 bits a weight, with a scale for every 32: close to the original.
    Q8,
    /// 16-bit floats: no quantisation.
    F16,
}

/// How one matrix is stored. Each format can hold those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Q4,
    /// 4 bits around a centre of each block's own, as GGUF's Q4_K and Q4_1 need.
    Q4Shifted,
    Q8,
    F16,
}

impl From<Quant> for Format {
    fn from(quant: Quant) -> Self {
        match quant {
            Quant::Q4 => Self::Q4,
            Quant::Q8 => Self::Q8,
            Quant::F16 => Self::F16,
        }
    }
}

impl Format {
    #[inline(always)]
    pub fn packed_bytes(self, rows: usize, columns: usize) -> usize {
        let block = match self {
            Self::Q4 => size_of::<Block<4, 0>>(),
            Self::Q4Shifted => size_of::<Block<4, 1>>(),
            Self::Q8 => size_of::<Block<8, 0>>(),
            Self::F16 => BLOCK * LANES * size_of::<f16>(),
        };
        rows.div_ceil(LANES) * (columns / BLOCK) * block
    }
}

/// Sixteen rows by 32 columns at `BITS` bits, with centres if `CENTRES` is 1. At 4 bits, each
/// byte's low nibble belongs to one group of four columns and its high nibble to the next.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Block<const BITS: usize, const CENTRES: usize> {
    pub scales: [f16; LANES],
    pub centres: [[f16; LANES]; CENTRES],
    pub quads: [Quads; BITS],
}

// SAFETY: all fields are plain numbers, and their sizes, multiples of 32, leave no padding.
unsafe impl<const BITS: usize, const CENTRES: usize> Zeroable for Block<BITS, CENTRES> {}
// SAFETY: as above.
unsafe impl<const BITS: usize, const CENTRES: usize> Pod for Block<BITS, CENTRES> {}

impl<const BITS: usize, const CENTRES: usize> Block<BITS, CENTRES> {
    /// The level that stands for zero, or for the centre.
    pub const ZERO: i32 = 1 << (BITS - 1);

    /// Which of `quads` holds a weight, at which byte, and shifted by how much.
    #[inline(always)]
    pub fn place(lane: usize, column: usize) -> (usize, usize, usize) {
        let (group, per_byte) = (column / 4, 8 / BITS);
        (group / per_byte, lane * 4 + column % 4, group % per_byte * BITS)
    }

    fn levels(&self, lane: usize) -> [u8; BLOCK] {
        std::array::from_fn(|column| {
            let (quad, byte, shift) = Self::place(lane, column);
            self.quads[quad][byte] >> shift & (2 * Self::ZERO - 1) as u8
        })
    }

    fn read_row(blocks: &[Self], lane: usize, out: &mut [f32]) {
        for (block, out) in blocks.iter().zip(out.as_chunks_mut::<BLOCK>().0) {
            let scale = block.scales[lane].to_f32();
            let centre = block.centres.first().map_or(0.0, |centres| centres[lane].to_f32());
            *out = block
                .levels(lane)
                .map(|level| (i32::from(level) - Self::ZERO) as f32 * scale + centre);
        }
    }

    fn write_ggml_row(blocks: &[Self], lane: usize, out: &mut Vec<u16>) {
        for block in blocks {
            let (scale, levels) = (block.scales[lane], block.levels(lane));
            out.push(scale.to_bits());
            if let Some(centres) = block.centres.first() {
                out.push(
                    f16::from_f32(centres[lane].to_f32() - Self::ZERO as f32 * scale.to_f32())
                        .to_bits(),
                );
            }
            let byte = |at: usize| {
                if BITS == 4 { levels[at] | levels[at + BLOCK / 2] << 4 } else { levels[at] ^ 0x80 }
            };
            out.extend(
                (0..BLOCK * BITS / 16)
                    .map(|word| u16::from_ne_bytes([byte(2 * word), byte(2 * word + 1)])),
            );
        }
    }
}

/// A view of packed weights.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub format: Format,
    pub rows: usize,
    pub columns: usize,
    /// Bytes from one panel to the next.
    stride: usize,
    bytes: &'a [u8],
}

impl<'a> Matrix<'a> {
    pub fn new(format: Format, rows: usize, columns: usize, bytes: &'a [u8]) -> Self {
        assert_eq!(bytes.len(), format.packed_bytes(rows, columns));
        Self { format, rows, columns, stride: format.packed_bytes(LANES, columns), bytes }
    }

    /// Its first rows and columns.
    pub(super) fn corner(self, rows: usize, columns: usize) -> Self {
        assert!(rows <= self.rows && columns <= self.columns);
        Self { rows, columns, ..self }
    }

    #[inline(always)]
    pub(super) fn panel<T: Pod>(&self, panel: usize) -> &'a [T] {
        let size = self.format.packed_bytes(LANES, self.columns);
        cast_slice(&self.bytes[panel * self.stride..][..size])
    }

    fn halves(&self, row: usize) -> impl Iterator<Item = f16> {
        self.panel::<[f16; LANES]>(row / LANES).iter().map(move |column| column[row % LANES])
    }

    /// Unpacks one row, which is how a token finds its embedding.
    pub fn read_row(&self, row: usize, out: &mut [f32]) {
        let (panel, lane) = (row / LANES, row % LANES);
        match self.format {
            Format::Q4 => Block::<4, 0>::read_row(self.panel(panel), lane, out),
            Format::Q4Shifted => Block::<4, 1>::read_row(self.panel(panel), lane, out),
            Format::Q8 => Block::<8, 0>::read_row(self.panel(panel), lane, out),
            Format::F16 => out
                .iter_mut()
                .zip(self.halves(row))
                .for_each(|(value, half)| *value = half.to_f32()),
        }
    }

    /// The same weights as GGML's Q4_0, Q4_1, Q8_0 or F16, which candle runs on a GPU.
    pub fn to_ggml(self) -> Vec<u16> {
        let mut out = Vec::with_capacity(self.bytes.len() / 2);
        for row in 0..self.rows {
            let (panel, lane) = (row / LANES, row % LANES);
            match self.format {
                Format::Q4 => Block::<4, 0>::write_ggml_row(self.panel(panel), lane, &mut out),
                Format::Q4Shifted => {
                    Block::<4, 1>::write_ggml_row(self.panel(panel), lane, &mut out)
                }
                Format::Q8 => Block::<8, 0>::write_ggml_row(self.panel(panel), lane, &mut out),
                Format::F16 => out.extend(self.halves(row).map(f16::to_bits)),
            }
        }
        out
    }
}
