//! Saves stay whole, and input that cannot be read rightly is refused by its cause.

use std::{
    fs,
    io::{Read, Write},
};

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::terminal::Terminal;

const RELEASED: &str = "tests/saves/7fb41d8";

fn released(terminal: &Terminal, name: &str) {
    let mut bytes = Vec::new();
    GzDecoder::new(fs::File::open(format!("{RELEASED}/{name}.gz")).unwrap())
        .read_to_end(&mut bytes)
        .unwrap();
    terminal.write(name, bytes);
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_released_save_and_its_export_open_whole() {
    let (terminal, exported) =
        (Terminal::new(), fs::read_to_string(format!("{RELEASED}/export.jsonl")).unwrap());
    released(&terminal, "trade.db");
    assert_eq!(lines(&terminal.text("memory export --save trade.db", "")), lines(&exported));
    let shown = terminal
        .text("chat --save trade.db --model smollm2-135m", "/purse\n/shop\n/relationship\n");
    assert!(["75 gold", "axe", "Rowan"].iter().all(|part| shown.contains(part)), "{shown}");

    terminal.text("memory import --save new.db", &exported);
    let kept = |text: &str| {
        Vec::from_iter(lines(text).iter().map(|memory| {
            ["text", "rating", "time", "origin", "shared"].map(|key| memory[key].clone())
        }))
    };
    assert_eq!(kept(&terminal.text("memory export --save new.db", "")), kept(&exported));
}

#[test]
fn a_released_town_opens_whole_and_goes_on() {
    let (terminal, expected) =
        (Terminal::new(), lines(&fs::read_to_string(format!("{RELEASED}/town.jsonl")).unwrap()));
    released(&terminal, "town.db");
    terminal.write("bram.toml", "name = 'Bram Holt'");
    let end = |step: u32| {
        terminal
            .json(&format!("town run --save town.db --scripted --until-step {step}"), "")
            .pop()
            .unwrap()
    };
    assert_eq!(end(5000), expected[0]);
    assert_eq!(lines(&terminal.text("memory export bram.toml --save town.db", "")), expected[1..]);
    assert!(end(9000)["conversations"].as_u64() > expected[0]["conversations"].as_u64());
}

#[cfg(all(unix, feature = "server"))]
#[test]
fn a_signal_leaves_one_whole_file() {
    let chat = "chat --model smollm2-135m --json";
    for (command, signal) in [
        ("serve --model smollm2-135m --port 0 --json", "-TERM"),
        (chat, "-INT"),
        (chat, "-TERM"),
        ("town run --scripted --until-step 900000 --json", "-INT"),
    ] {
        let terminal = Terminal::new();
        let mut running = terminal.start(&format!("{command} --save a.db"));
        running.event();
        assert!(terminal.path("a.db-wal").exists());
        std::process::Command::new("kill")
            .args([signal, &running.child.id().to_string()])
            .status()
            .unwrap();
        assert_eq!(
            running.child.wait().unwrap().code(),
            Some(if signal == "-INT" { 130 } else { 143 })
        );
        assert!(!terminal.path("a.db-wal").exists(), "{command}");
        terminal.text("memory list --save a.db", "");
    }
}

#[test]
fn personas_with_like_names_have_a_save_each_and_find_an_older_one() {
    let terminal = Terminal::new();
    for (file, name) in
        [("a", "D'Arcy"), ("b", "D Arcy"), ("c", "Ren\u{E9}e"), ("d", "Rene\u{301}e")]
    {
        terminal.write(&format!("{file}.toml"), format!("name = \"{name}\""));
    }
    terminal.text("memory add a.toml --save data/saves/d-arcy.db", "One.");
    terminal.text("memory add b.toml --save data/saves/d-arcy.db", "Two.");
    terminal.text("memory snapshot a.toml --to slot.db", "");
    terminal.text("memory add b.toml", "Three.");
    terminal.text("memory restore a.toml --from slot.db", "");
    assert_eq!(
        [terminal.learnt("a.toml"), terminal.learnt("b.toml")],
        [&["One."][..], &["Two.", "Three."]]
    );
    terminal.text("memory add d.toml --save data/saves/rene-e.db", "Four.");
    assert_eq!([terminal.learnt("c.toml"), terminal.learnt("d.toml")], [["Four."]; 2]);
}

#[test]
fn a_read_only_save_is_read_and_an_empty_one_is_noted() {
    let terminal = Terminal::new();
    released(&terminal, "trade.db");
    let (path, before) = (terminal.path("trade.db"), fs::read(terminal.path("trade.db")).unwrap());
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    for command in ["list", "export", "search"] {
        assert!(
            terminal.text(&format!("memory {command} --save trade.db"), "sister").contains("Mira")
        );
    }
    terminal.fails("memory add --save trade.db", "A fact.", "trade.db is read-only");
    assert!(fs::read(&path).unwrap() == before);

    terminal.write("empty.db", "");
    assert!(terminal.run("memory list --save empty.db", "").stderr.contains("empty.db is empty"));
}

#[test]
fn a_refusal_names_the_cause() {
    let terminal = Terminal::new();
    terminal
        .write("history.csv", "Name,Whisper\nBram Holt,\"likes pie\nBram Holt,\"hates rain\"\n");
    terminal.write("long.toml", format!("name = 'A'\ncues = [{}]", "1,".repeat(7_000_000)));
    for (command, input, cause) in [
        ("chat --goods hammer:2.5", "", "must be a whole number"),
        ("chat --goods dagger:-1", "", "must be a whole number"),
        ("chat --goods dagger=-1", "", "must be a whole number"),
        ("chat --purse 2.5", "", "give a whole number"),
        ("memory import", "[\n{\"text\":\"A.\"}\n]", "JSON array"),
        ("memory import", "{\"text\":\"A.\",\"strength\":2.5}", "expected a whole number"),
        (
            "town run --save t.db --scripted --until-step 1 --history history.csv",
            "",
            "history.csv:2: a quote opens",
        ),
        ("persona check long.toml", "", "long.toml:2: the file is over its limit"),
    ] {
        terminal.fails(command, input, cause);
    }
    terminal.write("none.toml", "");
    assert!(
        terminal.run("memory list --blocked none.toml", "").stderr.contains("nothing is blocked")
    );
}

#[test]
fn endless_input_is_refused() {
    for piece in ["endless ", "An endless list.\n"] {
        let terminal = Terminal::new();
        let mut running = terminal.start("memory add");
        let (input, block) = (running.child.stdin.as_mut().unwrap(), piece.repeat(10_000));
        assert!((0..1000).any(|_| input.write_all(block.as_bytes()).is_err()));
        assert!(!running.child.wait().unwrap().success());
    }
}

#[test]
fn the_log_has_each_stage_of_a_turn() {
    let log = Terminal::new().run("chat --model smollm2-135m --json --verbose", "hello\n").stderr;
    for stage in ["understand", "decide", "prompt", "speak", "commit"] {
        assert!(
            log.lines().any(|line| line.contains(&format!(":{stage}: close time.busy"))),
            "{log}"
        );
    }
}
