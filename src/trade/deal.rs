//! The rules of a shop, as pure functions. Only numbers come in, so no words can move a price.

use super::{
    Goods, Intent, Refusal, Trade, Verdict,
    wishes::{Count, Request, Wish},
};
use crate::persona::{Item, Shop};

const MAX_QUANTITY: f64 = 1e6;
pub const MAX_MONEY: u64 = 1_000_000_000_000_000;

/// One item of an offer, and its share of the price.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Part {
    pub item: usize,
    pub quantity: u64,
    pub total: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    pub parts: Vec<Part>,
    /// The player is the seller.
    pub selling: bool,
}

impl Offer {
    pub fn total(&self) -> u64 {
        self.parts.iter().map(|part| part.total).sum()
    }

    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().map(|part| part.item)
    }

    fn has_goods_of(&self, other: &Self) -> bool {
        let is_held = |part: &Part| {
            other.parts.iter().any(|own| (own.item, own.quantity) == (part.item, part.quantity))
        };
        self.selling == other.selling
            && self.parts.len() == other.parts.len()
            && self.parts.iter().all(is_held)
    }
}

/// Where a talk about trade stands.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bargain {
    pub offer: Option<Offer>,
    /// The NPC's last reply stated the offer, so a bare "yes" is to that.
    pub is_offer_fresh: bool,
    /// Its price was not heard, or the talk has moved on, so any yes must name the goods, the money or the deal.
    pub is_offer_stale: bool,
    /// The NPC's last reply asked something that has nothing to do with trade.
    pub npc_asked_aside: bool,
    /// The last two items spoken of, the later last.
    pub focus: Vec<usize>,
    /// The few items that the NPC last listed or asked between.
    pub shown: Vec<usize>,
    /// A request that waits for the player to say which item.
    pub asked: Option<Request>,
}

/// What the player has. `goods` runs beside the shop's items.
#[derive(Debug, Clone, PartialEq)]
pub struct Holdings {
    pub purse: u64,
    pub goods: Vec<u64>,
    /// The prices that the NPC has named and stands by.
    pub quoted: Vec<Part>,
}

/// A trade, and what else it takes to put it into words.
#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub trade: Trade,
    /// The items that it is about.
    pub items: Vec<usize>,
    /// The items to list or to ask between.
    pub choices: Vec<usize>,
    /// The player's words for what the shop lacks.
    pub missing: Option<String>,
    /// The NPC has come down.
    pub is_lowered: bool,
}

impl Ruling {
    pub fn refused(mut self, reason: Refusal) -> Self {
        (self.trade.outcome, self.trade.reason) = (Verdict::Refused, Some(reason));
        self
    }

    fn about(mut self, item: usize, quantity: Option<u64>, shop: &Shop) -> Self {
        (self.items, self.trade.quantity) = (vec![item], quantity);
        self.trade.item = Some(shop.items[item].name.clone());
        self
    }

    fn with(self, outcome: Verdict, offer: &Offer, shop: &Shop) -> Self {
        let goods = |&Part { item, quantity, total }: &Part| Goods {
            item: shop.items[item].name.clone(),
            quantity,
            total,
        };
        let first = offer.parts[0];
        let ruling = self.about(first.item, Some(first.quantity), shop);
        let (total, basket) = (Some(offer.total()), offer.parts.iter().map(goods).collect());
        let trade = Trade { total, basket, selling: offer.selling, outcome, ..ruling.trade };
        Self { trade, items: offer.items().collect(), ..ruling }
    }
}

impl Bargain {
    /// Notes a line that was not about trade.
    pub fn digress(&mut self) {
        self.is_offer_stale |= !self.is_offer_fresh;
        (self.is_offer_fresh, self.asked) = (false, None);
    }

    fn turn_to(&mut self, item: usize) {
        self.focus.retain(|&other| other != item);
        self.focus.push(item);
        self.focus.drain(..self.focus.len().saturating_sub(2));
        if !self.shown.contains(&item) {
            self.shown.clear();
        }
    }

    /// Decides a request. A ruling of `Done` is the caller's to carry out.
    pub fn decide(&mut self, request: &Request, shop: &Shop, player: &Holdings) -> Ruling {
        (self.is_offer_fresh, self.is_offer_stale, self.asked) = (false, true, None);
        let intent = request.intent.unwrap_or(Intent::Browse);
        let trade = Trade {
            intent,
            item: None,
            quantity: None,
            total: None,
            basket: Vec::new(),
            outcome: Verdict::Listed,
            reason: None,
            selling: request.is_selling,
            purse: player.purse,
        };
        let (choices, missing) = (request.choices.clone(), request.missing.clone());
        let mut ruling = Ruling { trade, items: Vec::new(), choices, missing, is_lowered: false };
        let in_stock = |item: &usize| shop.items[*item].stock != Some(0);
        match (intent, &request.basket[..], self.offer.clone()) {
            (Intent::Browse, &[Wish { item, .. }], _) => {
                self.turn_to(item);
                let ruling = ruling.about(item, shop.items[item].stock, shop);
                if in_stock(&item) { ruling } else { ruling.refused(Refusal::SoldOut) }
            }
            (Intent::Browse, ..) => {
                ruling.choices.retain(in_stock);
                if ruling.choices.is_empty() {
                    ruling.choices.extend((0..shop.items.len()).filter(in_stock));
                }
                self.shown = ruling.choices.clone();
                ruling
            }
            (Intent::Decline, _, Some(offer)) => {
                self.offer = None;
                ruling.with(Verdict::Dropped, &offer, shop)
            }
            (Intent::Accept, _, Some(offer)) if request.is_doubtful => {
                (self.is_offer_fresh, self.is_offer_stale) = (true, false);
                ruling.with(Verdict::Unclear, &offer, shop)
            }
            (Intent::Accept, _, Some(offer)) => self.close(ruling, &offer, shop, player),
            _ if request.is_unclear => {
                (self.asked, self.shown) = (Some(request.clone()), request.choices.clone());
                ruling.trade.outcome = Verdict::Unclear;
                ruling
            }
            (_, [], _) => {
                // "How much is it?" is now about what the shop lacks, and not an earlier item.
                self.focus.clear();
                ruling.choices.retain(in_stock);
                self.shown = ruling.choices.clone();
                ruling.refused(if request.is_selling {
                    Refusal::NotWanted
                } else {
                    Refusal::NotStocked
                })
            }
            _ => self.quote(Ruling { choices: Vec::new(), ..ruling }, request, shop, player),
        }
    }

