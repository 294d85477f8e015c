//! An embedder is read as its sentence-transformers files say.

use std::fs;

use crate::{
    hub::{Hub, with_hub},
    terminal::Terminal,
};

const ID: &str = "test/embedder";
const SNAPSHOT: &str = "hub/models--test--embedder/snapshots/c0ffee";
const PULL: &str = "models pull test/embedder --json";
const POOLING: &str = "1_Pooling/config.json";

fn hub(pooling: Option<&str>) -> Hub {
    let mut hub = Hub::default();
    hub.put_bert(ID, false);
    pooling.into_iter().for_each(|config| hub.put(ID, POOLING, config));
    hub
}

/// Of a line with the nearest of the persona's memories, whose vectors stay in the save.
fn similarity(terminal: &Terminal, save: &str) -> f64 {
    let flags =
        format!("--embedder {ID} --ranker none --reader none --comparer none --save {save}");
    let found =
        terminal.json(&format!("memory search --weights cosine --top 1 {flags}"), "Any mares?");
    found[0]["recalled"][0]["similarity"].as_f64().unwrap()
}

#[test]
fn either_key_names_the_pooling_and_others_are_refused() {
    let (terminal, _hub) = with_hub(hub(Some("{}")));
    let mean = similarity(&terminal, "save.db");
    let set = |config: &str| terminal.write(&format!("{SNAPSHOT}/{POOLING}"), config);
    set(r#"{"pooling_mode_cls_token":true}"#);
    let first_token = similarity(&terminal, "fresh.db");
    assert_ne!(first_token, mean);
    for (config, expected) in [
        (r#"{"pooling_mode":"cls"}"#, first_token),
        (r#"{"pooling_mode":["mean"],"pooling_mode_cls_token":true}"#, mean),
    ] {
        set(config);
        assert_eq!(similarity(&terminal, "save.db"), expected, "{config}");
    }
    for (config, named) in [
        (r#"{"pooling_mode":"lasttoken"}"#, "lasttoken pooling"),
        (r#"{"pooling_mode":["cls","mean"]}"#, "cls and mean pooling"),
        (r#"{"pooling_mode_max_tokens":true}"#, "max pooling"),
    ] {
        set(config);
        terminal.fails(PULL, "", named);
    }
    fs::remove_file(terminal.path(SNAPSHOT).join(POOLING)).unwrap();
    terminal.write(&format!("{SNAPSHOT}/modules.json"), r#"[{"path":""},{"path":"1_Pooling"}]"#);
    terminal.fails(&format!("models pull {SNAPSHOT} --json"), "", "pooling is not known");
}

#[test]
fn a_partly_filled_cache_is_completed_once() {
    for pooling in [Some(r#"{"pooling_mode":"cls"}"#), None] {
        let (mut terminal, hub) = with_hub(hub(pooling));
        let requests = || std::mem::take(&mut hub.lock().unwrap().requests);
        terminal.text(PULL, "");
        // As `transformers` leaves it.
        let file = terminal.path(SNAPSHOT).join(POOLING);
        pooling.inspect(|_| fs::remove_file(&file).unwrap());
        fs::remove_dir_all(terminal.path("hub/models--test--embedder/.no_exist")).unwrap();
        requests();

        terminal.environment.push(("HF_HUB_OFFLINE", "1".into()));
        let warning = terminal.run(PULL, "").stderr;
        assert!(warning.contains(POOLING) && warning.contains("may be wrong"), "{warning}");
        assert!(requests().is_empty());

        terminal.environment.pop();
        assert_eq!(terminal.run(PULL, "").stderr, "");
        assert_eq!(fs::read_to_string(file).ok().as_deref(), pooling);
        assert!(requests().iter().all(|request| request.contains("/resolve/c0ffee/")));
        terminal.text(PULL, "");
        assert!(requests().is_empty());
    }
}
