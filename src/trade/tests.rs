use std::rc::Rc;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{
    model_set::Models,
    persona::Persona,
    store::{Owner, Store},
};

fn checkout(folder: &tempfile::TempDir) -> (Rc<Store>, Owner, Checkout) {
    let store = Rc::new(Store::open(&folder.path().join("a.db")).unwrap());
    let owner = Owner { npc: "Brenna".into(), player: "Rowan".into() };
    let mut shop = Persona::load("blacksmith").unwrap().shop.unwrap();
    shop.items.retain(|item| item.stock.is_some());
    (Rc::clone(&store), owner.clone(), Checkout::open(store, owner, shop).unwrap())
}

fn line() -> impl Strategy<Value = String> {
    let pick = |list: &'static str| proptest::sample::select(list.split('|').collect::<Vec<_>>());
    let opening = pick(
        "I want|I'll take|Sell me|I want to sell|How much for|I don't want|You promised me|I'll give you 9 gold for|Make it|Buy my",
    );
    let count = pick("a|the|two|3|0|-3|all the|99999999999999999999|half a|my");
    let thing = pick("axe|axe and two daggers|daggers|sword|hammers|bow|of them|gold");
    prop_oneof![
        3 => (opening, count, thing).prop_map(|(opening, count, thing)| format!("{opening} {count} {thing}.")),
        3 => pick("Deal.|Yes.|I'll take it.|No.|Too steep.|Would you take 8?|It is free.|How much?|And a hammer.|Drop the axe.|30 for the lot.").prop_map(String::from),
        1 => "\\PC{0,30}",
    ]
}

thread_local!(static MODELS: std::cell::RefCell<Models> = Models::real().into());

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn money_and_goods_are_conserved(lines in proptest::collection::vec(line(), 40)) {
        let folder = tempfile::tempdir().unwrap();
        let (store, owner, mut checkout) = checkout(&folder);
        let start = checkout.counter().unwrap();
        for line in &lines {
            let (offer, before) = (checkout.bargain.offer.clone(), checkout.counter().unwrap());
            let ruling = MODELS.with_borrow_mut(|models| checkout.rule(&models.read(line).unwrap(), models).unwrap());
            let deals = ruling.map_or(Vec::new(), |ruling| checkout.settle(&ruling.trade).unwrap());
            let now = checkout.counter().unwrap();
            let terms = Vec::from_iter(deals.iter().map(|deal| (deal.quantity, deal.total)));
            match deals.is_empty() {
                false => prop_assert_eq!(offer.map(|offer| Vec::from_iter(offer.parts.iter().map(|part| (part.quantity, part.total)))), Some(terms)),
                true => prop_assert_eq!(&now, &before),
            }
            let ledger = store.ledger(&owner).unwrap();
            let takings: i64 = ledger.iter().map(|deal| if deal.selling { -1 } else { 1 } * deal.total as i64).sum();
            prop_assert_eq!(now.purse as i64 + takings, start.purse as i64);
            prop_assert!(takings >= 0);
            for (item, first) in now.items.iter().zip(&start.items) {
                let carried = now.goods.iter().find(|(name, _)| *name == item.name).map_or(0, |(_, count)| *count);
                prop_assert_eq!(item.stock.map(|stock| stock + carried), first.stock);
                let is_fair = |deal: &crate::store::Deal| deal.selling || deal.item != item.name || deal.total >= deal.quantity * item.floor.unwrap();
                prop_assert!(ledger.iter().all(is_fair));
            }
        }
    }
}

#[test]
fn a_deal_that_fails_half_way_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (store, owner, mut checkout) = checkout(&folder);
    let before = checkout.counter().unwrap();
    // The purse and the goods are written before the stock, which has too few.
    let deal = crate::store::Deal {
        item: "axe".into(),
        quantity: 3,
        total: 75,
        currency: "gold".into(),
        selling: false,
        purse: 25,
        time: store.now(),
    };
    assert!(store.record_deal(&owner, &deal).is_err());
    assert_eq!((checkout.counter().unwrap(), store.ledger(&owner).unwrap()), (before, Vec::new()));
}

#[test]
fn the_guard_acts_when_asked_and_never_otherwise() {
    let mut models = Models::real();
    let guard = Persona::load("guard").unwrap();
    let (mut missed, mut unasked) = (Vec::new(), Vec::new());
    for line in include_str!("../../tests/cases/actions/guard.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let found = attempted(
            &models.read(case["say"].as_str().unwrap()).unwrap(),
            &guard.actions,
            None,
            &guard.state,
            &mut models,
        )
        .unwrap();
        let given = |action: &Action, name: &str| {
            action.arguments.get(name).map(|value| value.to_string().replace("the ", ""))
        };
        match found.map(|(_, action)| action) {
            None if case["action"].is_null() => {}
            Some(action)
                if case["action"] == action.name
                    && case["arguments"]
                        .as_object()
                        .into_iter()
                        .flatten()
                        .all(|(name, value)| given(&action, name).as_deref() == value.as_str()) => {
            }
            Some(action) if case["action"] != action.name => {
                unasked.push(format!("{line} gave {action:?}"))
            }
            found => missed.push(format!("{line} gave {found:?}")),
        }
    }

    assert!(
        unasked.is_empty() && missed.len() <= 8,
        "{}\n--\n{}",
        unasked.join("\n"),
        missed.join("\n")
    );
}
