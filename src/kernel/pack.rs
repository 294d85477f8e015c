//! Quantises weights into the packed layout.

use bytemuck::cast_slice_mut;
use half::f16;

use super::{
    BLOCK, Cores, Format,
    layout::Block,
    pointwise::{ROUNDER, dot, largest},
    simd::{Kernel, LANES, Simd},
};

/// Packs row-major weights, into 16-bit words so that the scales are aligned.
pub fn pack(cores: &Cores, format: Format, weights: &[f32], columns: usize) -> Vec<u16> {
    pack_for_use(cores, format, weights, &vec![1.0; columns])
}

/// Rounds with the most care in the columns of the greatest `importance`.
pub fn pack_for_use(
    cores: &Cores,
    format: Format,
    weights: &[f32],
    importance: &[f32],
) -> Vec<u16> {
    let columns = importance.len();
    let mut packed = vec![0; format.packed_bytes(weights.len() / columns, columns) / 2];
    cores.pool.chunks(&mut packed, format.packed_bytes(LANES, columns) / 2, |panel, out| {
        let rest = &weights[panel * LANES * columns..];
        cores.isa.run(PackPanel {
            format,
            rows: &rest[..rest.len().min(LANES * columns)],
            importance,
            out,
        });
    });
    packed
}

struct PackPanel<'a> {
    format: Format,
    rows: &'a [f32],
    importance: &'a [f32],
    out: &'a mut [u16],
}

impl Kernel for PackPanel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        match self.format {
            Format::Q4 => {
                Block::<4, 0>::fill_panel(cast_slice_mut(self.out), self.rows, self.importance)
            }
            Format::Q4Shifted => {
                Block::<4, 1>::fill_panel(cast_slice_mut(self.out), self.rows, self.importance)
            }
            Format::Q8 => {
                Block::<8, 0>::fill_panel(cast_slice_mut(self.out), self.rows, self.importance)
            }
            Format::F16 => {
                let columns: &mut [[f16; LANES]] = cast_slice_mut(self.out);
                for (lane, row) in self.rows.chunks(columns.len()).enumerate() {
                    for (column, &weight) in columns.iter_mut().zip(row) {
                        column[lane] = f16::from_f32(weight);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn range(weights: &[f32; BLOCK]) -> (f32, f32) {
    let mut negated = *weights;
    negated.iter_mut().for_each(|weight| *weight = -*weight);
    (-largest(&negated), largest(weights))
}

impl<const BITS: usize, const CENTRES: usize> Block<BITS, CENTRES> {
    /// The nearest signed level for each weight.
    #[inline(always)]
    fn round(weights: &[f32; BLOCK], scale: f32, centre: f32) -> [f32; BLOCK] {
        let inverse = if scale.abs() > 1e-20 { scale.recip() } else { 0.0 };
        let mut levels = [0.0; BLOCK];
        for (level, weight) in levels.iter_mut().zip(weights) {
            *level = (((weight - centre) * inverse)
                .clamp(-Self::ZERO as f32, Self::ZERO as f32 - 1.0)
                + ROUNDER)
                - ROUNDER;
        }
        levels
    }

    /// The scale with the least squared error, among those that put the largest weight near
    /// the far end of the range. Weights from a Q4_0 or Q8_0 file find their own grid again.
    #[inline(always)]
    fn best_scale(weights: &[f32; BLOCK], importance: &[f32; BLOCK]) -> f32 {
        let (low, high) = range(weights);
        let peak = if high > -low { high } else { low };
        let nudges: &[f32] = if BITS == 4 {
            &[0.0, -1.5, -1.25, -1.0, -0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.9, 1.3]
        } else {
            &[0.0, -1.0]
        };
        let (mut scale, mut explained) = (0.0, 0.0);
        for nudge in nudges {
            let levels = Self::round(weights, -peak / (Self::ZERO as f32 + nudge), 0.0);
            let mut weighed = levels;
            weighed.iter_mut().zip(importance).for_each(|(level, importance)| *level *= importance);
            let (cross, norm) = (dot(&weighed, weights), dot(&weighed, &levels));
            if cross * cross > explained * norm {
                (scale, explained) = (cross / norm, cross * cross / norm);
            }
        }
        scale
    }

    /// The scale and centre of the grid that these weights were rounded to before. They need
    /// not reach both ends of it, so each number of steps is tried.
    #[inline(always)]
    fn best_grid(weights: &[f32; BLOCK]) -> (f32, f32) {
        let (low, high) = range(weights);
        let (mut best, mut least) = ((0.0, low), f32::INFINITY);
        for steps in (8..2 * Self::ZERO).rev() {
            let scale = (high - low) / steps as f32;
            let centre = low + Self::ZERO as f32 * scale;
            let mut errors = Self::round(weights, scale, centre);
            errors
                .iter_mut()
                .zip(weights)
                .for_each(|(level, weight)| *level = *level * scale + centre - weight);
            let error = dot(&errors, &errors);
            if error < least {
                (best, least) = ((scale, centre), error);
            }
            if least <= 1e-4 * scale * scale {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn fill_panel(blocks: &mut [Self], rows: &[f32], importance: &[f32]) {
        for (lane, row) in rows.chunks(blocks.len() * BLOCK).enumerate() {
            for ((block, weights), importance) in blocks
                .iter_mut()
                .zip(row.as_chunks::<BLOCK>().0)
                .zip(importance.as_chunks::<BLOCK>().0)
            {
                let (scale, centre) = if CENTRES == 0 {
                    (Self::best_scale(weights, importance), 0.0)
                } else {
                    Self::best_grid(weights)
                };
                let (scale, centre) = (f16::from_f32_const(scale), f16::from_f32_const(centre));
                block.scales[lane] = scale;
                block.centres.iter_mut().for_each(|centres| centres[lane] = centre);
                let levels = Self::round(weights, scale.to_f32_const(), centre.to_f32_const());
                for (group, levels) in levels.as_chunks::<4>().0.iter().enumerate() {
                    let (quad, first, shift) = Self::place(lane, 4 * group);
                    for (byte, level) in block.quads[quad][first..][..4].iter_mut().zip(levels) {
                        *byte |= ((level + (ROUNDER + Self::ZERO as f32)).to_bits() as u8) << shift;
                    }
                }
            }
        }
    }
}
