//! Which rooms and objects someone may use, and what those are for.

use crate::{
    text::english::listed,
    town::{
        map::{Object, ObjectId, Place, RoomId},
        setting::{AgentId, Person, Setting},
    },
};

/// In a public place, only who works there uses these.
const STAFF_ONLY: &str =
    "behind sink refrigerator cooking stove oven podium blackboard anvil forge millstone";
/// Added to a cosine, so that a vague task such as "staying focused" is done at a desk and not in the shower.
const EVERYDAY: f32 = 0.15;
const POSTS: &str = "behind podium anvil";
const SEATS: &str = "seating desk table sofa chair armchair bench";
/// What common things are for, by a word of their name. A name alone says too little to an embedder.
const PURPOSES: [(&str, &str); 23] = [
    ("behind", "serving customers, working, selling, taking orders"),
    ("podium", "teaching, lecturing"),
    ("student", "listening to a class, taking notes"),
    ("pool", "playing pool"),
    ("piano guitar harp microphone", "playing music, singing"),
    ("seating", "sitting, eating, drinking, chatting, reading, writing"),
    ("desk computer", "working, writing, studying, planning, editing, researching"),
    ("table", "eating a meal, reading, writing, talking"),
    ("sofa chair armchair bench", "relaxing, reading, resting, watching, chatting"),
    ("bed", "lying down, napping"),
    ("closet wardrobe", "getting dressed, changing clothes, laundry"),
    ("shower bath washtub", "taking a shower"),
    ("bathroom washstand", "brushing teeth, washing the face"),
    ("kitchen", "washing dishes, cleaning up"),
    ("cooking stove oven hearth", "cooking, making breakfast or dinner, making coffee"),
    ("refrigerator pantry", "getting food, drinks and ingredients"),
    ("easel", "painting, drawing, sketching"),
    ("bookshelf", "finding books"),
    ("shelf", "browsing, shopping, fetching supplies"),
    ("counter", "paying, ordering, buying"),
    ("garden", "walking, gardening, being outdoors"),
    ("console", "playing video games, streaming"),
    ("weight weights", "exercising"),
];

fn has_word(text: &str, list: &str) -> bool {
    text.split([' ', ',', '.']).any(|word| listed(list, word))
}

pub fn described(object: &Object) -> String {
    let usual = PURPOSES
        .iter()
        .find(|(words, _)| has_word(&object.name, words))
        .map(|(_, purpose)| *purpose);
    let purpose =
        if object.purpose.is_empty() { usual.unwrap_or_default() } else { &object.purpose };
    format!("{}: {purpose}", object.name).trim_end_matches([':', ' ']).into()
}

/// At work the everyday place is one's post, and elsewhere it is a seat.
pub fn prior(setting: &Setting, agent: AgentId, object: ObjectId) -> f32 {
    let Object { name, room, .. } = &setting.map.objects[object];
    let is_at_work =
        setting.people[agent].habits.workplace == Some(setting.map.rooms[*room].building);
    let is_everyday =
        has_word(name, if is_at_work { POSTS } else { SEATS }) && !has_word(name, "pool");
    if is_everyday { EVERYDAY } else { 0.0 }
}

/// Whether a room is marked for the other sex than the one that the person's texts imply.
fn is_for_others(room: &str, person: &Person) -> bool {
    let says =
        |words: &str| [&person.about, &person.currently].iter().any(|text| has_word(text, words));
    match (says("she her"), says("he his")) {
        (true, false) => has_word(room, "man's men's"),
        (false, true) => has_word(room, "woman's women's"),
        _ => false,
    }
}

/// The rooms of `place` that `agent` may enter, their own first. Another's bedroom is not one.
pub fn rooms(setting: &Setting, agent: AgentId, place: Place) -> Vec<RoomId> {
    let (map, person) = (&setting.map, &setting.people[agent]);
    let is_free = |room: RoomId| {
        let name = &map.rooms[room].name;
        let is_anothers = name.starts_with(char::is_uppercase)
            && name.contains("'s ")
            && !name.contains(&person.called);
        room == person.home || !(map.has_bed(room) || is_anothers || is_for_others(name, person))
    };
    let all = map.buildings[place.building]
        .rooms
        .iter()
        .copied()
        .filter(|&room| !map.rooms[room].floor.is_empty());
    let mut rooms: Vec<RoomId> = all
        .clone()
        .filter(|&room| place.room.map_or_else(|| is_free(room), |named| named == room))
        .collect();
    if rooms.is_empty() {
        rooms.extend(all);
    }
    rooms.sort_by_key(|&room| room != person.home);
    rooms
}

/// The closed list of objects for a task, one of each name.
pub fn objects(setting: &Setting, agent: AgentId, place: Place) -> Vec<ObjectId> {
    let map = &setting.map;
    let belongs = setting.home(agent) == place.building
        || setting.people[agent].habits.workplace == Some(place.building);
    let mut found: Vec<ObjectId> = Vec::new();
    for &id in rooms(setting, agent, place).iter().flat_map(|&room| &map.rooms[room].objects) {
        let Object { name, spots, .. } = &map.objects[id];
        let is_barred = !belongs && has_word(name, STAFF_ONLY);
        if !is_barred
            && !spots.is_empty()
            && found.iter().all(|&other| map.objects[other].name != *name)
        {
            found.push(id);
        }
    }
    found
}
