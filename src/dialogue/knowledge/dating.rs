//! Memories as they read today: "yesterday" is counted from when it was said, and an event has its age.

use std::time::SystemTime;

use crate::{
    dialogue::facts::is_promise_of,
    memory::{KeyTerms, age},
    store::{Memory, Origin},
    text::{People, english::capitalised, retold},
};

/// When the thing that `memory` tells of happened, if its time is that and not only when it was heard of.
pub fn happened(memory: &Memory, people: People<'_>, now: SystemTime) -> Option<SystemTime> {
    let is_event = match memory.origin {
        Origin::Deal | Origin::Seen => true,
        Origin::Talk => {
            [people.npc, people.player].iter().any(|name| is_promise_of(&memory.text, name))
        }
        // One that was added today may only have been given no time.
        Origin::Added => KeyTerms::of(&memory.text).past && age::days_between(memory.time, now) > 0,
        _ => false,
    };
    is_event.then_some(memory.time)
}

/// `memory` in the third person, to be read `now`.
pub fn dated(memory: &Memory, people: People<'_>, now: SystemTime) -> Memory {
    if memory.origin == Origin::Persona || age::days_between(memory.time, now) < 1 {
        return memory.clone();
    }
    let mut text = retold(&memory.text, people.npc);
    let relative = age::relative_time(&text, memory.time, now);
    let has_own_time = relative.is_some() && memory.origin != Origin::Talk;
    if let Some((place, words)) = relative {
        text.replace_range(place, &words);
    }
    // Lore that a game added tells of things long before.
    let is_lore = memory.origin == Origin::Added && !text.contains(people.player);
    if let Some(then) = happened(memory, people, now).filter(|_| !has_own_time && !is_lore) {
        text = format!("{}: {}", age::age(then, now), capitalised(&text));
    }
    Memory { text: capitalised(&text), ..memory.clone() }
}
