//! A Smallville map: the `matrix` folder, with its layers and their legends.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use super::files::{Json, fault, json, rows, text, within};
use crate::{
    error::Result,
    store::MAX_NAME_CHARS,
    town::{
        map::{MAX_SIDE, Map, Tile},
        names::{clipped, plain, unknown},
    },
};

pub const KINDS: [&str; 3] = ["sector", "arena", "game_object"];

/// For each of the [`KINDS`], old names and new ones.
#[derive(Default)]
pub struct Remaps(pub [Vec<(String, String)>; 3]);

impl Remaps {
    pub fn read(given: Json<'_>) -> Result<Self> {
        let mut remaps = Self::default();
        if !given.value.is_object() && !given.words().is_empty() {
            return Err(given.fault(
                "\"block_remaps\" must be like {\"sector\": {\"old name\": \"new name\"}}",
            ));
        }
        for (kind, names) in given.entries() {
            let found =
                KINDS.iter().position(|known| plain(known) == plain(kind).trim_end_matches('s'));
            let kind = found.ok_or_else(|| {
                given.fault(unknown("kind of block to remap called", kind, KINDS))
            })?;
            let pairs = names
                .entries()
                .into_iter()
                .map(|(old, new)| (old.trim().to_owned(), clipped(&new.words(), MAX_NAME_CHARS)));
            remaps.0[kind].extend(pairs.filter(|(_, new)| !new.is_empty()));
        }
        Ok(remaps)
    }

    pub fn name(&self, kind: usize, name: &str) -> String {
        let found = self.0[kind].iter().find(|(old, _)| plain(old) == plain(name));
        found.map_or_else(|| clipped(name, MAX_NAME_CHARS), |(_, new)| new.clone())
    }

    /// Renames the buildings in a sentence. Rooms and objects are common words, and stay.
    pub fn text(&self, text: &str) -> String {
        let mut olds: Vec<&(String, String)> = self.0[0].iter().collect();
        olds.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
        // People drop a "The" or a plural, as in "Willow Market" for "The Willows Market".
        let loosely = |old: &str| {
            let words = old
                .strip_prefix("The ")
                .unwrap_or(old)
                .split(' ')
                .map(|word| format!("{}s?", regex::escape(word.trim_end_matches('s'))));
            format!(
                r"(\b{}{}\b)",
                if old.starts_with("The ") { "(?:the )?" } else { "" },
                words.collect::<Vec<_>>().join(" ")
            )
        };
        let pattern: Vec<String> = olds.iter().map(|(old, _)| loosely(old)).collect();
        let Some(pattern) = (!olds.is_empty())
            .then(|| regex::Regex::new(&format!("(?i){}", pattern.join("|"))).ok())
            .flatten()
        else {
            return text.into();
        };
        let renamed = |found: &regex::Captures<'_>| {
            found
                .iter()
                .skip(1)
                .position(|group| group.is_some())
                .map_or("", |at| &*olds[at].1)
                .to_owned()
        };
        pattern.replace_all(text, renamed).into()
    }
}

fn whole(cell: &str) -> Option<u32> {
    cell.parse().ok().or_else(|| cell.strip_suffix(".0")?.parse().ok())
}

fn layer(folder: &Path, name: &str, map: &Map) -> Result<(String, Vec<u32>)> {
    let path = within(folder, &format!("maze/{name}_maze.csv"));
    let (file, text) = (path.display().to_string(), text(&path)?);
    let cells = text
        .split(|c: char| c.is_whitespace() || ",;|\"".contains(c))
        .filter(|cell| !cell.is_empty());
    let value = |(at, cell): (usize, &str)| {
        // Tiled exports an empty tile as -1.
        let value = if cell == "-1" { Some(0) } else { whole(cell) };
        value.ok_or_else(|| {
            fault(
                &file,
                format!(
                    "value {} is \"{}\"; it must be a whole number, or 0 for nothing",
                    at + 1,
                    clipped(cell, 20)
                ),
            )
        })
    };
    let values: Vec<u32> = cells.enumerate().map(value).collect::<Result<_>>()?;
    if values.len() != map.blocked.len() {
        let Map { width, height, .. } = map;
        return Err(fault(
            &file,
            format!(
                "it has {} values, but maze_meta_info.json gives a map of {width} × {height}, which needs {}; correct one of them",
                values.len(),
                map.blocked.len()
            ),
        ));
    }
    Ok((file, values))
}

