//! What an instruction set must supply: arithmetic on sixteen lanes.

use half::f16;

/// Lanes in a vector, and so the rows of a weight panel and the positions of a key tile.
pub const LANES: usize = 16;

/// Four bytes for each lane.
pub type Quads = [u8; 4 * LANES];

/// One block of one row of input.
#[derive(Clone, Copy, Default)]
pub struct InputBlock {
    /// 32 signed bytes, four to a word.
    pub quads: [i32; 8],
    pub scale: f32,
    /// Takes the weights' zero point back out of the sum.
    pub offset: i32,
}

/// How much of a product there are registers for. Rows times panels is at most 12.
#[derive(Clone, Copy)]
pub struct Tile {
    pub rows: usize,
    /// A power of two.
    pub panels: usize,
}

impl Tile {
    /// Few rows leave room for more panels, and memory gives more when it is read at more places.
    pub const fn panels_for(self, rows: usize) -> usize {
        let rows = if rows < self.rows { rows } else { self.rows };
        1 << (self.rows * self.panels / rows).ilog2()
    }

    pub const fn rows_for(self, panels: usize) -> usize {
        self.rows * self.panels / panels
    }

    pub const fn takes(self, panels: usize) -> bool {
        panels >= self.panels && self.rows_for(panels) > 0
    }
}

/// A value of an implementing type is the proof that this CPU runs its instructions.
pub trait Simd: Copy {
    const TILE: Tile = Tile { rows: 4, panels: 1 };
    type Floats: Copy;
    type Weights: Copy;
    type Sums: Copy;

    fn splat(self, value: f32) -> Self::Floats;
    fn load(self, values: &[f32; LANES]) -> Self::Floats;
    fn load_half(self, values: &[f16; LANES]) -> Self::Floats;
    fn store(self, values: Self::Floats) -> [f32; LANES];
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul_add(self, a: Self::Floats, b: Self::Floats, sum: Self::Floats) -> Self::Floats;

    fn bytes(self, quads: &Quads) -> Self::Weights;
    fn low_nibbles(self, quads: &Quads) -> Self::Weights;
    fn high_nibbles(self, quads: &Quads) -> Self::Weights;
    /// What sums start from. `total` is given `offset` too, and exactly one of the two adds it.
    fn first_sums(self, offset: i32) -> Self::Sums;
    /// Adds each lane's four unsigned weights times the four signed bytes of `input`.
    /// Weights have `BITS` bits, and with 4, at most eight calls precede `total`.
    fn dot<const BITS: usize>(
        self,
        sums: Self::Sums,
        weights: Self::Weights,
        input: i32,
    ) -> Self::Sums;
    fn total<const BITS: usize>(self, sums: Self::Sums, offset: i32) -> Self::Floats;

    /// [`Self::dot`] for a whole tile, with each row's words `group` and `group + 1`.
    /// The sums may be left in another order, which [`Self::by_row`] undoes.
    #[inline(always)]
    fn dot_tile<const BITS: usize, const PANELS: usize, const ROWS: usize>(
        self,
        sums: &mut [[Self::Sums; PANELS]; ROWS],
        weights: [[Self::Weights; PANELS]; 2],
        input: &[InputBlock; ROWS],
        group: usize,
    ) {
        dot_each::<Self, BITS, PANELS>(self, sums, weights, input, group);
    }

    #[inline(always)]
    fn by_row<const PANELS: usize, const ROWS: usize>(
        self,
        sums: [[Self::Sums; PANELS]; ROWS],
    ) -> [[Self::Sums; PANELS]; ROWS] {
        sums
    }

    /// A hint that `address`, which need not be valid, will soon be read.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}
}

/// [`Simd::dot_tile`], a row at a time.
#[inline(always)]
pub fn dot_each<S: Simd, const BITS: usize, const PANELS: usize>(
    simd: S,
    sums: &mut [[S::Sums; PANELS]],
    weights: [[S::Weights; PANELS]; 2],
    input: &[InputBlock],
    group: usize,
) {
    for (half, weights) in weights.iter().enumerate() {
        for row in 0..sums.len() {
            for panel in 0..PANELS {
                let quad = input[row].quads[group + half];
                sums[row][panel] = simd.dot::<BITS>(sums[row][panel], weights[panel], quad);
            }
        }
    }
}

/// Work that is compiled once for each instruction set. `run` and all it calls must be
/// `#[inline(always)]`, or they are compiled without the vector instructions.
pub trait Kernel {
    fn run<S: Simd>(self, simd: S);
}
