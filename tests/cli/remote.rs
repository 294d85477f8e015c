//! Remote models, against a mock.

use std::{fs, time::Duration};

use serde_json::{Value, json};

use crate::{
    mock::{Asked, Mock, sound},
    terminal::Terminal,
};

const KEY: &str = "key-0123456789";
const CHAT: &str = "chat odo.toml --save odo.db --openai-config remote.json --ranker none --reader none --comparer none";

fn set_up(mock: &Mock, changes: Value) -> Terminal {
    let terminal = Terminal::new();
    let mut settings = json!({
        "client": "openai", "model": "big", "model-key": KEY, "model-endpoint": mock.url,
        "model-costs": { "input": 10.0, "output": 30.0 }, "experiment-name": "trial",
    });
    settings.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    terminal.write("remote.json", format!("\u{FEFF}{settings:#}"));
    terminal.write("odo.toml", "name = 'Odo'");
    terminal
}

#[test]
fn azure_speaks_and_embeds_and_the_key_is_kept_nowhere() {
    let mock = Mock::start(|_, asked| sound(asked, "Odo: \"Good day to you.\" He bows."));
    let terminal = set_up(
        &mock,
        json!({
            "client": "Azure", "model-api-version": "2024-10-21",
            "embeddings": "small", "embeddings-key": KEY, "embeddings-endpoint": format!("{}/", mock.url), "embeddings-api-version": "2023-05-15",
        }),
    );
    let events = terminal.json(CHAT, "I keep bees.\n");
    assert_eq!(
        (&events[1]["text"], &events[2]["remembered"]),
        (&json!("Good day to you."), &json!(["The visitor keeps bees."]))
    );
    let asked = mock.asked();
    for route in
        ["big/chat/completions?api-version=2024-10-21", "small/embeddings?api-version=2023-05-15"]
    {
        assert!(
            asked
                .iter()
                .any(|asked| asked.head.starts_with(&format!("post /openai/deployments/{route} "))),
            "{route}"
        );
    }
    assert!(asked.iter().all(|asked| asked.head.contains(&format!("api-key: {KEY}"))));

    let totals = terminal.json("cost --html cost.html", "");
    let calls: u64 = totals.iter().map(|total| total["calls"].as_u64().unwrap()).sum();
    assert_eq!(
        (calls, &totals[1]["calls"], &totals[1]["output_tokens"]),
        (asked.len() as u64, &json!(1), &json!(10))
    );
    assert!((totals[1]["dollars"].as_f64().unwrap() - 0.0013).abs() < 1e-9);
    assert!(fs::read_to_string(terminal.path("cost.html")).unwrap().contains("<polyline"));
    for file in ["odo.db", "data/costs.jsonl", "cost.html"] {
        assert!(!String::from_utf8_lossy(&fs::read(terminal.path(file)).unwrap()).contains(KEY));
    }
}

#[test]
fn faults_are_retried_after_the_wait_that_is_asked_for() {
    let mock = Mock::start(|earlier, asked| match earlier {
        0 => "429 Slow\tRetry-After: 2\n".into(),
        1 => "503 Down\tRetry-After: Wed, 21 Oct 2015 07:28:00 GMT\n<html>".into(),
        _ if asked.body["max_tokens"].is_number() => {
            "400 Bad\n{\"error\":{\"message\":\"max_tokens is not supported\"}}".into()
        }
        _ => sound(asked, "Good day."),
    });
    assert_eq!(set_up(&mock, json!({})).json(CHAT, "Hello.\n")[1]["text"], "Good day.");
    let asked = mock.asked();
    assert!(asked[1].when - asked[0].when >= Duration::from_secs(2));
    assert!(
        asked[0].head.starts_with("post /v1/chat/completions ")
            && asked[3].body["max_completion_tokens"].is_number()
    );
}

#[test]
fn a_lasting_fault_is_named_without_the_key_and_loses_nothing() {
    for (answer, expected, attempts) in [
        (
            format!("401 No\n{{\"error\":{{\"message\":\"{KEY} is wrong\"}}}}"),
            "HTTP 401, [key] is wrong",
            1,
        ),
        ("429 Slow\tRetry-After: 9999\n".into(), "a wait of 9999 s", 1),
        ("500 Oops\tRetry-After: 0\n".into(), "HTTP 500", 4),
        ("307 Moved\tLocation: /elsewhere\n".into(), "HTTP 307", 1),
        (
            "200 OK\ndata: {\"choices\":[{\"delta\":{\"content\":\"Go\"}}]}\n\n".into(),
            "broke off",
            1,
        ),
        (String::new(), "no answer in 0.3 s", 4),
    ] {
        let mock = Mock::start(move |_, _| {
            std::thread::sleep(Duration::from_secs(if answer.is_empty() { 20 } else { 0 }));
            answer.clone()
        });
        let terminal =
            set_up(&mock, json!({ "timeout": if expected.contains("0.3") { 0.3 } else { 60.0 } }));
        let failed = terminal.run(&format!("{CHAT} --json"), "I keep bees.\n");
        assert!(
            !failed.succeeded && failed.stderr.contains(expected) && !failed.stderr.contains(KEY),
            "{}",
            failed.stderr
        );
        assert_eq!(mock.asked().len(), attempts, "{expected}");
        assert_eq!(terminal.learnt("odo.toml --save odo.db"), ["The visitor keeps bees."]);
    }
}

