//! A verdict in words: what the model is told, how its reply begins, and what is said if it fails.

use super::{Action, Audit, Intent, Refusal, Ruling, Stance, Trade, Verdict};
use crate::{
    Item,
    persona::{Deed, Lines, Shop, enclosed, filled},
    text::english::{capitalised, plural, series},
};

/// The most items that are named in one breath.
const LISTED: usize = 8;

struct Template {
    outcome: &'static str,
    stance: Stance,
    direction: &'static str,
    /// Taken in turn, and each holds the decision. With none, the line is said as it is.
    leads: &'static [&'static str],
    line: &'static str,
}

const fn template(
    outcome: &'static str,
    stance: Stance,
    direction: &'static str,
    leads: &'static [&'static str],
    line: &'static str,
) -> Template {
    Template { outcome, stance, direction, leads, line }
}

#[rustfmt::skip]
const TRADE: [Template; 19] = [
    template("listed", Stance::Asks, "", &[], "I have {wares}."),
    template("empty", Stance::Refuses, "{npc} has nothing left to sell.", &["I have nothing"], "I have nothing left to sell."),
    template("offered", Stance::Offers, "{npc} asks {total} {currency} for {goods}, and waits for an answer.",
        &["{Goods} will cost you", "I can sell you {goods} for", "For {goods}, I ask"], "That is {total} {currency} for {goods}."),
    template("haggled", Stance::Offers, "{npc} comes down to {total} {currency} for {goods}, and waits for an answer.",
        &["All right, I can do", "You drive a hard bargain, but I will take {total}", "Very well, I will come down to"], "Very well: {total} {currency} for {goods}."),
    template("offered_to_buy", Stance::Offers, "{npc} offers to pay {total} {currency} for {goods}, and waits for an answer.",
        &["For {goods}, I will give you", "I can pay you"], "I will give you {total} {currency} for {goods}."),
    template("sold", Stance::Agrees, "{npc} takes {total} {currency} and hands over {goods}.",
        &["Done. Here", "Here you are,", "A pleasure doing"], "Done: {goods} for {total} {currency}."),
    template("bought", Stance::Agrees, "{npc} takes {goods} and pays {total} {currency}.",
        &["Done. Here is your {total}", "A fair trade. Here is your {total}"], "Done. Here is your {total} {currency}."),
    template("dropped", Stance::Drops, "The deal is off, and {npc} does not mind.", &["Suit yourself", "Another time", "As you wish"], "Suit yourself."),
    template("confirm", Stance::Asks, "", &[], "Do we have a deal, then: {goods} for {total} {currency}?"),
    template("which", Stance::Asks, "", &[], "Which do you mean: {wares}?"),
    template("not_stocked", Stance::Refuses, "{npc} does not sell that, and says so.", &["No, I don't sell", "I don't carry", "Sorry, I don't have"], "I don't sell that."),
    template("sold_out", Stance::Refuses, "{npc} has no {item} left.", &["Sorry, I'm out of", "No, I have sold my last"], "I have no {item} left."),
    template("too_few", Stance::Refuses, "{npc} has only {stock} of them.", &["I only have", "Sorry, I have only"], "I have only {stock} of those."),
    template("bad_quantity", Stance::Refuses, "", &[], "That is no number I can trade in. How many do you really want?"),
    template("cannot_pay", Stance::Refuses, "{Player} cannot pay {total} {currency}, so {npc} refuses.", &["You don't have enough", "You can't afford"], "You don't have {total} {currency}."),
    template("not_owned", Stance::Refuses, "{Player} does not have {goods} to sell.", &["You don't have {goods} to", "I can't buy what you don't"], "You don't have {goods} to sell."),
    template("not_wanted", Stance::Refuses, "", &[], "I don't buy that."),
    template("firm_price", Stance::Holds, "{npc} refuses. The price stays {total} {currency}.", &["No, the price is", "No, it stays at"], "No. It is {total} {currency} for {goods}."),
    template("refused", Stance::Refuses, "{npc} refuses this deal.", &["No, I won't", "Sorry, I can't"], "No, I won't make that trade."),
];

#[rustfmt::skip]
const ACTION: [Template; 3] = [
    template("done", Stance::Agrees, "{npc} agrees, and will {does}.", &["Very well, I", "All right, I"], "Very well."),
    template("refused", Stance::Refuses, "{npc} refuses to {does}.", &["No, I won't", "No, I can't"], "No, I won't do that."),
    template("unclear", Stance::Asks, "", &[], "Tell me exactly: what {missing}?"),
];

pub struct Names<'a> {
    pub npc: &'a str,
    pub player: Option<&'a str>,
}

pub struct Wording {
    pub direction: String,
    /// Empty where `line` is to be said as it is.
    pub leads: Vec<String>,
    pub line: String,
    /// Those that the author put in `line`.
    pub cues: Vec<String>,
    pub audit: Audit,
}

/// "the axe", "2 daggers".
pub fn goods(item: &str, quantity: u64) -> String {
    match quantity {
        1 if item.to_lowercase().starts_with("the ") => item.into(),
        1 => format!("the {item}"),
        _ => format!("{quantity} {}", plural(item)),
    }
}

