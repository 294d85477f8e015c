//! Rotary position angles.

use std::f32::consts::TAU;

use serde_json::Value;

/// How a layer turns its queries and keys.
#[derive(Debug, Clone, PartialEq)]
pub struct Rotation {
    /// Radians a position, for each pair.
    pub frequencies: Vec<f32>,
    /// What the turned values are multiplied by.
    pub amplitude: f32,
}

/// The places in a config that may hold a rotary setting, best first. `transformers` 5 moved
/// them into `rope_parameters`. The last place is the config itself.
pub struct RotarySettings<'a>(pub [&'a Value; 3]);

impl RotarySettings<'_> {
    fn number(&self, keys: &[&str]) -> Option<f64> {
        self.0.iter().flat_map(|home| keys.iter().filter_map(|key| home[key].as_f64())).next()
    }

    fn required(&self, key: &str) -> Result<f32, String> {
        let value = self.number(&[key]).filter(|value| *value > 0.0);
        value.map(|value| value as f32).ok_or(format!("lacks the rotary setting {key}"))
    }

    /// LongRoPE's divisors for short texts. Older configs call that scaling by other names.
    fn short_factors(&self) -> Option<&Vec<Value>> {
        self.0.iter().find_map(|home| home["short_factor"].as_array())
    }

    /// Past this many positions LongRoPE changes its angles, which would spoil every cached key.
    pub fn reach(&self) -> Option<usize> {
        let original = self.required("original_max_position_embeddings").ok();
        self.short_factors().and(original).map(|positions| positions.ceil() as usize)
    }

    /// `share` is how much of a head is turned if the config does not say.
    pub fn rotation(&self, head_size: usize, share: f64) -> Result<Rotation, String> {
        let base = self.number(&["rope_theta", "rotary_emb_base"]).unwrap_or(10_000.0) as f32;
        let share = self.number(&["partial_rotary_factor", "rotary_pct"]).unwrap_or(share);
        let turned = self.number(&["rope_dimensions"]).unwrap_or(head_size as f64 * share);
        let pairs = (turned as usize).min(head_size) / 2;
        if pairs == 0 {
            return Err("has no rotary positions".into());
        }
        let kind = self.0[..2]
            .iter()
            .find_map(|home| home["rope_type"].as_str().or(home["type"].as_str()));
        let frequency = |pair: usize| {
            // GGUF stores Llama 3's scaling as ready divisors.
            let plain = base.powf(pair as f32 / pairs as f32).recip()
                / self.0[2]["rope_divisors"][pair].as_f64().unwrap_or(1.0) as f32;
            if let Some(factors) = self.short_factors() {
                let factor = factors.get(pair).and_then(Value::as_f64);
                let factor = factor.filter(|factor| *factor > 0.0 && factors.len() == pairs);
                return factor
                    .map(|factor| plain / factor as f32)
                    .ok_or(format!("needs {pairs} positive numbers in short_factor"));
            }
            match kind {
                None | Some("default") => Ok(plain),
                Some("linear") => Ok(plain / self.required("factor")?),
                Some("llama3") => {
                    let (low, high) =
                        (self.required("low_freq_factor")?, self.required("high_freq_factor")?);
                    let cycles = self.required("original_max_position_embeddings")? * plain / TAU;
                    let kept = ((cycles - low) / (high - low)).clamp(0.0, 1.0);
                    Ok(plain * (kept + (1.0 - kept) / self.required("factor")?))
                }
                Some(other) => Err(format!("asks for {other} rotary scaling")),
            }
        };
        let frequencies = (0..pairs).map(frequency).collect::<Result<_, String>>()?;
        Ok(Rotation { frequencies, amplitude: self.amplitude()? })
    }

    fn amplitude(&self) -> Result<f32, String> {
        if self.short_factors().is_none() {
            return Ok(1.0);
        }
        let original = self.required("original_max_position_embeddings")?;
        self.required("attention_factor").or_else(|_| {
            let stretch = self
                .required("factor")
                .or_else(|_| self.required("max_position_embeddings").map(|all| all / original))?;
            Ok((1.0 + stretch.max(1.0).ln() / original.ln()).sqrt())
        })
    }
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
