//! The keys and values of one sequence, as 16-bit floats or, in a narrow cache, as bytes.
//!
//! Each head of each layer has its keys, in panels of sixteen positions with one position a lane,
//! and then its values. As floats these lie a position after another. As bytes they are a matrix
//! with a column for each position, followed by each position's scale. The memory is reserved at
//! once but only occupied as positions are written, and writing at an earlier position cuts back.

use std::{
    io::{self, Read, Write},
    ops::Range,
};

use bytemuck::{cast_slice, cast_slice_mut};
use half::{f16, slice::HalfFloatSliceExt};
use memmap2::MmapMut;

use super::{
    BLOCK, Cores, Format, Matrix,
    layout::Block,
    pointwise::{ROUNDER, largest_size},
    simd::{Kernel, LANES, Simd},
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

pub struct KvCache {
    memory: MmapMut,
    layout: Layout,
    capacity: usize,
}

#[derive(Clone, Copy)]
struct Layout {
    heads: Heads,
    is_narrow: bool,
}

impl Layout {
    /// Positions are stored so many together.
    fn grain(self) -> usize {
        if self.is_narrow { BLOCK } else { LANES }
    }

    /// The bytes that `positions` take of a head's keys, or as many of its values, and of its scales.
    fn bytes(self, positions: usize) -> (usize, usize) {
        let (positions, size) = (positions.next_multiple_of(self.grain()), self.heads.size);
        match self.is_narrow {
            true => (Format::Q8.packed_bytes(positions, size), positions * size_of::<f16>()),
            false => (positions * size * size_of::<f16>(), 0),
        }
    }

    fn head_bytes(self, positions: usize) -> usize {
        let (keys, scales) = self.bytes(positions);
        2 * keys + scales
    }
}

/// One head's part of the cache.
pub(super) enum Head<'a> {
    Floats { keys: &'a [[f16; LANES]], values: &'a [[f16; LANES]] },
    Bytes { keys: Matrix<'a>, values: Matrix<'a>, scales: &'a [[f16; LANES]] },
}

impl KvCache {
    /// A narrow one needs heads whose size is a whole number of blocks.
    pub fn new(layers: usize, heads: Heads, positions: usize, is_narrow: bool) -> io::Result<Self> {
        assert!(!is_narrow || heads.size.is_multiple_of(BLOCK));
        let layout = Layout { heads, is_narrow };
        let memory = MmapMut::map_anon(layers * heads.shared * layout.head_bytes(positions))?;
        // Huge pages would occupy the whole reservation at the first token. This is only advice.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::NoHugePage);
        Ok(Self { memory, layout, capacity: positions.next_multiple_of(layout.grain()) })
    }

    pub fn position_bytes(layers: usize, heads: Heads, is_narrow: bool) -> usize {
        layers * heads.shared * Layout { heads, is_narrow }.head_bytes(BLOCK) / BLOCK
    }

    pub(super) fn head(&self, layer: usize, head: usize) -> Head<'_> {
        let Self { layout, capacity, .. } = *self;
        let (bytes, size) = (layout.head_bytes(capacity), layout.heads.size);
        let memory = &self.memory[(layer * layout.heads.shared + head) * bytes..][..bytes];
        let (keys, rest) = memory.split_at(layout.bytes(capacity).0);
        let (values, scales) = rest.split_at(keys.len());
        match layout.is_narrow {
            true => Head::Bytes {
                keys: Matrix::new(Format::Q8, capacity, size, keys),
                values: Matrix::new(Format::Q8, size, capacity, values),
                scales: cast_slice(scales),
            },
            false => Head::Floats { keys: cast_slice(keys), values: cast_slice(values) },
        }
    }

    /// The byte ranges that hold the first `positions`.
    fn stretches(&self, positions: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let Self { layout, capacity, .. } = *self;
        let ((whole, _), (used, scales)) = (layout.bytes(capacity), layout.bytes(positions));
        let panels = if layout.is_narrow { layout.heads.size / LANES } else { 1 };
        (0..self.memory.len()).step_by(layout.head_bytes(capacity)).flat_map(move |head| {
            let values = (0..panels).map(move |at| (whole + at * whole / panels, used / panels));
            let parts = [(0, used)].into_iter().chain(values).chain([(2 * whole, scales)]);
            parts.map(move |(start, len)| head + start..head + start + len)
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
        let Self { layout, capacity, .. } = *self;
        let (heads, bytes) = (layout.heads, layout.head_bytes(capacity));
        let layer = &mut self.memory[layer * heads.shared * bytes..][..heads.shared * bytes];
        cores.pool.chunks(layer, bytes, |head, memory| {
            let (keys, rest) = memory.split_at_mut(layout.bytes(capacity).0);
            let (values, scales) = rest.split_at_mut(keys.len());
            for (position, row) in (start..).zip(qkv.chunks_exact(heads.qkv_width())) {
                let [key, value] = [head, heads.shared + head]
                    .map(|index| &row[(heads.queries + index) * heads.size..][..heads.size]);
                if layout.is_narrow {
                    let (keys, values) = (cast_slice_mut(keys), cast_slice_mut(values));
                    let scale = &mut cast_slice_mut(scales)[position];
                    cores.isa.run(StoreBytes { position, key, value, keys, values, scale });
                } else {
                    store_floats(
                        position,
                        [key, value],
                        cast_slice_mut(keys),
                        cast_slice_mut(values),
                    );
                }
            }
        });
    }
}

fn store_floats(position: usize, [key, value]: [&[f32]; 2], keys: &mut [f16], values: &mut [f16]) {
    values[position * value.len()..][..value.len()].convert_from_f32_slice(value);
    let panel = &mut keys[position / LANES * LANES * key.len()..][..LANES * key.len()];
    for (tile, key) in panel.chunks_exact_mut(LANES * LANES).zip(key.chunks_exact(LANES)) {
        let mut halves = [f16::ZERO; LANES];
        halves.convert_from_f32_slice(key);
        for (dimension, half) in halves.into_iter().enumerate() {
            tile[dimension * LANES + position % LANES] = half;
        }
    }
}

struct StoreBytes<'a> {
    position: usize,
    key: &'a [f32],
    value: &'a [f32],
    keys: &'a mut [Block<8, 0>],
    values: &'a mut [Block<8, 0>],
    scale: &'a mut f16,
}

impl Kernel for StoreBytes<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let (parts, lane) = (self.key.as_chunks().0, self.position % LANES);
        for (block, part) in self.keys[self.position / LANES * parts.len()..].iter_mut().zip(parts)
        {
            block.scales[lane] = scale_of(part);
            let levels = levels::<BLOCK>(part, block.scales[lane]);
            for (quads, four) in block.quads.iter_mut().zip(levels.as_chunks::<4>().0) {
                quads[4 * lane..][..4].copy_from_slice(four);
            }
        }
        // A block's own scales would have to change as its positions come, so they stay at one.
        *self.scale = scale_of(self.value);
        let slices = self.value.as_chunks::<LANES>().0;
        for (panel, slice) in self.values.chunks_mut(self.values.len() / slices.len()).zip(slices) {
            let block = &mut panel[self.position / BLOCK];
            block.scales = [f16::ONE; LANES];
            for (lane, level) in levels(slice, *self.scale).into_iter().enumerate() {
                let (quad, byte, _) = Block::<8, 0>::place(lane, self.position % BLOCK);
                block.quads[quad][byte] = level;
            }
        }
    }
}

#[inline(always)]
fn scale_of(floats: &[f32]) -> f16 {
    f16::from_f32_const(largest_size(floats) / 127.0)
}

#[inline(always)]
fn levels<const LEN: usize>(floats: &[f32; LEN], scale: f16) -> [u8; LEN] {
    let (inverse, mut levels) = (scale.to_f32_const().max(f32::MIN_POSITIVE).recip(), [0; LEN]);
    for (level, float) in levels.iter_mut().zip(floats) {
        *level = ((float * inverse).clamp(-127.0, 127.0) + (ROUNDER + 128.0)).to_bits() as u8;
    }
    levels
}