fn outcome(ruling: &Ruling) -> &'static str {
    let Trade { intent, outcome, reason, selling, .. } = ruling.trade;
    match (outcome, reason) {
        (Verdict::Listed, _) if ruling.choices.is_empty() => "empty",
        (Verdict::Listed, _) => "listed",
        (Verdict::Offered, _) if selling => "offered_to_buy",
        (Verdict::Offered, _) if intent == Intent::Haggle => "haggled",
        (Verdict::Offered, _) => "offered",
        (Verdict::Done, _) if selling => "bought",
        (Verdict::Done, _) => "sold",
        (Verdict::Dropped, _) => "dropped",
        (Verdict::Unclear, _) if ruling.choices.is_empty() => "confirm",
        (Verdict::Unclear, _) => "which",
        (_, Some(Refusal::NotStocked)) => "not_stocked",
        (_, Some(Refusal::SoldOut)) => "sold_out",
        (_, Some(Refusal::TooFew)) => "too_few",
        (_, Some(Refusal::BadQuantity)) => "bad_quantity",
        (_, Some(Refusal::CannotPay)) => "cannot_pay",
        (_, Some(Refusal::NotOwned)) => "not_owned",
        (_, Some(Refusal::NotWanted)) => "not_wanted",
        (_, Some(Refusal::FirmPrice)) => "firm_price",
        _ => "refused",
    }
}

fn wares(ruling: &Ruling, shop: &Shop) -> String {
    let in_stock =
        || (0..shop.items.len()).filter(|&item| shop.items[item].stock != Some(0)).collect();
    let items: Vec<usize> =
        if ruling.choices.is_empty() { in_stock() } else { ruling.choices.clone() };
    let is_asking = ruling.trade.outcome == Verdict::Unclear;
    let name = |&item: &usize| {
        let name = &shop.items[item].name;
        if is_asking { goods(name, 1) } else { name.clone() }
    };
    let mut names: Vec<String> = items.iter().take(LISTED).map(name).collect();
    names.extend((items.len() > LISTED).then(|| if is_asking { "another" } else { "more" }.into()));
    series(&names, if is_asking { "or" } else { "and" })
}

impl Wording {
    /// `turn` picks among lines and leads, so that they vary.
    pub fn of_trade(ruling: &Ruling, shop: &Shop, names: &Names<'_>, turn: usize) -> Self {
        let template = TRADE
            .iter()
            .find(|template| template.outcome == outcome(ruling))
            .unwrap_or(&TRADE[TRADE.len() - 1]);
        let item: Option<&Item> = ruling.item.map(|item| &shop.items[item]);
        let (quantity, total) =
            (ruling.trade.quantity.unwrap_or(1), ruling.trade.total.unwrap_or(0));
        let name = item.map_or("", |item| &item.name);
        let value = |slot: &str| match slot {
            "item" => name.into(),
            "goods" => goods(name, quantity),
            "quantity" => quantity.to_string(),
            "total" => total.to_string(),
            "price" => format!("{:.2}", total as f64 / quantity as f64).replace(".00", ""),
            "stock" => item.and_then(|item| item.stock).unwrap_or(0).to_string(),
            "purse" => ruling.trade.purse.to_string(),
            "currency" => shop.currency.clone(),
            _ => wares(ruling, shop),
        };
        let audit = Audit::of_trade(template.stance, ruling, shop);
        template.worded((&shop.lines, shop.voiced), names, turn, value, audit)
    }

    pub fn of_action(
        action: &Action,
        deed: &Deed,
        shop: &Shop,
        names: &Names<'_>,
        turn: usize,
    ) -> Self {
        let template = &ACTION[match action.outcome {
            Verdict::Done => 0,
            Verdict::Refused => 1,
            _ => 2,
        }];
        let argument = |slot: &str| {
            action.arguments.get(slot).map_or_else(|| slot.into(), ToString::to_string)
        };
        let missing = deed
            .arguments
            .iter()
            .map(|(name, _)| name)
            .filter(|name| !action.arguments.contains_key(*name));
        let missing =
            series(&missing.map(|name| name.replace('_', " ")).collect::<Vec<String>>(), "and");
        let value = |slot: &str| match slot {
            _ if action.arguments.contains_key(slot) => argument(slot),
            "does" => filled(&deed.does, argument),
            _ => missing.clone(),
        };
        template.worded(
            (&deed.lines, deed.voiced),
            names,
            turn,
            value,
            Audit::of_action(template.stance, shop),
        )
    }
}

impl Template {
    fn worded(
        &self,
        (lines, voiced): (&Lines, bool),
        names: &Names<'_>,
        turn: usize,
        value: impl Fn(&str) -> String,
        audit: Audit,
    ) -> Wording {
        let fill = |text: &str| {
            filled(text, |slot| match slot {
                "npc" => names.npc.into(),
                "player" => names.player.unwrap_or("stranger").into(),
                "Player" => names.player.unwrap_or("The visitor").into(),
                "Goods" => capitalised(&value("goods")),
                _ => value(slot),
            })
        };
        let authored = lines.get(self.outcome).map(|lines| lines[turn % lines.len()].as_str());
        let line = authored.unwrap_or(self.line);
        let speech: String = line.split('*').step_by(2).collect();
        let mut leads: Vec<String> = self
            .leads
            .iter()
            .filter(|_| voiced || authored.is_none())
            .map(|lead| fill(lead))
            .collect();
        let first = turn % leads.len().max(1);
        leads.rotate_left(first);
        Wording {
            direction: fill(self.direction),
            leads,
            line: capitalised(&crate::text::one_line(&fill(&speech))),
            cues: enclosed(line, '*', '*').into_iter().map(str::to_owned).collect(),
            audit,
        }
    }
}
