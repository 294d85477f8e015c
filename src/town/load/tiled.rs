//! A town drawn in the Tiled editor and saved as JSON.

use serde_json::Value;

use super::{
    Draft, MAX_TEXT_CHARS,
    files::{Json, parse},
    history::memories,
    smallville::STEP_SECONDS,
};
use crate::{
    error::Result,
    store::MAX_NAME_CHARS,
    text::{checked, english::listed},
    town::{
        clock::Clock,
        map::{MAX_SIDE, Map, Tile},
        names::{plain, unknown},
        reading::{Gazetteer, moment},
        setting::{Person, Setting},
    },
};

const CLASSES: [&str; 4] = ["building", "room", "object", "person"];
const PERSON: [&str; 7] =
    ["about", "traits", "currently", "lifestyle", "routine", "home", "memories"];
const FIRST_DAY: &str = "2024-05-06";

/// Tiled's list of custom properties, as an object.
fn properties(owner: Json<'_>) -> Value {
    owner
        .get("properties")
        .items()
        .map(|item| (item.get("name").words(), item.get("value").value.clone()))
        .collect()
}

fn layers<'a>(parent: Json<'a>) -> Vec<Json<'a>> {
    parent.get("layers").items().flat_map(|layer| [vec![layer], layers(layer)].concat()).collect()
}

/// A rectangle or a point, by the tiles whose middles it covers.
struct Shape<'a> {
    json: Json<'a>,
    name: String,
    tiles: Vec<Tile>,
}

impl Shape<'_> {
    fn fault(&self, message: impl std::fmt::Display) -> crate::error::Error {
        self.json.fault(format!(
            "object {} (\"{}\"): {message}",
            self.json.get("id").words(),
            self.name
        ))
    }
}

fn shape<'a>(json: Json<'a>, map: &Map, tile_size: [u32; 2]) -> Result<Shape<'a>> {
    let mut shape = Shape { json, name: json.get("name").words(), tiles: Vec::new() };
    shape.name =
        checked("its name", &shape.name, MAX_NAME_CHARS).map_err(|cause| shape.fault(cause))?;
    if !json.get("polygon").value.is_null()
        || json.get("rotation").figure().is_some_and(|turn| turn != 0.0)
    {
        return Err(shape.fault(
            "it must be an upright rectangle or a point; several of one name make one place",
        ));
    }
    let span = |start: &str, length: &str, tile: u32, is_anchored_below: bool| {
        let [start, length] =
            [start, length].map(|key| json.get(key).figure().unwrap_or_default() / f64::from(tile));
        let start = if is_anchored_below { start - length } else { start };
        let (first, end) = (start.round() as i64, (start + length).round() as i64);
        let middle = (start + length / 2.0).floor() as i64;
        if end > first { first..end } else { middle..middle.saturating_add(1) }
    };
    let (xs, ys) = (
        span("x", "width", tile_size[0], false),
        span("y", "height", tile_size[1], !json.get("gid").value.is_null()),
    );
    if xs.start < 0 || ys.start < 0 || xs.end > map.width.into() || ys.end > map.height.into() {
        return Err(shape.fault(format!(
            "it lies outside the map of {} × {} tiles; move it in",
            map.width, map.height
        )));
    }
    shape.tiles =
        ys.flat_map(|y| xs.clone().map(move |x| y as u32 * map.width + x as u32)).collect();
    Ok(shape)
}

