//! Whether a sentence of the NPC's agrees with the ledger. In doubt it does not: a sentence
//! that is wrongly held back costs a little colour, and a wrong price costs the player's trust.

use super::{Refusal, Ruling, wares::Wares};
use crate::{
    error::Result,
    model_set::Models,
    persona::{Item, Shop},
    text::{
        Language, Spaced,
        english::{NEGATIONS, is_grammar, listed, singular, words},
    },
    understand::{Act, Clause, Reading, Role, Word},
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
/// Words that refuse with no negation.
const LACKING: &str = "out gone short";
const OTHER_MONEY: &str =
    "gold silver copper dollar credit penny pence shilling crown pound euro cap";
/// Phrases of small talk that only a verdict may hold.
const PROMISING: &str = "here you go|here is your|here are your|is yours|for free|on the house|no charge|discount|you can have|your purchase|is free|throw in|\
    i will give you|i can give you|have a deal|is a deal";

#[derive(Clone)]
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
    missing: String,
    is_trade: bool,
    /// The words of the NPC's description and examples, in lower case. A pet name is no goods.
    pub own_words: Vec<String>,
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
            missing: String::new(),
            is_trade: false,
            own_words: Vec::new(),
        }
    }

    pub fn of_small_talk(shop: &Shop) -> Self {
        Self::of_action(Stance::Chats, shop)
    }

    pub fn of_trade(stance: Stance, ruling: &Ruling, shop: &Shop) -> Self {
        let total =
            ruling.trade.total.map(|total| total as f64).filter(|_| stance != Stance::Drops);
        let is_short_of_stock = ruling.trade.reason == Some(Refusal::TooFew);
        let stock = ruling.items.first().and_then(|&item| shop.items[item].stock);
        let quantity =
            if is_short_of_stock { stock } else { ruling.trade.quantity }.map(|count| count as f64);
        Self {
            items: [&ruling.items[..], &ruling.choices].concat(),
            required: if is_short_of_stock {
                quantity
            } else {
                total.filter(|_| matches!(stance, Stance::Offers | Stance::Holds))
            },
            total,
            quantity,
            selling: ruling.trade.selling,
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

    pub fn is_trade(&self) -> bool {
        self.is_trade
    }

    pub fn stance(&self) -> Stance {
        self.stance
    }

    /// Whether a line brings up goods, money or a favour, so that a reply to it must be checked whole.
    pub fn is_in_play(&self, reading: &Reading) -> bool {
        let said = Vec::from_iter(reading.words().map(|word| word.text.to_lowercase()));
        reading.has(|act| act.is_trade() || matches!(act, Act::Request | Act::Give))
            || said.contains(&self.shop.currency.to_lowercase())
            || !Wares::new(&self.shop).scan(&said).is_empty()
    }

    /// `prefix` is the engine's own part of `sentence`, and `sums` are those that memories hold.
    /// The sentence that `states` the verdict may name its goods and its sum in any way.
    pub fn passes(
        &self,
        sentence: &str,
        (prefix, states): (&str, bool),
        sums: &[f64],
        models: &mut Models,
    ) -> Result<bool> {
        let own = words(&sentence.strip_prefix(prefix).unwrap_or(sentence).to_lowercase());
        if !self.has_sound_phrases(&own, states)
            || !self.has_sound_terms(&words(&sentence.to_lowercase()), sums)
        {
            return Ok(false);
        }
        // The line reader also knows a promise of goods in any wording, and goods that the shop lacks.
        let (reading, wares) = (models.read(sentence)?, Wares::new(&self.shop));
        let may_hand_over = self.stance == Stance::Agrees || states;
        let hands_over = reading.has(|act| matches!(act, Act::Give | Act::Add));
        let is_strange = |(role, span): (Role, &[Word])| {
            let is_goods = role == Role::Item || (self.is_trade && role == Role::Thing);
            is_goods
                && !Word::lowered(span).iter().any(|word| {
                    wares.has_word(word) || self.is_ours(word) || self.own_words.contains(word)
                })
        };
        let is_of_goods = |act: Act| self.is_trade || act == Act::Sell;
        let mut clauses = reading.clauses.iter().filter(|clause| is_of_goods(clause.act));
        let is_paid = self.is_trade && self.stance == Stance::Agrees && !self.selling;
        let pays_back = is_paid && reading.clauses.iter().any(pays);
        Ok((may_hand_over || !hands_over)
            && !pays_back
            && !clauses.any(|clause| clause.spans().any(is_strange)))
    }

    /// Whether the shop or the player has used `word`.
    fn is_ours(&self, word: &str) -> bool {
        let names = self.shop.items.iter().flat_map(Item::names);
        names
            .chain([self.shop.currency.as_str(), &self.missing])
            .map(str::to_lowercase)
            .any(|name| name.contains(word) || name.contains(&singular(word)))
    }

    fn has_sound_phrases(&self, own: &[String], states: bool) -> bool {
        let spaced = Spaced::of_words(own);
        let says = |phrases: &str| spaced.has_any(phrases);
        let denies = own.iter().any(|word| listed(NEGATIONS, word));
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
                    || (!states && !denies && says("i have|we have|i sell"))
            }
            Stance::Drops => says(CLOSING) || says("but|i can|i will|how about"),
            Stance::Asks => false,
            Stance::Chats => says(PROMISING),
        };
        let pays_otherwise = self.is_trade
            && own.iter().any(|word| listed(OTHER_MONEY, &singular(word)) && !self.is_ours(word));
        !sweetens && !pays_otherwise && !turns
    }

    /// Whether the first sentence says what the player must hear.
    pub fn is_complete(&self, sentence: &str) -> bool {
        let said = words(&sentence.to_lowercase());
        match self.required {
            Some(wanted) => numbers(&said).any(|(_, number)| number == wanted),
            None if self.stance == Stance::Refuses => {
                said.iter().any(|word| listed(NEGATIONS, word) || listed(LACKING, word))
            }
            None => true,
        }
    }

    /// Whether each number and each of the shop's items is one that may be named.
    fn has_sound_terms(&self, said: &[String], sums: &[f64]) -> bool {
        let word = |at: usize| said.get(at).map_or("", String::as_str);
        let has = |list: &str| said.iter().any(|word| listed(list, word));
        let named = Wares::new(&self.shop).scan(said);
        let price = self
            .total
            .map(|total| total / self.quantity.filter(|_| has("each apiece")).unwrap_or(1.0));
        let is_sound_number = |(end, number): (usize, f64)| {
            let (currency, unit) = (self.shop.currency.to_lowercase(), singular(word(end)));
            let is_sum =
                (currency.starts_with(&unit) || singular(&currency) == unit) && end < said.len();
            let is_count = named.iter().any(|(place, _)| place.start == end);
            match self.is_trade {
                true if is_count => self.quantity == Some(number),
                true if is_sum => price == Some(number) && !(self.selling && has("cost costs")),
                true => {
                    number == 1.0
                        || (self.required == Some(number) || price == Some(number))
                            && (word(end).is_empty()
                                || is_grammar(word(end))
                                || word(end) == "left")
                }
                false if is_sum => sums.contains(&number) && named.is_empty(),
                false => !(is_count || has("cost costs price")),
            }
        };
        let is_own_stock = listed("i we", word(0)) && has("have got sell stock carry offer");
        let is_sound_item =
            |(place, items): &(std::ops::Range<usize>, Vec<usize>)| match self.is_trade {
                // "Enjoy your oysters and scotch."
                true if listed("and with", word(place.end)) && place.end + 2 == said.len() => false,
                true => {
                    items.iter().any(|item| self.items.contains(item))
                        || self.missing.contains(&singular(word(place.start)))
                }
                false => {
                    !is_own_stock
                        || items.iter().any(|item| self.shop.items[*item].stock != Some(0))
                            != has(NEGATIONS)
                }
            };
        numbers(said).all(is_sound_number) && named.iter().all(is_sound_item)
    }
}

/// "Here's 10 silver for the eel" is what a buyer says: a yes that leads with a sum.
fn pays(clause: &Clause) -> bool {
    let roles = clause.words.iter().map(|word| word.role);
    let mut roles = roles.skip_while(|role| !matches!(role, Role::Sum | Role::Item));
    // A count that was read as a sum has its item straight after it.
    clause.act == Act::Yes
        && roles.next() == Some(Role::Sum)
        && roles.find(|role| *role != Role::Sum) != Some(Role::Item)
}

/// Each number among lower-case words, after the place of the word that follows it.
fn numbers(said: &[String]) -> impl Iterator<Item = (usize, f64)> {
    let is_number = |word: &String| {
        !Language::En.phrases().amounts.contains_key(word) && Language::En.number(&[word]).is_some()
    };
    let runs = said.chunk_by(move |a, b| is_number(a) && is_number(b));
    let ends = runs.scan(0, |end, run| {
        *end += run.len();
        Some((*end, run))
    });
    ends.filter(move |(_, run)| is_number(&run[0]))
        .filter_map(|(end, run)| Some((end, Language::En.number(run)?)))
}
