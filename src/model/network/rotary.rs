//! Rotary position angles.

/// How a layer turns its queries and keys.
#[derive(Debug, Clone, PartialEq)]
pub struct Rotation {
    /// Radians a position, for each pair.
    pub frequencies: Vec<f32>,
    /// What the turned values are multiplied by.
    pub amplitude: f32,
}

/// For each position, the cosines and then the sines of its angles.
pub struct Rotary {
    /// Which of its model's rotations it is.
    pub index: usize,
    /// How many of a head's leading values are turned.
    pub width: usize,
    turns: Vec<f32>,
}

impl Rotary {
    pub fn new(index: usize, rotation: &Rotation, positions: usize) -> Self {
        let Rotation { frequencies, amplitude } = rotation;
        let mut turns = Vec::with_capacity(2 * frequencies.len() * positions);
        for position in 0..positions {
            let angles = frequencies.iter().map(|frequency| frequency * position as f32);
            let both = angles.clone().map(f32::cos).chain(angles.map(f32::sin));
            turns.extend(both.map(|turn| turn * amplitude));
        }
        Self { index, width: 2 * frequencies.len(), turns }
    }

    pub fn turns(&self, start: usize, positions: usize) -> &[f32] {
        &self.turns[start * self.width..][..positions * self.width]
    }
}
