//! NPCs who share a scene: whose turn it is, and who overhears it.

use std::collections::BTreeMap;

use super::session::{Activity, Session};
use crate::model_set::Models;

/// The free session whose turn has waited longest, of those that no one in their scene is ahead of.
/// Those that answer a player come first.
pub fn next_to_speak(sessions: &BTreeMap<u64, Session>) -> Option<u64> {
    let free =
        sessions.iter().filter(|(_, session)| !session.is_busy() && !session.npc.is_outdated());
    let waiting =
        free.filter_map(|(slot, session)| Some((session.waiting_since()?, *slot, session)));
    let unhindered = waiting.filter(|(since, _, session)| {
        let is_ahead = |other: &Session| {
            other.has_the_floor() || other.first_turn().is_some_and(|began| began < *since)
        };
        session.npc.scene.is_none()
            || !sessions.values().any(|other| session.npc.is_with(&other.npc) && is_ahead(other))
    });
    let order = unhindered.map(|(since, slot, session)| (!session.is_urgent(), since, slot));
    order.min().map(|(.., slot)| slot)
}

/// Lets the rest of each scene hear the turns that have just ended in it.
pub fn pass_on(sessions: &mut BTreeMap<u64, Session>, models: &mut Models) {
    let ended =
        sessions.iter_mut().filter_map(|(slot, session)| Some((*slot, session.npc.aloud.take()?)));
    for (slot, aloud) in ended.collect::<Vec<_>>() {
        let Some(speaker) = sessions.remove(&slot) else { continue };
        for session in sessions.values_mut().filter(|session| session.npc.is_with(&speaker.npc)) {
            // A save that cannot be written has failed the speaker's turn already.
            let _ = session.npc.overhear(&aloud, models);
            if !session.is_busy() {
                session.activity = Activity::Behind;
            }
        }
        sessions.insert(slot, speaker);
    }
}
