//! Which memories stand beside the player's line. A small model works whatever is there into
//! its reply, so a memory that is only faintly related does more harm than good.

use crate::{
    memory::Recalled,
    store::Memory,
    text::english::{SECOND_PERSON, listed, words},
    understand::{Act, Reading},
};

/// A note is at least this share as similar as the most similar. This and the next were chosen
/// by reading replies; `benches/dialogue.py recall` and `townsfolk bench` check them.
const NEAR_THE_BEST: f32 = 0.75;
/// The cosine at which a memory is plainly about the line, as one beside a mere remark must be.
const PLAINLY_ABOUT: f32 = 0.4;

/// The most telling note comes last, next to the line.
pub fn choose(reading: &Reading, recalled: &[Recalled]) -> Vec<Memory> {
    let (words, asks) = (words(&reading.text()), reading.has(Act::is_question));
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    // The embedder hears the player's "my sister" in the NPC's "My daughter".
    let is_about_player = has("I my") && !has(SECOND_PERSON);
    let mut fitting: Vec<&Recalled> =
        recalled.iter().filter(|found| asks || found.similarity >= PLAINLY_ABOUT).collect();
    fitting.retain(|found| !(is_about_player && found.memory.text.starts_with("My ")));
    fitting.sort_by(|a, b| a.similarity.total_cmp(&b.similarity));
    let best = fitting.last().map_or(0.0, |found| found.similarity);
    fitting
        .iter()
        .filter(|found| found.similarity >= NEAR_THE_BEST * best)
        .map(|found| found.memory.clone())
        .collect()
}
