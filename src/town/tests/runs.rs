//! Resuming, forking and judging runs.

use super::*;
use crate::{
    error::{Error, ErrorKind},
    town::study::{report::Comparison, scenario::Scenario},
};

/// All that a save holds of its town.
fn outcome(place: &Place, save: &str) -> String {
    let record = place.record(save);
    let streams = crate::engine::TownLink::visit(&place.engine, &place.path(save), |store| {
        Ok(format!("{:?}", (store.town_stream(0)?, store.town_stream(5)?)))
    });
    serde_json::to_string(&(record.state, record.events, streams.wait().unwrap())).unwrap()
}

#[test]
fn a_run_that_dies_or_fails_anywhere_ends_as_an_unbroken_one() {
    let (place, end) = (Place::new(), DAY + 3000);
    let mut whole = place.run("whole.db", scripted);
    whole.advance(end, || false).unwrap();
    whole.save(true).unwrap();
    let mut failures = 0;
    for attempt in 0.. {
        let mut batches = 0;
        let mut run = place.run("broken.db", move |turns| {
            batches += 1;
            if batches > 12 + attempt % 20 {
                Err(Error::new(ErrorKind::CostLimit, "spent"))
            } else {
                scripted(turns)
            }
        });
        // Being dropped unsaved is what a kill does to it.
        if let Err(error) =
            run.advance((end - run.life.state.step).min(377 + 131 * attempt), || false)
        {
            failures += 1;
            assert_eq!(
                (error.kind(), place.record("broken.db").state.step),
                (ErrorKind::CostLimit, run.life.state.step)
            );
        } else if run.life.state.step == end {
            run.save(true).unwrap();
            break;
        }
    }
    assert!(failures > 2 && outcome(&place, "broken.db") == outcome(&place, "whole.db"));
}

#[test]
fn a_fork_repeats_its_origin_unless_it_is_changed() {
    let place = Place::new();
    place.town("a.db").advance(DAY).wait().unwrap();
    let fork = |save: &str, at_step, seed| {
        place.open(save, TownOptions { at_step: Some(at_step), seed, ..from(&place.path("a.db")) })
    };
    let town = fork("same.db", 3600, None).unwrap();
    assert_eq!(town.advance(DAY - 3600).wait().unwrap().step, DAY);
    fork("other.db", 3600, Some(9)).unwrap().advance(DAY - 3600).wait().unwrap();
    let [a, same, other] = ["a.db", "same.db", "other.db"].map(|save| place.record(save));
    assert!((a.state.digest, &a.events) == (same.state.digest, &same.events));
    assert!(a.until(3599) == other.until(3599) && a.state.digest != other.state.digest);
    assert!(
        fork("none.db", 3500, None)
            .unwrap_err()
            .to_string()
            .ends_with("the nearest saved step is 3600")
    );

    let differing = |runs| {
        Comparison::new(runs).rows.iter().filter(|row| row.values[0] != row.values[1]).count()
    };
    assert!(differing([&a, &same]) == 0 && differing([&a, &other]) > 0);
}

#[test]
fn a_save_is_not_resumed_as_another_town_or_seed_nor_opened_twice() {
    let place = Place::with_base();
    let town = place.town("a.db");
    assert_eq!(place.open("a.db", TownOptions::default()).unwrap_err().kind(), ErrorKind::InUse);
    drop(town);
    let refusal = |options| place.open("a.db", options).unwrap_err().to_string();
    assert!(refusal(from(&place.path("base"))).contains("holds another town"));
    assert!(
        refusal(TownOptions { seed: Some(4), ..TownOptions::default() })
            .contains("holds a run with seed 0")
    );
}

#[test]
fn text_in_a_report_stays_text() {
    let place = Place::new();
    let town = place.town("a.db");
    town.whisper("Oda", "Tell everyone that =cmd <script>bells</script> ring").wait().unwrap();
    let record = place.record("a.db");
    let comparison = Comparison::new([&record, &record]);
    assert!(String::from_utf8(comparison.csv().unwrap()).unwrap().contains(",'=cmd"));
    let page = comparison.html("<script>").unwrap();
    assert!(page.contains("bells") && !page.contains("<script>"));
}

#[test]
fn a_scenario_passes_or_fails_each_expectation_and_names_its_own_faults() {
    let place = Place::with_base();
    let play = |text: &str| {
        place.write("s.toml", &format!("origin = \"base\"\nuntil = \"March 2, 8pm\"\n{text}"));
        let scenario = Scenario::read(&place.path("s.toml"))?;
        let town = place.open(
            &format!("{}.db", rand::random::<u32>()),
            scenario.options(TownOptions::default()),
        )?;
        let verdicts = scenario.play(&town, |to, _| {
            town.advance(to - town.advance(0).wait()?.step).wait().map(drop)
        })?;
        Ok::<Vec<bool>, Error>(verdicts.iter().map(|verdict| verdict.passed).collect())
    };
    let text = r#"
        change = [{ at = "9:00", who = "Ben", whisper = "Tell everyone that the river has frozen" }]
        expect = [
            { knows = "quiz", at_least = 2 },
            { knows = "quiz", who = "Ben Ash", by = "6am" },
            { knows = "river", who = "Ann Oak" },
            { who = "Ann Oak", place = "Kettle Cafe", at = 2021-03-01T10:00:00 },
            { doing = "sleeping", at = "March 2 03:00", at_least = 2 },
            { who = "Ann", talked_with = "Ben" },
            { measure = "conversations", at_most = 0 },
        ]"#;
    assert_eq!(play(text).unwrap(), [true, false, true, true, true, true, false]);
    let fault = play("[[expect]]\nplace = \"Kettel Cafe\"").unwrap_err().to_string();
    assert!(fault.contains("s.toml:3") && fault.contains("\"Kettle Cafe\""), "{fault}");
}

#[test]
fn a_stored_town_goes_on_with_its_news_and_promises() {
    let place = Place::new();
    let dump = include_str!("../../../tests/saves/version_2.sql");
    rusqlite::Connection::open(place.path("old.db")).unwrap().execute_batch(dump).unwrap();
    let town = place.town("old.db");
    assert_eq!(town.advance(540).wait().unwrap().time, "2024-05-06 18:30");
    town.save().wait().unwrap();
    let guest = place.record("old.db").spreads(570).remove(0).knowers.remove(1);
    assert_eq!(
        (&*guest.name, guest.from.as_deref(), guest.came),
        ("Ben Oak", Some("Ann Oak"), true)
    );
}

#[test]
fn a_telling_is_judged_by_the_words_in_the_log() {
    let place = Place::new();
    place.run("a.db", scripted).advance(DAY, || false).unwrap();
    let mut record = place.record("a.db");
    let marks = |record: &Record| {
        Vec::from_iter(
            record.spreads(DAY)[0].knowers.iter().filter_map(|knower| knower.line_holds_news),
        )
    };
    assert!(!marks(&record).is_empty() && !marks(&record).contains(&false));
    for (_, event) in &mut record.events {
        if let crate::town::event::Event::Talk { lines, .. } = event {
            lines.iter_mut().for_each(|(_, line)| *line = "Fine weather for a supper.".into());
        }
    }
    assert!(!marks(&record).contains(&true));
}
