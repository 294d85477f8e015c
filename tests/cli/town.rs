//! `townsfolk town`. The logic has its own tests, against scripted models.

use std::{fs, thread, time::Duration};

use serde_json::{Value, json};

use crate::terminal::Terminal;

const RUN: &str = "town run hut.tmj --until-step 420 --seed 3 --model smollm2-135m --threads 1";

/// Two people in one room, an hour before bedtime.
fn with_hut() -> Terminal {
    let text = |name: &str, value: &str| json!({ "name": name, "value": value });
    let person = |name: &str, x: u32, currently: &str| {
        let properties =
            [text("about", &format!("{name} is a weaver.")), text("currently", currently)];
        json!({ "name": name, "type": "person", "x": x, "y": 1, "properties": properties })
    };
    let objects = [
        json!({ "name": "Long Hut", "type": "building", "x": 0, "y": 0, "width": 5, "height": 2 }),
        json!({ "name": "bed", "type": "object", "x": 0, "y": 0, "width": 2, "height": 1 }),
        json!({ "name": "loom", "type": "object", "x": 4, "y": 0 }),
        person("Ann Oak", 0, "Ann Oak is holding a dance at Long Hut tomorrow at 6pm."),
        person("Ben Ash", 4, ""),
    ];
    let layers = [
        json!({ "name": "walls", "type": "tilelayer", "data": [0, 0, 0, 1, 0, 0, 0, 0, 0, 0] }),
        json!({ "objects": objects }),
    ];
    let town = json!({ "width": 5, "height": 2, "tilewidth": 1, "tileheight": 1, "layers": layers, "properties": [text("start", "2024-05-06 21:40")] });
    let terminal = Terminal::new();
    terminal.write("hut.tmj", town.to_string());
    terminal
}

fn end(terminal: &Terminal, arguments: &str) -> Value {
    terminal.json(arguments, "").pop().unwrap()
}

#[test]
fn a_run_that_is_killed_at_random_ends_as_an_unbroken_one_and_can_be_interviewed() {
    let terminal = with_hut();
    let mut events = terminal.json(&format!("{RUN} --save whole.db"), "");
    let (whole, seconds) =
        (events.pop().unwrap(), events.pop().unwrap()["seconds"].as_f64().unwrap());
    assert_eq!(
        (&whole["event"], &whole["step"], &whole["agents"]),
        (&json!("end"), &json!(420), &json!(2))
    );
    assert!(
        ["conversations", "decisions", "model_calls", "tokens"]
            .iter()
            .all(|key| whole[key].as_u64() > Some(0)),
        "{whole}"
    );

    let broken = format!("{RUN} --save broken.db");
    for _ in 0..3 {
        let running = terminal.start(&broken);
        thread::sleep(Duration::from_secs_f64(seconds.min(8.0) * rand::random::<f64>() / 2.0));
        running.kill();
    }
    assert_eq!(end(&terminal, &broken), whole);
    assert_eq!(
        terminal.text("town log broken.db --json", ""),
        terminal.text("town log whole.db --json", "")
    );

    let told = &end(&terminal, "town show whole.db")["news"][0]["knowers"][1];
    assert!(
        told["from"] == "Ann Oak" && told["line"].as_str().unwrap().contains("dance"),
        "{told}"
    );
    let before = fs::read(terminal.path("whole.db")).unwrap();
    let reply =
        end(&terminal, "town interview whole.db ben Who_is_holding_a_dance? --model smollm2-135m");
    assert!(reply["recalled"].to_string().contains("Ann Oak is holding a dance"), "{reply}");
    assert!(fs::read(terminal.path("whole.db")).unwrap() == before);
}

#[test]
fn experiments_whisper_judge_and_compare() {
    let terminal = Terminal::new();
    terminal.json("town run --save a.db --until May_6_18:00 --scripted", "");
    let whisper = "Oda Tell_everyone_that_the_well_is_dry";
    let totals = terminal.json(&format!("town what-if a.db --at-step 2160 --until-step 8640 --whisper {whisper} --out out --scripted"), "");
    let well = totals.iter().find(|row| row["subject"] == "The well is dry.").unwrap();
    assert!(well["baseline"] == "" && well["changed"] != "", "{well}");
    assert!(
        fs::read_to_string(terminal.path("out/report.csv"))
            .unwrap()
            .contains("knew,The well is dry.,Oda Finch,,2024-05-06 06:00")
    );
    assert!(fs::read_to_string(terminal.path("out/report.html")).unwrap().contains("<svg"));
    assert!(
        terminal
            .text(&format!("town whisper a.db {whisper}"), "")
            .contains("Oda Finch knows: The well is dry.")
    );

    terminal.write("supper.toml", include_str!("../../personas/town/supper.toml"));
    assert!(
        terminal
            .json("town scenario supper.toml --scripted", "")
            .iter()
            .all(|verdict| verdict["passed"] == true)
    );
    terminal.write("false.toml", "until = 10\n[[expect]]\nwho = 'Oda'\nplace = 'Holt Smithy'");
    let failed = terminal.run("town scenario false.toml --scripted", "");
    assert!(!failed.succeeded && failed.stdout.starts_with("FAIL"));

    terminal.fails("town show none.db", "", "holds no town");
    terminal.fails("town run nowhere --save b.db --until-step 1", "", "there is no town nowhere");
    terminal.fails("town log a.db --who Odda_Finch", "", "the nearest is \"Oda Finch\"");
    assert!(!terminal.path("none.db").exists() && !terminal.path("b.db").exists());
}

#[cfg(feature = "remote")]
#[test]
fn a_remote_run_stops_at_the_cost_limit_and_resumes_when_it_is_raised() {
    use crate::mock::{Mock, sound};

    let mock = Mock::start(|_, asked| {
        match asked.body.pointer("/response_format/json_schema/schema/properties/choice/enum/0") {
            Some(first) => {
                let message = json!({ "content": json!({ "choice": first }).to_string() });
                format!(
                    "200 OK\n{}",
                    json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 100, "completion_tokens": 10 } })
                )
            }
            None => sound(asked, "weaving a fine cloth."),
        }
    });
    let terminal = with_hut();
    let run = |save: &str, dollars: f64| {
        let settings = json!({ "model": "big", "model-key": "key-0123456789", "model-endpoint": mock.url, "model-costs": { "input": 100.0, "output": 100.0 }, "experiment-name": save, "cost-upperbound": dollars });
        terminal.write("remote.json", settings.to_string());
        format!(
            "town run hut.tmj --save {save} --until-step 420 --seed 3 --openai-config remote.json"
        )
    };
    let whole = end(&terminal, &run("whole.db", 100.0));
    terminal.fails(&run("limited.db", 0.2), "", "limit");
    assert!(end(&terminal, "town show limited.db")["step"].as_u64() < Some(420));
    assert_eq!(end(&terminal, &run("limited.db", 100.0)), whole);
    assert_eq!(end(&terminal, "town show whole.db")["news"][0]["knowers"][1]["going"], true);
}
