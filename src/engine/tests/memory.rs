use std::time::{Duration, UNIX_EPOCH};

use super::*;
use crate::{config::Weights, dialogue::Answer};

fn add(npc: &Npc, texts: &[&str]) -> Vec<Outcome> {
    npc.remember(texts.iter().map(|text| NewMemory::new(*text))).wait().unwrap()
}

#[test]
fn a_reply_without_an_answer_begins_by_saying_so() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    stage.will_say(&[" the king. He is called Arthur."]);
    let reply = say(&npc, "Who is the king?");
    assert_eq!(
        (reply.text.as_str(), reply.answer),
        ("I don't know the king.", Some(Answer::Unknown))
    );
    stage.will_say(&["She is called Wren."]);
    assert_eq!(say(&npc, "What is your daughter called?").answer, Some(Answer::Known));
    assert_eq!(say(&npc, "How are you?").answer, None);
    assert!(
        stage.last_prompt().contains("She is called Wren")
            && !stage.last_prompt().contains("I don't know")
    );
}

#[test]
fn a_character_does_not_call_itself_a_chatbot() {
    let stage = Stage::new();
    stage.will_say(&["Well, I am a chatbot, you know."]);
    let said = say(&stage.npc("Rowan"), "Hello.").text;
    assert!(said.starts_with("Well") && !said.contains("bot"), "{said}");
}

#[test]
fn an_invented_name_or_number_is_never_shown() {
    for invented in ["Ask old Tobias about it.", "It takes 40 days."] {
        let stage = Stage::new();
        stage.will_say(&[invented]);
        let mut shown = String::new();
        stage.npc("Rowan").say("Hello.").stream(|piece| shown += piece).unwrap();
        assert!(
            shown.starts_with(&invented[..7]) && !shown.contains("Tobias") && !shown.contains("40"),
            "{shown}"
        );
    }
    let stage = Stage::new();
    stage.will_say(&["Ask Wren. Or ask Tobias."]);
    let npc = stage.npc("Rowan");
    assert_eq!(say(&npc, "Hello.").text, "Ask Wren.");
    stage.will_say(&["Good day. I am Rowan, a visitor."]);
    assert_eq!(say(&npc, "Hello.").text, "Good day.");
}

#[test]
fn a_false_premise_is_corrected_and_a_claim_overwrites_nothing() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    assert_eq!(
        say(&npc, "Your daughter is called Ann.").text,
        "You have that wrong. My daughter is called Wren."
    );
    npc.end_talk().wait().unwrap();
    let memories = npc.memories().wait().unwrap();
    assert_eq!(memories[0].text, "My daughter is called Wren.");
    assert!(
        memories[1].text.ends_with("according to Rowan.")
            && memories[1].speaker.as_deref() == Some("Rowan")
            && memories[1].talk.is_some()
    );
    say(&npc, "What is your daughter called?");
    assert!(stage.last_prompt().contains("Facts: Brenna's daughter is called Wren.\nRowan"));
}

#[test]
fn what_was_told_can_be_asked_about_in_the_same_talk() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    say(&npc, "My horse is called Thistle.");
    assert_eq!(say(&npc, "What is my horse called?").answer, Some(Answer::Known));
}

#[test]
fn what_is_improvised_stays_true() {
    let stage = Stage::new();
    let npc = stage.cast("name = 'Odo'\nimprovise = true");
    stage.will_say(&["The king is called Arthur."]);
    assert_eq!(say(&npc, "What is the king called?").text, "The king is called Arthur.");
    assert_eq!(npc.memories().wait().unwrap()[0].origin, Origin::Improvised);
    npc.end_talk().wait().unwrap();
    assert_eq!(say(&npc, "What is the king called?").answer, Some(Answer::Known));
}

