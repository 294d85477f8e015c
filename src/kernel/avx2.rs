//! AVX2 with FMA and F16C: sixteen lanes are a pair of registers.

use std::arch::{asm, x86_64::*};

use bytemuck::cast;
use half::f16;

use super::simd::{Kernel, LANES, Quads, Simd};

/// With `VNNI` it also has AVX-VNNI's dot product, as Intel's desktop chips do.
#[derive(Clone, Copy)]
pub struct Avx2<const VNNI: bool>(());

/// Evaluates an intrinsic expression for both registers of a pair.
macro_rules! both {
    (|$half:ident| $body:expr) => {
        // SAFETY: the methods below take an `Avx2`, which exists only where these
        // instructions do, and the intrinsics they use touch no memory.
        unsafe {
            [
                {
                    let $half = 0;
                    $body
                },
                {
                    let $half = 1;
                    $body
                },
            ]
        }
    };
}

impl<const VNNI: bool> Avx2<VNNI> {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
            && (!VNNI || is_x86_feature_detected!("avxvnni"));
        found.then_some(Self(()))
    }

    pub fn run(self, kernel: impl Kernel) {
        #[target_feature(enable = "avx2,fma,f16c")]
        fn plain(simd: impl Simd, kernel: impl Kernel) {
            kernel.run(simd);
        }
        #[target_feature(enable = "avx2,fma,f16c,avxvnni")]
        fn with_vnni(simd: impl Simd, kernel: impl Kernel) {
            kernel.run(simd);
        }
        // SAFETY: `self` came from `detect`.
        unsafe { if VNNI { with_vnni(self, kernel) } else { plain(self, kernel) } }
    }
}

impl<const VNNI: bool> Simd for Avx2<VNNI> {
    type Floats = [__m256; 2];
    type Weights = [__m256i; 2];
    type Sums = [__m256i; 2];

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        both!(|_half| _mm256_set1_ps(value))
    }

    #[inline(always)]
    fn load(self, values: &[f32; LANES]) -> Self::Floats {
        cast(*values)
    }

    #[inline(always)]
    fn load_half(self, values: &[f16; LANES]) -> Self::Floats {
        let halves: [__m128i; 2] = cast(*values);
        both!(|half| _mm256_cvtph_ps(halves[half]))
    }

    #[inline(always)]
    fn store(self, values: Self::Floats) -> [f32; LANES] {
        cast(values)
    }

    #[inline(always)]
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats {
        both!(|half| _mm256_mul_ps(a[half], b[half]))
    }

    #[inline(always)]
    fn mul_add(self, a: Self::Floats, b: Self::Floats, sum: Self::Floats) -> Self::Floats {
        both!(|half| _mm256_fmadd_ps(a[half], b[half], sum[half]))
    }

    #[inline(always)]
    fn bytes(self, quads: &Quads) -> Self::Weights {
        cast(*quads)
    }

    #[inline(always)]
    fn low_nibbles(self, quads: &Quads) -> Self::Weights {
        let bytes = self.bytes(quads);
        both!(|half| _mm256_and_si256(bytes[half], _mm256_set1_epi8(15)))
    }

    #[inline(always)]
    fn high_nibbles(self, quads: &Quads) -> Self::Weights {
        let bytes = self.bytes(quads);
        both!(|half| _mm256_and_si256(_mm256_srli_epi16::<4>(bytes[half]), _mm256_set1_epi8(15)))
    }

    #[inline(always)]
    fn first_sums(self, _offset: i32) -> Self::Sums {
        both!(|_half| _mm256_setzero_si256())
    }

    #[inline(always)]
    fn dot<const BITS: usize>(
        self,
        sums: Self::Sums,
        weights: Self::Weights,
        input: i32,
    ) -> Self::Sums {
        if VNNI {
            return both!(|half| pinned(_mm256_dpbusd_avx_epi32(
                sums[half],
                weights[half],
                _mm256_set1_epi32(input)
            )));
        }
        // No pair saturates: see `activations`. Nibble sums stay in 16 bits for a whole block.
        let pairs = both!(|half| _mm256_maddubs_epi16(weights[half], _mm256_set1_epi32(input)));
        if BITS == 4 {
            both!(|half| pinned(_mm256_add_epi16(sums[half], pairs[half])))
        } else {
            let wide = self.widen(pairs);
            both!(|half| pinned(_mm256_add_epi32(sums[half], wide[half])))
        }
    }

    #[inline(always)]
    fn total<const BITS: usize>(self, sums: Self::Sums, offset: i32) -> Self::Floats {
        let sums = if BITS == 4 && !VNNI { self.widen(sums) } else { sums };
        both!(|half| _mm256_cvtepi32_ps(_mm256_add_epi32(sums[half], _mm256_set1_epi32(offset))))
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        // SAFETY: a prefetch never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}

impl<const VNNI: bool> Avx2<VNNI> {
    #[inline(always)]
    fn widen(self, pairs: [__m256i; 2]) -> [__m256i; 2] {
        both!(|half| _mm256_madd_epi16(pairs[half], _mm256_set1_epi16(1)))
    }
}

/// Stops the compiler from reordering a tile's sums, which it does until they spill.
#[inline]
#[target_feature(enable = "avx2")]
fn pinned(mut sums: __m256i) -> __m256i {
    // SAFETY: the assembly is only a comment.
    unsafe { asm!("/* {0} */", inout(ymm_reg) sums, options(nomem, nostack, preserves_flags)) };
    sums
}
