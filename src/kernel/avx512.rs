//! AVX-512 with VNNI: sixteen lanes are one register.

use std::{arch::x86_64::*, mem::transmute};

use bytemuck::cast;
use half::f16;

use super::simd::{Kernel, LANES, Quads, Simd, Tile};

/// With `GFNI` it takes the high nibbles in one instruction.
#[derive(Clone, Copy)]
pub struct Avx512<const GFNI: bool>(());

macro_rules! avx512 {
    ($body:expr) => {
        // SAFETY: the methods below take an `Avx512`, which exists only where these
        // instructions do, and the intrinsics they use read no memory.
        unsafe { $body }
    };
}

impl<const GFNI: bool> Avx512<GFNI> {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vnni")
            && (!GFNI || is_x86_feature_detected!("gfni"));
        found.then_some(Self(()))
    }

    pub fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vnni")]
        fn plain(simd: impl Simd, kernel: impl Kernel) {
            kernel.run(simd);
        }
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vnni,gfni")]
        fn with_gfni(simd: impl Simd, kernel: impl Kernel) {
            kernel.run(simd);
        }
        // SAFETY: `self` came from `detect`.
        unsafe { if GFNI { with_gfni(self, kernel) } else { plain(self, kernel) } }
    }
}

impl<const GFNI: bool> Simd for Avx512<GFNI> {
    const TILE: Tile = Tile { rows: 6, panels: 2 };
    type Floats = __m512;
    type Weights = __m512i;
    type Sums = __m512i;

    #[inline(always)]
    fn splat(self, value: f32) -> __m512 {
        avx512!(_mm512_set1_ps(value))
    }

    #[inline(always)]
    fn load(self, values: &[f32; LANES]) -> Self::Floats {
        // SAFETY: both types are 64 bytes of plain floats.
        unsafe { transmute(*values) }
    }

    #[inline(always)]
    fn load_half(self, values: &[f16; LANES]) -> __m512 {
        avx512!(_mm512_cvtph_ps(cast(*values)))
    }

    #[inline(always)]
    fn store(self, values: __m512) -> [f32; LANES] {
        // SAFETY: both types are 64 bytes of plain floats.
        unsafe { transmute(values) }
    }

    #[inline(always)]
    fn mul(self, a: __m512, b: __m512) -> __m512 {
        avx512!(_mm512_mul_ps(a, b))
    }

    #[inline(always)]
    fn mul_add(self, a: __m512, b: __m512, sum: __m512) -> __m512 {
        avx512!(_mm512_fmadd_ps(a, b, sum))
    }

    #[inline(always)]
    fn bytes(self, quads: &Quads) -> __m512i {
        // SAFETY: both types are 64 bytes, and every bit pattern is valid for both.
        unsafe { transmute(*quads) }
    }

    #[inline(always)]
    fn low_nibbles(self, quads: &Quads) -> __m512i {
        avx512!(_mm512_and_si512(self.bytes(quads), _mm512_set1_epi8(15)))
    }

    #[inline(always)]
    fn high_nibbles(self, quads: &Quads) -> __m512i {
        if GFNI {
            // A matrix of bits that moves each byte's bits 4 to 7 to its bits 0 to 3.
            let shift = avx512!(_mm512_set1_epi64(0x1020_4080_0000_0000));
            return avx512!(_mm512_gf2p8affine_epi64_epi8::<0>(self.bytes(quads), shift));
        }
        avx512!(_mm512_and_si512(_mm512_srli_epi16::<4>(self.bytes(quads)), _mm512_set1_epi8(15)))
    }

    #[inline(always)]
    fn first_sums(self, offset: i32) -> __m512i {
        avx512!(_mm512_set1_epi32(offset))
    }

    #[inline(always)]
    fn dot<const BITS: usize>(self, sums: __m512i, weights: __m512i, input: i32) -> __m512i {
        avx512!(_mm512_dpbusd_epi32(sums, weights, _mm512_set1_epi32(input)))
    }

    #[inline(always)]
    fn total<const BITS: usize>(self, sums: __m512i, _offset: i32) -> __m512 {
        avx512!(_mm512_cvtepi32_ps(sums))
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        avx512!(_mm_prefetch::<_MM_HINT_T0>(address.cast()))
    }
}
