use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value;

use super::*;
use crate::{
    model_set::Models,
    store::{Line, Side},
    text::People,
};

const PEOPLE: People<'_> = People { npc: "Brenna", player: "Rowan" };

thread_local!(static MODELS: std::cell::RefCell<Models> = Models::real().into());

fn reading(line: &str) -> crate::understand::Reading {
    MODELS.with_borrow_mut(|models| models.read(line).unwrap())
}

fn picked(lines: &[Line]) -> Vec<Statement> {
    let readings = Vec::from_iter(lines.iter().map(|line| reading(&line.text)));
    MODELS.with_borrow_mut(|models| statements(lines, &readings, &PEOPLE, models).unwrap())
}

fn said(lines: &[&str]) -> Vec<Statement> {
    picked(&Vec::from_iter(lines.iter().map(|text| Line::new(Side::Player, "Rowan", text))))
}

fn introduced_name(line: &str, asked: &str) -> Option<String> {
    let mut player = crate::dialogue::knowledge::Acquaintance::default();
    player.hear(&reading(line).after(&reading(asked)));
    player.name().map(Into::into)
}

fn drafts(statements: &[Statement]) -> Vec<String> {
    statements.iter().filter_map(|statement| statement.fact(None)).map(|fact| fact.text).collect()
}

