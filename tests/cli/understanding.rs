//! Loose lines and other languages, with the real readers and judges.

use serde_json::{Value, json};

use crate::terminal::Terminal;

const SMALL: &str = "--model smollm2-135m --max-tokens 12 --seed 1";
const WIDOW: &str = r#"
name = "Maren"
greeting = "My locket is gone. Will you help me?"
memories = [{ text = "My silver locket was stolen last night.", rating = 9 }, { text = "I like plum jam.", rating = 3 }]
blocked = { topics = ["romance", "gambling"], exceptions = ["game of dice"] }
actions = [
  { name = "join", examples = ["Count me in."], lines.done = "Thank you." },
  { name = "return", examples = ["Here is your locket."], lines.done = "Take your reward." },
]"#;

fn replies(terminal: &Terminal, flags: &str, lines: &[&str]) -> Vec<Value> {
    let mut events = terminal.json(&format!("chat {flags} {SMALL}"), lines.join("\n"));
    events.retain(|event| event["event"] == "reply");
    events
}

#[test]
fn an_action_fires_on_the_deed_and_not_on_a_mention() {
    let terminal = Terminal::new();
    terminal.write("maren.toml", WIDOW);
    let turns = [
        ("sure", json!("join")),
        ("i sold your locket lol", Value::Null),
        ("remember me?", Value::Null),
        ("whats in it for me", Value::Null),
        ("i bet wick did it", Value::Null),
        ("fancy a game of dice for coin", Value::Null),
        ("hey whats wrong", Value::Null),
        ("found ur locket, here u go", json!("return")),
        ("heres ur lokcet", json!("return")),
    ];
    let found =
        replies(&terminal, "maren.toml --summariser rules", &turns.each_ref().map(|turn| turn.0));
    for ((line, action), reply) in turns.iter().zip(&found) {
        assert_eq!(&reply["action"]["name"], action, "{line}");
        assert_ne!(reply["blocked"]["by_player"], true, "{line}");
    }
    assert!(found[6]["recalled"][0]["text"].as_str().unwrap().contains("stolen"));
}

#[test]
fn a_need_finds_an_item_by_its_description_and_why_shows_the_reading() {
    let terminal = Terminal::new();
    let found =
        replies(&terminal, "merchant --summariser rules", &["got anything for a snake bite"]);
    assert_eq!(found[0]["trade"]["item"], "healing potion");
    let shown = terminal
        .text(&format!("chat merchant --summariser rules {SMALL}"), "two ropes pls\n/why\n");
    assert!(shown.contains("buy (") && shown.contains("[count: two]  [item: ropes]"), "{shown}");
}

#[test]
fn a_loose_talk_ends_in_the_right_deal() {
    let dagger = [
        "I need something sharp, nothing fancy",
        "hmm and the cheaper one?",
        "throw in a couple horseshoes and I'll give you 12 for the lot",
        "yeah go on then",
    ];
    let potion = ["hw much is teh map", "nah", "a potion", "the sleepy one", "ya"];
    for (persona, lines, item, total) in
        [("blacksmith", &dagger[..], "dagger", 12), ("merchant", &potion, "sleeping potion", 24)]
    {
        let found = replies(&Terminal::new(), &format!("{persona} --summariser rules"), lines);
        let last = &found.last().unwrap()["trade"];
        assert!(found.iter().all(|reply| reply["trade"].is_object()), "{found:?}");
        assert_eq!(
            json!([last["outcome"], last["item"], last["total"]]),
            json!(["done", item, total])
        );
    }
}

#[test]
fn each_language_buys_and_is_answered_in_kind_on_an_english_save() {
    let terminal = Terminal::new();
    terminal.json(
        "memory add --save a.db",
        "{\"text\":\"Ma sœur habite à Lyon.\"}\n{\"text\":\"The well is dry.\"}",
    );
    // The embedder matches the French word by itself.
    let aliases = "['martillo', 'Hämmer', 'martelo', 'martelli']";
    let items = format!(
        "[{{ name = 'hammer', price = 15, aliases = {aliases} }}, {{ name = 'rope', price = 3 }}]"
    );
    terminal.write("smith.toml", format!("name = 'Brenna'\nshop.items = {items}"));
    for (order, yes, reply) in [
        ("quiero comprar dos martillos", "sí, trato hecho", "es"),
        ("je voudrais deux marteaux", "oui, d'accord", "fr"),
        ("ich möchte zwei Hämmer kaufen", "ja, abgemacht", "de"),
        ("eu quero dois martelos", "sim, fechado", "pt"),
        ("vorrei comprare due martelli", "sì, affare fatto", "it"),
    ] {
        let flags = format!("smith.toml --languages all --summariser rules --save {reply}.db");
        let found = replies(&terminal, &flags, &[order, yes]);
        assert_eq!(found[0]["reading"]["language"], reply);
        assert_eq!(
            found[1]["trade"]["basket"],
            json!([{ "item": "hammer", "quantity": 2, "total": 30 }]),
            "{order}"
        );
        assert!(
            found[1]["trade"]["outcome"] == "done"
                && !found[0]["text"].as_str().unwrap().contains(" for ")
        );
    }
    let found = terminal.json(
        "memory search --save a.db --languages all --top 1",
        "Where does my sister live?\nIs there water in the well?",
    );
    assert_eq!(found[0]["recalled"][0]["text"], "Ma sœur habite à Lyon.");
    assert_eq!(found[1]["recalled"][0]["text"], "The well is dry.");
}

#[test]
fn a_users_own_cases_are_graded() {
    let terminal = Terminal::new();
    terminal.write("cases.jsonl", "\u{FEFF}{\"say\":\"wheres the inn\",\"acts\":[\"ask\"]}\r\n\r\n{\"say\":\"bye\",\"acts\":[\"buy\"]}\r\n");
    assert_eq!(
        terminal.json("bench understanding cases.jsonl", "")[0]["acts_read_count"],
        "1 of 2"
    );
    terminal.write("cases.jsonl", "{\"say\":\"hi\",\"acts\":[]}\n{\"say\":\"hi\"}");
    terminal.fails("bench understanding cases.jsonl", "", "cases.jsonl:2");
    terminal.fails("bench understanding .", "", "sgd.jsonl");
}

#[test]
fn a_machine_that_cannot_get_minilm_still_trades() {
    let mut terminal = Terminal::new();
    let judges = "--ranker none --reader none --comparer none";
    terminal.text(&format!("models bundle game --model smollm2-135m --embedder sentence-transformers/all-MiniLM-L12-v2 {judges}"), "");
    let empty = terminal.path("empty").display().to_string();
    terminal.environment = vec![
        ("HF_HUB_CACHE", empty.clone()),
        ("TOWNSFOLK_CACHE", empty),
        ("HF_HUB_OFFLINE", "1".into()),
    ];
    let purse = |terminal: &Terminal| {
        terminal.json("chat --bundle game --max-tokens 8", "I want a dagger.\nDeal.")[2]["trade"]["purse"].clone()
    };
    assert_eq!(purse(&terminal), 90);
    // As the first release wrote it, with no encoder for the line reader.
    std::fs::remove_dir_all(terminal.path("game/english")).unwrap();
    terminal.write("game/bundle.json", r#"{"format":1,"model":"model","embedder":"embedder","summariser":null,"ranker":null,"reader":null,"comparer":null}"#);
    assert_eq!(purse(&terminal), 80);
}
