//! Which memories stand beside the player's line. A small model works whatever is there into
//! its reply, so a memory that is only faintly related does more harm than good.

use super::talk::Talk;
use crate::{
    Memory, Recalled,
    text::english::{AUXILIARIES, QUESTION_WORDS, SECOND_PERSON, listed, listed_in, words},
};

/// A note is at least this share as similar as the most similar. This and the next were chosen
/// by reading replies; `benches/dialogue.py recall` and `townsfolk bench` check them.
const NEAR_THE_BEST: f32 = 0.75;
/// The cosine at which a memory is plainly about the line, as one beside a mere remark must be.
const PLAINLY_ABOUT: f32 = 0.4;
const PLAYER_MEMORIES: usize = 3;
const REMINDING: &str = "who am i|who i am|my name|remember me|recognise me|recognize me|know me|about me|my errand|my quest|my mission|my task|my purpose|my business|my goal|\
    did i come here|why did i come|why i came|i come for|i came for|am i here|i am here|do i need|did i need|did i want|am i after|did i tell you|i told you";

/// The most telling note comes last, next to the line.
pub fn choose(line: &str, recalled: &[Recalled]) -> Vec<Memory> {
    let words = words(line);
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    let asks = line.contains(['?', '？'])
        || words
            .first()
            .is_some_and(|first| listed_in(&[QUESTION_WORDS, AUXILIARIES, "tell remind"], first));
    // The embedder hears the player's "my sister" in the NPC's "My daughter".
    let is_about_player = has("I my") && (!has(SECOND_PERSON) || has("remember recall know"));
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

/// "Who am I?" and "Why did I come?" resemble no memory, and are answered by the chief ones.
pub fn reminders(line: &str, talk: &Talk) -> Vec<Memory> {
    let text = format!(" {} ", words(line).join(" ").to_lowercase());
    let asks = REMINDING.split('|').any(|phrase| text.contains(&format!(" {phrase} ")))
        && (line.contains('?')
            || listed_in(
                &[QUESTION_WORDS, AUXILIARIES, "tell remind remember"],
                text.split(' ').nth(1).unwrap_or_default(),
            ));
    let wanted = if text.contains(" my name ") { 1 } else { PLAYER_MEMORIES };
    talk.about_player.iter().take(if asks { wanted } else { 0 }).rev().cloned().collect()
}
