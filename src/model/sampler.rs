//! Draws the next token from logits.

use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::config::Sampling;

/// Tokens this many nats below the likeliest are too rare to be worth sorting.
const NEGLIGIBLE: f32 = 14.0;

pub struct Sampler {
    pub settings: Sampling,
    random: StdRng,
    candidates: Vec<(f32, u32)>,
}

impl Sampler {
    pub fn new(settings: Sampling) -> Self {
        let random = StdRng::seed_from_u64(settings.seed.unwrap_or_default());
        Self { settings, random, candidates: Vec::new() }
    }

    /// `said` is the reply so far, which the repeat penalty applies to.
    pub fn draw(&mut self, logits: &mut [f32], said: &[u32]) -> u32 {
        let Sampling { temperature, top_p, repeat_penalty, .. } = self.settings;
        for (place, token) in said.iter().enumerate() {
            if !said[..place].contains(token) {
                let logit = &mut logits[*token as usize];
                *logit =
                    if *logit > 0.0 { *logit / repeat_penalty } else { *logit * repeat_penalty };
            }
        }
        let top = crate::kernel::largest(logits);
        let floor = top - NEGLIGIBLE * temperature;
        self.candidates.clear();
        self.candidates
            .extend(logits.iter().copied().zip(0..).filter(|&(logit, _)| logit >= floor));
        self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        if temperature > 0.0 {
            self.candidates
                .iter_mut()
                .for_each(|(logit, _)| *logit = ((*logit - top) / temperature).exp());
            let total: f32 = self.candidates.iter().map(|(weight, _)| weight).sum();
            let (_, nucleus) = self.reach(top_p * total);
            let mark = self.random.random::<f32>() * nucleus;
            return self.reach(mark).0;
        }
        self.candidates.first().map_or(0, |&(_, token)| token)
    }

    /// The candidate at which the running weight reaches `mark`, and that weight.
    fn reach(&self, mark: f32) -> (u32, f32) {
        let mut reached = (0, 0.0);
        for &(weight, token) in &self.candidates {
            reached = (token, reached.1 + weight);
            if reached.1 >= mark {
                break;
            }
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(temperature: f32, top_p: f32, repeat_penalty: f32, said: &[u32]) -> [f32; 3] {
        let mut sampler = Sampler::new(Sampling {
            temperature,
            top_p,
            repeat_penalty,
            seed: Some(1),
            ..Sampling::default()
        });
        let mut shares = [0.0; 3];
        for _ in 0..4000 {
            shares[sampler.draw(&mut [6.0f32, 3.0, 1.0].map(f32::ln), said) as usize] +=
                1.0 / 4000.0;
        }
        shares
    }

    #[test]
    fn draws_follow_temperature_top_p_and_penalty() {
        let cases = [
            (shares(1.0, 1.0, 1.0, &[]), [0.6, 0.3, 0.1]),
            (shares(0.5, 1.0, 1.0, &[]), [36.0 / 46.0, 9.0 / 46.0, 1.0 / 46.0]),
            (shares(1.0, 0.8, 1.0, &[]), [2.0 / 3.0, 1.0 / 3.0, 0.0]),
            (shares(0.0, 1.0, 1.0, &[]), [1.0, 0.0, 0.0]),
            (shares(0.0, 1.0, 2.0, &[0]), [0.0, 1.0, 0.0]),
            (shares(0.0, 1.0, 1.5, &[0, 0, 0]), [1.0, 0.0, 0.0]),
        ];
        for (found, expected) in cases {
            assert!(
                found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.025),
                "{found:?} against {expected:?}"
            );
        }
    }
}
