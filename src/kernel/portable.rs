//! Plain Rust for any CPU, and the yardstick that the vector code must agree with.

use std::array::from_fn;

use half::{f16, slice::HalfFloatSliceExt};

use super::simd::{LANES, Quads, Simd};

#[derive(Clone, Copy)]
pub struct Portable;

impl Simd for Portable {
    type Floats = [f32; LANES];
    type Weights = Quads;
    type Sums = [i32; LANES];

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        [value; LANES]
    }

    #[inline(always)]
    fn load(self, values: &[f32; LANES]) -> Self::Floats {
        *values
    }

    #[inline(always)]
    fn load_half(self, values: &[f16; LANES]) -> Self::Floats {
        let mut floats = [0.0; LANES];
        values.convert_to_f32_slice(&mut floats);
        floats
    }

    #[inline(always)]
    fn store(self, values: Self::Floats) -> [f32; LANES] {
        values
    }

    #[inline(always)]
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats {
        from_fn(|lane| a[lane] * b[lane])
    }

    #[inline(always)]
    fn mul_add(self, a: Self::Floats, b: Self::Floats, sum: Self::Floats) -> Self::Floats {
        from_fn(|lane| a[lane] * b[lane] + sum[lane])
    }

    #[inline(always)]
    fn bytes(self, quads: &Quads) -> Quads {
        *quads
    }

    #[inline(always)]
    fn low_nibbles(self, quads: &Quads) -> Quads {
        from_fn(|at| quads[at] & 15)
    }

    #[inline(always)]
    fn high_nibbles(self, quads: &Quads) -> Quads {
        from_fn(|at| quads[at] >> 4)
    }

    #[inline(always)]
    fn first_sums(self, _offset: i32) -> Self::Sums {
        [0; LANES]
    }

    #[inline(always)]
    fn dot<const BITS: usize>(
        self,
        mut sums: Self::Sums,
        weights: Quads,
        input: i32,
    ) -> Self::Sums {
        let input = input.to_ne_bytes().map(|byte| i32::from(byte.cast_signed()));
        for (sum, quad) in sums.iter_mut().zip(weights.as_chunks::<4>().0) {
            for (&weight, value) in quad.iter().zip(input) {
                *sum += i32::from(weight) * value;
            }
        }
        sums
    }

    #[inline(always)]
    fn total<const BITS: usize>(self, sums: Self::Sums, offset: i32) -> Self::Floats {
        from_fn(|lane| (sums[lane] + offset) as f32)
    }
}