#[test]
fn a_repeat_strengthens_and_a_change_replaces_into_history() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    let texts = [
        "Rowan owes Tobias five gold.",
        "Rowan owes Tobias 5 gold.",
        "Tobias owes Rowan five gold.",
        "Rowan owes Tobias nine gold.",
    ];
    assert_eq!(
        add(&npc, &texts),
        [Outcome::Added, Outcome::Duplicate, Outcome::Added, Outcome::Replaced]
    );
    assert_eq!(learnt(&npc), texts[2..]);
    let history = npc.history().wait().unwrap();
    assert_eq!((history[1].strength, history[1].replaced_by), (2, Some(history[3].id)));
    assert!(
        npc.search(texts[0], 9).wait().unwrap().iter().all(|found| found.memory.text != texts[0])
    );
}

#[test]
fn the_games_clock_ages_memories() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    let day = |day: u64| UNIX_EPOCH + Duration::from_secs(day * 86_400);
    npc.set_time(day(100)).wait().unwrap();
    let old = NewMemory { time: Some(day(1)), ..NewMemory::new("The raid was at Hay.") };
    npc.remember([NewMemory::new("The raid was at Ely."), old]).wait().unwrap();
    let best = || npc.search("raid", 1).wait().unwrap().remove(0).memory;
    assert_eq!((best().text.as_str(), best().time), ("The raid was at Ely.", day(100)));
    assert!(Weights { words: -1.0, ..Weights::default() }.check().is_err());
}

#[test]
fn an_export_imports_whole_and_a_bad_line_changes_nothing() {
    let stage = Stage::new();
    let (from, to) = (stage.npc("Rowan"), stage.npc("Kel"));
    from.learn("Rowan: I live in Karth.").wait().unwrap();
    add(&from, &["The well is open.", "The well is not open."]);
    let lines = from.export().wait().unwrap();
    let error = to.import(&format!("{lines}\n{{\"text\": 5}}")).wait().unwrap_err();
    assert!(error.to_string().starts_with("line 5") && learnt(&to).is_empty(), "{error}");
    assert_eq!([to.import(&lines).wait().unwrap(), to.import(&lines).wait().unwrap()], [3, 0]);
    assert_eq!(learnt(&to), ["Rowan lives in Karth.", "The well is not open."]);
    assert_eq!(to.memories().wait().unwrap()[1].speaker.as_deref(), Some("Rowan"));
}

#[test]
fn edits_and_forgetting_a_player_leave_others_alone() {
    let stage = Stage::new();
    let (rowan, kel) = (stage.npc("Rowan"), stage.npc("Kel"));
    add(&kel, &["Kel keeps bees."]);
    rowan
        .remember([
            NewMemory::new("Rowan is tall."),
            NewMemory { sharing: Sharing::Players, ..NewMemory::new("Rowan is a thief.") },
        ])
        .wait()
        .unwrap();
    let memories = rowan.memories().wait().unwrap();
    assert!(rowan.edit(memories[0].id, Some("x"), None).wait().is_err());
    rowan.edit(memories[1].id, Some("Rowan is short."), Some(9)).wait().unwrap();
    assert_eq!(rowan.search("short", 1).wait().unwrap()[0].memory.rating, 9);
    say(&rowan, "I hate turnips.");
    assert_eq!(rowan.forget_player().wait().unwrap(), 2);
    assert!(rowan.end_talk().wait().unwrap().remembered.is_empty() && learnt(&rowan).is_empty());
    assert_eq!(
        (rowan.relationship().wait().unwrap().talks, learnt(&kel)),
        (0, vec!["Kel keeps bees.".to_owned()])
    );
}

#[test]
fn a_restore_takes_every_npc_of_the_save_back() {
    let stage = Stage::new();
    let (rowan, kel, slot) =
        (stage.npc("Rowan"), stage.npc("Kel"), stage.folder.path().join("slot 1.db"));
    say(&rowan, "I keep bees.");
    rowan.snapshot(&slot).wait().unwrap();
    let before = std::fs::read(&slot).unwrap();
    rowan.set_purse(7).wait().unwrap();
    add(&kel, &["Kel keeps goats."]);
    say(&kel, "I stole a horse.");
    rowan.restore(&slot).wait().unwrap();
    assert_eq!((learnt(&rowan), learnt(&kel)), (vec!["Rowan keeps bees.".to_owned()], Vec::new()));
    assert_eq!(rowan.counter().wait().unwrap().purse, 100);
    say(&kel, "Hello.");
    assert!(!stage.last_prompt().contains("horse") && std::fs::read(&slot).unwrap() == before);

    let notes = stage.folder.path().join("notes.txt");
    std::fs::write(&notes, "mine").unwrap();
    let own = stage.folder.path().join("sauvegarde é.db");
    assert!([&notes, &own].iter().all(|path| rowan.snapshot(path).wait().is_err() && rowan.restore(path).wait().is_err()));
    assert_eq!(std::fs::read(&notes).unwrap(), b"mine");
}

