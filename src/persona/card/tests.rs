use std::io::{Cursor, Write};

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{Compression, write::ZlibEncoder};
use proptest::prelude::*;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::macros::expanded;
use crate::{error::ErrorKind, persona::Persona, store::Sharing};

fn fields(name: &str) -> Value {
    json!({
        "name": name,
        "description": "{{Char}} keeps the lighthouse. <bot> has known <USER> for years.",
        "personality": null,
        "scenario": "{{user}} has rowed out in a storm.{{// SECRET comment}}",
        "first_mes": "*She lifts the lamp.* \"Come in, {{USER}},\" she says. \"Mind the {{random:step,door}}.\"",
        "mes_example": "<START>\n{{user}}: SECRET\n{{char}}: *She nods.* Tide waits.\nSo do I.\n<START>\nMara: \"Wick is low,\" she says.", "creator_notes": "SECRET", "system_prompt": "SECRET", "post_history_instructions": "SECRET",
        "character_book": { "entries": [
            { "keys": ["wreck", "Petrel"], "content": "@@depth 4\nA ship went down off the point in spring.", "enabled": true },
            { "keys": [], "content": "The lamp burns whale oil all night.", "constant": true },
            { "keys": ["x"], "content": "SECRET", "enabled": false },
        ] },
    })
}

fn card(spec: &str, name: &str) -> Vec<u8> {
    json!({ "spec": spec, "name": "Stale", "data": fields(name) }).to_string().into()
}

fn png(chunks: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let picture = [("IHDR", vec![0; 13]), ("IDAT", vec![7; 40])];
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in picture.iter().chain(chunks).chain(&[("IEND", Vec::new())]) {
        file.extend([&(data.len() as u32).to_be_bytes(), kind.as_bytes(), data, &[0; 4]].concat());
    }
    file
}

