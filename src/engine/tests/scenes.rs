//! Sentences, interruptions, scenes and proposals: what a game's frame loop relies on.

use super::*;
use crate::trade::{Refusal, Verdict};

const SHOP: &str = "name = 'Brenna'\n[shop]\nitems = [{ name = 'sword', price = 40, stock = 1 }]\nlines.offered = 'Fine steel. It is {total} gold.'";

fn until_proposal(turn: &mut Turn) -> crate::trade::Trade {
    match turn.next() {
        Some(Event::Proposal(trade)) => trade,
        other => panic!("{other:?} is no proposal"),
    }
}

#[test]
fn sentences_come_whole_and_add_up_to_the_text() {
    let stage = Stage::new();
    let npc = stage.cast("name = 'Brenna'\nimprovise = true");
    stage.will_say(&["Ask Dr. Hale, it is 2.5 miles off. Go now! Hurry along"]);
    let (mut text, mut sentences) = (String::new(), Vec::new());
    for event in npc.say("Hello.") {
        match event {
            Event::Text(more) => text += &more,
            Event::Sentence(sentence) => {
                assert!(text.contains(&sentence));
                sentences.push(sentence);
            }
            _ => {}
        }
    }
    assert_eq!(sentences[..2], ["Ask Dr. Hale, it is 2.5 miles off.", "Go now!"]);
    assert_eq!(sentences.join(" "), text);
}

#[test]
fn text_that_the_game_never_took_is_not_remembered() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    stage.will_say(&["Come in and sit down."]);
    let mut turn = npc.say("Hello.");
    npc.memories().wait().unwrap();
    turn.next();
    turn.cancel();
    let reply = turn.wait().unwrap();
    assert_eq!((reply.text.as_str(), reply.interrupted), ("Come", true));
    say(&npc, "Go on.");
    assert!(stage.last_prompt().contains("\"Come\""));
}

#[test]
fn an_interruption_after_the_end_takes_back_what_was_improvised() {
    let stage = Stage::new();
    let npc = stage.cast("name = 'Brenna'\nimprovise = true");
    stage.will_say(&["I keep bees. My brother lives in Hythe."]);
    let mut turn = npc.say("Good morning.");
    turn.by_ref().for_each(drop);
    assert_eq!(learnt(&npc).len(), 2);
    turn.interrupt("I keep bees.My brother");
    assert_eq!(learnt(&npc), ["Brenna keeps bees."]);
    say(&npc, "Go on.");
    assert!(!stage.last_prompt().contains("Hythe"));
}

#[test]
fn an_offer_whose_price_was_not_heard_is_not_taken_by_a_bare_yes() {
    for (heard, purse) in [("Fine steel.", 100), ("Fine steel. It is 40 gold.", 60)] {
        let stage = Stage::new();
        let npc = stage.cast(SHOP);
        let mut turn = npc.say("I want to buy a sword.");
        turn.by_ref().for_each(drop);
        turn.interrupt(heard);
        say(&npc, "Yes.");
        assert_eq!(npc.counter().wait().unwrap().purse, purse);
    }
}

#[test]
fn a_proposal_moves_nothing_until_it_is_allowed() {
    let stage = Stage::new();
    let (npc, other) = (stage.cast(SHOP), stage.npc("Ash"));
    npc.ask_before_deals(true).wait().unwrap();
    let deal = |allow: Option<bool>| {
        let mut offer = npc.say("I want to buy a sword.");
        assert_eq!(until_proposal(&mut offer).outcome, Verdict::Offered);
        offer.decide(true);
        offer.wait().unwrap();
        let mut turn = npc.say("Yes.");
        turn.decide(true);
        assert_eq!(until_proposal(&mut turn).total, Some(40));
        assert!(!say(&other, "Hello.").text.is_empty());
        allow.map_or_else(|| turn.cancel(), |allow| turn.decide(allow));
        let trade = turn.wait().unwrap().trade;
        (trade.and_then(|trade| trade.reason), npc.counter().wait().unwrap().purse)
    };
    assert_eq!(say(&npc, "I want to buy a sword.").trade.unwrap().reason, Some(Refusal::Vetoed));
    assert_eq!(deal(Some(false)), (Some(Refusal::Vetoed), 100));
    assert_eq!(deal(None), (None, 100));
    assert_eq!(say(&npc, "No.").trade.unwrap().outcome, Verdict::Dropped);
    assert_eq!(deal(Some(true)), (None, 60));
}

