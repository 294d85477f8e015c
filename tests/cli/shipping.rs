//! A bundle, on a machine that has nothing else.

use std::fs;

use serde_json::Value;

use crate::terminal::Terminal;

#[test]
fn a_moved_bundle_talks_as_its_models_do_with_no_cache_and_no_network() {
    let mut terminal = Terminal::new();
    let talk = |terminal: &Terminal, flags: &str| {
        let events = terminal.json(
            &format!("chat --seed 1 --max-tokens 16 {flags}"),
            "What is your daughter called?\n",
        );
        (events[1]["text"].clone(), events[1]["recalled"][0]["similarity"].clone())
    };
    let expected = talk(&terminal, "--model smollm2-135m --save first.db");
    for _ in 0..2 {
        terminal.text("models bundle made --model smollm2-135m", "");
    }
    terminal.fails("models bundle . --model smollm2-135m", "", "holds other files");
    fs::rename(terminal.path("made"), terminal.path("game")).unwrap();
    assert!(fs::read_to_string(terminal.path("game/NOTICE.txt")).unwrap().contains("CC-BY-4.0"));
    assert!(
        fs::read_to_string(terminal.path("game/model/LICENSE.txt"))
            .unwrap()
            .contains("Apache License")
    );

    let empty = terminal.path("empty").display().to_string();
    terminal.environment = vec![
        ("HF_HUB_CACHE", empty.clone()),
        ("TOWNSFOLK_CACHE", empty),
        ("HF_HUB_OFFLINE", "1".into()),
    ];
    assert_eq!(talk(&terminal, "--bundle game --save second.db"), expected);
    assert!(!terminal.path("empty/weights").exists());

    let manifest: Value =
        serde_json::from_slice(&fs::read(terminal.path("game/bundle.json")).unwrap()).unwrap();
    let files = manifest["checksums"].as_object().unwrap().keys().map(String::as_str);
    assert!(files.len() > 15);
    for file in files.chain(["bundle.json"]) {
        let (name, sound) =
            (format!("game/{file}"), fs::read(terminal.path("game").join(file)).unwrap());
        let mut flipped = sound.clone();
        flipped[if file == "bundle.json" { 6 } else { sound.len() / 2 }] ^= 1;
        for hurt in [&flipped, &sound[..sound.len() / 2]] {
            terminal.write(&name, hurt);
            terminal.fails("chat --bundle game --json", "", file);
        }
        terminal.write(&name, sound);
    }

    // The first bundles have neither checksums nor the fields for the line reader.
    let mut first = manifest.as_object().unwrap().clone();
    first.retain(|key, _| {
        !["checksums", "encoders", "line_reader", "languages"].contains(&key.as_str())
    });
    terminal.write("game/bundle.json", Value::from(first).to_string());
    assert_eq!(talk(&terminal, "--bundle game --save third.db"), expected);
    terminal.write("game/model/weights.packed", "cut");
    terminal.fails("chat --bundle game --json", "", "weights.packed is missing or cut off");
    terminal.write("game/bundle.json", r#"{"format": 99}"#);
    terminal.fails("chat --bundle game", "", "newer Townsfolk");
    terminal.fails("chat --bundle empty", "", "holds no bundle.json");
}

#[test]
fn a_bundle_carries_its_personas_prompts_and_outlives_damage_to_them() {
    let mut terminal = Terminal::new();
    let bundle = "models bundle game --model smollm2-135m --persona";
    terminal.fails(&format!("{bundle} nobody.toml"), "", "nobody.toml");
    assert!(!terminal.path("game").exists());
    terminal.text(&format!("{bundle} blacksmith --persona merchant"), "");
    let files = |folder: std::path::PathBuf| {
        Vec::from_iter(fs::read_dir(folder).into_iter().flatten().map(|own| own.unwrap().path()))
    };
    let shipped = files(terminal.path("game/model/prompts"));
    assert_eq!(shipped.len(), 2);

    terminal.environment = vec![("TOWNSFOLK_CACHE", terminal.path("empty").display().to_string())];
    let talk = |save: &str| {
        let chat = format!("chat --bundle game --seed 1 --max-tokens 8 --player Ash --save {save}");
        let text = terminal.json(&chat, "Good morning.\n")[1]["text"].clone();
        (text, files(terminal.path("empty/prompts")).len())
    };
    let (text, computed) = talk("first.db");
    assert_eq!(computed, 0);
    shipped.iter().for_each(|file| fs::write(file, "cut off").unwrap());
    assert_eq!(talk("second.db"), (text, 1));
}
