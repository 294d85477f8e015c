//! What an NPC knows of earlier talks and of time. The model here says nothing, so the engine's own words stand.

use super::*;
use crate::{memory::parse_time, persona::Item};

const SHOP: &str = r#"
name = "Brenna"
description = "A smith."
memories = [
  { text = "My iron comes from the Greyfell mine." },
  { text = "My daughter is called Wren." },
  { text = "My daughter is nine years old." },
  { text = "My son is called Tam." },
  { text = "I sleep at the Drowned Goose." },
  { text = "The Drowned Goose is kept by Pell." },
]
shop.items = [{ name = "axe", price = 25, floor = 20 }, { name = "dagger", price = 10 }]"#;

fn opened() -> (Stage, Npc) {
    let stage = Stage::judged();
    stage.script.lock().unwrap().echo = Some(|_| "*nods*".into());
    let npc = stage.cast(SHOP);
    come_back(&npc, "1204-04-10");
    (stage, npc)
}

fn come_back(npc: &Npc, day: &str) {
    npc.end_talk().wait().unwrap();
    npc.set_time(parse_time(day).unwrap()).wait().unwrap();
}

#[track_caller]
fn answers(npc: &Npc, line: &str, words: &str) {
    let text = say(npc, line).text;
    assert!(text.to_lowercase().contains(&words.to_lowercase()), "{line}: {text}");
}

#[test]
fn a_quoted_price_stands_until_it_is_paid_or_the_shop_changes() {
    let (_stage, npc) = opened();
    let total = |line| say(&npc, line).trade.unwrap().total.unwrap();
    assert_eq!([total("how much for the axe"), total("would you take 21")], [25, 21]);
    come_back(&npc, "1204-04-11");
    answers(&npc, "what price did u give me yesterday", "21 gold for the axe");
    assert_eq!(
        [total("whats the axe cost"), total("deal"), total("how much for an axe")],
        [21, 21, 25]
    );
    assert_eq!(total("would you take 22"), 22);
    come_back(&npc, "1204-04-12");
    npc.set_items(vec![Item::new("axe", 30)]).wait().unwrap();
    assert_eq!(total("what did you say the axe cost"), 30);
}

#[test]
fn a_hurried_question_about_an_earlier_price_is_answered() {
    let (_stage, npc) = opened();
    for line in ["how much for the axe", "nah", "gimme a dagger", "deal"] {
        say(&npc, line);
    }
    come_back(&npc, "1204-05-12");
    answers(&npc, "what did i buy last time n how much was it", "dagger from me for 10 gold");
    answers(&npc, "how much did u say the axe was", "25 gold");
}

#[test]
fn two_questions_in_a_line_are_both_answered() {
    let (_stage, npc) = opened();
    let line = "where do u get ur iron? also whats ur son called";
    ["Greyfell", "Tam"].into_iter().for_each(|word| answers(&npc, line, word));
    let half = say(&npc, "where do u get ur iron? and whats ur horse called");
    assert!(half.text.contains("Greyfell"), "{}", half.text);
    assert_eq!(half.answer, Some(crate::dialogue::Answer::Unknown));
}

#[test]
fn the_words_of_promising_are_no_part_of_a_promise() {
    let (_stage, npc) = opened();
    say(&npc, "ill bring u 5 iron ingots tmrw i promise");
    let kept = npc.end_talk().wait().unwrap().remembered;
    let is_clean = |fact: &String| fact.ends_with("tmrw.") || fact.ends_with("tomorrow.");
    assert!(kept.len() == 1 && kept.iter().all(is_clean), "{kept:?}");
}

#[test]
fn each_side_is_held_to_its_own_promise() {
    let (stage, npc) = opened();
    say(&npc, "ill bring you some coal, i swear");
    stage.will_say(&["I'll mend your shield for you, friend."]);
    say(&npc, "Nice forge.");
    answers(&npc, "wait what did i promise", "You promised to bring me some coal");
    come_back(&npc, "1204-04-13");
    answers(
        &npc,
        "what did I promise you last time?",
        "You promised to bring me some coal three days ago.",
    );
    answers(&npc, "wat did u say youd do for me", "I promised to mend your shield");
    assert!(!say(&npc, "what did you promise me").text.contains("friend"));
}

