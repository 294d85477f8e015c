//! The blocklist.

use super::*;

const PRIM: &str = "name = 'Brenna'\nimprovise = true\n[blocked]\nwords = ['darn', 'black lotus']\ntopics = ['dice']\ndeflection = 'Not here.'";

/// The text as it was streamed, and the rules that were reported.
fn heard(npc: &Npc, line: &str) -> (String, Vec<(String, bool)>) {
    let (mut text, mut rules) = (String::new(), Vec::new());
    for event in npc.say(line) {
        match event {
            Event::Text(more) => text += &more,
            Event::Blocked(blocked) => rules.push((blocked.rule, blocked.by_player)),
            Event::Done(reply) => assert_eq!(reply.text, text),
            _ => {}
        }
    }
    (text, rules)
}

#[test]
fn no_part_of_a_blocked_sentence_is_shown_or_kept() {
    let stage = Stage::new();
    let npc = stage.cast(PRIM);
    stage.will_say(&[
        "I grow the black lotus here.",
        "Come in. I own a darned cat. Sit.",
        "I play dice.",
    ]);
    assert_eq!(heard(&npc, "Hello."), ("Not here.".into(), vec![("black lotus".into(), false)]));
    assert_eq!(
        heard(&npc, "Good day."),
        ("Come in. Not here.".into(), vec![("darn".into(), false)])
    );
    assert_eq!(heard(&npc, "Well met."), ("Not here.".into(), vec![("dice".into(), false)]));
    assert_eq!(
        heard(&npc, "I have a D4RN dog."),
        ("Not here.".into(), vec![("darn".into(), true)])
    );
    assert!(heard(&npc, "I keep bees.").1.is_empty());
    assert!(
        ["lotus", "darn", "D4RN", "dice"].iter().all(|word| !stage.last_prompt().contains(word))
    );
    npc.end_talk().wait().unwrap();
    assert!(
        learnt(&npc).iter().all(|text| text.contains("bees") || text.contains("makes")),
        "{:?}",
        learnt(&npc)
    );
}

#[test]
fn a_transcript_and_a_recited_memory_are_checked_too() {
    let stage = Stage::new();
    let npc = stage.cast(PRIM);
    let written = npc.learn("Rowan: I sell black lotus. I keep bees.").wait().unwrap();
    assert_eq!((written.remembered, written.discarded), (vec!["Rowan keeps bees.".into()], vec![]));
    npc.remember([NewMemory::new("My daughter is called Darn.")]).wait().unwrap();
    assert_eq!(heard(&npc, "Your daughter is called Ann.").0, "You have that wrong. Not here.");
}
