//! The keys and values of one sequence, as 16-bit floats.
//!
//! Each head of each layer has its keys, in tiles of sixteen positions with one position a
//! lane, and then its values, a position after another. The memory is reserved at once but
//! only occupied as positions are written, and writing at an earlier position cuts back.

use std::{
    io::{self, Read, Write},
    ops::Range,
};

use bytemuck::{cast_slice, cast_slice_mut};
use half::{f16, slice::HalfFloatSliceExt};
use memmap2::MmapMut;

use super::{Cores, simd::LANES};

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

pub struct KvCache {
    memory: MmapMut,
    heads: Heads,
    capacity: usize,
}

impl KvCache {
    pub fn new(layers: usize, heads: Heads, positions: usize) -> io::Result<Self> {
        let capacity = positions.next_multiple_of(LANES);
        let memory = MmapMut::map_anon(
            layers * heads.shared * 2 * capacity * heads.size * size_of::<f16>(),
        )?;
        // Huge pages would occupy the whole reservation at the first token. This is only advice.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::NoHugePage);
        Ok(Self { memory, heads, capacity })
    }

    fn head_len(&self) -> usize {
        2 * self.capacity * self.heads.size
    }

    /// The keys and the values of one head.
    #[inline(always)]
    pub(super) fn head(&self, layer: usize, head: usize) -> (&[[f16; LANES]], &[[f16; LANES]]) {
        let len = self.head_len() / LANES;
        cast_slice(&self.memory)[(layer * self.heads.shared + head) * len..][..len]
            .split_at(len / 2)
    }

    /// The byte ranges that hold the first `positions`: the keys, then the values, of each head.
    fn stretches(&self, positions: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let row = self.heads.size * size_of::<f16>();
        let used = positions.next_multiple_of(LANES) * row;
        (0..self.memory.len()).step_by(self.capacity * row).map(move |start| start..start + used)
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
        let (heads, head_len) = (self.heads, self.head_len());
        let layer: &mut [f16] = &mut cast_slice_mut(&mut self.memory)
            [layer * heads.shared * head_len..][..heads.shared * head_len];
        cores.pool.chunks(layer, head_len, |head, memory| {
            let (keys, values) = memory.split_at_mut(head_len / 2);
            for (position, row) in (start..).zip(qkv.chunks_exact(heads.qkv_width())) {
                let part = |index: usize| &row[index * heads.size..][..heads.size];
                values[position * heads.size..][..heads.size]
                    .convert_from_f32_slice(part(heads.queries + heads.shared + head));
                let tile = &mut keys[position / LANES * LANES * heads.size..][..LANES * heads.size];
                for (tile, key) in tile
                    .chunks_exact_mut(LANES * LANES)
                    .zip(part(heads.queries + head).chunks_exact(LANES))
                {
                    let mut halves = [f16::ZERO; LANES];
                    halves.convert_from_f32_slice(key);
                    for (dimension, half) in halves.into_iter().enumerate() {
                        tile[dimension * LANES + position % LANES] = half;
                    }
                }
            }
        });
    }
}
