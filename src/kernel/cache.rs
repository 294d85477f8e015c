//! The keys and values of one sequence, as 16-bit floats, or as bytes with a scale for each key and value.
//!
//! Each head of each layer has its keys, in tiles of sixteen positions with one position a
//! lane, then its values, a position after another, and last any scales. The memory is reserved at
//! once but only occupied as positions are written, and writing at an earlier position cuts back.

use std::{
    io::{self, Read, Write},
    ops::Range,
};

use bytemuck::{cast_slice, cast_slice_mut};
use half::{f16, slice::HalfFloatSliceExt};
use memmap2::MmapMut;

use super::{
    Cores,
    pointwise::{ROUNDER, largest_size},
    simd::{Kernel, LANES, Number, Simd},
};

/// The shape of attention. A row of `qkv` is all queries, then all keys, then all values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Heads {
    pub queries: usize,
    /// Key and value heads, each shared by a group of queries.
    pub shared: usize,
    pub size: usize,
}

impl Heads {
    pub fn qkv_width(self) -> usize {
        (self.queries + 2 * self.shared) * self.size
    }

    pub fn out_width(self) -> usize {
        self.queries * self.size
    }
}

/// For sixteen positions: the scales of their keys, and of their values.
pub(super) type Scales = [[f16; LANES]; 2];

pub struct KvCache {
    memory: MmapMut,
    heads: Heads,
    capacity: usize,
    pub(super) is_narrow: bool,
}

/// One head's part of the cache. Only bytes have scales.
pub(super) struct Head<'a, T> {
    pub keys: &'a [[T; LANES]],
    pub values: &'a [[T; LANES]],
    pub scales: &'a [Scales],
}

/// The bytes that one position takes of a head's keys, of its values and of its scales.
fn position_bytes(heads: Heads, is_narrow: bool) -> [usize; 3] {
    let row = heads.size * if is_narrow { size_of::<i8>() } else { size_of::<f16>() };
    [row, row, usize::from(is_narrow) * size_of::<Scales>() / LANES]
}

impl KvCache {
    /// With `is_narrow`, it holds bytes.
    pub fn new(layers: usize, heads: Heads, positions: usize, is_narrow: bool) -> io::Result<Self> {
        let capacity = positions.next_multiple_of(LANES);
        let memory = MmapMut::map_anon(capacity * Self::position_bytes(layers, heads, is_narrow))?;
        // Huge pages would occupy the whole reservation at the first token. This is only advice.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::NoHugePage);
        Ok(Self { memory, heads, capacity, is_narrow })
    }

    pub fn position_bytes(layers: usize, heads: Heads, is_narrow: bool) -> usize {
        layers * heads.shared * position_bytes(heads, is_narrow).iter().sum::<usize>()
    }

    /// The bytes that `positions` take of a head's keys, of its values and of its scales.
    fn parts(&self, positions: usize) -> [usize; 3] {
        position_bytes(self.heads, self.is_narrow).map(|bytes| bytes * positions)
    }

    fn head_bytes(&self) -> usize {
        self.parts(self.capacity).iter().sum()
    }

    pub(super) fn head<T: Number>(&self, layer: usize, head: usize) -> Head<'_, T> {
        let (bytes, [len, ..]) = (self.head_bytes(), self.parts(self.capacity));
        let memory = &self.memory[(layer * self.heads.shared + head) * bytes..][..bytes];
        Head {
            keys: cast_slice(&memory[..len]),
            values: cast_slice(&memory[len..2 * len]),
            scales: cast_slice(&memory[2 * len..]),
        }
    }

    /// The byte ranges that hold the first `positions`.
    fn stretches(&self, positions: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let ([len, ..], used) =
            (self.parts(self.capacity), self.parts(positions.next_multiple_of(LANES)));
        (0..self.memory.len()).step_by(self.head_bytes()).flat_map(move |head| {
            (head..).step_by(len).zip(used).map(|(start, used)| start..start + used)
        })
    }

    pub fn saved_bytes(&self, positions: usize) -> u64 {
        self.stretches(positions).map(|stretch| stretch.len() as u64).sum()
    }

    pub fn save(&self, positions: usize, out: &mut impl Write) -> io::Result<()> {
        self.stretches(positions).try_for_each(|stretch| out.write_all(&self.memory[stretch]))
    }

    pub fn load(&mut self, positions: usize, saved: &mut impl Read) -> io::Result<()> {
        self.stretches(positions)
            .try_for_each(|stretch| saved.read_exact(&mut self.memory[stretch]))
    }

    /// Stores the keys and values of `qkv`'s rows from position `start` on.
    pub fn write(&mut self, cores: &Cores, layer: usize, start: usize, qkv: &[f32]) {
        let (heads, bytes, [len, ..]) = (self.heads, self.head_bytes(), self.parts(self.capacity));
        let layer = &mut self.memory[layer * heads.shared * bytes..][..heads.shared * bytes];
        cores.pool.chunks(layer, bytes, |head, memory| {
            let (keys, rest) = memory.split_at_mut(len);
            let (values, scales) = rest.split_at_mut(len);
            let scales = cast_slice_mut(scales);
            cores.isa.run(Store { heads, head, start, qkv, keys, values, scales });
        });
    }
}

/// Writes one head's part of some rows.
struct Store<'a> {
    heads: Heads,
    head: usize,
    start: usize,
    qkv: &'a [f32],
    keys: &'a mut [u8],
    values: &'a mut [u8],
    scales: &'a mut [Scales],
}

impl Kernel for Store<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, _: S) {
        let (heads, head) = (self.heads, self.head);
        for (position, row) in (self.start..).zip(self.qkv.chunks_exact(heads.qkv_width())) {
            let parts = [head, heads.shared + head]
                .map(|index| &row[(heads.queries + index) * heads.size..][..heads.size]);
            let Some(scales) = self.scales.get_mut(position / LANES) else {
                self.put(position, parts, |_, floats| {
                    let mut halves = [f16::ZERO; LANES];
                    halves.convert_from_f32_slice(floats);
                    halves
                });
                continue;
            };
            let mut inverses = [0.0; 2];
            for part in 0..2 {
                let scale = f16::from_f32(largest_size(parts[part]) / 127.0);
                scales[part][position % LANES] = scale;
                inverses[part] = scale.to_f32().max(f32::MIN_POSITIVE).recip();
            }
            self.put(position, parts, |part, floats| {
                floats.map(|float| {
                    ((float * inverses[part]).clamp(-127.0, 127.0) + ROUNDER).to_bits() as i8
                })
            });
        }
    }
}

impl Store<'_> {
    /// `convert` is told 0 for a part of the key, and 1 for a part of the value.
    #[inline(always)]
    fn put<T: Number>(
        &mut self,
        position: usize,
        [key, value]: [&[f32]; 2],
        convert: impl Fn(usize, &[f32; LANES]) -> [T; LANES],
    ) {
        let keys: &mut [[T; LANES]] = cast_slice_mut(self.keys);
        let tile = &mut keys[position / LANES * key.len()..][..key.len()];
        for (tile, floats) in tile.chunks_exact_mut(LANES).zip(key.as_chunks().0) {
            for (dimension, number) in tile.iter_mut().zip(convert(0, floats)) {
                dimension[position % LANES] = number;
            }
        }
        let values: &mut [[T; LANES]] = cast_slice_mut(self.values);
        let slices = value.as_chunks().0;
        for (slice, floats) in values[position * slices.len()..].iter_mut().zip(slices) {
            *slice = convert(1, floats);
        }
    }
}