#[test]
fn statements_become_facts_and_chatter_leaves_nothing() {
    let mut wrong = Vec::new();
    for line in include_str!("../../../tests/cases/facts.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let list = |key: &str| -> Vec<&str> {
            case[key].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
        };
        let facts = drafts(&said(&list("lines")));
        if facts != list("facts") {
            wrong.push(format!("{line}\n  gave {facts:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_models_wording_is_kept_only_if_it_says_the_same() {
    let statement = &said(&["I owe you five gold for my sword."])[0];
    let worded = |offered| statement.fact(Some(offered)).unwrap().text;
    assert_eq!(
        worded("Rowan owes Brenna 5 gold for Rowan's sword."),
        "Rowan owes Brenna 5 gold for Rowan's sword."
    );
    for unfaithful in [
        "Brenna owes Rowan five gold for Rowan's sword.",
        "Rowan owes Brenna fifty gold for Rowan's sword.",
        "Rowan does not owe Brenna five gold for Rowan's sword.",
        "Rowan owes Brenna five gold.",
        "Rowan owes Brenna five gold for his sword.",
        "Rowan owes Brenna five gold for Rowan's stolen sword.",
        "I owe you five gold for my sword.",
        "Rowan owes Brenna five gold for Rowan's",
        "",
    ] {
        assert_eq!(worded(unfaithful), "Rowan owes Brenna five gold for Rowan's sword.");
    }
}

#[test]
fn a_bare_answer_is_joined_to_its_question() {
    for (question, answer, fact) in [
        ("Hm. Where are you from?", "Harrowgate.", "Rowan is from Harrowgate."),
        ("Where were you born?", "Saltby.", "Rowan was born in Saltby."),
        ("How old is your son?", "Nine.", "Rowan's son is nine years old."),
        ("What did you lose?", "A ring.", "Rowan lost a ring."),
        ("Who sent you?", "A man called Hale.", "A man called Hale sent Rowan."),
        ("How many goats do you have?", "Six.", "Rowan has six goats."),
    ] {
        let lines =
            [Line::new(Side::Npc, "Brenna", question), Line::new(Side::Player, "Rowan", answer)];
        assert_eq!(drafts(&picked(&lines)), [fact]);
    }
}

#[test]
fn only_the_npcs_promises_count_unless_an_author_wrote_its_words() {
    let line = Line::new(Side::Npc, "Brenna", "The mine is flooded. I'll mend your sword by dusk.");
    let promise = "Brenna promised to mend Rowan's sword by dusk.";
    assert_eq!(drafts(&picked(std::slice::from_ref(&line))), [promise]);
    assert_eq!(
        drafts(&picked(&[Line { authored: true, ..line }])),
        ["The mine is flooded.", promise]
    );
}

#[test]
fn a_pronoun_can_point_to_the_other_speakers_words() {
    let lines = [(Side::Player, "My sword is bent."), (Side::Npc, "I'll have it ready by dawn.")]
        .map(|(side, text)| Line { authored: true, ..Line::new(side, "", text) });
    assert_eq!(drafts(&picked(&lines))[1], "Brenna promised to have Rowan's sword ready by dawn.");
}

#[test]
fn names_are_told_from_other_words() {
    let named = [
        "I'm Rowan.",
        "hi, my name is rowan",
        "Call me Rowan.",
        "hey there, name's Rowan.",
        "Folks call me Rowan.",
        "My friends call me Rowan.",
        "The name's Rowan, smith.",
        "Rowan is my name.",
        "I am Rowan of Karth.",
    ];
    for line in named {
        assert_eq!(introduced_name(line, "").as_deref(), Some("Rowan"), "{line}");
    }
    for line in [
        "I'm hungry.",
        "I'm Tobias's son.",
        "Is my name Rowan?",
        "My name is not important.",
        "I AM VERY ANGRY",
        "Rowan.",
        "Call me when it's done.",
    ] {
        assert_eq!(introduced_name(line, ""), None, "{line}");
    }
    assert_eq!(introduced_name("Rowan Vale.", "What's your name?").as_deref(), Some("Rowan Vale"));
}

#[test]
fn errands_and_kin_outrank_passing_moods() {
    let rating = |line| said(&[line])[0].fact(None).unwrap().rating;
    assert!(rating("I'm looking for my sister Mira.") > rating("I keep bees."));
    assert!(rating("I keep bees.") > rating("I'm hungry."));
}

const PIECES: [&str; 24] = [
    "I ", "I'm ", "my ", "name ", "is ", "you ", "and ", "she ", "Mira ", "sister ", "can ",
    "call ", "me ", "by ", "myself ", ", ", ". ", "? ", "'s ", "*", "<", "(", "é", "妹",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_line_gives_a_fact_in_the_first_person(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12)) {
        let line = pieces.concat();
        prop_assert!(introduced_name(&line, "Who are you?").is_none_or(|name| !name.is_empty()));
        for fact in said(&[&line]).iter().filter(|statement| statement.rewordable).filter_map(|statement| statement.fact(None)) {
            let is_personal = crate::text::english::words(&fact.text).iter().any(|word| ["I", "my", "me", "you"].contains(&word.as_str()));
            prop_assert!(!is_personal && (1..=10).contains(&fact.rating), "{line:?} gave {fact:?}");
        }
    }
}

#[test]
fn a_models_words_change_no_fact() {
    let lines = [
        (Side::Player, "I seek my sister."),
        (Side::Npc, "Ask Wren. Is Tilda with you?"),
        (Side::Player, "She vanished in Karth."),
    ];
    assert_eq!(
        drafts(&picked(&lines.map(|(side, text)| Line::new(side, "", text))))[1],
        "Rowan's sister vanished in Karth."
    );
}

#[test]
fn a_completion_is_kept_only_if_the_talk_bears_it_out() {
    let mut thread = excerpt::Thread::default();
    let [.., excerpt] =
        ["Corvin", "He is the tax collector", "I owe him thirty silver"].map(|said| {
            let act = crate::understand::Act::Tell(Weight::Ordinary);
            thread.follow(["Rowan", "Brenna"], &crate::text::english::tokens(said), act)
        });
    let sound = "Rowan owes Corvin thirty silver.";
    assert_eq!(excerpt.prefix(), "Rowan owes");
    assert_eq!(excerpt.completion(&format!("Corvin is the tax collector. {sound}")), Some(sound));
    for unsound in [
        "Rowan owes Brenna thirty silver.",
        "Rowan owes him thirty silver.",
        "Rowan owes Corvin forty silver.",
        "Rowan owes Corvin thirty silver for a horse.",
        "Rowan does not owe Corvin thirty silver.",
        "Rowan owes his collector thirty silver.",
        "Rowan owes Corvin thirty silver",
        "Rowan owes Corvin thirty silver for Corvin.",
    ] {
        assert_eq!(excerpt.completion(unsound), None, "{unsound}");
    }
}
