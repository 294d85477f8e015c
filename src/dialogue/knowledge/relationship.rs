//! How an NPC stands with a player.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Knowledge, acquaintance::is_name_fact};
use crate::{
    error::{Result, within},
    memory::Memories,
    model_set::Models,
    store::{Origin, Sharing, Value},
    text::{english::capitalised, one_line},
    understand::{Act, Deed, Reading},
};

const MAX_AFFINITY: i32 = 10;
/// No talk moves affinity further, so that flattery cannot buy a secret at once.
const MAX_STEP: i32 = 2;
/// Nobody should be thought the worse of for a line that was misread.
const SURELY_MEANT: f32 = 0.7;
const BONDS: [(i32, &str); 5] = [
    (7, "close friend"),
    (3, "friend"),
    (-2, "acquaintance"),
    (-6, "nuisance"),
    (i32::MIN, "enemy"),
];

/// How an NPC stands with a player.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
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

/// 1 for each kind clause, and -2 for each insult or threat.
pub fn warmth<'a>(readings: impl Iterator<Item = &'a Reading>) -> i32 {
    let clauses = readings
        .flat_map(|reading| &reading.clauses)
        .filter(|clause| clause.sureness >= SURELY_MEANT);
    let changes = clauses.map(|clause| match clause.act {
        Act::Kind => 1,
        Act::Insult => -2,
        _ => 0,
    });
    changes.sum::<i32>().clamp(-2 * MAX_STEP, MAX_STEP)
}

/// From the last change to affinity, and affinity itself.
fn feeling(change: i32, affinity: i32) -> &'static str {
    match (change, affinity) {
        (..=-2, _) | (_, ..=-7) => "angry",
        (_, ..=-2) => "wary",
        (2.., _) => "pleased",
        (_, 3..) => "warm",
        _ => "neutral",
    }
}

impl Knowledge {
    pub fn warm_by(&self, change: i32) -> Result<()> {
        self.memories.store.change_standing(&self.memories.owner, |standing| {
            (standing.affinity, standing.change) =
                ((standing.affinity + change).clamp(-MAX_AFFINITY, MAX_AFFINITY), change);
        })
    }

    pub fn set_affinity(&self, affinity: i64) -> Result<()> {
        within("affinity", affinity, (-MAX_AFFINITY).into()..=MAX_AFFINITY.into())?;
        self.memories.store.change_standing(&self.memories.owner, |standing| {
            (standing.affinity, standing.change) = (affinity as i32, 0)
        })
    }

    /// Counts an event that begins with the player and what they did.
    pub fn take_to_heart(&self, event: &str, models: &mut Models) -> Result<()> {
        let mut subjects = self.player.names().into_iter().chain(["the player", "the visitor"]);
        if !subjects
            .any(|name| event.to_lowercase().starts_with(&format!("{} ", name.to_lowercase())))
        {
            return Ok(());
        }
        match models.read(event)?.deed {
            Deed::Good => self.warm_by(MAX_STEP),
            Deed::Bad => self.warm_by(-2 * MAX_STEP),
            Deed::Plain => Ok(()),
        }
    }

    fn regard(&self) -> Result<Relationship> {
        let Memories { store, owner, .. } = &self.memories;
        let (standing, talks) = (store.standing(owner)?, store.talks(owner)?);
        let bond = BONDS
            .iter()
            .find(|(least, _)| standing.affinity >= *least)
            .map_or("", |(_, bond)| bond);
        let feeling = feeling(standing.change, standing.affinity);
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

    /// How the NPC feels, for the prompt; empty if it is calm. `warmth` is that of the talk in hand.
    pub fn manner(&self, warmth: i32) -> Result<String> {
        let Memories { store, owner, .. } = &self.memories;
        let (standing, people) = (store.standing(owner)?, self.people());
        let change = if warmth.abs() >= MAX_STEP { warmth } else { standing.change };
        let feeling =
            Some(feeling(change, standing.affinity + warmth)).filter(|own| *own != "neutral");
        let mood = store.mood(owner)?.or(match self.persona.state.get("mood") {
            Some(Value::Text(mood)) => Some(mood.clone()),
            _ => None,
        });
        let mood = mood.map(|mood| one_line(&mood)).filter(|mood| !mood.is_empty());
        let mood = mood.map(|mood| people.prompt("mood", &[("mood", &mood)]));
        Ok(Vec::from_iter(feeling.map(|own| people.prompt(own, &[])).into_iter().chain(mood))
            .join(" "))
    }

    /// How a greeting begins, so that the feeling shows.
    pub fn greeting_prefix(&self) -> Result<&'static str> {
        Ok(match self.regard()?.feeling.as_str() {
            "angry" => "You have some nerve",
            "wary" => "You again",
            "pleased" | "warm" => "Good to see you",
            _ => "",
        })
    }
}