fn walls(layers: &[Json<'_>], town: Json<'_>, map: &mut Map) -> Result<()> {
    let drawn: Vec<&Json<'_>> =
        layers.iter().filter(|layer| layer.get("type").words() == "tilelayer").collect();
    let solid: Vec<_> = drawn
        .iter()
        .filter(|layer| {
            listed("wall walls collision collisions", &plain(&layer.get("name").words()))
        })
        .collect();
    if solid.is_empty() {
        let names: Vec<String> = drawn.iter().map(|layer| layer.get("name").words()).collect();
        return Err(town.fault(unknown("tile layer", "walls", names.iter().map(String::as_str))));
    }
    for layer in solid {
        let Some(data) = layer.get("data").value.as_array() else {
            return Err(town.fault("the walls are packed or in chunks; in the map's properties, set Tile Layer Format to CSV and turn Infinite off"));
        };
        if data.len() != map.blocked.len() {
            let Map { width, height, blocked, .. } = &map;
            return Err(town.fault(format!("the walls have {} tiles, but a map of {width} × {height} needs {}; correct its size", data.len(), blocked.len())));
        }
        map.blocked.iter_mut().zip(data).for_each(|(blocked, value)| {
            *blocked |= Json { value, ..town }.figure().is_some_and(|tile| tile != 0.0)
        });
    }
    Ok(())
}

fn person(shape: &Shape<'_>, map: &Map, notes: &mut Vec<String>) -> Result<Person> {
    let value = &properties(shape.json);
    let given = Json { value, ..shape.json };
    if let Some((key, _)) = given.entries().into_iter().find(|(key, _)| {
        !PERSON.contains(&&*plain(key)) && crate::text::nearest(key, PERSON).is_some()
    }) {
        return Err(shape.fault(unknown("property", key, PERSON)));
    }
    let text = |key: &str| given.text(key, MAX_TEXT_CHARS);
    // Neither is an error: a game can have properties of its own, and people can speak of far places.
    let unread = given.entries().into_iter().filter(|(key, _)| !PERSON.contains(&&*plain(key)));
    notes.extend(unread.map(|(key, _)| {
        shape
            .fault(format!(
                "the property \"{key}\" is not read; those of a person are {}",
                PERSON.join(", ")
            ))
            .to_string()
    }));
    for place in Gazetteer::new(map).unknown_in(&text("routine")?) {
        let buildings = map.buildings.iter().map(|building| &*building.name);
        notes.push(
            shape
                .fault(format!("in \"routine\", {}", unknown("place", &place, buildings)))
                .to_string(),
        );
    }
    let start = shape.tiles[0];
    let home = match &*text("home")? {
        "" => map.room(start),
        address => {
            let place = map.find_place(address).map_err(|cause| shape.fault(cause))?;
            let rooms = &map.buildings[place.building].rooms;
            place.room.or(rooms.iter().find(|&&room| map.has_bed(room)).or(rooms.first()).copied())
        }
    };
    Ok(Person {
        name: shape.name.clone(),
        traits: text("traits")?,
        about: text("about")?,
        currently: text("currently")?,
        lifestyle: text("lifestyle")?,
        routine: text("routine")?,
        home: home.ok_or_else(|| {
            shape.fault("they have no home; put them in a room, or give them the property \"home\"")
        })?,
        start,
        known: (0..map.buildings.len()).collect(),
        memories: memories(given.get("memories").value.as_str().unwrap_or_default(), &shape.name)
            .map_err(|cause| shape.fault(cause))?,
        ..Person::default()
    })
}

pub fn read(file: &str, text: &str) -> Result<Draft> {
    let value = &parse(file, text)?;
    let town = Json { file, value };
    if !town.get("layers").value.is_array() {
        return Err(town.fault(
            "this is not a Tiled map, as it has no layers; in Tiled, save the map as JSON",
        ));
    }
    let mut map =
        Map::new(town.number("width", 1..=MAX_SIDE)?, town.number("height", 1..=MAX_SIDE)?);
    let (layers, tile_size) =
        (layers(town), [town.number("tilewidth", 1..=4096)?, town.number("tileheight", 1..=4096)?]);
    walls(&layers, town, &mut map)?;
    let mut shapes: [Vec<Shape<'_>>; 4] = Default::default();
    for (layer, json) in
        layers.iter().flat_map(|layer| layer.get("objects").items().map(move |json| (layer, json)))
    {
        // Tiled 1.9 wrote "class", and other versions "type". With neither, the layer's name tells.
        let own = [json.get("type").words(), json.get("class").words()].concat();
        let class = plain(&if own.is_empty() { layer.get("name").words() } else { own.clone() })
            .replace("people", "person");
        match CLASSES.iter().position(|known| *known == class.trim_end_matches('s')) {
            Some(class) => shapes[class].push(shape(json, &map, tile_size)?),
            None if crate::text::nearest(&own, CLASSES).is_some() => {
                return Err(town.fault(unknown("class", &own, CLASSES)));
            }
            None if ["about", "routine", "lifestyle"]
                .iter()
                .any(|key| properties(json).get(key).is_some()) =>
            {
                let name = json.get("name").words();
                return Err(town.fault(format!(
                    "\"{name}\" has a person's properties; give it the class \"person\""
                )));
            }
            // A game's own objects are no concern of the town's.
            None => {}
        }
    }
    let [buildings, rooms, objects, people] = shapes;
    let mut building_at = vec![None; map.blocked.len()];
    for shape in &buildings {
        let building = map.add_building(&shape.name);
        shape.tiles.iter().for_each(|&tile| building_at[tile as usize] = Some(building));
    }
    for shape in &rooms {
        let building = shape.tiles.iter().find_map(|&tile| building_at[tile as usize]);
        let building = building
            .ok_or_else(|| shape.fault("this room is in no building; draw a building around it"))?;
        let room = map.add_room(building, &shape.name) as u32;
        shape.tiles.iter().for_each(|&tile| map.room_at[tile as usize] = Some(room));
    }
    // A building with no rooms, such as a green, is one room.
    let bare: Vec<bool> = map.buildings.iter().map(|building| building.rooms.is_empty()).collect();
    for (tile, building) in building_at.into_iter().enumerate() {
        if let Some(building) = building.filter(|&building| bare[building]) {
            map.room_at[tile] = Some(map.add_room(building, "grounds") as u32);
        }
    }
    for shape in &objects {
        let object =
            shape.tiles.iter().filter_map(|&tile| map.add_object(tile, &shape.name)).last();
        let object =
            object.ok_or_else(|| shape.fault("this object is in no room; move it into one"))?;
        map.objects[object].purpose =
            Json { value: &properties(shape.json), ..town }.text("purpose", MAX_NAME_CHARS)?;
    }
    let mut notes = Vec::new();
    let people =
        people.iter().map(|shape| person(shape, &map, &mut notes)).collect::<Result<_>>()?;
    let value = &properties(town);
    let given = Json { value, ..town };
    let start = Some(given.get("start").words())
        .filter(|start| !start.is_empty())
        .unwrap_or(FIRST_DAY.into());
    let start =
        moment(&start, None).map_err(|cause| town.fault(format!("in \"start\", {cause}")))?;
    let step_seconds = if given.get("seconds_per_step").value.is_null() {
        10
    } else {
        given.number("seconds_per_step", STEP_SECONDS)?
    };
    let setting = Setting {
        name: given.text("name", MAX_NAME_CHARS)?,
        clock: Clock { start, step_seconds },
        map,
        people,
    };
    Ok(Draft { setting, walls: file.into(), starts: file.into(), notes })
}
