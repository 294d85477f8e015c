use super::*;
use crate::{store::Value, trade::Verdict};

const GUARD: &str = r#"
name = "Ysolde"
greeting = "Halt."
cues = ["laugh", "nod"]
memories = [{ text = "The password is heron.", when = "has_pass and affinity >= 2" }]
state = { has_pass = false, gate_open = false }

[[actions]]
name = "open_gate"
examples = ["Open the gate."]
when = "has_pass"
sets = { gate_open = true }
lines = { refused = "No pass, no passage." }

[[actions]]
name = "send"
examples = ["Send {count} guards to {place}.", "Send guards."]
arguments = { count = "number", place = ["mill", "north bridge"] }
lines = { done = "{count} to the {place}." }"#;

#[test]
fn an_action_waits_for_its_condition_and_then_changes_state() {
    let stage = Stage::new();
    let npc = stage.cast(GUARD);
    let reply = say(&npc, "Could you open the gate, please?");
    assert_eq!(
        (reply.action.unwrap().outcome, reply.text.as_str()),
        (Verdict::Refused, "No pass, no passage.")
    );
    assert!(npc.set_state("has_pass", 3).wait().is_err());
    npc.set_state("has_pass", true).wait().unwrap();
    for line in [
        "Do not open the gate.",
        "Close the gate.",
        "Who opened the gate?",
        "I saw him open the gate.",
    ] {
        assert_eq!(say(&npc, line).action, None, "{line}");
    }
    stage.will_say(&[" will not open it.", " will open it."]);
    let reply = say(&npc, "Open the gate!");
    assert!(
        reply.text.ends_with("I will open it.") && reply.action.unwrap().outcome == Verdict::Done
    );
    assert_eq!(npc.state().wait().unwrap()["gate_open"], Value::Flag(true));
}

#[test]
fn a_missing_argument_is_asked_for() {
    let stage = Stage::new();
    let npc = stage.cast(GUARD);
    let reply = say(&npc, "Send guards to the north bridge.");
    assert_eq!(
        (reply.action.unwrap().outcome, reply.text.as_str()),
        (Verdict::Unclear, "Tell me exactly: what count?")
    );
    let reply = say(&npc, "Twelve.");
    assert_eq!(reply.text, "12 to the north bridge.");
    assert_eq!(reply.action.unwrap().arguments["count"], Value::Number(12));
}

#[test]
fn stage_directions_become_declared_cues_and_never_speech() {
    let stage = Stage::new();
    stage.will_say(&["Well *laughs loudly* now. *spits* Go on."]);
    let reply = say(&stage.cast(GUARD), "Hello.");
    assert_eq!((reply.text.as_str(), reply.cues), ("Well now. Go on.", vec!["laugh".to_owned()]));
}

#[test]
fn an_npc_speaks_first_as_the_relationship_stands() {
    let stage = Stage::new();
    let npc = stage.cast(GUARD);
    assert_eq!(npc.speak_first().wait().unwrap().text, "Halt.");
    npc.observe("Rowan stole a loaf.").wait().unwrap();
    stage.will_say(&["Put that back."]);
    assert_eq!(npc.speak_first().wait().unwrap().text, "Put that back.");
    assert!(stage.last_prompt().contains("has just seen this happen: Rowan stole a loaf."));
    npc.end_talk().wait().unwrap();
    let relationship = npc.relationship().wait().unwrap();
    assert_eq!((relationship.affinity, relationship.feeling.as_str()), (-4, "angry"));
    assert_eq!(relationship.summary, "Rowan is a nuisance to Ysolde. Rowan stole a loaf.");
    stage.will_say(&[" coming here."]);
    assert_eq!(npc.speak_first().wait().unwrap().text, "You have some nerve coming here.");
}

#[test]
fn a_secret_is_in_no_prompt_until_its_condition_holds() {
    let stage = Stage::new();
    let npc = stage.cast(GUARD);
    let is_told = || {
        say(&npc, "What is the password?");
        let found = npc.search("password", 5).wait().unwrap();
        assert_eq!(found.is_empty(), npc.memories().wait().unwrap().is_empty());
        stage.last_prompt().contains("password is heron")
    };
    npc.set_state("has_pass", true).wait().unwrap();
    assert!(!is_told());
    npc.set_state("affinity", 2).wait().unwrap();
    assert!(is_told());
    npc.set_state("has_pass", false).wait().unwrap();
    npc.end_talk().wait().unwrap();
    assert!(!is_told());
}
