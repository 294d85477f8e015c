//! A run as its save has it, to be asked about any step.

use std::path::Path;

use crate::{
    engine::{Engine, TownLink},
    error::Result,
    town::{
        clock::{Step, day_name, stamp},
        event::Event,
        map::Tile,
        names::clipped,
        reading::moment,
        run::{is_save, no_town, parsed},
        setting::{AgentId, Setting},
        state::State,
    },
};

pub struct Record {
    pub setting: Setting,
    pub state: State,
    pub events: Vec<(Step, Event)>,
    pub saved_steps: Vec<Step>,
    /// For each agent, where its walks are among the events.
    walks: Vec<Vec<usize>>,
}

impl Record {
    pub fn read(engine: &Engine, save: &Path) -> Result<Self> {
        if !is_save(save) {
            return Err(no_town(save));
        }
        let (setting, state, events, saved_steps) = TownLink::visit(engine, save, |store| {
            Ok((
                store.town_setting()?,
                store.town_state()?,
                store.town_events(0, u32::MAX)?,
                store.town_steps()?,
            ))
        })
        .wait()?;
        let setting: Setting = parsed(save, &setting.ok_or_else(|| no_town(save))?)?;
        let events: Vec<(Step, Event)> = events
            .iter()
            .map(|(step, event)| Ok((*step, parsed(save, event)?)))
            .collect::<Result<_>>()?;
        let mut walks = vec![Vec::new(); setting.people.len()];
        for (at, (_, event)) in events.iter().enumerate() {
            if let Event::Walk { agent, .. } = event {
                walks.get_mut(*agent).into_iter().for_each(|walks| walks.push(at));
            }
        }
        Ok(Self { setting, state: parsed(save, &state)?, events, saved_steps, walks })
    }

    pub fn name(&self, agent: AgentId) -> &str {
        &self.setting.people[agent].name
    }

    pub fn time(&self, step: Step) -> String {
        stamp(self.setting.clock.minute(step))
    }

    /// The events up to and at `step`.
    pub fn until(&self, step: Step) -> &[(Step, Event)] {
        &self.events[..self.events.partition_point(|(at, _)| *at <= step)]
    }

    pub fn tile(&self, agent: AgentId, step: Step) -> Tile {
        let begun = self.walks[agent].partition_point(|&at| self.events[at].0 <= step);
        match begun.checked_sub(1).map(|last| &self.events[self.walks[agent][last]]) {
            Some((first, Event::Walk { path, .. })) => {
                path[((step - first) as usize).min(path.len() - 1)]
            }
            _ => self.setting.people[agent].start,
        }
    }

    /// The task and its activity, which is empty in sleep.
    pub fn doing(&self, who: AgentId, step: Step) -> (&str, &str) {
        let task = self.until(step).iter().rev().find_map(|(_, event)| match event {
            Event::Task { agent, text, activity, .. } if *agent == who => {
                Some((&**text, &**activity))
            }
            _ => None,
        });
        task.unwrap_or_default()
    }
}

const HALF_A_YEAR: i64 = 183 * 24 * 3600;

/// A step's number; or a time, which with no date is on the first day.
pub fn step_of(setting: &Setting, when: &str) -> Result<Step> {
    if let Ok(step) = when.trim().parse() {
        return Ok(step);
    }
    let (clock, start) = (setting.clock, setting.clock.minute(0));
    let is_hour = when.contains(':') || when.to_lowercase().ends_with('m');
    let on_first_day = |error| {
        if is_hour && when.trim().len() <= 8 {
            moment(&format!("{when} {}", day_name(start, Some(start))), Some(start))
        } else {
            Err(error)
        }
    };
    let seconds = moment(when, Some(start)).or_else(on_first_day)? - clock.start;
    // A date with no year is the next such one, so a day too early would run for a year.
    let has_year = when.split(|c: char| !c.is_ascii_digit()).any(|figures| figures.len() == 4);
    let step = Step::try_from(seconds.div_euclid(clock.step_seconds.into())).ok();
    step.filter(|_| has_year || seconds < HALF_A_YEAR).ok_or_else(|| {
        crate::error::Error::input(format!(
            "\"{}\" is out of the town's time; it begins at {}, and a date over half a year later needs its year",
            clipped(when, 60),
            stamp(start)
        ))
    })
}
