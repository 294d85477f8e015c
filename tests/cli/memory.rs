use serde_json::{Value, json};

use crate::terminal::Terminal;

const TWO: &str = "{\"text\":\"Rowan rides a grey mare.\",\"rating\":8,\"id\":\"D1:3\",\"time\":\"2023-05-08T13:56:00+02:00\"}\n\
    {\"text\":\"The well is dry.\",\"id\":70}\n";

fn outcomes(events: Vec<Value>) -> Vec<Value> {
    events.iter().map(|event| event["outcome"].clone()).collect()
}

#[test]
fn add_search_list_and_forget() {
    let terminal = Terminal::new();
    assert_eq!(outcomes(terminal.json("memory add", TWO)), ["added", "added"]);
    assert_eq!(
        outcomes(terminal.json(
            "memory add",
            "{\"text\":\"the well is dry\"}\n{\"text\":\"The well is not dry.\"}"
        )),
        ["duplicate", "replaced"]
    );
    assert_eq!(
        outcomes(
            terminal.json("memory add --keep-duplicates", "{\"text\":\"The well is not dry.\"}")
        ),
        ["added"]
    );

    let found = terminal.json(
        "memory search --weights cosine --top 3",
        "What horse does Rowan have?\n\nquantum chromodynamics\n",
    );
    let best = &found[0]["recalled"][0];
    assert_eq!(
        (found.len(), &best["id"], found[1]["recalled"].as_array().unwrap().len()),
        (2, &json!("D1:3"), 3)
    );
    assert!(
        (best["score"].as_f64().unwrap() - 0.8 * best["similarity"].as_f64().unwrap()).abs() < 1e-3
    );

    let listed = terminal.json("memory list --history", "");
    assert_eq!(
        (&listed[12]["time"], &listed[13]["id"], &listed[13]["rating"]),
        (&json!("2023-05-08T11:56:00Z"), &json!(70), &json!(5))
    );
    terminal.json(&format!("memory forget --number {}", listed[12]["number"]), "");
    assert_eq!(terminal.learnt(""), ["The well is not dry."; 2]);
}

#[test]
fn the_real_embedder_nominates_every_paraphrase() {
    let cases: Vec<Value> = include_str!("../cases/duplicates.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    for case in cases.iter().filter(|case| case["outcome"] == "duplicate") {
        let pair =
            format!("{}\n{}", json!({ "text": case["old"] }), json!({ "text": case["new"] }));
        assert_eq!(
            outcomes(Terminal::new().json("memory add", pair)),
            ["added", "duplicate"],
            "{case}"
        );
    }
}

#[test]
fn a_program_can_wait_for_each_answer() {
    let terminal = Terminal::new();
    let mut adding = terminal.start("memory add --json");
    assert_eq!(
        outcomes([0, 1].map(|_| adding.answer("{\"text\":\"The well is dry.\"}")).to_vec()),
        ["added", "duplicate"]
    );
    adding.kill();
}

#[test]
fn memories_stay_with_their_save_npc_and_player() {
    let terminal = Terminal::new();
    terminal.text("memory add --save a.db --player Rowan", "Rowan is a spy.");
    terminal.text("memory add --save a.db --player Rowan --shared", "The well is dry.");
    terminal.text("memory add --save a.db --player Rowan --shared=everyone", "The king is dead.");
    let counts = [
        "--save a.db --player Rowan",
        "--save a.db --player Kel",
        "guard --save a.db --player Rowan",
        "--save b.db --player Rowan",
    ];
    assert_eq!(counts.map(|arguments| terminal.learnt(arguments).len()), [3, 2, 1, 0]);
}

#[test]
fn input_reads_alike_however_it_was_saved() {
    let utf16: Vec<u8> =
        format!("\u{FEFF}{TWO}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [
        format!("\u{FEFF}\r\n{}", TWO.replace('\n', "\r\n\r\n")).into_bytes(),
        TWO.replace('\n', "\r").into_bytes(),
        utf16,
    ] {
        let terminal = Terminal::new();
        terminal.json("memory add", input);
        assert_eq!(terminal.learnt(""), ["Rowan rides a grey mare.", "The well is dry."]);
    }
}

#[test]
fn a_bad_line_is_named_and_nothing_is_stored() {
    let terminal = Terminal::new();
    let faults = [
        ("{\"text\":\"x\",\"rating\":11}", "the rating is 11"),
        ("{\"text\":\"x\",\"time\":\"01/02/2024\"}", "\"01/02/2024\" is not a time"),
        ("{\"txt\":\"x\"}", "unknown field `txt`"),
        ("{\"text\":\" \"}", "the memory is blank"),
        ("[1,", "this is a JSON array"),
    ];
    for (line, expected) in faults {
        terminal.fails(
            "memory add --json",
            format!("{TWO}{line}\n"),
            &format!("line 3 of the input: {expected}"),
        );
    }
    assert!(terminal.learnt("").is_empty());
}

#[test]
fn learn_writes_a_transcript_back() {
    let transcript = "Rowan: Good morning!\nBrenna: What do you want?\nRowan: I owe you five gold. Is the mine open?\nGuard: I saw a wolf.\n";
    let events =
        Terminal::new().json("memory learn --player Rowan --model smollm2-135m", transcript);
    assert_eq!(
        events,
        [
            json!({ "event": "end", "remembered": ["Rowan owes Brenna five gold.", "Guard saw a wolf."], "discarded": [] })
        ]
    );
}

#[test]
fn changing_the_embedder_embeds_everything_again() {
    let (terminal, fresh) = (Terminal::new(), Terminal::new());
    let other = "--embedder sentence-transformers/all-MiniLM-L12-v2";
    terminal.json("memory add", TWO);
    fresh.json(&format!("memory add {other}"), TWO);
    let first = terminal.json("memory search", "horse");
    let second = terminal.json(&format!("memory search {other}"), "horse");
    assert!(first != second && second == fresh.json(&format!("memory search {other}"), "horse"));
    assert_eq!(terminal.json("memory search", "horse"), first);
}
