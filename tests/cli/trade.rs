use serde_json::json;

use crate::terminal::Terminal;

const CHAT: &str = "chat merchant --save a.db --model smollm2-135m --summariser rules";

#[test]
fn every_shop_is_understood_and_no_deal_is_made_unasked() {
    let terminal = Terminal::new();
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/shops")).unwrap();
    let (mut right, mut turns) = (0.0, 0.0);
    for file in
        files.map(|file| file.unwrap().path()).filter(|file| file.extension().unwrap() == "toml")
    {
        terminal.write("shop.toml", std::fs::read(&file).unwrap());
        terminal.write("cases.jsonl", std::fs::read(file.with_extension("jsonl")).unwrap());
        let score = &terminal.json("bench trade shop.toml --cases cases.jsonl", "")[0];
        assert_eq!(score["deals_not_accepted"], 0, "{score}");
        turns += score["turns"].as_f64().unwrap();
        right +=
            score["turns"].as_f64().unwrap() * score["intent_and_item_right"].as_f64().unwrap();
    }
    assert!(right / turns > 0.97, "{right} of {turns}");
}

#[test]
fn a_kill_after_an_acceptance_leaves_the_deal_whole_or_absent() {
    let terminal = Terminal::new();
    for pause in [0, 2, 6, 20, 200] {
        let mut chat = terminal.start(&format!("{CHAT} --json"));
        chat.event();
        assert_eq!(chat.answer("I want a rope.")["trade"]["outcome"], "offered");
        std::io::Write::write_all(chat.child.stdin.as_mut().unwrap(), b"Deal.\n").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(pause));
        chat.kill();
        let save = rusqlite::Connection::open(terminal.path("a.db")).unwrap();
        let sum = |query: &str| {
            save.query_row(&format!("SELECT coalesce(({query}), 0)"), [], |row| {
                row.get::<_, i64>(0)
            })
            .unwrap()
        };
        let deals = sum("SELECT count(*) FROM ledger");
        let moved = [
            sum("SELECT (100 - amount) / 5 FROM purses"),
            sum("SELECT count FROM goods"),
            sum("SELECT 10 - count FROM stock WHERE item = 'rope'"),
        ];
        assert_eq!(
            (moved, sum("SELECT count(*) FROM memories WHERE origin = 'deal'")),
            ([deals; 3], deals.min(1))
        );
    }
}

#[test]
fn the_repl_and_json_show_the_purse_and_the_shop() {
    let terminal = Terminal::new();
    let events = terminal.json(
        &format!("{CHAT} --purse 7 --goods lamp:2,feather"),
        "I want to sell a lantern.\nDeal.\n",
    );
    assert_eq!(
        events[2]["trade"],
        json!({ "intent": "accept", "item": "lantern", "quantity": 1, "total": 6, "basket": [{ "item": "lantern", "quantity": 1, "total": 6 }], "outcome": "done", "reason": null, "selling": true, "purse": 13 })
    );
    let shown = terminal.text(CHAT, "/purse\n/shop\n");
    assert!(
        shown.contains("You have 13 gold.\n  1 × feather\n  1 × lantern")
            && shown.contains("12 gold   4"),
        "{shown}"
    );
}

#[test]
fn the_study_reads_queries_however_they_were_saved_and_draws_a_page() {
    let terminal = Terminal::new();
    terminal.write(
        "q.csv",
        "\u{FEFF}Query;Stocked\r\n\"Rope, please.\";TRUE\r\n;\r\nI want a bow.;no\r\n",
    );
    let study = &terminal.json("bench trade --study q.csv --sort <b> --html q.html", "")[0];
    assert_eq!((&study["queries"], &study["engine_right"]), (&json!(2), &json!(2)));
    let page = std::fs::read_to_string(terminal.path("q.html")).unwrap();
    assert!(page.matches("<svg").count() == 4 && page.contains("&lt;b&gt;"));
    terminal.write("q.csv", "query,stocked\nRope.,true\nBow.,perhaps\n");
    terminal.fails("bench trade --study q.csv", "", "q.csv:3: a row needs");
}

#[test]
fn questions_about_the_past_and_about_people_are_no_trade() {
    let terminal = Terminal::new();
    let asks = include_str!("../cases/memory/smith.jsonl").lines().filter_map(|line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["ask"].as_str().map(String::from)
    });
    let asks = asks.filter(|ask| !ask.contains("cost") && !ask.contains("How much for"));
    terminal.write(
        "cases.jsonl",
        asks.map(|ask| format!("{}\n", json!({ "turns": [{ "say": ask, "trade": null }] })))
            .collect::<String>(),
    );
    assert_eq!(
        terminal.json("bench trade blacksmith --cases cases.jsonl", "")[0]["misses"],
        json!([])
    );
}
