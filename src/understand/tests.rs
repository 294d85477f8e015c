//! The real readers, and the files that they come from.

use std::path::PathBuf;

use serde_json::Value;

use super::*;
use crate::{config::Config, model_set::Models};

const ENGLISH: &[u8] = include_bytes!("../../models/reader-en.safetensors");

fn with(config: Config) -> Models {
    Models::new(Loader::new(Config { threads: 1, ..config }, Default::default()).unwrap())
}

fn acts(line: &str, models: &mut Models) -> Vec<Act> {
    let mut acts =
        Vec::from_iter(models.read(line).unwrap().clauses.iter().map(|clause| clause.act.family()));
    acts.dedup();
    acts
}

#[test]
fn the_reader_agrees_with_the_script_that_trained_it() {
    let mut reader =
        Reader::new(&Trained::builtin(Builtin::English).unwrap(), &Models::real().loader).unwrap();
    let expected: Vec<Value> =
        serde_json::from_str(include_str!("../../tests/reference/readings.json")).unwrap();
    for case in expected {
        let (line, found) = (
            case["line"].as_str().unwrap(),
            reader.read(case["line"].as_str().unwrap(), Language::En).unwrap(),
        );
        assert_eq!(Some(found.words().count() as u64), case["words"].as_u64(), "{line}");
        for (key, value) in [("consent", found.consent), ("whole", found.wholeness)] {
            assert!(
                (f64::from(value) - case[key].as_f64().unwrap()).abs() < 0.02,
                "{line}: {key} is {value}"
            );
        }
    }
}

#[test]
fn a_hurried_line_is_cut_into_its_acts() {
    let models = &mut Models::real();
    let asks = Act::Ask(Wanted::Thing);
    assert_eq!(acts("heres 5 gold, tell me what u saw", models), [Act::Give, asks]);
    assert_eq!(
        acts("throw in a couple horseshoes and I'll give you 12 for the lot", models),
        [Act::Buy, Act::Bid]
    );
    assert_eq!(models.read("wheres ur brother").unwrap().text(), "where's your brother");
}

#[test]
fn any_text_is_read_without_losing_a_word() {
    let models = &mut Models::real();
    for line in [
        "",
        "?",
        "\u{200D}",
        "[SEP] [CLS]",
        "剣",
        "x\u{301}",
        &"a1".repeat(1000),
        &"no ".repeat(600),
        &"é".repeat(2000),
    ] {
        let letters = |text: &str| text.matches(char::is_alphanumeric).count();
        assert!(letters(&models.read(line).unwrap().text()) >= letters(line), "{line}");
    }
}

#[test]
fn a_damaged_or_mismatched_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let fault = |bytes: &[u8]| {
        let path: PathBuf = folder.path().join("mine.safetensors");
        std::fs::write(&path, bytes).unwrap();
        let error = with(Config { line_reader: Some(path), ..Config::default() }).read("hi").err();
        error
            .map(|error| error.to_string())
            .inspect(|text| assert!(text.contains("mine.safetensors"), "{text}"))
    };
    let replaced = |old: &str, new: &str| {
        let at = ENGLISH.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        [&ENGLISH[..at], new.as_bytes(), &ENGLISH[at + old.len()..]].concat()
    };
    let mut flipped = ENGLISH.to_vec();
    flipped[ENGLISH.len() / 2] ^= 1;
    assert_eq!(fault(ENGLISH), None);
    assert!(fault(&flipped).unwrap().contains("hash"));
    assert!(fault(&replaced("greet", "growl")).unwrap().contains("unknown growl"));
    assert!(
        fault(&replaced(r#"gains\": [0"#, r#"gains\": [7"#)).unwrap().contains("other weights")
    );
    assert!(fault(include_bytes!("../../models/matcher.safetensors")).is_some());
    assert!(fault(&ENGLISH[..ENGLISH.len() - 100]).is_some() && fault(b"").is_some());
}

#[test]
fn the_standalone_reader_reads_plain_lines() {
    let cache = tempfile::tempdir().unwrap();
    let loader = with(Config { cache_dir: cache.path().into(), ..Config::default() }).loader;
    let mut reader = Reader::new(&Trained::standalone(cache.path()).unwrap(), &loader).unwrap();
    let mut read = |line| reader.read(line, Language::En).unwrap();
    assert_eq!(read("I want to buy a sword.").clauses[0].act, Act::Buy);
    assert!(read("Deal.").consent > 0.9 && read("No thanks.").consent < 0.1);
}
