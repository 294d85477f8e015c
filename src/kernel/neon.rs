//! NEON with the dot product extension: sixteen lanes are four registers.

use std::arch::{aarch64::*, asm, is_aarch64_feature_detected};

use bytemuck::cast;
use half::f16;

use super::simd::{Kernel, LANES, Quads, Simd};

#[derive(Clone, Copy)]
pub struct Neon(());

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

impl Neon {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }

    pub fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "neon,dotprod")]
        fn compiled(simd: Neon, kernel: impl Kernel) {
            kernel.run(simd);
        }
        // SAFETY: `self` came from `detect`.
        unsafe { compiled(self, kernel) }
    }
}

impl Simd for Neon {
    const TALLEST_TILE: usize = 4;
    type Floats = [float32x4_t; 4];
    type Weights = [uint8x16_t; 4];
    type Sums = [int32x4_t; 4];

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        each!(|_part| vdupq_n_f32(value))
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
    fn dot<const NIBBLES: bool>(
        self,
        sums: Self::Sums,
        weights: Self::Weights,
        input: i32,
    ) -> Self::Sums {
        each!(|part| signed_dot(sums[part], weights[part], vdupq_n_s32(input)))
    }

    #[inline(always)]
    fn total<const NIBBLES: bool>(self, sums: Self::Sums, offset: i32) -> Self::Floats {
        let offset = if NIBBLES { offset } else { 0 };
        each!(|part| vcvtq_f32_s32(vaddq_s32(sums[part], vdupq_n_s32(offset))))
    }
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
