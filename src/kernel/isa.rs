//! Picks the vector code at run time.

use std::sync::OnceLock;

#[cfg(target_arch = "aarch64")]
use super::neon::Neon;

use super::{
    BLOCK, Cores, Format, LANES, Matrix, Pool, Scratch, matmul, pack,
    portable::Portable,
    simd::{Kernel, Simd, Tile},
};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

/// An instruction set that this CPU has.
#[derive(Clone, Copy)]
pub enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2<false>),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon<false>),
    #[cfg(target_arch = "aarch64")]
    I8mm(Neon<true>),
}

impl Isa {
    /// Every instruction set this CPU claims, fastest first.
    pub fn detected() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::AvxVnni),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            Neon::detect().map(Self::I8mm),
            #[cfg(target_arch = "aarch64")]
            Neon::detect().map(Self::Neon),
            Some(Self::Portable),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// The fastest set that agrees with the portable code, as virtual machines can claim
    /// instructions that they get wrong. `TOWNSFOLK_KERNEL` names one to prefer.
    pub fn best() -> Self {
        static BEST: OnceLock<Isa> = OnceLock::new();
        *BEST.get_or_init(|| {
            let wanted = std::env::var("TOWNSFOLK_KERNEL").unwrap_or_default();
            let mut candidates = Self::detected();
            candidates.sort_by_key(|isa| !isa.name().eq_ignore_ascii_case(&wanted));
            let expected = Self::Portable.sample_products();
            let agrees = |isa: &Self| {
                let found = isa.sample_products();
                found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3)
            };
            candidates.into_iter().find(agrees).unwrap_or(Self::Portable)
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(_) => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512-vnni",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            #[cfg(target_arch = "aarch64")]
            Self::I8mm(_) => "neon-i8mm",
        }
    }

    pub(super) fn tile(self) -> Tile {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Avx512::TILE,
            _ => Portable::TILE,
        }
    }

    pub(super) fn run(self, kernel: impl Kernel) {
        match self {
            Self::Portable => kernel.run(Portable),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::AvxVnni(simd) => simd.run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.run(kernel),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => simd.run(kernel),
            #[cfg(target_arch = "aarch64")]
            Self::I8mm(simd) => simd.run(kernel),
        }
    }

    /// A small product in every weight format, with rows enough for several tiles.
    fn sample_products(self) -> Vec<f32> {
        const COLUMNS: usize = 2 * BLOCK;
        const INPUTS: usize = 15;
        let wave =
            |count: usize| -> Vec<f32> { (0..count).map(|at| (at as f32 * 0.7).sin()).collect() };
        let cores = Cores { pool: Pool::alone(), isa: self };
        let (weights, input) = (wave(LANES * COLUMNS), wave(INPUTS * COLUMNS));
        let mut products = Vec::new();
        for format in [Format::Q4, Format::Q4Shifted, Format::Q8, Format::F16] {
            let packed = pack(&cores, format, &weights, COLUMNS);
            let matrix = Matrix::new(format, LANES, COLUMNS, bytemuck::cast_slice(&packed));
            let mut out = [0.0; INPUTS * LANES];
            matmul(&cores, matrix, &input, &mut Scratch::default(), &mut out);
            products.extend(out);
        }
        products
    }
}
