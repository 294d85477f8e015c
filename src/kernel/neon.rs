//! NEON with the dot product extension: sixteen lanes are four registers.

use std::arch::{aarch64::*, asm, is_aarch64_feature_detected};

use bytemuck::cast;
use half::f16;

use super::simd::{InputBlock, Kernel, LANES, Quads, Simd, dot_each};

/// With `I8MM` it also multiplies small matrices, two rows of input at once.
#[derive(Clone, Copy)]
pub struct Neon<const I8MM: bool>(());

/// Evaluates an intrinsic expression for each of four registers.
macro_rules! each {
    (|$part:ident| $body:expr) => {
        each!(|$part| $body, 0 1 2 3)
    };
    (|$part:ident| $body:expr, $($index:literal)*) => {
        // SAFETY: the methods below take a `Neon`, which exists only where these
        // instructions do, and the intrinsics they use touch no memory.
        unsafe { [$({ let $part = $index; $body }),*] }
    };
}

impl<const I8MM: bool> Neon<I8MM> {
    pub fn detect() -> Option<Self> {
        let found = is_aarch64_feature_detected!("dotprod")
            && (!I8MM || is_aarch64_feature_detected!("i8mm"));
        found.then_some(Self(()))
    }

    pub fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "neon,dotprod")]
        fn plain(simd: impl Simd, kernel: impl Kernel) {
            kernel.run(simd);
        }
        #[target_feature(enable = "neon,dotprod,i8mm")]
        fn with_i8mm(simd: impl Simd, kernel: impl Kernel) {
            kernel.run(simd);
        }
        // SAFETY: `self` came from `detect`.
        unsafe { if I8MM { with_i8mm(self, kernel) } else { plain(self, kernel) } }
    }
}

