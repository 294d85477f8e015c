//! What an instruction set must supply: arithmetic on sixteen lanes.

use half::f16;

/// Lanes in a vector, and so the rows of a weight panel and the positions of a key tile.
pub const LANES: usize = 16;

/// Four bytes for each lane.
pub type Quads = [u8; 4 * LANES];

/// A value of an implementing type is the proof that this CPU runs its instructions.
pub trait Simd: Copy {
    /// For how many rows of input there are registers, up to 12.
    const TALLEST_TILE: usize;
    type Floats: Copy;
    type Weights: Copy;
    type Sums: Copy;

    fn splat(self, value: f32) -> Self::Floats;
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
    /// With `NIBBLES`, weights are below 16 and at most eight calls precede `total`.
    fn dot<const NIBBLES: bool>(
        self,
        sums: Self::Sums,
        weights: Self::Weights,
        input: i32,
    ) -> Self::Sums;
    fn total<const NIBBLES: bool>(self, sums: Self::Sums, offset: i32) -> Self::Floats;

    /// A hint that `address`, which need not be valid, will soon be read.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}
}

/// Work that is compiled once for each instruction set. `run` and all it calls must be
/// `#[inline(always)]`, or they are compiled without the vector instructions.
pub trait Kernel {
    fn run<S: Simd>(self, simd: S);
}
