use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;

const SHOP: &str = r#"
name = "Odo"
description = "A trader."
[[shop.items]]
name = "rope"
price = 10
floor = 6
stock = 3"#;

fn type_out(npc: &Npc, line: &str) {
    for end in (1..=line.len()).filter(|end| end % 4 == line.len() % 4) {
        npc.typing(&line[..end]).wait().unwrap();
        npc.warm_up().wait().unwrap();
    }
}

fn computed(stage: &Stage) -> usize {
    std::mem::take(&mut stage.script.lock().unwrap().tokens_computed)
}

#[test]
fn a_line_that_was_typed_out_needs_no_more_of_the_model() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    stage.script.lock().unwrap().echo = Some(|_| "Fine day.\"".into());
    type_out(&npc, "nice weather");
    computed(&stage);
    let resume = stage.pause();
    let (turn, ended) = (npc.say("nice weather"), npc.end_talk());
    drop(resume);
    assert_eq!(turn.wait().unwrap().text, "Fine day.");
    ended.wait().unwrap();
    assert_eq!(computed(&stage), 0);
}

#[test]
fn what_is_typed_and_not_said_leaves_no_trace() {
    let stage = Stage::new();
    let (npc, vetoes) = (stage.cast(SHOP), Arc::new(AtomicUsize::new(0)));
    assert_eq!(say(&npc, "I want to buy a rope.").trade.unwrap().total, Some(10));
    let counted = Arc::clone(&vetoes);
    npc.set_veto(move |_| counted.fetch_add(1, Relaxed) > 9);
    for line in [
        "I'll give you 7.",
        "Deal.",
        "No thanks.",
        "I keep bees, you fool.",
        &"x".repeat(3000),
        " ",
    ] {
        npc.typing(line).wait().unwrap();
        npc.warm_up().wait().unwrap();
    }
    assert!(npc.ledger().wait().unwrap().is_empty() && vetoes.load(Relaxed) == 0);
    assert_eq!(say(&npc, "Deal.").trade.unwrap().purse, 90);
    npc.end_talk().wait().unwrap();
    assert!(learnt(&npc).iter().all(|memory| !memory.contains("bees")));
}

#[test]
fn real_replies_are_the_same_with_typing_as_without() {
    let sampling = Sampling { seed: Some(3), max_tokens: 24, ..Sampling::default() };
    let config = Config { model: "smollm2-135m".into(), sampling, ..Config::default() };
    let (engine, folder) = (Engine::load(config).unwrap(), tempfile::tempdir().unwrap());
    let [plain, typed] = [false, true].map(|types| {
        let save = folder.path().join(format!("{types}.db"));
        let npc = engine.npc(&Persona::load("blacksmith").unwrap(), save, "Rowan").wait().unwrap();
        ["hey there", "whos the mayor", "gimme an axe", "k deal", "tell me a tale"].map(|line| {
            if types {
                type_out(&npc, line);
            }
            say(&npc, line).text
        })
    });
    assert_eq!(plain, typed);
}

#[test]
fn after_a_warm_up_the_first_line_computes_only_itself() {
    let stage = Stage::new();
    let npc = stage.npc("Rowan");
    npc.warm_up().wait().unwrap();
    assert!(computed(&stage) > 100);
    let reply = say(&npc, "Hello.");
    assert!(reply.prompt_tokens - reply.reused_tokens < 40, "{reply:?}");
}