/// Each block's line, and its names after the world's.
type Legend = BTreeMap<u32, (String, Vec<String>)>;

fn legend(folder: &Path, kind: usize) -> Result<Legend> {
    let path = within(folder, &format!("special_blocks/{}_blocks.csv", KINDS[kind]));
    let (mut legend, wanted) = (Legend::new(), if kind == 0 { 1 } else { 2 });
    for (line, cells) in rows(&path)? {
        let place = format!("{}:{line}", path.display());
        match whole(&cells[0]) {
            Some(id) if cells.len() >= 2 + wanted => {
                // A name may hold a comma of its own.
                let names =
                    cells[2..1 + wanted].iter().cloned().chain([cells[1 + wanted..].join(", ")]);
                legend.insert(id, (place, names.collect()));
            }
            None if legend.is_empty() => {}
            _ => {
                return Err(fault(
                    &place,
                    format!(
                        "a row must have a number, the world and {wanted} more names; complete it"
                    ),
                ));
            }
        }
    }
    Ok(legend)
}

/// The map, and the file of its walls. `meta` is the file of the remaps.
pub fn read(folder: &Path, remaps: &Remaps, meta: &str) -> Result<(Map, String)> {
    let (file, value) = &json(&within(folder, "maze_meta_info.json"))?;
    let about = Json { file, value };
    let mut map = Map::new(
        about.number("maze_width", 1..=MAX_SIDE)?,
        about.number("maze_height", 1..=MAX_SIDE)?,
    );
    let legends = [legend(folder, 0)?, legend(folder, 1)?, legend(folder, 2)?];
    for (kind, legend) in legends.iter().enumerate() {
        let names = || legend.values().filter_map(|(_, names)| names.last()).map(String::as_str);
        if let Some((old, _)) =
            remaps.0[kind].iter().find(|(old, _)| names().all(|name| plain(name) != plain(old)))
        {
            return Err(fault(
                meta,
                format!("in block_remaps, {}", unknown(KINDS[kind], old, names())),
            ));
        }
    }
    for (_, names) in legends[0].values() {
        map.add_building(&remaps.name(0, &names[0]));
    }
    let mut rooms = HashMap::new();
    for (id, (place, names)) in &legends[1] {
        let building =
            map.find_building(&remaps.name(0, &names[0])).map_err(|cause| fault(place, cause))?;
        rooms.insert(*id, map.add_room(building, &remaps.name(1, &names[1])) as u32);
    }
    let (walls, collisions) = layer(folder, "collision", &map)?;
    map.blocked = collisions.into_iter().map(|value| value != 0).collect();
    for (kind, legend) in legends.iter().enumerate() {
        let (file, values) = layer(folder, KINDS[kind], &map)?;
        for (tile, id) in values.into_iter().enumerate().filter(|(_, id)| *id != 0) {
            let Some((_, names)) = legend.get(&id) else {
                let nearest = legend
                    .keys()
                    .min_by_key(|known| known.abs_diff(id))
                    .copied()
                    .unwrap_or_default();
                let (at, kind) = (map.xy(tile as Tile), KINDS[kind]);
                return Err(fault(
                    &file,
                    format!(
                        "tile {at:?} is {id}, which is not in {kind}_blocks.csv; the nearest is {nearest}"
                    ),
                ));
            };
            match kind {
                1 => map.room_at[tile] = rooms.get(&id).copied(),
                2 => drop(map.add_object(tile as Tile, &remaps.name(2, &names[1]))),
                _ => {}
            }
        }
    }
    Ok((map, walls))
}
