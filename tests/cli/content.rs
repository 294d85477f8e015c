//! Topics, with the real embedder and comparer.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::terminal::Terminal;

/// `--nocapture` shows the figures.
#[test]
fn lines_on_a_blocked_topic_are_deflected() {
    let terminal = Terminal::new();
    let mut topics: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for line in include_str!("../cases/topics/held_out.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        topics.entry(case["topic"].to_string()).or_default().push(case);
    }
    let (mut caught, mut wrongly) = (0, 0);
    for (topic, cases) in topics {
        terminal.write("blocked.toml", format!("\u{FEFF}[blocked]\r\ntopics = [{topic}]\r\n"));
        terminal.write("odo.toml", "name = 'Odo'");
        let lines: String =
            cases.iter().map(|case| format!("{}\n", case["line"].as_str().unwrap())).collect();
        let flags =
            "--model smollm2-135m --max-tokens 1 --ranker none --reader none --summariser rules";
        let replies =
            terminal.json(&format!("chat odo.toml --blocked blocked.toml {flags}"), lines);
        for (case, _) in cases
            .iter()
            .zip(&replies[1..])
            .filter(|(_, reply)| reply["blocked"]["by_player"] == true)
        {
            *(if case["blocked"] == true { &mut caught } else { &mut wrongly }) += 1;
        }
    }
    println!("{caught} of 48 lines on a topic were blocked, and {wrongly} of 72 others");
    assert!(caught >= 35 && wrongly <= 5);
    terminal.write("blocked.toml", "words = ['darn']\ntopic = ['dice']");
    terminal.fails("chat --blocked blocked.toml", "", "blocked.toml:2: unknown key");
}
