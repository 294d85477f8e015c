//! Trade as people do it: several things, second thoughts, and words that only sound like a yes.

use super::*;
use crate::trade::{Intent, Refusal, Verdict};

fn smith(stage: &Stage) -> Npc {
    stage.cast(include_str!("../../../personas/blacksmith.toml"))
}

/// The outcome, and the basket as "2 dagger 20".
fn basket(npc: &Npc, line: &str) -> (Verdict, String) {
    let trade = say(npc, line).trade.unwrap_or_else(|| panic!("{line} is no trade"));
    let parts = trade
        .basket
        .iter()
        .map(|goods| format!("{} {} {}", goods.quantity, goods.item, goods.total));
    (trade.outcome, Vec::from_iter(parts).join(", "))
}

#[test]
fn a_basket_is_mended_bid_for_and_sold_in_one_deal() {
    let stage = Stage::new();
    let npc = smith(&stage);
    for (line, outcome, goods) in [
        ("two daggers and an axe pls", Verdict::Offered, "2 dagger 20, 1 axe 25"),
        ("actually drop the axe", Verdict::Offered, "2 dagger 20"),
        (
            "no wait, make it one, and add a horseshoe",
            Verdict::Offered,
            "1 dagger 10, 1 horseshoe 2",
        ),
        ("ill give you 3 for the lot", Verdict::Refused, "1 dagger 10, 1 horseshoe 2"),
        ("ok 11 for the lot", Verdict::Offered, "1 dagger 9, 1 horseshoe 2"),
        ("yeah go on then", Verdict::Done, "1 dagger 9, 1 horseshoe 2"),
    ] {
        assert_eq!(basket(&npc, line), (outcome, goods.into()), "{line}");
    }
    let rows = Vec::from_iter(
        npc.ledger().wait().unwrap().into_iter().map(|deal| (deal.item, deal.purse)),
    );
    assert_eq!(rows, [("dagger".into(), 91), ("horseshoe".into(), 89)]);
    assert_eq!(npc.relationship().wait().unwrap().affinity, 1);
}

#[test]
fn a_basket_that_cannot_be_filled_sells_nothing() {
    let stage = Stage::new();
    let npc = smith(&stage);
    let refused = say(&npc, "A dagger and five axes, please.").trade.unwrap();
    assert_eq!((refused.reason, refused.item.as_deref()), (Some(Refusal::TooFew), Some("axe")));
    assert_eq!(say(&npc, "Deal.").trade, None);
    assert_eq!(
        say(&npc, "A dagger and a crossbow, please.").text,
        "That is 10 gold for the dagger. I have no crossbow."
    );
}

#[test]
fn a_yes_with_a_condition_a_lower_sum_or_a_question_moves_no_money() {
    for line in [
        "yes, if you make it 30",
        "ok deal at 35",
        "ill take it for thirty five",
        "sure, is it any good?",
        "yeah right",
        "fine but only if you throw in a hammer",
        "heres 5 gold, tell me what u saw",
    ] {
        // A price that was haggled down would stand for the next line.
        let stage = Stage::new();
        let npc = smith(&stage);
        assert_eq!(basket(&npc, "I want a sword.").1, "1 iron sword 40");
        say(&npc, line);
        assert_eq!(npc.counter().wait().unwrap().purse, 100, "{line}");
    }
}

#[test]
fn a_yes_is_confirmed_once_other_goods_have_come_up() {
    let stage = Stage::new();
    let npc = smith(&stage);
    for line in ["I want a dagger.", "Do you sell bows?"] {
        say(&npc, line);
    }
    assert_eq!(basket(&npc, "ok I'll take it").0, Verdict::Unclear);
    assert_eq!(basket(&npc, "yes").0, Verdict::Done);
}

