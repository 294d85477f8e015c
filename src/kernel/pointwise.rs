//! Norms, activations and rotary positions, in plain Rust shaped for the vectoriser.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::{
    Cores,
    simd::{Kernel, LANES, Simd},
};

/// Adding this leaves a small float's nearest integer in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NormKind {
    Rms,
    Layer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Activation {
    GatedSilu,
    /// With the tanh approximation.
    GatedGelu,
    Gelu,
    GeluTanh,
}

impl Activation {
    /// The input is twice as wide as the output: gates, then values.
    pub fn is_gated(self) -> bool {
        matches!(self, Self::GatedSilu | Self::GatedGelu)
    }
}

/// Folds `term(a, b)` over two slices, lane by lane and then across the lanes.
#[inline(always)]
fn reduce(
    a: &[f32],
    b: &[f32],
    start: f32,
    term: impl Fn(f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let ((a_whole, a_rest), (b_whole, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [start; LANES];
    for (a, b) in a_whole.iter().zip(b_whole) {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
        }
    }
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] = join(lanes[lane], lanes[lane + width]);
        }
    }
    a_rest.iter().zip(b_rest).fold(lanes[0], |total, (&a, &b)| join(total, term(a, b)))
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce(a, b, 0.0, |a, b| a * b, |a, b| a + b)
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    reduce(values, values, 0.0, |a, _| a, |a, b| a + b)
}

#[inline(always)]
pub fn largest(values: &[f32]) -> f32 {
    reduce(values, values, f32::NEG_INFINITY, |a, _| a, |a, b| if a > b { a } else { b })
}

#[inline(always)]
pub fn largest_size(values: &[f32]) -> f32 {
    // Sizes are in the order of their bits, and the compiler may compare integers in any order.
    let mut bits = 0;
    for value in values {
        bits = value.abs().to_bits().max(bits);
    }
    f32::from_bits(bits)
}

/// `e^x` to about one part in a million: a power of two times a Taylor series.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    // The floor keeps later products out of the slow subnormal range.
    let x = x.clamp(-60.0, 80.0);
    let shifted = x * LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let r = x - power * LN_2_HIGH - power * LN_2_LOW;
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// The error function is Abramowitz and Stegun's approximation 7.1.26.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    let z = x.abs() * FRAC_1_SQRT_2;
    let t = 1.0 / (1.0 + 0.327_591_1 * z);
    let series = t
        * (0.254_829_6
            + t * (-0.284_496_72 + t * (1.421_413_8 + t * (-1.453_152_1 + t * 1.061_405_4))));
    0.5 * (x + x.abs() * (1.0 - series * exp(-z * z)))
}

#[inline(always)]
fn gelu_tanh(x: f32) -> f32 {
    x / (1.0 + exp(-1.595_769_2 * (x + 0.044_715 * x * x * x)))
}

/// Bends values by a tanh, so that none passes `cap` either way.
#[inline(always)]
pub fn soften(values: &mut [f32], cap: f32) {
    for value in values {
        *value = cap * (1.0 - 2.0 / (1.0 + exp(2.0 * *value / cap)));
    }
}

struct Activate<'a> {
    kind: Activation,
    input: &'a [f32],
    out: &'a mut [f32],
}

impl Kernel for Activate<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let values = &self.input[self.out.len()..];
        let pairs = self.out.iter_mut().zip(self.input);
        match self.kind {
            Activation::GatedSilu => {
                for ((out, &gate), value) in pairs.zip(values) {
                    *out = gate / (1.0 + exp(-gate)) * value;
                }
            }
            Activation::GatedGelu => {
                for ((out, &gate), value) in pairs.zip(values) {
                    *out = gelu_tanh(gate) * value;
                }
            }
            Activation::Gelu => {
                for (out, &x) in pairs {
                    *out = gelu(x);
                }
            }
            Activation::GeluTanh => {
                for (out, &x) in pairs {
                    *out = gelu_tanh(x);
                }
            }
        }
    }
}

/// Applies `kind` to each row of `input`, giving rows `width` wide.
pub fn activate(cores: &Cores, kind: Activation, input: &[f32], width: usize, out: &mut [f32]) {
    let input_width = if kind.is_gated() { 2 * width } else { width };
    cores.pool.chunks(out, width, |row, out| {
        cores.isa.run(Activate { kind, input: &input[row * input_width..][..input_width], out });
    });
}

struct Normalise<'a> {
    kind: NormKind,
    epsilon: f32,
    gain: &'a [f32],
    rows: &'a mut [f32],
}

impl Kernel for Normalise<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let width = self.gain.len();
        for row in self.rows.chunks_exact_mut(width) {
            if self.kind == NormKind::Layer {
                let mean = sum(row) / width as f32;
                row.iter_mut().for_each(|value| *value -= mean);
            }
            let scale = (dot(row, row) / width as f32 + self.epsilon).sqrt().recip();
            for (value, gain) in row.iter_mut().zip(self.gain) {
                *value *= scale * gain;
            }
        }
    }
}

/// Normalises, in place, each run of `rows` that is as long as `gain`.
pub fn normalise(cores: &Cores, kind: NormKind, epsilon: f32, gain: &[f32], rows: &mut [f32]) {
    cores.pool.chunks(rows, 16 * gain.len(), |_, rows| {
        cores.isa.run(Normalise { kind, epsilon, gain, rows })
    });
}

/// Turns the leading values of one head; `turns` holds the cosines and then the sines.
#[inline(always)]
pub fn rotate(head: &mut [f32], turns: &[f32]) {
    let (cosines, sines) = turns.split_at(turns.len() / 2);
    let (first, second) = head.split_at_mut(cosines.len());
    for ((a, b), (cos, sin)) in first.iter_mut().zip(second).zip(cosines.iter().zip(sines)) {
        (*a, *b) = (*a * cos - *b * sin, *b * cos + *a * sin);
    }
}
