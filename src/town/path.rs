//! Finding ways over the map.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::map::{Map, Tile};

/// A* with tables that are kept between searches, so a short walk costs little on a large map.
#[derive(Default)]
pub struct Paths {
    /// Of each tile: the search that last reached it, its distance, and the tile before it.
    reached: Vec<(u32, u32, Tile)>,
    search: u32,
}

impl Paths {
    /// A shortest way, backwards: from `to` to the tile after `from`.
    pub fn find(&mut self, map: &Map, from: Tile, to: Tile) -> Option<Vec<Tile>> {
        self.reached.resize(map.blocked.len(), (0, 0, 0));
        self.search += 1;
        self.reached[from as usize] = (self.search, 0, from);
        let mut open = BinaryHeap::from([(Reverse(0), 0, from)]);
        while let Some((_, walked, tile)) = open.pop() {
            if tile == to {
                let back =
                    std::iter::successors(Some(to), |&tile| Some(self.reached[tile as usize].2));
                return Some(back.take_while(|&tile| tile != from).collect());
            }
            for next in map.neighbours(tile) {
                let (search, shortest, _) = self.reached[next as usize];
                if search != self.search || walked + 1 < shortest {
                    self.reached[next as usize] = (self.search, walked + 1, tile);
                    open.push((Reverse(walked + 1 + map.distance(next, to)), walked + 1, next));
                }
            }
        }
        None
    }
}

/// Numbers the connected regions from 1, and gives each tile's. A wall's is 0.
pub fn regions(map: &Map) -> Vec<u32> {
    let (mut regions, mut count) = (vec![0; map.blocked.len()], 0);
    for seed in 0..regions.len() {
        if map.blocked[seed] || regions[seed] != 0 {
            continue;
        }
        count += 1;
        regions[seed] = count;
        let mut open = vec![seed as Tile];
        while let Some(tile) = open.pop() {
            for next in map.neighbours(tile) {
                if std::mem::replace(&mut regions[next as usize], count) == 0 {
                    open.push(next);
                }
            }
        }
    }
    regions
}
