//! Loops that do nothing but read memory or multiply, to find this machine's limits.

use std::hint::black_box;

use super::{
    Cores,
    simd::{Kernel, LANES, Quads, Simd},
};

struct Read<'a> {
    lines: &'a [[u64; 8]],
    streams: usize,
}

impl Kernel for Read<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (len, mut total) = (self.lines.len() / self.streams, 0u64);
        for at in 0..len {
            for stream in 0..self.streams {
                let line = &self.lines[stream * len + at];
                simd.prefetch(line.as_ptr().cast::<u8>().wrapping_add(2048));
                total = total.wrapping_add(line[0]);
            }
        }
        black_box(total);
    }
}

/// Touches every cache line of `memory`, each thread at `streams` places at once, and returns
/// the bytes that brings in.
pub fn read(cores: &Cores, memory: &[u8], streams: usize) -> usize {
    let parts: Vec<&[[u64; 8]]> = bytemuck::cast_slice(memory).chunks(1 << 16).collect();
    cores.pool.run(parts.len(), |part| cores.isa.run(Read { lines: parts[part], streams }));
    memory.len()
}

const STEPS: usize = 1 << 20;
const SUMS: usize = 4;

struct Multiply<const NIBBLES: bool>;

impl<const NIBBLES: bool> Kernel for Multiply<NIBBLES> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (quads, inputs): (Quads, [[i32; SUMS]; 64]) =
            black_box(([0; 4 * LANES], [[0; SUMS]; 64]));
        let (weights, mut sums) = (simd.bytes(&quads), [[simd.first_sums(0); SUMS]; 2]);
        for _ in 0..STEPS / inputs.len() {
            for pair in black_box(&inputs).as_chunks::<2>().0 {
                for (bank, inputs) in pair.iter().enumerate() {
                    // Only wide registers can hold a second bank of sums.
                    for (sum, &input) in
                        sums[if S::TALLEST_TILE > SUMS { bank } else { 0 }].iter_mut().zip(inputs)
                    {
                        *sum = simd.dot::<NIBBLES>(*sum, weights, input);
                    }
                }
            }
        }
        for sum in sums.into_iter().flatten() {
            black_box(simd.store(simd.total::<NIBBLES>(sum, 0)));
        }
    }
}

/// Returns the number of multiply-adds done.
pub fn multiply<const NIBBLES: bool>(cores: &Cores) -> usize {
    let tasks = 16 * cores.pool.threads();
    cores.pool.run(tasks, |_| cores.isa.run(Multiply::<NIBBLES>));
    tasks * STEPS * SUMS * size_of::<Quads>()
}
