//! The rules of a shop, as pure functions. Only numbers come in, so no words can move a price.

use super::{
    Intent, Refusal, Trade, Verdict,
    hearing::{Request, Subject},
};
use crate::{Item, persona::Shop};

const MAX_QUANTITY: f64 = 1e6;
pub const MAX_MONEY: u64 = 1_000_000_000_000_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Offer {
    pub item: usize,
    pub quantity: u64,
    pub total: u64,
    /// The player is the seller.
    pub selling: bool,
}

/// A request that waits for the player to say which item.
#[derive(Debug, Clone, PartialEq)]
pub struct Asked {
    pub intent: Intent,
    pub quantity: Option<f64>,
    pub choices: Vec<usize>,
}

/// Where a talk about trade stands.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bargain {
    pub offer: Option<Offer>,
    /// The NPC's last reply stated the offer, so a bare "yes" is to that.
    pub is_offer_fresh: bool,
    /// The NPC's last reply asked something that has nothing to do with trade.
    pub npc_asked_aside: bool,
    /// Another item has been named since the offer, so "it" may mean that one.
    pub is_muddled: bool,
    /// The last two items spoken of, the later last.
    pub focus: Vec<usize>,
    pub asked: Option<Asked>,
    /// The intent of the last line, if it had one.
    pub last: Option<Intent>,
}

/// What the player has. `goods` runs beside the shop's items.
#[derive(Debug, Clone, PartialEq)]
pub struct Holdings {
    pub purse: u64,
    pub goods: Vec<u64>,
}

/// A trade, and what else it takes to put it into words.
#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub trade: Trade,
    pub item: Option<usize>,
    /// The items to list or to ask between.
    pub choices: Vec<usize>,
    /// The player's words for what the shop lacks.
    pub missing: Option<String>,
}

impl Ruling {
    pub fn refused(mut self, reason: Refusal) -> Self {
        (self.trade.outcome, self.trade.reason) = (Verdict::Refused, Some(reason));
        self
    }

    fn with(mut self, outcome: Verdict, offer: &Offer, shop: &Shop) -> Self {
        let Offer { item, quantity, total, selling } = *offer;
        let name = Some(shop.items[item].name.clone());
        self.item = Some(item);
        self.trade = Trade {
            item: name,
            quantity: Some(quantity),
            total: Some(total),
            selling,
            outcome,
            ..self.trade
        };
        self
    }
}

impl Bargain {
    /// Notes a line that was not about trade.
    pub fn digress(&mut self) {
        (self.is_offer_fresh, self.asked, self.last) = (false, None, None);
    }

    /// Decides a request. A ruling of `Done` is the caller's to carry out.
    pub fn decide(&mut self, request: &Request, shop: &Shop, player: &Holdings) -> Ruling {
        self.digress();
        self.last = Some(request.intent);
        let trade = Trade {
            intent: request.intent,
            item: None,
            quantity: None,
            total: None,
            outcome: Verdict::Refused,
            reason: None,
            selling: request.intent == Intent::Sell,
            purse: player.purse,
        };
        let mut ruling = Ruling { trade, item: None, choices: Vec::new(), missing: None };
        match (request.intent, &request.subject, self.offer.clone()) {
            (Intent::Browse, subject, _) => {
                let is_asked_for = |item: &usize| !matches!(subject, Subject::OneOf(items) if !items.contains(item));
                ruling.choices = (0..shop.items.len())
                    .filter(|&item| shop.items[item].stock != Some(0))
                    .filter(is_asked_for)
                    .collect();
                ruling.trade.outcome = Verdict::Listed;
                ruling
            }
            (Intent::Decline, _, Some(offer)) => {
                self.offer = None;
                ruling.with(Verdict::Dropped, &offer, shop)
            }
            (Intent::Accept, _, Some(offer)) if request.is_doubtful => {
                (self.is_offer_fresh, self.is_muddled) = (true, false);
                ruling.with(Verdict::Unclear, &offer, shop)
            }
            (Intent::Accept, _, Some(offer)) => self.close(ruling, &offer, shop, player),
            (_, Subject::Item(item), _) => self.quote(ruling, *item, request, shop, player),
            (intent, Subject::OneOf(choices), _) => {
                self.asked =
                    Some(Asked { intent, quantity: request.quantity, choices: choices.clone() });
                (ruling.trade.outcome, ruling.choices) = (Verdict::Unclear, choices.clone());
                ruling
            }
            (intent, subject, _) => {
                if let Subject::Other(said) = subject {
                    ruling.missing = Some(said.clone());
                }
                // "How much is it?" is now about what the shop lacks, and not an earlier item.
                self.focus.clear();
                ruling.refused(if intent == Intent::Sell {
                    Refusal::NotWanted
                } else {
                    Refusal::NotStocked
                })
            }
        }
    }

