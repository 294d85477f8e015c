//! Guesses at the next tokens, which a pass checks for little more than one token costs.

use std::collections::HashMap;

use super::text::Vocabulary;

/// The most tokens that are guessed at a step.
pub const DRAFT: usize = 5;
/// A guess costs about this share of a pass, so a less likely one is left out.
pub const WORTH: f32 = 0.1;
/// The same beside a prompt, where the arithmetic has no time to spare.
pub const WORTH_BESIDE_PROMPT: f32 = 0.4;
/// How often a text goes on as it did before, by how many of its last tokens were there too.
const REPEATS: [f32; 3] = [0.12, 0.35, 0.6];
/// The same for a text that goes on as the engine expects.
const OBEYS: [f32; 3] = [0.4, 0.65, 0.8];
/// Made by `training/phrases.py`.
const PHRASES: &str = include_str!("../../models/phrases.tsv");

/// A token, and how likely it is.
type Guess = (u32, f32);

/// What NPCs most often say after one token or two.
#[derive(Default)]
pub struct Phrases(HashMap<(Option<u32>, u32), Guess>);

impl Phrases {
    /// Those whose tokens `vocabulary` has.
    pub fn of(vocabulary: &Vocabulary) -> Self {
        let row = |line: &str| {
            let mut cells = line.split('\t');
            let before = match cells.next()? {
                "" => None,
                token => Some(vocabulary.id(token)?),
            };
            let (last, after) = (vocabulary.id(cells.next()?)?, vocabulary.id(cells.next()?)?);
            Some(((before, last), (after, cells.next()?.parse::<f32>().ok()? / 100.0)))
        };
        Self(PHRASES.lines().filter_map(row).collect())
    }

    /// Appends up to `most` guesses to `tokens`, while the odds of all are `worth` it.
    /// Each of `expected` is a way that the text may go,
    /// beginning with the tokens before it. Of equals, the later is taken.
    pub fn extend(&self, tokens: &mut Vec<u32>, expected: &[Vec<u32>], most: usize, worth: f32) {
        let mut odds = 1.0;
        for _ in 0..most.min(DRAFT) {
            let mut last = tokens.iter().rev().copied();
            let (Some(last), before) = (last.next(), last.next()) else { return };
            let usual = [None, before].map(|before| self.0.get(&(before, last)).copied());
            let guesses = (usual.into_iter().chain([sequel(tokens, tokens, REPEATS)]))
                .chain(expected.iter().map(|text| sequel(tokens, text, OBEYS)));
            match guesses.flatten().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((token, own)) if odds * own >= worth => {
                    tokens.push(token);
                    odds *= own;
                }
                _ => return,
            }
        }
    }
}

/// What follows in `text` where it is most like the end of `tokens`.
fn sequel(tokens: &[u32], text: &[u32], odds: [f32; 3]) -> Option<Guess> {
    let alike = |at: usize| {
        let pairs = text[..at].iter().rev().zip(tokens.iter().rev());
        pairs.take(odds.len()).take_while(|(a, b)| a == b).count()
    };
    let at = (1..text.len()).max_by_key(|at| alike(*at))?;
    Some((text[at], odds[alike(at).checked_sub(1)?]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guesses_come_from_the_likeliest_source_and_end_when_they_are_not_worth_a_row() {
        let phrases = Phrases([((None, 3), (8, 0.3)), ((Some(3), 8), (9, 0.5))].into());
        let guessed = |tokens: &[u32], expected: &[Vec<u32>], most| {
            let mut all = tokens.to_vec();
            phrases.extend(&mut all, expected, most, WORTH);
            all.split_off(tokens.len())
        };
        assert_eq!(guessed(&[1, 2, 3], &[], 9), [8, 9]);
        assert_eq!(guessed(&[1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3], &[], 9), [4, 5, 6, 7]);
        assert_eq!(guessed(&[1, 2, 3, 4, 1, 2, 3], &[vec![1, 2, 3, 20, 21]], 9), [20, 21]);
        assert_eq!(guessed(&[1, 2, 3], &[], 1), [8]);
        assert!(guessed(&[1, 2], &[], 9).is_empty());
    }
}