#[test]
fn stock_is_told_and_the_cheaper_one_is_among_those_just_named() {
    let stage = Stage::new();
    let npc = smith(&stage);
    assert_eq!(say(&npc, "How many axes do you have?").text, "I have 2 axes left.");
    assert_eq!(basket(&npc, "a sword or an axe, cant decide").0, Verdict::Unclear);
    assert_eq!(basket(&npc, "hmm and the cheaper one?").1, "1 axe 25");
    assert_eq!(say(&npc, "i sell hammers for a living").trade, None);
}

#[test]
fn a_budget_is_a_bid_before_or_after_the_goods() {
    for line in ["ive only got 9 gold, need a dagger", "need a dagger, ive only got 9 gold"] {
        assert_eq!(basket(&smith(&Stage::new()), line).1, "1 dagger 9", "{line}");
    }
}

#[test]
fn a_bare_count_mends_the_offer_just_made() {
    let stage = Stage::new();
    let npc = smith(&stage);
    say(&npc, "three daggers");
    assert_eq!(basket(&npc, "No, two.").1, "2 dagger 20");
}

#[test]
fn a_request_for_goods_is_an_order_and_one_for_a_deed_is_not() {
    let stage = Stage::new();
    let npc = smith(&stage);
    assert_eq!(say(&npc, "Can you mend my sword?").trade, None);
    assert_eq!(basket(&npc, "Can you forge the dagger for me?").1, "1 dagger 10");
}

#[test]
fn nothing_is_said_to_be_handed_over_unless_it_was() {
    for promise in
        ["Let me fetch you one from the back.", "Here, take this one.", "I'll throw one in."]
    {
        let stage = Stage::new();
        stage.will_say(&[promise, "Not today."]);
        assert_eq!(
            say(&stage.npc("Rowan"), "Could you lend me a hand?").text,
            "Not today.",
            "{promise}"
        );
    }
}

#[test]
fn asking_where_to_buy_what_is_not_stocked_is_a_question_of_fact() {
    let stage = Stage::new();
    for npc in [smith(&stage), stage.cast("name = 'Odo'")] {
        say(&npc, "I keep bees.");
        for line in ["Where can I buy a telescope?", "Do you remember the present I gave you?"] {
            let reply = say(&npc, line);
            assert_eq!((reply.trade, reply.answer), (None, Some(crate::Answer::Unknown)), "{line}");
        }
    }
    assert_eq!(basket(&smith(&Stage::new()), "where can i buy a dagger").1, "1 dagger 10");
}

fn merchant(stage: &Stage) -> Npc {
    stage.cast(include_str!("../../../personas/merchant.toml"))
}

#[test]
fn goods_to_sell_are_never_charged_for() {
    let stage = Stage::new();
    let npc = merchant(&stage);
    npc.set_goods([("rope", 2)]).wait().unwrap();
    for (line, intent, item) in [
        ("i wanna sell 2 ropes and buy a cloak", Intent::Sell, "rope"),
        ("i want to buy a cloak, and will you buy my rope", Intent::Buy, "wool cloak"),
    ] {
        let trade = say(&npc, line).trade.unwrap();
        let items = Vec::from_iter(trade.basket.iter().map(|goods| goods.item.as_str()));
        assert_eq!((trade.intent, items), (intent, vec![item]), "{line}");
    }
}

#[test]
fn a_closed_deal_adds_nothing_to_the_next() {
    let stage = Stage::new();
    let npc = merchant(&stage);
    say(&npc, "a rope please");
    assert_eq!(basket(&npc, "deal").0, Verdict::Done);
    assert_eq!(basket(&npc, "send a basket to the inn n gimme a map").1, "1 map 30");
}

#[test]
fn a_bid_keeps_its_count_and_a_name_may_be_cut_short() {
    let stage = Stage::new();
    let npc = merchant(&stage);
    say(&npc, "lantern how much");
    assert!(basket(&npc, "ill take 2 for 20").1.starts_with("2 lantern"));
    assert_eq!(basket(&npc, "healing pot pls").1, "1 healing potion 20");
}
