//! What an NPC has itself said to a player: the prices that it named, and the memories that it told.

use std::time::SystemTime;

use super::{MemoryId, Owner, Store, moment, seconds};
use crate::error::Result;

#[derive(Debug, Clone, PartialEq)]
pub struct Quote {
    /// In lower case.
    pub item: String,
    pub quantity: u64,
    pub total: u64,
    /// The shop's price for one, at that time.
    pub price: u64,
    pub time: SystemTime,
}

impl Store {
    pub fn set_quote(&self, owner: &Owner, quote: &Quote) -> Result<()> {
        let [quantity, total, price] = [quote.quantity, quote.total, quote.price].map(|n| n as i64);
        self.run(
            "REPLACE INTO quotes VALUES (?, ?, ?, ?, ?, ?, ?)",
            (&owner.npc, &owner.player, &quote.item, quantity, total, price, seconds(quote.time)),
        )
    }

    pub fn drop_quote(&self, owner: &Owner, item: &str) -> Result<()> {
        let change = "DELETE FROM quotes WHERE npc = ? AND player = ? AND item = ?";
        self.run(change, (&owner.npc, &owner.player, item.to_lowercase()))
    }

    /// The latest first.
    pub fn quotes(&self, owner: &Owner) -> Result<Vec<Quote>> {
        let query = "SELECT item, quantity, total, price, time FROM quotes WHERE npc = ? AND player = ? ORDER BY rowid DESC";
        let quote = |(item, quantity, total, price, time): (String, i64, i64, i64, i64)| {
            let [quantity, total, price] = [quantity, total, price].map(|n| n as u64);
            Quote { item, quantity, total, price, time: moment(time) }
        };
        Ok(self.rows(query, (&owner.npc, &owner.player))?.into_iter().map(quote).collect())
    }

    pub fn mark_told(&self, owner: &Owner, memory: MemoryId) -> Result<()> {
        let values = (&owner.npc, &owner.player, memory.0, seconds(self.now()));
        self.run("REPLACE INTO told VALUES (?, ?, ?, ?)", values)
    }

    /// The latest first.
    pub fn told(&self, owner: &Owner) -> Result<Vec<(MemoryId, SystemTime)>> {
        let query =
            "SELECT memory, time FROM told WHERE npc = ? AND player = ? ORDER BY rowid DESC";
        let rows: Vec<(i64, i64)> = self.rows(query, (&owner.npc, &owner.player))?;
        Ok(rows.into_iter().map(|(memory, time)| (MemoryId(memory), moment(time))).collect())
    }
}