#[test]
fn what_was_told_is_told_again_unless_it_is_outdated() {
    let (_stage, npc) = opened();
    npc.remember([NewMemory::new("The north bridge is shut.")]).wait().unwrap();
    answers(&npc, "where does ur iron come from", "Greyfell");
    answers(&npc, "is the north bridge shut", "shut");
    come_back(&npc, "1204-04-11");
    answers(
        &npc,
        "what did you tell me about the bridge",
        "I told you that the north bridge is shut yesterday",
    );
    npc.remember([NewMemory::new("The north bridge is open again.")]).wait().unwrap();
    let text = say(&npc, "what did you tell me last time").text;
    assert!(text.contains("Greyfell") && !text.contains("shut"), "{text}");
}

#[test]
fn another_fact_about_the_same_person_outdates_nothing() {
    let (_stage, npc) = opened();
    let facts = [
        "Joris comes from Veldhaven.",
        "Joris studied at the academy in Brenmark.",
        "Joris wants to own an orchard someday.",
        "Joris writes home every Sunday.",
    ];
    let outcomes = npc.remember(facts.map(NewMemory::new)).wait().unwrap();
    assert!(outcomes.iter().all(|own| *own == crate::memory::Outcome::Added), "{outcomes:?}");
}

#[test]
fn time_is_told_by_the_games_clock() {
    let (_stage, npc) = opened();
    for line in ["2 daggers", "deal", "one dagger please", "deal", "i lost my ring yesterday"] {
        say(&npc, line);
    }
    come_back(&npc, "1204-05-12");
    answers(&npc, "how long have i been gone", "a month ago");
    answers(&npc, "when did i lose my ring", "a month ago");
    come_back(&npc, "1204-12-01");
    answers(&npc, "when did i buy the daggers", "last spring");
    answers(&npc, "how many daggers have i bought off u", "3 daggers");
    assert!(say(&npc, "What did I buy from you?").recalled[0].memory.text.contains("dagger"));
    answers(&npc, "how many times have i been here", "three times");
    let undated = say(&npc, "when did you learn your trade");
    assert_eq!(undated.answer, Some(crate::dialogue::Answer::Unknown), "{}", undated.text);
}

#[test]
fn a_time_elsewhere_in_a_passage_dates_nothing() {
    let (_stage, npc) = opened();
    let lore = "The old dyke burst in a great storm, and the sea came in as far as the chapel. \
        Nobody in the valley was drowned, though the barley was lost and the road was cut. \
        The monks carried stone from the quarry for a new wall, which took them many summers. \
        Sheep graze there today, and children slide down its grassy side on boards.";
    npc.remember([NewMemory::new(lore)]).wait().unwrap();
    let said = say(&npc, "when did the old dyke burst").text;
    assert!(!said.ends_with("Today."), "{said}");
}

#[test]
fn a_greeting_says_how_long_the_player_was_gone() {
    let (stage, npc) = opened();
    say(&npc, "Hello.");
    come_back(&npc, "1204-05-12");
    stage.will_say(&["Back, are you."]);
    assert_eq!(npc.speak_first().wait().unwrap().text, "Back, are you. You've been gone a month.");
}

#[test]
fn an_answer_can_take_a_count_or_two_memories() {
    let (_stage, npc) = opened();
    answers(&npc, "how many children do you have", "two, ");
    answers(&npc, "who keeps the place where you sleep", "Pell");
    assert!(!say(&npc, "who built the place where you sleep").text.contains("Pell"));
}

#[test]
fn a_fact_about_kin_never_becomes_the_players() {
    let (stage, npc) = opened();
    npc.learn("Rowan: My sister keeps bees.\nRowan: My sister lives in Holt.").wait().unwrap();
    for line in ["do i keep bees", "where do i live"] {
        assert_eq!(say(&npc, line).answer, Some(crate::dialogue::Answer::Unknown), "{line}");
    }
    stage.will_say(&["You keep bees."]);
    answers(&npc, "what does my sister keep", "Your sister keeps bees");
}

#[test]
fn lines_of_a_talk_answer_only_for_their_own_speaker() {
    let (_stage, npc) = opened();
    let time = parse_time("1201-06-08").ok();
    let lines =
        ["Ann: Guess what! I bought a grey pony yesterday.", "Bo: Lucky you. I only mended nets."];
    npc.remember(lines.map(|line| NewMemory { time, ..NewMemory::new(line) })).wait().unwrap();
    answers(&npc, "What did Ann buy?", "grey pony");
    answers(&npc, "When did Ann buy a pony?", "7 June 1201");
    let reply = say(&npc, "What did Bo buy?");
    assert_eq!(reply.answer, Some(crate::dialogue::Answer::Unknown), "{}", reply.text);
}
