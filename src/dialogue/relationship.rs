//! How an NPC stands with a player.

use serde::Serialize;

use super::{Mind, acquaintance::is_name_fact};
use crate::{
    Origin, Result, Sharing,
    config::within,
    memory::Memories,
    text::{
        english::{NEGATIONS, capitalised, listed, stem, words},
        sentences,
    },
};

const MAX_AFFINITY: i32 = 10;
/// No talk moves affinity further, so that flattery cannot buy a secret at once.
const MAX_STEP: i32 = 2;
/// Stems of what is said to the NPC, and of what the player is seen to do.
const KIND: &str = "thank appreci grate sorri apolog kind wonder admir best brilliant love trust bless condol congratul";
const UNKIND: &str = "idiot fool stupid ugli liar hate kill cheat useless worthless hag scum moron coward disgust stink pathet thief punch stab";
const GOOD_DEEDS: &str = "save rescu help protect defend heal gave return repaid donat mend";
const BAD_DEEDS: &str = "stole steal rob attack murder cheat lie threaten insult smash broke burn betray kick punch stab";
const BONDS: [(i32, &str); 5] = [
    (7, "close friend"),
    (3, "friend"),
    (-2, "acquaintance"),
    (-6, "nuisance"),
    (i32::MIN, "enemy"),
];

/// How an NPC stands with a player.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Relationship {
    /// From -10 to 10. Kind words, deals and good deeds raise it.
    pub affinity: i32,
    /// `stranger`, `acquaintance`, `friend`, `close friend`, `nuisance` or `enemy`.
    pub bond: String,
    /// After what last happened: `pleased`, `warm`, `neutral`, `wary` or `angry`.
    pub feeling: String,
    /// Talks so far.
    pub talks: u32,
    /// A few sentences: the bond, and what matters most about the player.
    pub summary: String,
}

/// 1 for each kind sentence, and -2 for each unkind one that is aimed at the listener.
pub fn warmth<'a>(lines: impl Iterator<Item = &'a str>) -> i32 {
    let of = |sentence: &str| {
        let words = words(sentence);
        let has = |list: &str| words.iter().any(|word| listed(list, &stem(word)));
        let is_aimed = (has("you your") && !has("can could would will did")) || words.len() <= 3;
        match (has(UNKIND), has(KIND), has(NEGATIONS)) {
            _ if !(is_aimed
                || has("thank")
                || has("you") && has("kill punch stab") && has("i")) =>
            {
                0
            }
            (true, _, false) => -2,
            (false, true, false) => 1,
            _ => 0,
        }
    };
    lines.flat_map(sentences).map(of).sum::<i32>().clamp(-2 * MAX_STEP, MAX_STEP)
}

impl Mind {
    pub(super) fn warm_by(&self, change: i32) -> Result<()> {
        self.memories.store.change_standing(&self.memories.owner, |standing| {
            (standing.affinity, standing.change) =
                ((standing.affinity + change).clamp(-MAX_AFFINITY, MAX_AFFINITY), change);
        })
    }

    pub(super) fn set_affinity(&self, affinity: i64) -> Result<()> {
        within("affinity", affinity, (-MAX_AFFINITY).into()..=MAX_AFFINITY.into())?;
        self.memories.store.change_standing(&self.memories.owner, |standing| {
            (standing.affinity, standing.change) = (affinity as i32, 0)
        })
    }

    /// Counts an event that begins with the player and what they did.
    pub(super) fn take_to_heart(&self, event: &str) -> Result<()> {
        let event = event.to_lowercase();
        let mut subjects = self.player.names().into_iter().chain(["the player", "the visitor"]);
        let deed = subjects
            .find_map(|name| event.strip_prefix(&format!("{} ", name.to_lowercase())))
            .map(words)
            .unwrap_or_default();
        match deed.iter().map(|word| stem(word)).find(|word| !listed("has have just is", word)) {
            Some(verb) if listed(GOOD_DEEDS, &verb) => self.warm_by(MAX_STEP),
            Some(verb) if listed(BAD_DEEDS, &verb) => self.warm_by(-2 * MAX_STEP),
            _ => Ok(()),
        }
    }

    fn regard(&self) -> Result<Relationship> {
        let Memories { store, owner, .. } = &self.memories;
        let (standing, talks) = (store.standing(owner)?, store.talks(owner)?);
        let bond = BONDS
            .iter()
            .find(|(least, _)| standing.affinity >= *least)
            .map_or("", |(_, bond)| bond);
        let feeling = match (standing.change, standing.affinity) {
            (..=-2, _) | (_, ..=-7) => "angry",
            (_, ..=-2) => "wary",
            (2.., _) => "pleased",
            (_, 3..) => "warm",
            _ => "neutral",
        };
        let bond = if talks == 0 && standing.affinity == 0 { "stranger" } else { bond };
        Ok(Relationship {
            affinity: standing.affinity,
            bond: bond.into(),
            feeling: feeling.into(),
            talks,
            summary: String::new(),
        })
    }

    pub fn relationship(&self) -> Result<Relationship> {
        let (regard, player) = (self.regard()?, capitalised(self.player.subject()));
        let mut memories = self.memories.list()?;
        memories.retain(|memory| {
            memory.sharing == Sharing::Private
                && memory.text.starts_with(&player)
                && !is_name_fact(memory)
        });
        memories.sort_by_key(|memory| {
            std::cmp::Reverse((memory.origin == Origin::Insight, memory.rating, memory.id))
        });
        let article = if regard.bond.starts_with(['a', 'e']) { "an" } else { "a" };
        let opening = format!("{player} is {article} {} to {}.", regard.bond, self.persona.name);
        Ok(Relationship {
            summary: memories
                .iter()
                .take(3)
                .fold(opening, |summary, memory| summary + " " + &memory.text),
            ..regard
        })
    }

    /// For the prompt: a sentence with a space before it, or nothing where there is no feeling.
    pub(super) fn attitude(&self) -> Result<String> {
        let manner = match self.regard()?.feeling.as_str() {
            "angry" => "is angry with",
            "wary" => "dislikes and distrusts",
            "pleased" => "is pleased with",
            "warm" => "is fond of",
            _ => return Ok(String::new()),
        };
        Ok(format!(" {} {manner} {}.", self.persona.name, self.player.subject()))
    }

    /// How a greeting begins, so that the feeling shows.
    pub(super) fn greeting_lead(&self) -> Result<&'static str> {
        Ok(match self.regard()?.feeling.as_str() {
            "angry" => "You have some nerve",
            "wary" => "You again",
            "pleased" | "warm" => "Good to see you",
            _ => "",
        })
    }
}
