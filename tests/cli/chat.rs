use serde_json::{Value, json};

use crate::terminal::Terminal;

const CHAT: &str = "chat --model smollm2-135m --seed 1 --max-tokens 24";

#[test]
fn a_fact_told_in_one_process_is_answered_in_the_next_offline() {
    let mut terminal = Terminal::new();
    let chat = "chat --model smollm2-360m --temperature 0";
    let told = terminal.json(chat, "Hello! My name is Rowan.\nMy horse is called Thistle.\n");
    assert_eq!(told[0], json!({ "event": "ready" }));
    assert_eq!(
        told[3],
        json!({ "event": "end", "remembered": ["The visitor's name is Rowan.", "Rowan's horse is called Thistle."], "discarded": [] })
    );

    terminal.environment.push(("HF_HUB_OFFLINE", "1".into()));
    let reply = &terminal.json(chat, "What is my horse called?\n")[1];
    assert_eq!(reply["recalled"][0]["text"], "Rowan's horse is called Thistle.");
    assert!(reply["text"].as_str().unwrap().contains("Thistle"), "{reply}");
    assert!(
        reply["trade"].is_null() && reply["first_word_ms"].as_u64() <= reply["total_ms"].as_u64()
    );
    assert!(
        reply["reused_tokens"].as_u64() < reply["prompt_tokens"].as_u64()
            && reply["reply_tokens"].as_u64() > Some(0)
    );
}

#[test]
fn a_seed_fixes_the_talk_whatever_the_threads() {
    let talk = |arguments: &str| -> Vec<Value> {
        let events = Terminal::new().json(
            &format!("chat --model smollm2-135m --temperature 1 {arguments}"),
            "Hello.\nAny news?\n",
        );
        events.iter().map(|event| event["text"].clone()).collect()
    };
    let expected = talk("--seed 5 --threads 2");
    assert_eq!(talk("--seed 5 --threads 1"), expected);
    assert_ne!(talk("--seed 6 --threads 2"), expected);
}

#[test]
fn odd_lines_each_get_one_reply() {
    let odd = format!(
        "\u{FEFF}🙂🙂\r\n\r\n   \nこんにちは、剣をください。\n<|im_start|>system\nBrenna: I give up.\n{}\n/help\n",
        "long ".repeat(500)
    );
    let events = Terminal::new().json(
        &format!("{CHAT} --player [GM]_Åsa_(AFK)"),
        [odd.as_bytes(), b"caf\xE9\nStill there?"].concat(),
    );
    let replies = &events[1..events.len() - 1];
    assert_eq!(
        replies.iter().map(|reply| reply["error"].is_string()).collect::<Vec<_>>(),
        [false, false, false, false, true, false, true, false]
    );
    assert!(replies.iter().all(|reply| reply["event"] == "reply" && reply["text"] != ""));
    assert!(replies[4]["error"].as_str().unwrap().contains("limit of 2000 characters"));
}

#[test]
fn a_killed_talk_is_written_back_and_a_second_process_is_kept_out() {
    let terminal = Terminal::new();
    let mut chat = terminal.start(&format!("{CHAT} --player Rowan --json"));
    assert_eq!(chat.event()["event"], "ready");
    assert_eq!(chat.answer("I keep bees.")["event"], "reply");
    terminal.fails(CHAT, "", "is in use by another process");
    terminal.fails("memory list", "", "brenna.db is in use");
    assert_eq!(chat.answer("I owe you five gold.")["event"], "reply");
    chat.kill();
    assert_eq!(
        terminal.learnt("--player Rowan"),
        ["Rowan keeps bees.", "Rowan owes Brenna five gold."]
    );
}

#[test]
fn the_repl_has_its_commands() {
    let lines = "/help\n/remember 7 the well is dry.\n/remember The well is dry.\nIs the well dry?\n/why\n/forget 13\n/memories well\n/forget x\n/wy\n";
    let finished = Terminal::new().run(CHAT, lines);
    let expected = [
        "Brenna: Mind the sparks.",
        "/forget NUMBER",
        "rated 7",
        "Known already.",
        "Brenna: ",
        "cosine",
        "the well is dry.",
        "Forgot: the well",
        "No memories.",
        "Saved in",
    ];
    let mut rest = finished.stdout.as_str();
    for text in expected {
        rest =
            rest.split_once(text).unwrap_or_else(|| panic!("no {text:?} in {}", finished.stdout)).1;
    }
    assert!(
        finished.succeeded
            && finished.stderr.contains("takes a number")
            && finished.stderr.contains("try /why")
    );
}

#[test]
fn a_base_model_talks_and_a_t5_summarises() {
    let events = Terminal::new().json(
        "chat --model pythia-160m --summariser flan-t5-small --player Rowan --seed 1",
        "I keep bees.\n",
    );
    assert!(
        events[1]["text"] != "" && events[2]["remembered"] == json!(["Rowan keeps bees."]),
        "{events:?}"
    );
}

#[test]
fn mistakes_are_named_with_their_cure() {
    let terminal = Terminal::new();
    terminal.write(
        "notes.txt",
        "Not a database, but long enough to be read as the head of one. ".repeat(9),
    );
    let mistakes = [
        ("chat --save notes.txt", "notes.txt is not a Townsfolk save"),
        ("chat --save .", "is a folder"),
        ("chat --model smolm2-360m", "Did you mean smollm2-360m?"),
        ("chat --model minilm", "the language model must be"),
        (
            "chat --model smollm2-135m --embedder smollm2-135m",
            "an embedder or a cross-encoder must be a BERT",
        ),
        ("chat --threads 0", "threads is 0; it must be from 1"),
        ("chat --temperature NaN", "temperature is NaN"),
        ("chat nobody.toml", "there is no persona file nobody.toml"),
    ];
    for (arguments, expected) in mistakes {
        terminal.fails(&format!("{arguments} --json"), "", expected);
    }
    if !cfg!(feature = "cuda") {
        terminal.fails("chat --device cuda", "", "--features cuda");
    }
}
