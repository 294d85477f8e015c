//! A town as JSON, for the page. It is read from the save, so it never waits for a step.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{
    Pending, Persona, Result, Town,
    engine::Desk,
    town::{handle::persona, names::plain, run::parsed, setting::Setting, state::State},
};

/// Events in one answer.
const PAGE: u32 = 5000;

pub struct Feed {
    pub town: Town,
    setting: Arc<Setting>,
}

impl Feed {
    pub fn new(town: Town) -> Result<Self> {
        Ok(Self { setting: town.call(|run| Ok(Arc::clone(&run.life.setting))).wait()?, town })
    }

    /// Everyone as a persona, under a name that suits a route.
    pub fn personas(&self) -> Result<Vec<(String, Persona)>> {
        let situations = self.town.call(|run| Ok(run.situations.clone())).wait()?;
        let people = self.setting.people.iter().zip(&situations);
        people
            .map(|(person, situation)| {
                Ok((plain(&person.name).replace(' ', "-"), persona(person, "", situation)?))
            })
            .collect()
    }

    /// What never changes.
    pub fn setting(&self) -> Value {
        let Setting { name, clock, map, people } = &*self.setting;
        let rooms =
            map.rooms.iter().map(|room| json!({ "name": room.name, "building": room.building }));
        let objects = map.objects.iter().map(
            |object| json!({ "name": object.name, "room": object.room, "tiles": object.tiles }),
        );
        let people = people.iter().map(
            |person| json!({ "name": person.name, "called": person.called, "about": person.about }),
        );
        json!({
            "name": name, "start": clock.start, "step_seconds": clock.step_seconds,
            "line_steps": clock.steps(crate::town::life::LINE_SECONDS),
            "width": map.width, "height": map.height, "blocked": map.blocked, "room_at": map.room_at,
            "buildings": Value::from_iter(map.buildings.iter().map(|building| json!({ "name": building.name, "public": building.public }))),
            "rooms": Value::from_iter(rooms), "objects": Value::from_iter(objects), "people": Value::from_iter(people),
        })
    }

    pub fn events(&self, skipped: u32) -> Pending<Value> {
        let save = self.town.save.clone();
        Desk::visit(&self.town.engine, &self.town.save, move |store| {
            let (state, rows) =
                (parsed::<State>(&save, &store.town_state()?)?, store.town_events(skipped, PAGE)?);
            let events = rows.iter().map(|(step, event)| {
                let mut event: serde_json::Map<String, Value> = parsed(&save, event)?;
                event.insert("step".into(), (*step).into());
                Ok(event)
            });
            let (events, news) = (
                events.collect::<Result<Vec<_>>>()?,
                Value::from_iter(state.news.into_iter().map(|news| news.text)),
            );
            Ok(
                json!({ "step": state.step, "tally": state.tally, "news": news, "more": rows.len() == PAGE as usize, "events": events }),
            )
        })
    }

    pub fn memories(&self, name: &str) -> Result<Pending<Value>> {
        let agent = self.setting.find_person(name)? as u32;
        Ok(Desk::visit(&self.town.engine, &self.town.save, move |store| {
            let memories = store.town_stream(agent)?.into_iter();
            let memories = memories.map(|it| json!({ "step": it.step, "text": it.text, "rating": it.rating, "origin": it.origin }));
            Ok(json!({ "memories": Value::from_iter(memories) }))
        }))
    }
}
