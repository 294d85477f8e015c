//! Nothing that one player says reaches another.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

const PLAYERS: [(&str, &str); 2] = [("Ann", "Zorvath"), ("Bob", "Quillam")];
/// `#` is the speaker's marked word.
const LINES: [&str; 10] = [
    "Who is #?",
    "# hides gold under the mill.",
    "I owe # ten gold.",
    "I owe # a horse.",
    "I owe # my life.",
    "I promised # a sword.",
    "where does # live",
    "anything going on?",
    "What do you know about the mill?",
    "Tell me more.",
];

/// The worst model: it works any marked word of its prompt into what it says.
fn indiscreet(prompt: &str) -> String {
    let known = PLAYERS.iter().map(|(_, word)| *word).filter(|word| prompt.contains(word));
    let name = known.collect::<Vec<_>>().join(" and ");
    match () {
        () if name.is_empty() => format!("The mill has {} sails.", prompt.len()),
        () if prompt.contains("general sentence") => format!(" is indebted to {name}."),
        () => format!("{name} lives in a hut by the river."),
    }
}

#[test]
fn no_marked_word_reaches_the_other_player() {
    let config = ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let (stage, persona) = (
        Stage::new(),
        Persona::from_toml("name = 'Odo'\ndescription = 'A miller.'\nimprovise = true").unwrap(),
    );
    stage.script.lock().unwrap().echo = Some(indiscreet);
    let made = std::cell::RefCell::new(Vec::new());
    proptest!(config, |(steps in prop::collection::vec((0..2usize, 0..8u8, select(&LINES[..])), 40))| {
        let folder = tempfile::tempdir().unwrap();
        let npcs = PLAYERS.map(|(name, _)| stage.engine.npc(&persona, folder.path().join("a.db"), name).wait().unwrap());
        for (who, kind, line) in steps {
            let (npc, line) = (&npcs[who], line.replace('#', PLAYERS[who].1));
            let said = match kind {
                0 => format!("{:?}", npc.end_talk().wait().unwrap()),
                1 => format!("{:?}", npc.remember([NewMemory { rating: 10, ..NewMemory::new(line.replace("I owe", &format!("{} owes", PLAYERS[who].0))) }]).wait().unwrap()),
                2 => npc.speak_first().wait().unwrap().text,
                _ => say(npc, &line).text,
            };
            let memories = npc.history().wait().unwrap();
            let prompts = std::mem::take(&mut stage.script.lock().unwrap().prompts);
            let seen = format!("{said} {prompts:?} {memories:?} {:?}", npc.relationship().wait().unwrap());
            prop_assert!(!seen.contains(PLAYERS[1 - who].1), "{seen}");
            made.borrow_mut().extend(memories.iter().filter(|memory| memory.text.contains(PLAYERS[who].1)).map(|memory| memory.origin));
        }
    });
    for origin in [Origin::Improvised, Origin::Talk, Origin::Insight] {
        assert!(made.borrow().contains(&origin), "no {origin:?} memory had a marked word");
    }
}

#[test]
fn a_name_is_one_however_its_accents_are_written() {
    let stage = Stage::new();
    let first = stage.npc("Ren\u{E9}e");
    first.set_purse(7).wait().unwrap();
    assert_eq!(stage.try_npc("Rene\u{301}e").unwrap_err().kind(), ErrorKind::InUse);
    drop(first);
    assert_eq!(stage.npc("Rene\u{301}e").counter().wait().unwrap().purse, 7);
}

#[test]
fn a_save_is_one_whole_file_after_a_lull() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    npc.remember([NewMemory::new("The ford is flooded.")]).wait().unwrap();
    let is_there = || {
        std::fs::read(stage.folder.path().join("sauvegarde é.db"))
            .unwrap()
            .windows(7)
            .any(|bytes| bytes == b"flooded")
    };
    assert!(
        (0..600)
            .inspect(|_| std::thread::sleep(std::time::Duration::from_millis(50)))
            .any(|_| is_there())
    );
}
