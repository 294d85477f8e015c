//! Loops that do nothing but read memory or multiply, to find this machine's limits.

use std::hint::black_box;

use super::{
    Cores,
    simd::{Kernel, Quads, Simd},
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

/// Nothing but dot products, with sums enough that none waits for another.
struct Multiply<const BITS: usize>;

impl<const BITS: usize> Kernel for Multiply<BITS> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (quads, inputs): ([Quads; 64], [i32; 12]) = black_box(([[0; _]; _], [0; _]));
        let inputs = &inputs[..S::TILE.rows_for(1)];
        let mut sums = [simd.first_sums(0); 12];
        for _ in 0..STEPS / quads.len() {
            for quads in black_box(&quads) {
                for (sum, &input) in sums.iter_mut().zip(inputs) {
                    *sum = simd.dot::<BITS>(*sum, simd.bytes(quads), input);
                }
            }
        }
        for sum in sums {
            black_box(simd.store(simd.total::<BITS>(sum, 0)));
        }
    }
}

/// Returns the number of multiply-adds done.
pub fn multiply<const BITS: usize>(cores: &Cores) -> usize {
    let (tasks, tile) = (16 * cores.pool.threads(), cores.isa.tile());
    cores.pool.run(tasks, |_| cores.isa.run(Multiply::<BITS>));
    tasks * STEPS * tile.rows_for(1) * size_of::<Quads>()
}