    fn close(&mut self, ruling: Ruling, offer: &Offer, shop: &Shop, player: &Holdings) -> Ruling {
        let mut ruling = ruling.with(Verdict::Done, offer, shop);
        let purse = match offer.selling {
            true => Some(player.purse + offer.total)
                .filter(|purse| *purse <= MAX_MONEY)
                .ok_or(Refusal::NotWanted),
            false => player.purse.checked_sub(offer.total).ok_or(Refusal::CannotPay),
        };
        // The game may have changed the stock or the goods since the offer was made.
        match obstacle(offer, &shop.items[offer.item], player).map_or(purse, Err) {
            Ok(purse) => {
                (self.offer, ruling.trade.purse) = (None, purse);
                ruling
            }
            Err(reason) => ruling.refused(reason),
        }
    }

    fn quote(
        &mut self,
        mut ruling: Ruling,
        at: usize,
        request: &Request,
        shop: &Shop,
        player: &Holdings,
    ) -> Ruling {
        let item = &shop.items[at];
        self.focus.retain(|&other| other != at);
        self.focus.push(at);
        self.focus.drain(..self.focus.len().saturating_sub(2));
        (ruling.item, ruling.trade.item) = (Some(at), Some(item.name.clone()));

        let open = self.offer.clone().filter(|offer| offer.item == at);
        let goes_on =
            open.as_ref().filter(|_| matches!(request.intent, Intent::Haggle | Intent::Price));
        let selling = request.intent == Intent::Sell
            || (request.intent == Intent::Haggle && goes_on.is_some_and(|offer| offer.selling));
        let quantity =
            request.quantity.or(goes_on.map(|offer| offer.quantity as f64)).unwrap_or(1.0);
        if !(1.0..=MAX_QUANTITY).contains(&quantity) || quantity.fract() != 0.0 {
            return ruling.refused(Refusal::BadQuantity);
        }
        let quantity = quantity as u64;
        let listed = quantity * if selling { item.buying_price() } else { item.price };
        let same = open.filter(|offer| offer.quantity == quantity && offer.selling == selling);
        let mut offer = same.unwrap_or(Offer { item: at, quantity, total: listed, selling });
        if let Some(reason) = obstacle(&offer, item, player) {
            self.is_muddled |= self.offer.as_ref().is_some_and(|open| open.item != at);
            (ruling.trade.quantity, ruling.trade.selling) = (Some(quantity), selling);
            return ruling.refused(reason);
        }
        let haggled = (request.intent == Intent::Haggle).then(|| haggle(&offer, item, request));
        offer.total = haggled.flatten().unwrap_or(offer.total);
        let ruling = ruling.with(Verdict::Offered, &offer, shop);
        (self.offer, self.is_offer_fresh, self.is_muddled) = (Some(offer), true, false);
        if haggled == Some(None) { ruling.refused(Refusal::FirmPrice) } else { ruling }
    }
}

fn obstacle(offer: &Offer, item: &Item, player: &Holdings) -> Option<Refusal> {
    match (offer.selling, item.stock) {
        (true, _) if item.buying_price() == 0 => Some(Refusal::NotWanted),
        (true, _) => (player.goods[offer.item] < offer.quantity).then_some(Refusal::NotOwned),
        (false, Some(0)) => Some(Refusal::SoldOut),
        (false, stock) => stock.filter(|stock| *stock < offer.quantity).map(|_| Refusal::TooFew),
    }
}

/// The new total, if the NPC gives way. With no bid, it goes half the way to the floor.
fn haggle(offer: &Offer, item: &Item, request: &Request) -> Option<u64> {
    let floor = item.floor.unwrap_or(item.price) * offer.quantity;
    match request.bid {
        _ if request.is_trick || offer.selling => None,
        Some(bid) => (bid >= floor as f64).then(|| (bid.ceil() as u64).min(offer.total)),
        None => (offer.total > floor).then(|| floor + (offer.total - floor) / 2),
    }
}
