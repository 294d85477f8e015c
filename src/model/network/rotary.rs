//! Rotary position angles.

/// For each position, the cosines and then the sines of its angles.
pub struct Rotary {
    /// How many of a head's leading values are turned.
    pub width: usize,
    turns: Vec<f32>,
}

impl Rotary {
    pub fn new(frequencies: &[f32], positions: usize) -> Self {
        let mut turns = Vec::with_capacity(2 * frequencies.len() * positions);
        for position in 0..positions {
            let angles = frequencies.iter().map(|frequency| frequency * position as f32);
            turns.extend(angles.clone().map(f32::cos).chain(angles.map(f32::sin)));
        }
        Self { width: 2 * frequencies.len(), turns }
    }

    pub fn turns(&self, start: usize, positions: usize) -> &[f32] {
        &self.turns[start * self.width..][..positions * self.width]
    }
}
