//! The C interface, called as C calls it.
#![cfg(feature = "ffi")]
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char},
    ptr::{null, null_mut},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use townsfolk::ffi::{TownsfolkEventKind as Kind, TownsfolkStatus as Status, *};

fn c(text: impl ToString) -> CString {
    CString::new(text.to_string()).unwrap()
}

fn read(text: *const c_char) -> String {
    // SAFETY: the library's strings are never null, and each is read before the next call.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().into()
}

#[track_caller]
fn refused(status: Status, expected: Status, mention: &str) {
    let message = read(townsfolk_last_error());
    assert_eq!(status, expected, "{message}");
    assert!(message.contains(mention), "{message}");
}

struct Handle(u64);

impl Drop for Handle {
    fn drop(&mut self) {
        townsfolk_free(self.0);
    }
}

#[track_caller]
fn made(call: impl FnOnce(*mut u64) -> Status) -> Handle {
    let mut handle = 0;
    assert_eq!(call(&mut handle), Status::Ok, "{}", read(townsfolk_last_error()));
    Handle(handle)
}

fn no_event() -> TownsfolkEvent {
    TownsfolkEvent { kind: Kind::None, status: Status::Ok, text: null(), json: null() }
}

impl Handle {
    fn call(&self, method: &str, arguments: Value) -> Self {
        // SAFETY: the strings outlive the call.
        made(|request| unsafe {
            townsfolk_npc_call(self.0, c(method).as_ptr(), c(arguments).as_ptr(), request)
        })
    }

    fn say(&self, line: &str) -> Self {
        // SAFETY: the string outlives the call.
        made(|request| unsafe { townsfolk_npc_say(self.0, c(line).as_ptr(), request) })
    }

    /// Waits for an event of `kind`, or for the last one.
    fn until(&self, kind: Kind) -> TownsfolkEvent {
        let mut event = no_event();
        while ![kind, Kind::Done, Kind::Failed].contains(&event.kind) {
            // SAFETY: the event outlives the call.
            assert_eq!(unsafe { townsfolk_poll(self.0, 1000, &mut event) }, Status::Ok);
        }
        assert_eq!(event.kind, kind, "{}", read(event.json));
        event
    }

    fn result(&self) -> Value {
        serde_json::from_str::<Value>(&read(self.until(Kind::Done).json)).unwrap()["result"].take()
    }

    fn field(&self, path: &str) -> String {
        let mut value = null();
        // SAFETY: both pointers outlive the call.
        assert_eq!(unsafe { townsfolk_field(self.0, c(path).as_ptr(), &mut value) }, Status::Ok);
        read(value)
    }
}

struct Game {
    engine: Handle,
    folder: TempDir,
}

impl Game {
    fn new() -> Self {
        let settings = c(json!({ "model": "smollm2-135m", "threads": 1, "max_tokens": 16 }));
        // SAFETY: the string outlives the call.
        let engine = made(|engine| unsafe { townsfolk_engine_start(settings.as_ptr(), engine) });
        Self {
            engine, folder: tempfile::Builder::new().prefix("städtchen 町 ").tempdir().unwrap()
        }
    }

    fn save(&self) -> CString {
        c(self.folder.path().join("game.db").display())
    }

    /// The NPC, and the request that opens it.
    fn open(&self, persona: &[u8]) -> (Handle, Handle) {
        let (save, mut opening) = (self.save(), Handle(0));
        // SAFETY: every pointer outlives the call, and the length is that of the bytes.
        let npc = made(|npc| unsafe {
            townsfolk_npc_open_bytes(
                self.engine.0,
                persona.as_ptr(),
                persona.len(),
                save.as_ptr(),
                c"Rowan".as_ptr(),
                npc,
                &mut opening.0,
            )
        });
        (npc, opening)
    }

