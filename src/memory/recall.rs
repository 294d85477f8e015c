//! Which memories a line calls up.

use crate::{
    Memory,
    kernel::dot,
    text::english::{THIRD_PERSON, is_grammar, listed, listed_in, words},
};

/// A memory, with how well it fits a line.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recalled {
    /// The memory.
    pub memory: Memory,
    /// The cosine between the memory and the line.
    pub similarity: f32,
    /// `similarity` × rating / 10, which recall ranks by.
    pub score: f32,
}

/// The `top` best scores among the memories at least `floor` similar to `query`. Of equals,
/// the newer comes first.
pub fn best(
    memories: &[(Memory, Vec<f32>)],
    query: &[f32],
    top: usize,
    floor: f32,
) -> Vec<Recalled> {
    let mut scored: Vec<(f32, f32, &Memory)> = memories
        .iter()
        .map(|(memory, vector)| (dot(query, vector), memory))
        .filter(|&(similarity, _)| similarity >= floor)
        .map(|(similarity, memory)| {
            (similarity * f32::from(memory.rating) / 10.0, similarity, memory)
        })
        .collect();
    let order = |a: &(f32, f32, &Memory), b: &(f32, f32, &Memory)| {
        b.0.total_cmp(&a.0).then(b.2.id.cmp(&a.2.id))
    };
    if top < scored.len() {
        scored.select_nth_unstable_by(top, order);
        scored.truncate(top);
    }
    scored.sort_unstable_by(order);
    scored
        .into_iter()
        .map(|(score, similarity, memory)| Recalled { memory: memory.clone(), similarity, score })
        .collect()
}

/// Whether a line leans on the one before for its subject, as "and her?" and "why?" do.
pub fn is_follow_up(line: &str) -> bool {
    const EMPTY: &str = "tell say go more else again happened mean long much many old far sure yes oh please exactly";
    let words = words(line);
    let subjects = words.iter().filter(|word| !is_grammar(word) && !listed(EMPTY, word)).count();
    let points_back = words.iter().enumerate().any(|(at, word)| {
        listed(THIRD_PERSON, word)
            || (listed("that there those", word)
                && words.get(at + 1).is_none_or(|next| listed_in(&[EMPTY, "is was"], next)))
    });
    // "Who are you?" has no subject matter either, but it is about the listener.
    let about_us = words.iter().any(|word| listed("you your I my", word))
        && words.len() > 2
        && !words.iter().any(|word| listed(EMPTY, word));
    (subjects == 0 && !about_us) || (points_back && subjects <= 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MemoryId, Origin};

    #[test]
    fn ranks_by_cosine_times_rating_above_the_floor() {
        let memory = |id, rating, cosine: f32| {
            (
                Memory { id: MemoryId(id), ..Memory::unsaved("", rating, Origin::Added) },
                vec![cosine, (1.0 - cosine * cosine).sqrt()],
            )
        };
        let memories =
            [memory(1, 2, 0.9), memory(2, 10, 0.5), memory(3, 10, 0.19), memory(4, 6, 0.6)];
        let found = |top, floor| -> Vec<(i64, f32)> {
            best(&memories, &[1.0, 0.0], top, floor)
                .iter()
                .map(|found| (found.memory.id.0, (found.score * 100.0).round()))
                .collect()
        };
        assert_eq!(found(3, -1.0), [(2, 50.0), (4, 36.0), (3, 19.0)]);
        assert_eq!(found(9, 0.2), [(2, 50.0), (4, 36.0), (1, 18.0)]);
        assert_eq!(found(0, 0.2), []);
    }

    #[test]
    fn follow_ups_are_told_from_new_subjects() {
        for line in [
            "and her?",
            "Why?",
            "How old is she?",
            "Tell me more.",
            "How did he die?",
            "Where is that?",
            "What do you mean?",
        ] {
            assert!(is_follow_up(line), "{line}");
        }
        for line in [
            "Who is the mayor?",
            "And the inn?",
            "Who are you?",
            "Is there an inn?",
            "Does the mayor pay his iron tax?",
        ] {
            assert!(!is_follow_up(line), "{line}");
        }
    }
}