#[test]
fn the_cost_limit_holds_over_several_runs() {
    let mock = Mock::start(|earlier, asked| sound(asked, ["Good day.", "Well met."][earlier % 2]));
    let terminal = set_up(&mock, json!({ "cost-upperbound": 0.02 }));
    for _ in 0..3 {
        let stopped = terminal.run(&format!("{CHAT} --json"), "Hello.\n".repeat(30));
        assert!(
            !stopped.succeeded && stopped.stderr.contains("could pass its limit of $0.02"),
            "{}",
            stopped.stderr
        );
    }
    let spent = terminal.json("cost", "")[0]["dollars"].as_f64().unwrap();
    assert!(spent > 0.005 && spent <= 0.02, "{spent}");
    terminal.json(&format!("{CHAT} --experiment another"), "Hello.\n");
}

#[test]
fn bad_settings_are_named() {
    let mock = Mock::start(|_, _| String::new());
    for (changes, expected) in [
        (json!({ "client": "azure" }), "Azure needs `model-api-version`"),
        (json!({ "cost-uperbound": 1 }), "did you mean `cost-upperbound`"),
        (json!({ "model-costs": { "input": "cheap" } }), "`model-costs.input` is no number"),
        (json!({ "model-endpoint": "localhost:8000" }), "is no address"),
    ] {
        set_up(&mock, changes).fails(CHAT, "", expected);
    }
    assert!(mock.asked().is_empty());
}

#[test]
fn an_admission_of_ignorance_is_not_followed_by_a_guess() {
    for guess in [", but he lives in a tower.", "; he lives in a tower."] {
        let mock = Mock::start(move |_, asked| sound(asked, guess));
        let terminal = set_up(&mock, json!({ "model-prefill": true }));
        let reply = &terminal.json(CHAT, "Who is the king?\n")[1];
        assert_eq!(reply["answer"], "unknown");
        assert!(!reply["text"].as_str().unwrap().contains("tower"), "{reply}");
        assert_eq!(reply["fell_back"], true, "{reply}");
    }
}

#[test]
fn a_lead_that_the_model_does_not_continue_gives_way_to_a_written_line() {
    let mock = Mock::start(|_, asked| sound(asked, "Fine weather."));
    let terminal = set_up(&mock, json!({}));
    terminal.write("odo.toml", "name = 'Odo'\n[shop]\nitems = [{ name = 'dagger', price = 10 }]");
    let replies = &terminal.json(CHAT, "I want a dagger.\nDeal.\n".repeat(3))[1..7];
    for reply in replies {
        assert!(reply["text"].as_str().unwrap().ends_with(['.', '?', '!']), "{reply}");
    }
    let is_written_deal =
        |reply: &Value| reply["trade"]["outcome"] == "done" && reply["fell_back"] == true;
    assert!(replies.iter().any(is_written_deal), "{replies:?}");
}

#[test]
fn a_thinking_model_with_a_strict_template_answers_after_a_greeting_at_an_unknown_cost() {
    let mock = Mock::start(|_, asked| {
        let Some(messages) = asked.body["messages"].as_array() else { return sound(asked, "") };
        if (0..).zip(messages).any(|(at, said)| said["role"] != ["user", "assistant"][at % 2]) {
            return "400 Bad\n{\"error\":{\"message\":\"Conversation roles must alternate\"}}"
                .into();
        }
        if asked.body["reasoning_effort"] == "none" {
            return sound(asked, "Odo: \"Good day to you.\"");
        }
        let thought = json!({ "delta": { "content": "<think>Hm" }, "finish_reason": "length" });
        format!("200 OK\ndata: {}\n\n", json!({ "choices": [thought] }))
    });
    let terminal = Terminal::new();
    terminal.write("odo.toml", "name = 'Odo'\ngreeting = 'Crossing?'\nvoice.examples = ['Aye.']");
    let chat = CHAT.replace(
        "--openai-config remote.json",
        &format!("--model big --model-url {0} --embedder small --embedder-url {0}", mock.url),
    );
    let events = terminal.json(&chat, "Hello.\n");
    assert_eq!(events[1]["text"], "Good day to you.");
    let is_greeted = |asked: &Asked| asked.body["messages"][1].to_string().contains("Crossing?");
    assert!(mock.asked().iter().any(is_greeted));

    let table = terminal.text("cost --html cost.html", "");
    assert!(table.contains("In all: unknown"), "{table}");
    for shown in [table, fs::read_to_string(terminal.path("cost.html")).unwrap()] {
        let has_zero = shown.split([' ', '$', '>', '<', '\n']).any(|word| word == "0.0000");
        assert!(shown.matches("unknown").count() >= 3 && !has_zero, "{shown}");
    }
    let total = &terminal.json("cost", "")[1];
    assert_eq!([&total["dollars"], &total["unpriced_calls"]], [&json!(0.0), &json!(2)]);
}

#[test]
fn free_calls_and_those_of_unknown_cost_are_told_apart_also_in_an_older_log() {
    let terminal = Terminal::new();
    let line = |(model, dollars, priced): (&str, f64, &str)| {
        format!(
            r#"{{"time":"t","experiment":"e","role":"generation","model":"{model}","input_tokens":9,"output_tokens":9,"dollars":{dollars}{priced}}}"#
        )
    };
    let calls = [("free", 0.0, r#","priced":true"#), ("mixed", 0.5, ""), ("mixed", 0.0, "")];
    terminal.write("log.jsonl", calls.map(line).join("\n"));
    let table = terminal.text("cost log.jsonl --html cost.html", "");
    let rows = Vec::from_iter(table.lines());
    assert!(rows[1].contains("0.0000") && rows[2].contains("0.5000 + unknown"), "{table}");
    assert_eq!(rows[3], "In all: $0.5000 + unknown");
    let page = fs::read_to_string(terminal.path("cost.html")).unwrap();
    assert!(page.contains("1 of 3 calls is unknown") && page.contains("Known dollars"), "{page}");
}
