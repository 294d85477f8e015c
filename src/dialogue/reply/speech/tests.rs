use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value;

use super::*;

/// Feeds the text a character at a time, and checks that nothing shown is taken back.
fn streamed(generated: &str, cast: &Cast, ending: Ending) -> String {
    let whole = cut(generated, cast, Some(ending), false);
    assert!(whole.over);
    let mut shown = String::new();
    for end in (0..=generated.len()).filter(|&end| generated.is_char_boundary(end)) {
        let speech = cut(&generated[..end], cast, None, false);
        assert!(speech.text.starts_with(&shown), "{generated:?} took back {shown:?} at {end}");
        assert!(
            !speech.over || speech.text == whole.text,
            "{generated:?} stopped too soon at {end}"
        );
        shown = speech.text;
    }
    assert!(whole.text.starts_with(&shown), "{generated:?} took back {shown:?} at the end");
    whole.text
}

fn brenna() -> Cast {
    Cast::new("Brenna", &["Rowan"])
}

#[test]
fn only_the_npcs_words_are_shown() {
    let mut wrong = Vec::new();
    for line in include_str!("../../../../tests/cases/truncation.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let field = |key: &str| case[key].as_str().unwrap();
        let shown = streamed(
            field("generated"),
            &Cast::new(field("npc"), &[field("player")]),
            Ending::CutOff,
        );
        if shown != field("shown") {
            wrong.push(format!("{line}\n  gave {shown:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_first_sentence_streams_by_words_and_later_ones_whole() {
    let so_far = |text| cut(text, &brenna(), None, false).text;
    assert_eq!(so_far("Come ba"), "Come");
    assert_eq!(["Mira,", "Mira.", "Dr.", "12."].map(so_far), ["Mira", "Mira", "", ""]);
    assert_eq!(so_far("Come back at du"), "Come back at");
    assert_eq!(so_far("Come back. Bring the coin and "), "Come back.");
    assert_eq!(so_far("Come back. Bring the coin. "), "Come back. Bring the coin.");
}

#[test]
fn the_tail_is_kept_when_the_model_ends_its_turn() {
    assert_eq!(
        streamed("Aye. NpcState how you go", &brenna(), Ending::Finished),
        "Aye. NpcState how you go"
    );
    assert_eq!(streamed("Aye. NpcState how you go", &brenna(), Ending::CutOff), "Aye.");
}

#[test]
fn a_script_line_ends_at_its_break() {
    assert_eq!(
        cut(" Aye.\nThat is all.", &brenna(), None, true),
        Speech { text: "Aye.".into(), over: true }
    );
}

const PIECES: [&str; 40] = [
    "Brenna", "Rowan", "Guard", "Aye", "I", "She", "The", "nods", "says", "is", "turns", "back",
    "Dr", "2", "word", "s", " ", " ", " ", " ", "\n", ".", ". ", "?", ",", ":", "*", "(", ")", "[",
    "]", "\"", "'", "<", "#", "-", "_", "剣", "。", "🙂",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_only_grows_and_holds_no_players_line(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14)) {
        let generated = pieces.concat() + "\nRowan: secret";
        for ending in [Ending::Finished, Ending::CutOff] {
            let shown = streamed(&generated, &brenna(), ending);
            prop_assert!(!shown.contains("secret") && !shown.contains('\n') && shown.trim() == shown, "{generated:?} gave {shown:?}");
        }
    }
}
