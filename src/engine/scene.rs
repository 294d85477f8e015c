//! NPCs who share a scene: whose turn it is, and who overhears it.

use std::collections::BTreeMap;

use super::seat::{Activity, Seat};
use crate::model::Models;

/// The free seat whose turn has waited longest, of those that no one in their scene is ahead of.
pub fn next_to_speak(seats: &BTreeMap<u64, Seat>) -> Option<u64> {
    let free = seats.iter().filter(|(_, seat)| !seat.is_busy() && !seat.mind.is_outdated());
    let waiting = free.filter_map(|(slot, seat)| Some((seat.waiting_since()?, *slot, seat)));
    let unhindered = waiting.filter(|(since, _, seat)| {
        let is_ahead = |other: &Seat| {
            other.has_the_floor() || other.first_turn().is_some_and(|began| began < *since)
        };
        seat.mind.scene.is_none()
            || !seats.values().any(|other| seat.mind.is_with(&other.mind) && is_ahead(other))
    });
    unhindered.map(|(since, slot, _)| (since, slot)).min().map(|(_, slot)| slot)
}

/// Lets the rest of each scene hear the turns that have just ended in it.
pub fn pass_on(seats: &mut BTreeMap<u64, Seat>, models: &mut Models) {
    let ended = seats.iter_mut().filter_map(|(slot, seat)| Some((*slot, seat.mind.aloud.take()?)));
    for (slot, aloud) in ended.collect::<Vec<_>>() {
        let Some(speaker) = seats.remove(&slot) else { continue };
        for seat in seats.values_mut().filter(|seat| seat.mind.is_with(&speaker.mind)) {
            // A save that cannot be written has failed the speaker's turn already.
            let _ = seat.mind.overhear(&aloud, models);
            if !seat.is_busy() {
                seat.activity = Activity::Behind;
            }
        }
        seats.insert(slot, speaker);
    }
}
