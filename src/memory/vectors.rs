//! Many vectors, packed as 8-bit weights so that all their cosines are one product.

use crate::kernel::{BLOCK, Cores, Format, LANES, Matrix, Scratch, dot, matmul, pack};

/// Up to this many vectors stay as floats, and their cosines are exact.
const LOOSE: usize = 64 * LANES;

#[derive(Default)]
pub struct Vectors {
    /// A whole number of blocks; a narrower vector is padded.
    width: usize,
    packed: Vec<u16>,
    packed_rows: usize,
    loose: Vec<f32>,
    scratch: Scratch,
}

impl Vectors {
    pub fn push(&mut self, cores: &Cores, vector: &[f32]) {
        if self.width == 0 {
            self.width = vector.len().max(1).next_multiple_of(BLOCK);
        }
        self.loose.extend(self.padded(vector));
        if self.loose.len() == LOOSE * self.width {
            self.packed.extend(pack(cores, Format::Q8, &self.loose, self.width));
            self.packed_rows += LOOSE;
            self.loose.clear();
        }
    }

    fn padded(&self, vector: &[f32]) -> Vec<f32> {
        vector.iter().copied().chain(std::iter::repeat(0.0)).take(self.width).collect()
    }

    pub fn cosines(&mut self, cores: &Cores, query: &[f32]) -> Vec<f32> {
        let (query, mut cosines) = (self.padded(query), vec![0.0; self.packed_rows]);
        if self.packed_rows > 0 {
            let matrix = Matrix::new(
                Format::Q8,
                self.packed_rows,
                self.width,
                bytemuck::cast_slice(&self.packed),
            );
            matmul(cores, matrix, &query, &mut self.scratch, &mut cosines);
        }
        cosines
            .extend(self.loose.chunks_exact(self.width.max(1)).map(|vector| dot(vector, &query)));
        cosines
    }

    pub fn get(&self, at: usize) -> Vec<f32> {
        if let Some(loose) = at.checked_sub(self.packed_rows) {
            return self.loose[loose * self.width..][..self.width].to_vec();
        }
        let mut vector = vec![0.0; self.width];
        Matrix::new(Format::Q8, self.packed_rows, self.width, bytemuck::cast_slice(&self.packed))
            .read_row(at, &mut vector);
        vector
    }

    pub fn cosine(&self, at: usize, query: &[f32]) -> f32 {
        dot(&self.get(at), &self.padded(query))
    }
}