#[test]
fn an_insight_cites_its_evidence_and_goes_with_it() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    let deeds = [
        "Rowan bravely fought wolves.",
        "Rowan bravely fought bandits.",
        "Rowan bravely fought trolls.",
        "Rowan likes plums.",
    ];
    npc.remember(deeds.map(|text| NewMemory { rating: 10, ..NewMemory::new(text) }))
        .wait()
        .unwrap();
    say(&npc, "Hello.");
    stage.will_say(&[" is a warrior."]);
    assert_eq!(npc.end_talk().wait().unwrap().remembered, ["Rowan is a warrior."]);
    let memories = npc.memories().wait().unwrap();
    assert_eq!(memories[5].evidence, [1, 2, 3].map(|at| memories[at].id));
    npc.forget(memories[1].id).wait().unwrap();
    assert_eq!(learnt(&npc), deeds[1..]);
}

#[test]
fn a_known_name_is_changed_only_in_so_many_words() {
    let stage = Stage::new();
    let npc = stage.npc("player");
    npc.learn("Player: I'm Kara.\nPlayer: I'm Elvish.").wait().unwrap();
    assert_eq!(learnt(&npc), ["The visitor's name is Kara.", "Kara is Elvish."]);
    assert_eq!(add(&npc, &["The toll is 5 gold.", "The toll is 7 gold."])[1], Outcome::Replaced);
    assert!(say(&npc, "How is your son Wren?").text.ends_with("My daughter is called Wren."));
}

#[test]
fn nothing_is_improvised_in_place_of_a_secret() {
    let stage = Stage::new();
    let npc = stage.cast("name = 'Odo'\nimprovise = true\nmemories = [{ text = 'The vault code is 4471.', when = 'affinity > 3' }]");
    stage.will_say(&[" that."]);
    assert_eq!(say(&npc, "What is the vault code?").text, "I don't know that.");
    assert!(learnt(&npc).is_empty());
}

#[test]
fn a_completion_that_the_talk_bears_out_is_kept() {
    let stage = Stage::new();
    let npc = stage.npc("Dov");
    // A scripted token is a byte, so this is short. The line reader takes it for a fragment.
    stage.script.lock().unwrap().echo = Some(|_| " Dov was in for poaching.".into());
    npc.learn(
        "Brenna: Have you ever been in prison?\nDov: Once.\nBrenna: What for?\nDov: Poaching.",
    )
    .wait()
    .unwrap();
    assert!(learnt(&npc).contains(&"Dov was in for poaching.".into()), "{:?}", learnt(&npc));
}

#[test]
fn a_name_that_was_told_is_given_back() {
    let stage = Stage::new();
    let npc = stage.npc("player");
    say(&npc, "hey im kai");
    say(&npc, "My cat is named Soot.");
    npc.end_talk().wait().unwrap();
    assert!(learnt(&npc).contains(&"Kai's cat is named Soot.".into()), "{:?}", learnt(&npc));
    for line in ["whats my name", "Do you know my name?"] {
        assert!(say(&npc, line).text.ends_with("Your name is Kai."), "{line}");
    }
}

#[test]
fn an_answer_does_not_open_with_ignorance() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    npc.remember([NewMemory::new("A stranger crossed the river last night.")]).wait().unwrap();
    stage.will_say(&["I don't know of anyone crossing the river.", "Yes, a stranger crossed."]);
    let reply = say(&npc, "Did a stranger cross the river last night?");
    assert!(reply.text.starts_with("Yes, a stranger crossed."), "{}", reply.text);
}
