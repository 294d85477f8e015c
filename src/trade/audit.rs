//! Whether a sentence of the NPC's agrees with the ledger. In doubt it does not: a sentence
//! that is wrongly held back costs a little colour, and a wrong price costs the player's trust.

use super::{
    Refusal, Ruling, Sense,
    hearing::{Clause, Object, Reader, Term, Thing, Wares, plain_words},
};
use crate::{
    Item,
    persona::Shop,
    text::english::{NEGATIONS, is_grammar, listed, singular},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stance {
    Offers,
    /// Refuses a bid, and keeps the offer open.
    Holds,
    Agrees,
    Refuses,
    Drops,
    /// Asks or lists, which is always a written line.
    Asks,
    /// There is no verdict, so nothing may be promised.
    Chats,
}

/// Phrases that hand goods over.
const CLOSING: &str = "here you go|here you are|there you go|here is your|here are your|here it is|here they are|is yours|are yours|all yours|take it|take them|take this|\
    your purchase|doing business|is a deal|have a deal|sold|enjoy|you can have|wrap|thanks for|you bought|keep it|hand it";
/// Phrases that change a price or add to a deal.
const SWEETENING: &str = "free|discount|gift|on the house|throw in|no charge|half|extra|cheaper|less|lower|off|credit|owe|lend|loan|borrow|trade you|in exchange|refund|more than|\
    at least|plus|tax|also|as well|add|extras|such as|how about|would you like a|would you like some|in the morning|includes|including|comes with|bonus|guarantee|special|negotiate|per|a day|a week|a pound";
/// Phrases that say yes, now or later.
const YIELDING: &str = "yes|sure|ok|of course|certainly|very well|deal|i can|i could|i will|i would|i might|i may|we can|we could|let me|let us|but|however|unless|instead|\
    tomorrow|next week|later|soon|order|i do have|i have a|i have an|i have some|i have got|how about|try|happy to|glad to";
const REFUSING: &str = "sorry|afraid|sold out|out of|unfortunately|however|but|unless|first|if you pay|wait|later|tomorrow|rather|refuse|too late|find it|find them|elsewhere|used up";
const OTHER_MONEY: &str =
    "gold silver copper dollar credit penny pence shilling crown pound euro cap";
const HAVING: &str =
    "have got sell offer stock carry about try recommend suggest take give make forge get need buy";

pub struct Audit {
    stance: Stance,
    shop: Shop,
    /// The items that may be named.
    items: Vec<usize>,
    /// What must be said, as a sum or as a count.
    required: Option<f64>,
    total: Option<f64>,
    quantity: Option<f64>,
    selling: bool,
    is_short_of_stock: bool,
    missing: String,
    is_trade: bool,
}

impl Audit {
    pub fn of_action(stance: Stance, shop: &Shop) -> Self {
        Self {
            stance,
            shop: shop.clone(),
            items: Vec::new(),
            required: None,
            total: None,
            quantity: None,
            selling: false,
            is_short_of_stock: false,
            missing: String::new(),
            is_trade: false,
        }
    }

    pub fn of_small_talk(shop: &Shop) -> Self {
        Self::of_action(Stance::Chats, shop)
    }

    pub fn of_trade(stance: Stance, ruling: &Ruling, shop: &Shop) -> Self {
        let total =
            ruling.trade.total.map(|total| total as f64).filter(|_| stance != Stance::Drops);
        let is_short_of_stock = ruling.trade.reason == Some(Refusal::TooFew);
        let stock = ruling.item.and_then(|item| shop.items[item].stock);
        let quantity =
            if is_short_of_stock { stock } else { ruling.trade.quantity }.map(|count| count as f64);
        Self {
            items: ruling.item.into_iter().chain(ruling.choices.iter().copied()).collect(),
            required: if is_short_of_stock {
                quantity
            } else {
                total.filter(|_| matches!(stance, Stance::Offers | Stance::Holds))
            },
            total,
            quantity,
            selling: ruling.trade.selling,
            is_short_of_stock,
            missing: ruling.missing.clone().unwrap_or_default(),
            is_trade: true,
            ..Self::of_action(stance, shop)
        }
    }

    /// Words that would turn the reply around, and so are never drawn.
    pub fn suppressed(&self) -> &'static str {
        match self.stance {
            Stance::Refuses | Stance::Holds | Stance::Drops => {
                "and but But however However unless instead Yes Sure"
            }
            Stance::Offers | Stance::Agrees => {
                "but But however However sorry Sorry cannot Unfortunately afraid free"
            }
            Stance::Asks | Stance::Chats => "",
        }
    }

    pub fn stance(&self) -> Stance {
        self.stance
    }

    fn read(&self, text: &str) -> (String, Vec<Clause>) {
        let (wares, words) = (Wares::new(&self.shop.items), plain_words(text, |_| true));
        let reader =
            Reader { wares: &wares, currency: &self.shop.currency, npc: "", choosing: false };
        (format!(" {} ", words.join(" ")), reader.clauses(&words))
    }

    /// Whether `line` brings up goods or money, so that a reply to it must be checked whole.
    pub fn is_in_play(&self, line: &str) -> bool {
        let is_telling = |term: &Term| match term {
            Term::Word(word) => listed("buy sell price cost pay free stock shop trade gift", word),
            Term::Ware { .. } | Term::Sum(_) => true,
            Term::Number(_) => false,
        };
        self.read(line).1.iter().flat_map(|clause| &clause.terms).any(is_telling)
    }

    /// `lead` is the engine's own part of `sentence`, and `sums` are those that memories hold.
    pub fn passes(&self, sentence: &str, lead: &str, sums: &[f64]) -> bool {
        let (_, clauses) = self.read(sentence);
        let (own, _) = self.read(sentence.strip_prefix(lead).unwrap_or(sentence));
        let says =
            |phrases: &str| phrases.split('|').any(|phrase| own.contains(&format!(" {phrase} ")));
        let denies = own.split(' ').any(|word| listed(NEGATIONS, word));
        let is_currency = |phrase: &str| singular(&self.shop.currency) == phrase;
        let sweetens = self.is_trade
            && SWEETENING.split('|').any(|phrase| says(phrase) && !is_currency(phrase));
        let turns = match self.stance {
            Stance::Offers => denies || says(REFUSING) || says(CLOSING),
            Stance::Holds => says("for sale") || says(YIELDING) || says(CLOSING),
            Stance::Agrees if self.selling && says("here is|here are|here you|enjoy|is yours") => {
                true
            }
            Stance::Agrees => {
                denies
                    || says(REFUSING)
                    || (self.is_trade
                        && says(
                            "will cost|will be|would be|that is|you owe|pay me|would you like|do you want",
                        ))
            }
            Stance::Refuses => {
                says(YIELDING)
                    || (says(CLOSING) && !says("sold"))
                    || (lead.is_empty() && !denies && says("i have|we have|i sell"))
            }
            Stance::Drops => says(CLOSING) || says("but|i can|i will|how about"),
            Stance::Asks => false,
            Stance::Chats => says(
                "here you go|here is your|here are your|is yours|for free|on the house|no charge|discount|you can have|your purchase|is free|throw in|i will give you|i can give you|have a deal|is a deal",
            ),
        };
        let is_ours = |word: &str| {
            self.shop
                .items
                .iter()
                .flat_map(Item::names)
                .chain([self.shop.currency.as_str(), &self.missing])
                .any(|name| name.to_lowercase().contains(word))
        };
        let pays_otherwise = self.is_trade
            && own
                .split(' ')
                .map(singular)
                .any(|word| listed(OTHER_MONEY, &word) && !is_ours(&word));
        !sweetens
            && !pays_otherwise
            && !turns
            && clauses.iter().all(|clause| self.has_sound_terms(clause, sums))
    }

    /// Whether the first sentence says what the player must hear.
    pub fn is_complete(&self, sentence: &str) -> bool {
        let (_, clauses) = self.read(sentence);
        let terms = || clauses.iter().flat_map(|clause| &clause.terms);
        let states = |wanted: f64| {
            terms()
                .any(|term| matches!(term, Term::Sum(said) | Term::Number(said) if *said == wanted))
        };
        self.required.is_none_or(states)
    }

    fn has_sound_terms(&self, clause: &Clause, sums: &[f64]) -> bool {
        let word = |at: usize| clause.terms.get(at).map_or("", Term::word);
        let has = |list: &str| clause.terms.iter().any(|term| listed(list, term.word()));
        let is_each = has("each apiece");
        let price = self
            .total
            .map(|total| if is_each { total / self.quantity.unwrap_or(1.0) } else { total });
        let is_own_stock = listed("i we", word(0)) && has("have got sell stock carry offer");
        clause.terms.iter().enumerate().all(|(at, term)| match (term, self.is_trade) {
            (Term::Sum(sum), true) => price == Some(*sum) && !(self.selling && has("cost costs")),
            (Term::Number(count), true)
                if word(at + 1) == "W" || self.is_short_of_stock || is_own_stock =>
            {
                self.quantity == Some(*count)
                    && (!is_own_stock || self.is_short_of_stock || has("sell offer"))
            }
            (Term::Number(number), true) => {
                price == Some(*number)
                    && (word(at + 1).is_empty() || listed("for each apiece and", word(at + 1)))
            }
            (Term::Ware { items, said, .. }, true) => {
                items.iter().any(|item| self.items.contains(item))
                    || (items.is_empty() && self.is_missing(said))
            }
            (Term::Word(noun), true) => {
                // "Enjoy your oysters and scotch."
                let is_added = at > 1
                    && word(at - 2) == "W"
                    && listed("and with", word(at - 1))
                    && !is_grammar(noun)
                    && word(at + 1).is_empty();
                let names_goods =
                    is_added || Sense::is_common_ware(noun) || self.offers_unknown(clause, at);

                !names_goods
                    || self.is_missing(noun)
                    || self.shop.currency.to_lowercase().contains(noun.as_str())
            }
            (Term::Sum(sum), false) => sums.contains(sum) && !has("W"),
            (Term::Number(_), false) => !(has("cost costs price") || word(at + 1) == "W"),
            (Term::Ware { items, .. }, false) => {
                let is_stocked = items.iter().any(|item| self.shop.items[*item].stock != Some(0));
                !is_own_stock || is_stocked != has(NEGATIONS)
            }
            (Term::Word(noun), false) => {
                !(is_own_stock
                    && has("sell stock offer sale")
                    && !has(NEGATIONS)
                    && Sense::is_common_ware(noun))
            }
        })
    }

    fn is_missing(&self, said: &str) -> bool {
        said.split(' ')
            .any(|word| self.missing.split(' ').any(|own| singular(own) == singular(word)))
    }

    /// "I have halberds", where the shop has none.
    fn offers_unknown(&self, clause: &Clause, at: usize) -> bool {
        listed(HAVING, clause.terms[at].word())
            && matches!(&Object::read(&clause.terms[at + 1..]).thing, Thing::Unknown(phrase)
                if !self.is_missing(phrase) && !phrase.split(' ').any(|word| Sense::is_never_sold(word) || listed("enough care good", word) || self.shop.currency.contains(word)))
    }
}
