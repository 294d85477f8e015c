//! How the cost of a town grows with its people, with a scripted model.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use crate::{
    engine::Engine,
    error::Result,
    town::{
        Tally,
        clock::Step,
        load,
        map::{Building, Map, Object, Place, Room, Tile},
        run::{Run, TownOptions},
        setting::{Person, Setting},
        think::Scripted,
    },
};

/// `copies` of everyone: all on the one map, or with `spread`, each lot on a copy of it.
fn multiplied(one: &Setting, copies: usize, spread: bool) -> Setting {
    let mut many = Setting { people: Vec::new(), ..one.clone() };
    for copy in 0..copies {
        let times = if spread { copy } else { 0 };
        let Map { blocked, buildings, rooms, objects, .. } = &one.map;
        let (tile, building, room, object) = (
            (times * blocked.len()) as Tile,
            times * buildings.len(),
            times * rooms.len(),
            times * objects.len(),
        );
        let shifted = |ids: &[usize], by: usize| ids.iter().map(|id| id + by).collect();
        let moved = |tiles: &[Tile]| tiles.iter().map(|at| at + tile).collect();
        if times > 0 {
            let map = &mut many.map;
            map.height += one.map.height;
            map.blocked.extend(blocked);
            map.room_at.extend(one.map.room_at.iter().map(|at| at.map(|at| at + room as u32)));
            map.buildings.extend(
                buildings
                    .iter()
                    .map(|it| Building { rooms: shifted(&it.rooms, room), ..it.clone() }),
            );
            map.rooms.extend(rooms.iter().map(|it| Room {
                building: it.building + building,
                objects: shifted(&it.objects, object),
                floor: moved(&it.floor),
                ..it.clone()
            }));
            map.objects.extend(objects.iter().map(|it| Object {
                room: it.room + room,
                tiles: moved(&it.tiles),
                spots: moved(&it.spots),
                ..it.clone()
            }));
        }
        // Each lot knows its own, under names of their own.
        let renamed = |text: &str| {
            one.people.iter().fold(text.to_owned(), |text, it| {
                text.replace(&it.name, &format!("{}{copy}", it.name))
            })
        };
        for person in &one.people {
            let mut person = Person {
                name: renamed(&person.name),
                currently: if copy == 0 { renamed(&person.currently) } else { String::new() },
                memories: person
                    .memories
                    .iter()
                    .map(|(text, rating)| (renamed(text), *rating))
                    .collect(),
                home: person.home + room,
                start: person.start + tile,
                known: shifted(&person.known, building),
                ..person.clone()
            };
            let habits = &mut person.habits;
            for place in habits
                .stints
                .iter_mut()
                .map(|stint| &mut stint.place)
                .chain(&mut habits.haunts)
                .chain(&mut habits.lunch)
            {
                *place = Place {
                    building: place.building + building,
                    room: place.room.map(|id| id + room),
                };
            }
            habits.workplace = habits.workplace.map(|id| id + building);
            many.people.push(person);
        }
    }
    many
}

/// The people, the time that `steps` took with their saves, and what was done in them.
pub fn time(
    engine: &Engine,
    options: &TownOptions,
    save: &Path,
    (copies, spread): (usize, bool),
    steps: Step,
) -> Result<(usize, Duration, Tally)> {
    let (one, _) = load::setting(
        options.origin.as_deref(),
        options.map.as_deref(),
        options.history.as_deref(),
    )?;
    let link = crate::engine::TownLink::open(engine.clone(), save)?;
    let mut run = Run::begin(link, multiplied(&one, copies, spread), options, Box::new(Scripted))?;
    let began = Instant::now();
    run.advance(steps, || false)?;
    run.save(false)?;
    Ok((run.life.setting.people.len(), began.elapsed(), run.life.state.tally))
}