impl<const I8MM: bool> Simd for Neon<I8MM> {
    type Floats = [float32x4_t; 4];
    type Weights = [uint8x16_t; 4];
    type Sums = [int32x4_t; 4];

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        each!(|_part| vdupq_n_f32(value))
    }

    #[inline(always)]
    fn load(self, values: &[f32; LANES]) -> Self::Floats {
        cast(*values)
    }

    #[inline(always)]
    fn load_half(self, values: &[f16; LANES]) -> Self::Floats {
        let halves: [uint16x4_t; 4] = cast(*values);
        each!(|part| widen(halves[part]))
    }

    #[inline(always)]
    fn store(self, values: Self::Floats) -> [f32; LANES] {
        cast(values)
    }

    #[inline(always)]
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats {
        each!(|part| vmulq_f32(a[part], b[part]))
    }

    #[inline(always)]
    fn mul_add(self, a: Self::Floats, b: Self::Floats, sum: Self::Floats) -> Self::Floats {
        each!(|part| vfmaq_f32(sum[part], a[part], b[part]))
    }

    /// The dot product is signed on both sides, so the zero point is taken out here and
    /// not by `total`.
    #[inline(always)]
    fn bytes(self, quads: &Quads) -> Self::Weights {
        let bytes: Self::Weights = cast(*quads);
        each!(|part| veorq_u8(bytes[part], vdupq_n_u8(0x80)))
    }

    #[inline(always)]
    fn low_nibbles(self, quads: &Quads) -> Self::Weights {
        let bytes: Self::Weights = cast(*quads);
        each!(|part| vandq_u8(bytes[part], vdupq_n_u8(15)))
    }

    #[inline(always)]
    fn high_nibbles(self, quads: &Quads) -> Self::Weights {
        let bytes: Self::Weights = cast(*quads);
        each!(|part| vshrq_n_u8::<4>(bytes[part]))
    }

    #[inline(always)]
    fn first_sums(self, _offset: i32) -> Self::Sums {
        each!(|_part| vdupq_n_s32(0))
    }

    #[inline(always)]
    fn dot<const BITS: usize>(
        self,
        sums: Self::Sums,
        weights: Self::Weights,
        input: i32,
    ) -> Self::Sums {
        each!(|part| signed_dot(sums[part], weights[part], vdupq_n_s32(input)))
    }

    #[inline(always)]
    fn total<const BITS: usize>(self, sums: Self::Sums, offset: i32) -> Self::Floats {
        let offset = if BITS == 4 { offset } else { 0 };
        each!(|part| vcvtq_f32_s32(vaddq_s32(sums[part], vdupq_n_s32(offset))))
    }

    /// Of a pair of rows' sums, the first then holds each register's lanes 0 and 1 for both
    /// rows, and the second its lanes 2 and 3.
    #[inline(always)]
    fn dot_tile<const BITS: usize, const PANELS: usize, const ROWS: usize>(
        self,
        sums: &mut [[Self::Sums; PANELS]; ROWS],
        weights: [[Self::Weights; PANELS]; 2],
        input: &[InputBlock; ROWS],
        group: usize,
    ) {
        let paired = if I8MM { ROWS / 2 * 2 } else { 0 };
        let (pairs, rest) = sums.split_at_mut(paired);
        for panel in 0..PANELS {
            let [first, second]: [[int32x4_t; 4]; 2] = cast([weights[0][panel], weights[1][panel]]);
            let low = each!(|part| vzip1q_s32(first[part], second[part]));
            let high = each!(|part| vzip2q_s32(first[part], second[part]));
            for ([upper, lower], [a, b]) in
                pairs.as_chunks_mut().0.iter_mut().zip(input.as_chunks().0)
            {
                let [a, b] = [&a.quads[group..], &b.quads[group..]];
                let rows = cast([a[0], a[1], b[0], b[1]]);
                upper[panel] = each!(|part| matrix_product(upper[panel][part], rows, low[part]));
                lower[panel] = each!(|part| matrix_product(lower[panel][part], rows, high[part]));
            }
        }
        dot_each::<Self, BITS, PANELS>(self, rest, weights, &input[paired..], group);
    }

    #[inline(always)]
    fn by_row<const PANELS: usize, const ROWS: usize>(
        self,
        mut sums: [[Self::Sums; PANELS]; ROWS],
    ) -> [[Self::Sums; PANELS]; ROWS] {
        for [upper, lower] in sums[..if I8MM { ROWS } else { 0 }].as_chunks_mut().0 {
            for panel in 0..PANELS {
                let [low, high]: [[int64x2_t; 4]; 2] = cast([upper[panel], lower[panel]]);
                upper[panel] = cast(each!(|part| vzip1q_s64(low[part], high[part])));
                lower[panel] = cast(each!(|part| vzip2q_s64(low[part], high[part])));
            }
        }
        sums
    }
}

/// Adds the four products of two rows of eight bytes with two columns of eight.
#[inline]
#[target_feature(enable = "neon,i8mm")]
fn matrix_product(mut sums: int32x4_t, rows: int32x4_t, columns: int32x4_t) -> int32x4_t {
    // SAFETY: one instruction on registers, which has no stable intrinsic.
    unsafe {
        asm!("smmla {0:v}.4s, {1:v}.16b, {2:v}.16b", inout(vreg) sums, in(vreg) rows, in(vreg) columns, options(pure, nomem, nostack, preserves_flags));
    }
    sums
}

#[inline]
#[target_feature(enable = "neon,dotprod")]
fn signed_dot(mut sums: int32x4_t, weights: uint8x16_t, input: int32x4_t) -> int32x4_t {
    // SAFETY: one instruction on registers, which has no stable intrinsic.
    unsafe {
        asm!("sdot {0:v}.4s, {1:v}.16b, {2:v}.16b", inout(vreg) sums, in(vreg) weights, in(vreg) input, options(nomem, nostack, preserves_flags));
    }
    sums
}

#[inline]
#[target_feature(enable = "neon")]
fn widen(halves: uint16x4_t) -> float32x4_t {
    let floats;
    // SAFETY: one instruction on registers.
    unsafe {
        asm!("fcvtl {0:v}.4s, {1:v}.4h", lateout(vreg) floats, in(vreg) halves, options(pure, nomem, nostack))
    };
    floats
}