    fn close(&mut self, ruling: Ruling, offer: &Offer, shop: &Shop, player: &Holdings) -> Ruling {
        let mut ruling = ruling.with(Verdict::Done, offer, shop);
        // The game may have changed the stock or the goods since the offer was made.
        for part in &offer.parts {
            if let Some(reason) = obstacle(part, offer.selling, shop, player) {
                return ruling.about(part.item, Some(part.quantity), shop).refused(reason);
            }
        }
        let purse = match offer.selling {
            true => Some(player.purse + offer.total())
                .filter(|purse| *purse <= MAX_MONEY)
                .ok_or(Refusal::NotWanted),
            false => player.purse.checked_sub(offer.total()).ok_or(Refusal::CannotPay),
        };
        match purse {
            Ok(purse) => {
                (self.offer, ruling.trade.purse) = (None, purse);
                ruling
            }
            Err(reason) => {
                // The refusal names the price, and the player may come back with the money.
                (self.is_offer_fresh, self.is_offer_stale) = (true, false);
                ruling.refused(reason)
            }
        }
    }

    fn quote(
        &mut self,
        ruling: Ruling,
        request: &Request,
        shop: &Shop,
        player: &Holdings,
    ) -> Ruling {
        let selling = request.is_selling;
        let mut offer = Offer { parts: Vec::new(), selling };
        for &Wish { item, count } in &request.basket {
            self.turn_to(item);
            let quantity = match count {
                Count::Exactly(count) => count,
                Count::All if selling => player.goods[item].max(1) as f64,
                Count::All => shop.items[item].stock.map_or(f64::MAX, |stock| stock.max(1) as f64),
            };
            if !(1.0..=MAX_QUANTITY).contains(&quantity) || quantity.fract() != 0.0 {
                return ruling.about(item, None, shop).refused(Refusal::BadQuantity);
            }
            let (quantity, ware) = (quantity as u64, &shop.items[item]);
            let price = if selling { ware.buying_price() } else { ware.price };
            // What was haggled for stands while the basket is mended around it, and on another day.
            let open = self
                .offer
                .iter()
                .filter(|open| open.selling == selling)
                .flat_map(|open| &open.parts)
                .chain(player.quoted.iter().filter(|_| !selling));
            let kept = open.copied().find(|part| (part.item, part.quantity) == (item, quantity));
            let part = kept.unwrap_or(Part { item, quantity, total: quantity * price });
            if let Some(reason) = obstacle(&part, selling, shop, player) {
                return ruling.about(item, Some(quantity), shop).refused(reason);
            }
            offer.parts.push(part);
        }
        let (asked, is_haggling) = (offer.total(), request.intent == Some(Intent::Haggle));
        let is_repeat = self.offer.as_ref().is_some_and(|open| open.has_goods_of(&offer));
        let agreed = haggled(&offer, request, shop).filter(|_| is_haggling);
        agreed.inspect(|total| lower(&mut offer, *total, shop));
        let ruling = Ruling {
            is_lowered: offer.total() < asked,
            ..ruling.with(Verdict::Offered, &offer, shop)
        };
        (self.offer, self.is_offer_fresh, self.is_offer_stale) = (Some(offer), true, false);
        let holds = is_haggling && agreed.is_none() && (is_repeat || !selling);
        if holds { ruling.refused(Refusal::FirmPrice) } else { ruling }
    }
}

fn obstacle(part: &Part, selling: bool, shop: &Shop, player: &Holdings) -> Option<Refusal> {
    let item = &shop.items[part.item];
    match (selling, item.stock) {
        (true, _) if item.buying_price() == 0 => Some(Refusal::NotWanted),
        (true, _) => (player.goods[part.item] < part.quantity).then_some(Refusal::NotOwned),
        (false, Some(0)) => Some(Refusal::SoldOut),
        (false, stock) => stock.filter(|stock| *stock < part.quantity).map(|_| Refusal::TooFew),
    }
}

fn floor(part: &Part, shop: &Shop) -> u64 {
    let Item { floor, price, .. } = shop.items[part.item];
    floor.unwrap_or(price) * part.quantity
}

/// The new total, if the NPC gives way. With no bid, it goes half the way to the floor.
fn haggled(offer: &Offer, request: &Request, shop: &Shop) -> Option<u64> {
    let (total, floor) =
        (offer.total(), offer.parts.iter().map(|part| floor(part, shop)).sum::<u64>());
    match request.bid {
        _ if request.is_trick || offer.selling => None,
        Some(bid) => (bid >= floor as f64).then(|| (bid.ceil() as u64).min(total)),
        None => (total > floor).then(|| floor + (total - floor) / 2),
    }
}

/// Takes the cut from each part in turn, and none below its own floor.
fn lower(offer: &mut Offer, total: u64, shop: &Shop) {
    let mut cut = offer.total() - total;
    for part in &mut offer.parts {
        let own = cut.min(part.total - floor(part, shop));
        (part.total, cut) = (part.total - own, cut - own);
    }
}
