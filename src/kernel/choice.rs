//! Picks the vector code at run time.

use std::sync::OnceLock;

use super::{BLOCK, Cores, Format, Isa, LANES, Matrix, Pool, Scratch, matmul, pack};

impl Isa {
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