#[test]
fn an_engine_can_be_dropped_while_it_waits_for_a_decision() {
    let stage = Stage::new();
    let npc = stage.cast(SHOP);
    npc.ask_before_deals(true).wait().unwrap();
    let mut turn = npc.say("I want to buy a sword.");
    until_proposal(&mut turn);
    drop((npc, stage));
    assert!(turn.wait().unwrap().interrupted);
}

#[test]
fn a_player_is_answered_before_an_unasked_remark_goes_on() {
    let stage = Stage::new();
    let (crier, smith) = (stage.cast("name = 'Crier'"), stage.npc("Rowan"));
    stage.will_say(&["Come in out of the rain and sit by the fire a while.", "Hear ye."]);
    let paused = stage.pause();
    let (remark, answer) = (crier.speak_first(), smith.say("Hello."));
    drop(paused);
    assert!(answer.wait().unwrap().text.ends_with("a while."));
    assert_eq!(remark.wait().unwrap().text, "Hear ye.");
}

#[test]
fn a_crowd_of_sixteen_waits_for_the_player_and_then_shares_its_passes() {
    let stage = Stage::new();
    let crowd = Vec::from_iter((0..16).map(|number| stage.npc(&format!("Visitor{number}"))));
    crowd.iter().for_each(|npc| npc.set_background(true).wait().unwrap());
    let smith = stage.npc("Rowan");
    let long =
        "Come in out of the rain and sit by the fire and warm your hands for a good long while.";
    stage.will_say(&["The forge is hot."]);
    stage.script.lock().unwrap().replies.extend(vec![long.to_owned(); 16]);
    for npc in crowd.iter().chain([&smith]) {
        npc.warm_up().wait().unwrap();
    }
    let paused = stage.pause();
    let murmurs = Vec::from_iter(crowd.iter().map(|npc| npc.say("Hello.")));
    let answer = smith.say("Hello.");
    drop(paused);
    assert_eq!(answer.wait().unwrap().text, "The forge is hot.");
    assert!(murmurs.into_iter().all(|turn| turn.wait().unwrap().text == long));
    assert_eq!(stage.script.lock().unwrap().largest_batch, 16);
}

#[test]
fn npcs_in_a_scene_take_turns_and_do_not_speak_for_each_other() {
    let stage = Stage::new();
    let [smith, guard, absent] = ["Brenna", "Ysolde", "Pell"]
        .map(|name| stage.cast(&format!("name = '{name}'\nimprovise = true")));
    for npc in [&smith, &guard] {
        npc.set_scene(Some("square")).wait().unwrap();
    }
    stage.will_say(&[
        "The mine is flooded. You should go.\nYsolde: Halt!",
        "I am Brenna, the smith.",
        "So it is. Brenna nods.",
    ]);
    let paused = stage.pause();
    let turns = [smith.say("I keep bees. I owe you ten gold."), guard.speak_first()];
    drop(paused);
    assert_eq!(
        turns.map(|turn| turn.wait().unwrap().text),
        ["The mine is flooded. You should go.", "So it is."]
    );
    let prompt = stage.last_prompt();
    assert!(
        prompt.contains("Rowan to Brenna: \"I keep bees.")
            && prompt.contains("Brenna: \"The mine is flooded."),
        "{prompt}"
    );
    guard.end_talk().wait().unwrap();
    let known = learnt(&guard).join(" ");
    assert!(
        known.contains("Rowan keeps bees.")
            && known.contains("The mine is flooded, according to Brenna.")
            && !known.contains("owes"),
        "{known}"
    );
    say(&absent, "Hello.");
    assert!(!stage.last_prompt().contains("bees"));
}

#[test]
fn a_card_speaks_of_each_player_by_name_and_its_keys_call_up_lore() {
    let stage = Stage::new();
    let card = br#"{"name": "Mara", "scenario": "{{user}} has rowed out in a storm.", "creator_notes": "SECRET",
        "character_book": {"entries": [{"keys": ["Petrel"], "content": "A ship went down off the point."}]}}"#;
    let open = |player| {
        stage
            .engine
            .npc(&Persona::from_bytes(card).unwrap(), stage.folder.path().join("card.db"), player)
            .wait()
            .unwrap()
    };
    let (ash, birch) = (open("Ash"), open("Birch"));
    assert!(say(&birch, "Hello.").recalled.is_empty());
    let reply = say(&ash, "I saw two petrels.");
    assert_eq!(reply.recalled[0].memory.text, "A ship went down off the point.");
    let prompt = stage.last_prompt();
    assert!(
        prompt.contains("Ash has rowed") && !prompt.contains("Birch") && !prompt.contains("SECRET"),
        "{prompt}"
    );
}
