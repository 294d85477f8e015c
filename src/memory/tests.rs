use super::{
    index::{Index, Query},
    *,
};
use crate::{config::Weights, kernel::Cores, store::MemoryId};

fn index(cores: &Cores, memories: &[(&str, u8, f32)]) -> Index {
    let mut index = Index::default();
    for (id, (text, rating, cosine)) in (1..).zip(memories) {
        index.push(
            cores,
            Memory { id: MemoryId(id), ..Memory::unsaved(text, *rating, Origin::Added) },
            &[*cosine, (1.0 - cosine * cosine).sqrt()],
        );
    }
    index
}

fn best(memories: &[(&str, u8, f32)], text: &str, weights: Weights, top: usize) -> Vec<(i64, f32)> {
    let cores = Cores::new(1).unwrap();
    let found = index(&cores, memories).best(
        &cores,
        &Query { keyed: &[], among: None, text, vector: &[1.0, 0.0], weights, now: 0, top },
    );
    found.iter().map(|found| (found.memory.id.0, (found.score * 100.0).round())).collect()
}

fn ids(found: Vec<(i64, f32)>) -> Vec<i64> {
    found.into_iter().map(|(id, _)| id).collect()
}

#[test]
fn the_plain_preset_is_cosine_times_rating() {
    let memories = [("a", 2, 0.9), ("b", 10, 0.5), ("c", 10, 0.19), ("d", 6, 0.6)];
    assert_eq!(
        best(&memories, "a", Weights::cosine_times_rating(), 3),
        [(2, 50.0), (4, 36.0), (3, 19.0)]
    );
    assert_eq!(best(&memories, "a", Weights::default(), 0), []);
    assert_eq!(best(&[], "a", Weights::default(), 3), []);
}

#[test]
fn exact_words_and_neighbours_count_by_their_weights() {
    let memories = [("Room twelve", 5, 0.49), ("Room 13", 5, 0.5)];
    assert_eq!(ids(best(&memories, "room 12", Weights::default(), 1)), [1]);
    assert_eq!(
        ids(best(&memories, "room 12", Weights { words: 0.0, ..Weights::default() }, 1)),
        [2]
    );
    let talk = [
        ("q", 5, 0.9),
        ("answer", 5, 0.1),
        ("x", 5, 0.0),
        ("y", 5, 0.0),
        ("z", 5, 0.0),
        ("v", 5, 0.3),
        ("w", 5, 0.2),
    ];
    assert_eq!(ids(best(&talk, "", Weights::default(), 3)), [1, 6, 2]);
    assert_eq!(ids(best(&talk, "", Weights { context: 0.0, ..Weights::default() }, 3)), [1, 6, 7]);
}

#[test]
fn packed_vectors_rank_as_loose_ones_do() {
    let memories: Vec<(&str, u8, f32)> = (0..2500)
        .map(|at| ("", 10, if at % 1000 == 7 { 0.9 - at as f32 / 1e4 } else { 0.3 }))
        .collect();
    assert_eq!(
        best(&memories, "", Weights::cosine_times_rating(), 3),
        [(8, 90.0), (1008, 80.0), (2008, 70.0)]
    );
}
