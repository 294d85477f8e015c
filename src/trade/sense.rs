//! What the embedder knows about words that no rule covers.

use crate::{
    Item, Result,
    model::Embedder,
    text::english::{listed, singular},
};

/// Things that shops sell, and things that people ask for which no shop does. A new noun is
/// taken for the kind whose members it is nearest.
const WARES: &str = "sword bow shield spear helmet armor boot cloak glove hat shirt ring necklace gem potion herb poison \
    bandage scroll wand book map candle lamp rope chain nail key lock pot bucket bag tent blanket saddle horse wagon boat \
    bread cheese meat fish apple soup cake egg milk beer wine tea coffee water salt spice tobacco soap oil wood iron \
    leather cloth shovel pickaxe saw needle flute toy ball pistol rifle bullet grenade battery engine radio computer \
    fuel medicine ticket bed bath mirror compass crystal trap chair";
const OTHERS: &str = "help advice information info news rumor gossip answer question idea opinion thought story tale joke \
    song word name direction way road place home town city time minute moment second day night rest sleep break chance \
    favor hand work job quest task errand mission lesson training problem trouble reason proof truth lie excuse promise \
    plan clue lead tip hint sign secret message explanation apology revenge justice peace quiet luck hope faith love \
    respect courage patience experience skill power freedom life death feeling regret family child children kid son \
    daughter wife husband father mother sister brother friend enemy people man woman person guide apprentice customer \
    company guard mayor king priest healer doctor thief bandit monster wolf inn tavern temple shop business money gold \
    coin change refund look talk chat hug kiss smile fight point thing rule attention permission passage shelter \
    safety protection details suggestion recommendation weather trust honor mercy hobby dream fear partner ride";
const NEIGHBOURS: usize = 3;

pub struct Sense<'a>(pub &'a mut Embedder);

impl Sense<'_> {
    /// Embeds the fixed words now, so that no turn waits for them.
    pub fn warm_up(&mut self, items: &[Item]) -> Result<()> {
        let fixed =
            WARES.split(' ').chain(OTHERS.split(' ')).chain(items.iter().flat_map(Item::names));
        self.0.keep(&fixed.collect::<Vec<&str>>())
    }

    #[cfg(feature = "cli")]
    pub fn common_wares() -> impl Iterator<Item = &'static str> {
        WARES.split(' ')
    }

    pub fn is_common_ware(noun: &str) -> bool {
        listed(WARES, &singular(noun))
    }

    /// A word in the embedder's vocabulary is meant as typed: "danger" is no slip for "dagger".
    pub fn is_word(&self, word: &str) -> bool {
        self.0.knows_word(word)
    }

    pub fn is_never_sold(noun: &str) -> bool {
        listed(OTHERS, noun) || listed(OTHERS, &singular(noun))
    }

    /// Whether `noun` is the kind of thing that some shop would sell.
    pub fn is_ware(&mut self, noun: &str) -> Result<bool> {
        if Self::is_never_sold(noun) || Self::is_common_ware(noun) {
            return Ok(!Self::is_never_sold(noun));
        }
        let mut nearness = |list: &str| -> Result<f32> {
            let mut cosines = self.0.cosines(noun, &list.split(' ').collect::<Vec<&str>>())?;
            cosines.sort_by(|a, b| b.total_cmp(a));
            Ok(cosines[..NEIGHBOURS].iter().sum())
        };
        Ok(nearness(WARES)? > nearness(OTHERS)?)
    }

    /// The item with a name at least `threshold` similar to `phrase`.
    pub fn closest(
        &mut self,
        phrase: &str,
        items: &[Item],
        threshold: f32,
    ) -> Result<Option<usize>> {
        let (owners, names): (Vec<usize>, Vec<&str>) = items
            .iter()
            .enumerate()
            .flat_map(|(at, item)| item.names().map(move |name| (at, name)))
            .unzip();
        let best = self.0.cosines(phrase, &names)?.into_iter().zip(owners);
        let best = best.max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best.filter(|(cosine, _)| *cosine >= threshold).map(|(_, at)| at))
    }
}