    fn smith(&self) -> Handle {
        let (smith, opening) = self.open(include_bytes!("../personas/blacksmith.toml"));
        assert_eq!(opening.result()["name"], "Brenna");
        smith
    }
}

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("bindings/c/cbindgen.toml").unwrap();
    let (builder, mut header) = (cbindgen::Builder::new().with_config(config), Vec::new());
    builder.with_src("src/ffi/mod.rs").generate().unwrap().write(&mut header);
    let (path, header) = ("bindings/c/townsfolk.h", String::from_utf8(header).unwrap());
    if std::env::var_os("TOWNSFOLK_WRITE_HEADER").is_some() {
        std::fs::write(path, &header).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().lines().eq(header.lines()),
        "{path} is stale; run this test with TOWNSFOLK_WRITE_HEADER=1"
    );
    assert!(
        header.contains(" TOWNSFOLK_STATUS_OK = 0")
            && header.contains(" TOWNSFOLK_EVENT_KIND_TEXT = 4")
    );
    assert_eq!(read(townsfolk_version()), env!("CARGO_PKG_VERSION"));
}

#[test]
fn null_pointers_are_errors_that_name_the_argument() {
    let game = Game::new();
    let (engine, smith, text) = (game.engine.0, game.smith(), c"state".as_ptr());
    let (request, mut out, mut value) = (smith.call("state", json!({})), 7, null());
    let is_null = |status, name: &str| refused(status, Status::NullPointer, &format!("`{name}`"));
    // SAFETY: every pointer is null or outlives its call.
    unsafe {
        is_null(townsfolk_engine_start(null(), &mut out), "settings");
        assert_eq!(out, 0);
        is_null(townsfolk_engine_start(text, null_mut()), "engine");
        is_null(townsfolk_engine_load(engine, null_mut()), "request");
        is_null(townsfolk_npc_open(engine, null(), text, text, &mut out, null_mut()), "persona");
        is_null(townsfolk_npc_open(engine, text, null(), text, &mut out, null_mut()), "save");
        is_null(townsfolk_npc_open(engine, text, text, null(), &mut out, null_mut()), "player");
        is_null(townsfolk_npc_open(engine, text, text, text, null_mut(), null_mut()), "npc");
        is_null(
            townsfolk_npc_open_bytes(engine, null(), 1, text, text, &mut out, null_mut()),
            "bytes",
        );
        is_null(townsfolk_npc_say(smith.0, null(), &mut out), "line");
        is_null(townsfolk_npc_say(smith.0, text, null_mut()), "request");
        is_null(townsfolk_npc_call(smith.0, null(), text, &mut out), "method");
        is_null(townsfolk_npc_call(smith.0, text, null(), &mut out), "arguments");
        is_null(townsfolk_poll(request.0, 0, null_mut()), "event");
        is_null(townsfolk_field(request.0, null(), &mut value), "path");
        is_null(townsfolk_field(request.0, text, null_mut()), "value");
        is_null(townsfolk_interrupt(request.0, null()), "heard");
    }
}

#[test]
fn stale_handles_and_those_of_another_kind_are_errors() {
    let game = Game::new();
    let (smith, text, mut out, mut event) = (game.smith(), c"Hello.".as_ptr(), 0, no_event());
    let (request, freed) = (smith.call("state", json!({})), smith.call("state", json!({})).0);
    // SAFETY: every pointer outlives its call.
    unsafe {
        for handle in [0, freed, u64::MAX, smith.0] {
            refused(townsfolk_engine_load(handle, &mut out), Status::BadHandle, "no live engine");
            refused(townsfolk_poll(handle, 0, &mut event), Status::BadHandle, "no live request");
            assert_eq!((event.kind, read(event.text)), (Kind::None, String::new()));
            refused(townsfolk_cancel(handle), Status::BadHandle, "no live request");
        }
        for handle in [0, freed, game.engine.0, request.0] {
            refused(townsfolk_npc_say(handle, text, &mut out), Status::BadHandle, "no live NPC");
        }
    }
    refused(townsfolk_decide(request.0, 1), Status::Input, "no turn");
    refused(townsfolk_free(freed), Status::BadHandle, "freed");
    assert_eq!(townsfolk_free(0), Status::Ok);

    assert_eq!(townsfolk_free(game.engine.0), Status::Ok);
    assert_eq!(
        smith.call("counter", json!({})).result()["purse"],
        100,
        "an NPC outlives its engine"
    );
}

