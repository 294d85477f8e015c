//! A line cut into clauses, in which goods, numbers and sums of money are single terms.

use super::wares::{MEASURES, Wares, is_describing};
use crate::text::{
    english::{is_word, listed, singular},
    leading_number,
};

pub const MONEY: &str =
    "gold coin silver copper credit cred dollar buck crown penny pence shilling cap piece gp money";
/// Words that change nothing of what is asked.
const FILLERS: &str = "please just well hey hi hello um uh hmm hm er oh ah ugh eh really actually also kindly simply \
    sir madam ma'am maam friend mate pal partner pardner buddy dude bro lol then now today still even very quite rather \
    fain verily perchance perhaps pray honestly definitely certainly totally gladly happily exactly so barkeep bartender shopkeeper merchant";

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Word(String),
    /// The items that the words could mean; none for a near miss.
    Ware {
        items: Vec<usize>,
        said: String,
        is_plural: bool,
    },
    Number(f64),
    Sum(f64),
}

#[derive(Debug, Default)]
pub struct Clause {
    pub terms: Vec<Term>,
    /// The terms as text, with `W`, `N` and `S` for wares, numbers and sums.
    pub shape: String,
    pub is_question: bool,
}

impl Term {
    pub fn word(&self) -> &str {
        match self {
            Self::Word(word) => word,
            Self::Ware { .. } => "W",
            Self::Number(_) => "N",
            Self::Sum(_) => "S",
        }
    }
}

impl Clause {
    /// The terms from a byte of `shape` on.
    pub fn from(&self, byte: usize) -> &[Term] {
        let rest = self.shape[byte..].split_whitespace().count();
        &self.terms[self.terms.len() - rest..]
    }
}

pub struct Reader<'a> {
    pub wares: &'a Wares,
    pub currency: &'a str,
    /// The NPC's name, which is only a form of address.
    pub npc: &'a str,
    pub choosing: bool,
}

impl Reader<'_> {
    pub fn is_money(&self, word: &str) -> bool {
        let word = singular(word);
        listed(MONEY, &word)
            || self.currency.split(' ').any(|own| singular(&own.to_lowercase()) == word)
    }

    /// The number or sum that `words` begin with, and its length.
    fn amount(&self, words: &[String]) -> Option<(Term, usize)> {
        let is_one_coin = words[0] == "a" && words.get(1).is_some_and(|next| self.is_money(next));
        let (value, len) = leading_number(words).or(is_one_coin.then_some((1.0, 1)))?;
        let coins = words[len..].iter().take_while(|word| self.is_money(word)).count();
        // "Two gold rings" and "three pieces of cheese" are no sums.
        let goes_on = words.get(len + coins).is_some_and(|next| {
            self.wares.has_word(next)
                || (is_describing(next) && !listed("final tops max less cheaper", next))
                || (next == "of" && listed(MEASURES, &singular(&words[len + coins - 1])))
        });
        match coins > 0 && !goes_on {
            true => Some((Term::Sum(value), len + coins)),
            false => (!is_one_coin).then_some((Term::Number(value), len)),
        }
    }

    pub fn terms(&self, words: &[String]) -> Vec<Term> {
        let (mut terms, mut at): (Vec<Term>, usize) = (Vec::new(), 0);
        while let Some(word) = words.get(at) {
            let free = terms.iter().rev().take_while(|term| matches!(term, Term::Word(_))).count();
            let is_pronoun = word == "one"
                && terms.last().is_some_and(|last| {
                    listed("the that this other which each no", last.word())
                        || (is_describing(last.word()) && matches!(last, Term::Word(_)))
                });
            let amount = self.amount(&words[at..]).filter(|_| !is_pronoun);
            let found = self.wares.find(words, at, free, self.choosing);
            let (term, len) = match (found, amount) {
                (Some(found), _) => {
                    terms.truncate(terms.len() - found.before);
                    let said = words[at - found.before..at + found.len].join(" ");
                    (Term::Ware { items: found.items, said, is_plural: found.is_plural }, found.len)
                }
                (None, Some(amount)) => amount,
                (None, None) => (Term::Word(word.clone()), 1),
            };
            terms.push(term);
            at += len;
        }
        terms
    }

    pub fn clauses(&self, words: &[String]) -> Vec<Clause> {
        let is_filler = |word: &str| {
            (listed(FILLERS, word) || listed(self.npc, word)) && !self.wares.has_word(word)
        };
        let kept = words.iter().enumerate().filter(|&(at, word)| {
            let after = |before: &str| at > 0 && words[at - 1] == before;
            !is_filler(word)
                || (listed("certainly definitely gladly", word)
                    && !words.get(at + 1).is_some_and(|next| is_word(next)))
                || (after("not") && listed("now today really", word))
                || (word == "well" && after("very"))
                || (word == "very" && words.get(at + 1).is_some_and(|next| next == "well"))
        });
        let terms = self.terms(&kept.map(|(_, word)| word.clone()).collect::<Vec<String>>());
        let mut clauses = vec![Clause::default()];
        for (at, term) in terms.iter().enumerate() {
            let word = |ahead: usize| terms.get(at + ahead).map_or("", Term::word);
            let before = at.checked_sub(1).map_or("", |before| terms[before].word());
            // Players leave out commas: "ok i will take it", "no thanks how much is the axe".
            let opens = (listed("i how here", word(0))
                && listed("ok yes no sure fine thanks deal great good W and wait", before)
                && !word(1).is_empty()
                && (word(0) != "here" || word(1) == "is"))
                || (word(0) == "not" && before == "W");
            let is_break = !is_word(word(0)) || listed("but because", word(0));
            if (is_break && word(0) != "%") || opens {
                let is_question = word(0) == "?";
                clauses.last_mut().into_iter().for_each(|clause| clause.is_question |= is_question);
                if clauses.last().is_some_and(|clause| !clause.terms.is_empty()) {
                    clauses.push(Clause::default());
                }
            }
            if let Some(clause) = clauses.last_mut().filter(|_| !is_break || word(0) == "%") {
                clause.shape += if clause.terms.is_empty() { "" } else { " " };
                clause.shape += term.word();
                clause.terms.push(term.clone());
            }
        }
        clauses.retain(|clause| !clause.terms.is_empty());
        clauses
    }
}
