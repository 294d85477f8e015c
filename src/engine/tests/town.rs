//! A town and NPCs on one engine.

use super::*;
use crate::town::{Town, TownOptions};

fn town(stage: &Stage, scripted: bool) -> Town {
    let options = TownOptions { scripted, ..TownOptions::default() };
    Town::open(&stage.engine, stage.folder.path().join("town.db"), options).wait().unwrap()
}

#[test]
fn an_agent_and_its_npc_share_their_memories_both_ways() {
    let stage = Stage::new();
    let town = town(&stage, true);
    town.advance(3600).wait().unwrap();
    let npc = town.npc("Bram", "Rowan").wait().unwrap();
    assert!(learnt(&npc).iter().any(|text| text.contains("at Holt Smithy")));
    let told = "Rowan is holding a concert at Village Green tomorrow at 3pm.";
    npc.remember([NewMemory::new(told)]).wait().unwrap();
    town.advance(1).wait().unwrap();
    let known = town.call(|run| Ok((run.life.new_memories.clone(), run.life.state.news.clone())));
    let (stream, news) = known.wait().unwrap();
    assert_eq!(stream.iter().filter(|entry| entry.memory.text == told).count(), 1);
    assert_eq!(news[2].text, "There is a concert at Village Green on May 7 at 3pm.");
}

#[test]
fn restoring_a_slot_takes_the_town_back_too() {
    let stage = Stage::new();
    let (town, slot) = (town(&stage, true), stage.folder.path().join("slot.db"));
    let before = town.advance(3000).wait().unwrap();
    let npc = town.npc("Bram", "Rowan").wait().unwrap();
    npc.snapshot(&slot).wait().unwrap();
    town.advance(1000).wait().unwrap();
    npc.restore(&slot).wait().unwrap();
    assert_eq!(town.advance(0).wait().unwrap(), before);
}

#[test]
fn a_player_is_answered_while_the_town_thinks() {
    let stage = Stage::new();
    let (town, npc) = (town(&stage, false), stage.npc("Rowan"));
    let mut running = town.advance(u32::MAX);
    while stage.script.lock().unwrap().largest_batch < 2 {
        std::thread::yield_now();
    }
    assert!(!say(&npc, "Hello.").text.is_empty() && running.poll().is_none());
    drop(town);
}

#[test]
fn an_agent_tells_a_player_its_present_its_plans_and_its_news() {
    let stage = Stage::new();
    let town = town(&stage, true);
    let npc = town.npc("Bram", "Rowan").wait().unwrap();
    town.whisper("Bram", "Tell everyone that the mill bridge has collapsed").wait().unwrap();
    town.advance(3600).wait().unwrap();
    for (question, answer) in [
        ("What are you doing right now?", "at Holt Smithy."),
        ("Hello. Any plans for tonight, Bram?", "From 6pm I will be"),
        ("whats new in town", "mill bridge has collapsed"),
    ] {
        let reply = say(&npc, question).text;
        assert!(reply.contains(answer), "{question} {reply}");
    }
    assert!(!say(&npc, "Where are you from?").text.contains("Smithy"));
    assert!(learnt(&npc).iter().all(|text| !text.contains("Tell everyone")));
}