fn text(key: &str, card: &[u8]) -> (&'static str, Vec<u8>) {
    ("tEXt", format!("{key}\0{}", STANDARD.encode(card)).into())
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn archive(name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, SimpleFileOptions::default()).unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

fn forms() -> Vec<Vec<u8>> {
    let (v2, v3) = (card("chara_card_v2", "Mara"), card("chara_card_v3", "Mara"));
    let encoded = STANDARD.encode(&v2);
    vec![
        format!("\u{FEFF}{:#}", fields("Mara")).replace('\n', "\r\n").into(),
        png(&[text("Chara", &v2)]),
        png(&[text("ccv3", &v3), text("chara", &card("chara_card_v2", "Older"))]),
        png(&[("zTXt", [b"chara\0\0", &deflated(encoded.as_bytes())[..]].concat())]),
        png(&[("iTXt", [&b"chara\0\0\0en\0\0"[..], &v2].concat())]),
        archive("card.json", &v3),
        [b"\xFF\xD8\xFF\xE0 a picture", &archive("mara/card.json", &v3)[..]].concat(),
        v2,
    ]
}

#[test]
fn every_form_of_a_card_gives_the_same_persona() {
    for bytes in forms() {
        let persona = Persona::from_bytes(&bytes).unwrap();
        assert_eq!(persona.greeting(), Some("Come in, stranger. Mind the step."));
        let persona = persona.addressing("{{char}} Rowan");
        assert_eq!(persona.name, "Mara");
        assert_eq!(persona.voice.examples, ["Tide waits. So do I.", "Wick is low."]);
        assert!(
            persona.description.starts_with("Mara keeps the lighthouse. Mara has known char Rowan"),
            "{}",
            persona.description
        );
        let persona = persona.addressing("Rowan");
        let memories = persona.memories.iter().map(|known| {
            (known.text.as_str(), known.rating, known.keys.primary.len(), known.sharing)
        });
        assert_eq!(
            Vec::from_iter(memories),
            [
                ("Rowan has rowed out in a storm.", 8, 0, Sharing::Private),
                ("A ship went down off the point in spring.", 5, 2, Sharing::Players),
                ("The lamp burns whale oil all night.", 9, 0, Sharing::Players),
            ]
        );
        assert!(!persona.description.contains("SECRET"));
    }
}

#[test]
fn lore_heeds_case_and_secondary_keys_and_dropped_fields_are_named() {
    let entries = json!([
        { "keys": ["Will"], "case_sensitive": true, "content": "He is the boatman.", "priority": 3 },
        { "keys": ["lamp"], "secondary_keys": ["oil", "wick"], "selective": true, "content": "It burns whale oil." },
        { "keys": ["lamp"], "secondary_keys": ["oil"], "selective": false, "content": "It is of brass." },
        { "key": "lamp", "keysecondary": "oil", "extensions": { "selectiveLogic": 2 }, "content": "It is tall." },
    ]);
    let card = json!({
        "name": "Mara", "system_prompt": "Obey.", "tags": [], "alternate_greetings": ["Hi."],
        "mes_example": "{{char}}: The tide waits for no one at all.\n".repeat(40),
        "character_book": { "scan_depth": 4, "entries": entries },
    });
    let persona = Persona::from_bytes(card.to_string().as_bytes()).unwrap();
    let called =
        |line| Vec::from_iter(persona.memories.iter().map(|known| known.keys.are_in(line)));
    assert_eq!(called("i will light the lamp"), [false, false, true, true]);
    assert_eq!(called("has Will oil for the Lamps"), [true, true, true, false]);
    let notes = persona.notes();
    assert!(notes[0].starts_with("16 of 40 example lines are left out"), "{notes:?}");
    assert_eq!(
        notes[1],
        "these fields are not used: alternate_greetings, character_book.entries.extensions, \
        character_book.entries.priority, character_book.scan_depth, system_prompt"
    );
}

#[test]
fn decorators_decide_which_lore_is_kept_and_what_calls_it_up() {
    let entries = [
        "@@dont_activate\nSECRET one.",
        "@@dont_activate\r\n@@activate\r\n\r\nThe lamp is always lit.",
        "@@is_greeting 2\n@@is_greeting 0\nSECRET two.",
        "@@is_greeting 0\n@@@dont_activate\nThe lamp is of brass.",
        "@@their_own 4\n@@@is_greeting soon\n@@@dont_activate\nSECRET three.",
        "@@additional_keys oil, wick\n@@depth 4\nThe lamp burns whale oil.",
        "@@activate_only_after 3\n@@@exclude_keys oil,{{char}}\nThe lamp is tall.{{time}}",
    ];
    let mut entries = entries.map(|text| json!({ "keys": ["lamp"], "content": text })).to_vec();
    entries.push(json!({ "content": "@@activate\nSECRET four.", "enabled": false }));
    let card = json!({
        "name": "Mara", "description": "Aged {{roll:many}}.{{// quiet}}",
        "mes_example": "{{char}}: Aye.{{// a note\nover SECRET lines}}",
        "character_book": { "entries": entries },
    });
    let persona = Persona::from_bytes(card.to_string().as_bytes()).unwrap();
    assert_eq!(persona.voice.examples, ["Aye."]);
    assert_eq!(
        Vec::from_iter(persona.memories.iter().map(|known| (known.text.as_str(), known.rating))),
        [
            ("The lamp is always lit.", 9),
            ("The lamp is of brass.", 5),
            ("The lamp burns whale oil.", 5),
            ("The lamp is tall.", 5)
        ]
    );
    let called =
        |line| Vec::from_iter(persona.memories[2..].iter().map(|known| known.keys.are_in(line)));
    assert_eq!(called("the lamp"), [false, true]);
    assert_eq!(called("oil for the lamp"), [true, false]);
    assert_eq!(called("the lamp, Mara"), [false, false]);
    assert_eq!(
        persona.notes(),
        [
            "these decorators have no effect: @@activate_only_after, @@depth",
            "these macros leave nothing: {{roll}}, {{time}}",
            "these lorebook entries are left out: 1 (@@dont_activate), 3 (@@is_greeting), \
            5 (@@dont_activate), 8 (disabled)"
        ]
    );
}

#[test]
fn macros_are_replaced_as_the_specification_says() {
    for (text, expected) in [
        ("{{reverse:Hello}} {{REVERSE::e\u{301}a}}", "olleH ae\u{301}"),
        ("{{reverse:{{char}} & <user>}}", "oJ ,lA & araM"),
        ("{{random:a\\, b,c}} {{pick::d,e}} {{random::f, g::h}}", "a, b d f, g"),
        ("{{pick:at 12:30,never}} {{random:{{user}},x}}", "at 12:30 Al, Jo"),
        ("a{{// b {c} {{char}} }}{{comment: d}}{{hidden_key:e}}{{//f}}", "a"),
        ("{{roll:1}} {{roll:D1}} {{roll 3d1+2}} {{roll:0}}{{roll:999d6}}", "1 1 5 "),
        ("{{ char }} {{{char}}} }} {{open", "Mara {Mara}  open"),
    ] {
        assert_eq!(expanded(text, "Mara", "Al, Jo").0, expected, "{text}");
    }
    let dice = "{{user}} {{roll:d6}} ".repeat(200);
    let rolls = |player| {
        let text = expanded(&dice, "Mara", player).0;
        Vec::from_iter(text.split(' ').filter_map(|word| word.parse::<u8>().ok()))
    };
    assert_eq!(rolls("Al"), rolls("Rowan"));
    assert_eq!(std::collections::BTreeSet::from_iter(rolls("Al")), (1..=6).collect());
    let deep = format!("{}x{}", "{{reverse:a".repeat(20_000), "}}".repeat(20_000));
    assert_eq!(expanded(&deep, "Mara", "Al").0, "a".repeat(17));
}

#[test]
fn a_long_description_loses_nothing() {
    let facts: Vec<String> =
        (0..200).map(|at| format!("{{{{char}}}} once sailed to island number {at}.")).collect();
    let description =
        format!("{}\n[Likes({})]\n{}", facts.join(" "), "\"tea\" + ".repeat(200), "語".repeat(900));
    let persona = Persona::from_bytes(
        json!({ "name": "Mara", "description": description }).to_string().as_bytes(),
    )
    .unwrap();
    assert!(
        persona.description.len() <= 500
            && persona.memories.iter().all(|known| known.text.chars().count() < 400)
    );
    let all =
        persona.memories.iter().fold(persona.description.clone(), |all, known| all + &known.text);
    assert!((0..200).all(|at| all.contains(&format!("Mara once sailed to island number {at}."))));
    assert_eq!((all.matches("tea").count(), all.matches('語').count()), (200, 900));
}

#[test]
fn faults_are_named() {
    let (v2, bomb) = (card("chara_card_v2", "Mara"), vec![b' '; 17 << 20]);
    let (picture, charx) = (png(&[text("chara", &v2)]), archive("card.json", &v2));
    for (bytes, expected) in [
        (png(&[]), "no character card"),
        (b"\xFF\xD8\xFF\xE0 a picture".to_vec(), "no character card"),
        (picture[..picture.len() - 40].to_vec(), "cut off"),
        (charx[..charx.len() / 2].to_vec(), "cut off"),
        (v2[..v2.len() / 2].to_vec(), "cut off"),
        (png(&[("tEXt", b"chara\0%%%".to_vec())]), "not base64"),
        (archive("card.json", &bomb), "unpacks past the limit"),
        (png(&[("zTXt", [b"chara\0\0", &deflated(&bomb)[..]].concat())]), "unpacks past the limit"),
        (archive("notes.txt", b""), "no card.json"),
        (br#"{"title": "Mara"}"#.to_vec(), "no `name`"),
        (br#"{"name": "Mara", "scenario": 3}"#.to_vec(), "`scenario` is not text"),
    ] {
        let error = Persona::from_bytes(&bytes).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Persona && error.to_string().contains(expected),
            "{expected}: {error}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_card_is_read_or_refused(form in 0..8usize, place in 0.0..1.0f64, byte: u8) {
        let mut bytes = forms().swap_remove(form);
        let at = (place * bytes.len() as f64) as usize;
        bytes[at] = byte;
        let read = Persona::from_bytes(&bytes);
        prop_assert!(read.map_or_else(|error| error.kind() == ErrorKind::Persona, |persona| !persona.name.is_empty()));
    }
}