#[test]
fn bad_text_and_bad_json_are_errors() {
    let game = Game::new();
    let (smith, mut out) = (game.smith(), 0);
    // SAFETY: every pointer outlives its call.
    unsafe {
        refused(
            townsfolk_npc_say(smith.0, c"caf\xe9".as_ptr(), &mut out),
            Status::BadUtf8,
            "byte 3",
        );
        for (settings, status, mention) in [
            (c"{", Status::Input, "not sound JSON"),
            (c"[]", Status::Input, "one JSON object"),
            (cr#"{"thread":2}"#, Status::Input, "unknown key `thread`"),
            (cr#"{"threads":0}"#, Status::Input, "threads is 0"),
            (cr#"{"bundle":"nowhere"}"#, Status::Model, "bundle.json"),
        ] {
            refused(townsfolk_engine_start(settings.as_ptr(), &mut out), status, mention);
        }
        for (method, arguments, mention) in [
            (c"dance", c"", "unknown method `dance`"),
            (c"set_purse", c"", "missing argument `amount`"),
            (c"set_purse", c"{amount: 1}", "not sound JSON"),
            (c"set_purse", cr#"{"amount":-1}"#, "a whole number from 0"),
        ] {
            let status = townsfolk_npc_call(smith.0, method.as_ptr(), arguments.as_ptr(), &mut out);
            refused(status, Status::Input, mention);
        }
    }
    assert_eq!(smith.say("").until(Kind::Failed).status, Status::Input);
}

#[test]
fn an_npc_that_fails_to_open_gives_the_reason_to_every_call() {
    let game = Game::new();
    let (npc, opening) = game.open(b"name = ");
    for request in [npc.say("Hello."), npc.call("counter", json!({})), opening] {
        let event = request.until(Kind::Failed);
        assert_eq!(event.status, Status::Persona);
        assert!(read(event.text).starts_with("persona:1: "), "{}", read(event.text));
    }

    let _smith = game.smith();
    let (twin, _) = game.open(include_bytes!("../personas/blacksmith.toml"));
    assert_eq!(twin.say("Hello.").until(Kind::Failed).status, Status::InUse);
}

#[test]
fn a_game_vetoes_one_deal_allows_another_and_restores_a_snapshot() {
    let game = Game::new();
    let (smith, slot) = (game.smith(), json!({ "slot": game.folder.path().join("slot.db") }));
    smith.call("ask_before_deals", json!({ "ask": true }));
    smith.call("set_purse", json!({ "amount": 75.0 }));
    smith.call("snapshot", slot.clone()).result();
    let trade = |line, allow| {
        let turn = smith.say(line);
        let item = read(turn.until(Kind::Proposal).text);
        assert_eq!(townsfolk_decide(turn.0, allow), Status::Ok);
        turn.until(Kind::Trade);
        let parts =
            ["/trade/outcome", "/trade/reason", "/trade/purse"].map(|path| turn.field(path));
        assert_eq!(townsfolk_cancel(turn.0), Status::Ok);
        assert_eq!(turn.result()["text"], "", "no text was polled");
        format!("{item}: {}", parts.join(","))
    };
    assert_eq!(trade("I want an axe.", 0), "axe: refused,vetoed,75");
    assert_eq!(trade("I want to buy a sword.", 1), "iron sword: offered,,75");
    assert_eq!(trade("Deal.", 1), "iron sword: done,,35");
    let carried = || {
        let counter = smith.call("counter", json!({})).result();
        json!([counter["purse"], counter["goods"], counter["items"][0]["stock"]])
    };
    assert_eq!(carried(), json!([35, { "iron sword": 1 }, 2]));
    smith.call("restore", slot).result();
    assert_eq!(carried(), json!([75, {}, 3]));
}

#[test]
fn state_allows_an_action_and_an_interrupted_reply_ends_where_it_was_heard() {
    let game = Game::new();
    let (guard, _) = game.open(include_bytes!("../personas/guard.toml"));
    let turn = guard.say("Open the gate.");
    assert_eq!(read(turn.until(Kind::Action).text), "open_gate");
    assert_eq!(turn.field("/action/outcome"), "refused");
    assert_eq!(read(turn.until(Kind::Sentence).text), "No pass, no passage.");
    // SAFETY: the string outlives the call.
    assert_eq!(unsafe { townsfolk_interrupt(turn.0, c"No pass,".as_ptr()) }, Status::Ok);
    let reply = turn.result();
    assert_eq!(json!([reply["text"], reply["interrupted"]]), json!(["No pass,", true]));

    guard.call("set_state", json!({ "key": "has_pass", "value": true }));
    guard.say("Open the gate.").until(Kind::Action);
    assert_eq!(guard.call("state", json!({})).result()["gate_open"], true);
}
