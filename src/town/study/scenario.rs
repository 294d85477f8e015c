//! A scenario: a town, changes to it at set times, and what is expected to come of them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::record::{Record, step_of};
use crate::{
    error::{Error, Result},
    persona::Source,
    town::{
        clock::Step,
        handle::Town,
        load::read_text,
        names::{plain, unknown},
        run::TownOptions,
        setting::Setting,
    },
};

const MEASURES: [&str; 4] = ["conversations", "tokens", "model_calls", "fallback_percent"];

/// A step's number, a date in TOML's own form, or a time in words.
type When = toml::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    origin: Option<PathBuf>,
    map: Option<PathBuf>,
    history: Option<PathBuf>,
    seed: Option<u64>,
    until: Spanned<When>,
    #[serde(default, alias = "changes")]
    change: Vec<Spanned<Change>>,
    #[serde(default, alias = "expects")]
    expect: Vec<Spanned<Expectation>>,
}

#[derive(Deserialize, Clone, Default)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub at: Option<When>,
    pub who: Option<String>,
    pub whisper: Option<String>,
    pub object: Option<String>,
    pub state: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expectation {
    #[serde(alias = "by")]
    at: Option<When>,
    who: Option<String>,
    knows: Option<String>,
    came: Option<String>,
    place: Option<String>,
    doing: Option<String>,
    talked_with: Option<String>,
    likes: Option<String>,
    measure: Option<String>,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

#[derive(Serialize)]
pub struct Verdict {
    pub passed: bool,
    pub expected: String,
    pub found: String,
}

pub struct Scenario {
    name: String,
    text: String,
    file: File,
}

fn step(setting: &Setting, when: &When) -> Result<Step> {
    step_of(setting, &when.as_str().map_or_else(|| when.to_string(), Into::into))
}

impl Change {
    pub fn check(&self, setting: &Setting) -> Result<()> {
        match self {
            Self { who: Some(who), whisper: Some(_), object: None, state: None, .. } => {
                setting.find_person(who).map(drop)
            }
            Self { who: None, whisper: None, object: Some(object), state: Some(_), .. } => {
                setting.map.find_object(object).map(drop)
            }
            _ => Err(Error::input(
                "a change has either `who` and `whisper`, or `object` and `state`",
            )),
        }
    }

    pub fn apply(&self, town: &Town) -> Result<()> {
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        match &self.who {
            Some(who) => town.whisper(who, &text(&self.whisper)).wait(),
            None => town.set_state(&text(&self.object), &text(&self.state)).wait(),
        }
    }
}

impl Expectation {
    /// What is counted, and how many there are. Names are checked even in a run that has not begun.
    fn count(&self, record: &Record, at: Step) -> Result<(String, f64, String)> {
        let setting = &record.setting;
        let who = self.who.as_deref().map(|name| setting.find_person(name)).transpose()?;
        let one = || who.ok_or_else(|| Error::input("this expectation needs `who`"));
        let among = |what: String, fits: &dyn Fn(usize) -> bool| {
            let found: Vec<&str> = (0..setting.people.len())
                .filter(|&agent| who.is_none_or(|who| who == agent) && fits(agent))
                .map(|agent| record.name(agent))
                .collect();
            Ok((
                format!("{} {what}", who.map_or("people who", |who| record.name(who))),
                found.len() as f64,
                found.join(", "),
            ))
        };
        let Self { knows, came, place, doing, talked_with, likes, measure, .. } = self;
        let kinds = [knows, came, place, doing, talked_with, likes, measure];
        let ([given], spreads) =
            (&kinds.into_iter().flatten().collect::<Vec<_>>()[..], record.spreads(at))
        else {
            return Err(Error::input(
                "an expectation has exactly one of knows, came, place, doing, talked_with, likes and measure",
            ));
        };
        if knows.is_some() || came.is_some() {
            let matching: Vec<_> = spreads
                .iter()
                .filter(|spread| plain(&spread.text).contains(&plain(given)))
                .collect();
            if matching.is_empty() && record.state.step >= at {
                return Err(unknown(
                    "news with the words",
                    given,
                    record.state.news.iter().map(|news| &*news.text),
                ));
            }
            let knowers = || {
                matching
                    .iter()
                    .flat_map(|spread| &spread.knowers)
                    .filter(|knower| came.is_none() || knower.came)
            };
            let verb = if came.is_some() { "came to" } else { "knew of" };
            among(format!("{verb} \"{given}\""), &|agent| {
                knowers().any(|knower| knower.name == record.name(agent))
            })
        } else if place.is_some() {
            let place = setting.map.find_place(given)?;
            let is_there = |tile| {
                setting.map.building(tile) == Some(place.building)
                    && place.room.is_none_or(|room| setting.map.room(tile) == Some(room))
            };
            among(format!("stood in {given}"), &|agent| is_there(record.tile(agent, at)))
        } else if doing.is_some() {
            among(format!("had a task like \"{given}\""), &|agent| {
                <[&str; 2]>::from(record.doing(agent, at))
                    .iter()
                    .any(|text| plain(text).contains(&plain(given)))
            })
        } else if talked_with.is_some() {
            let (other, ties) = (setting.find_person(given)?, record.ties(at));
            among(format!("talked with {given}"), &|agent| {
                ties.get(&(agent, other)).is_some_and(|tie| tie.talks > 0)
            })
        } else if likes.is_some() {
            let pair = (one()?, setting.find_person(given)?);
            let affinity = record.ties(at).get(&pair).map_or(0, |tie| tie.affinity);
            Ok((
                format!("{}'s affinity for {given}", record.name(pair.0)),
                affinity.into(),
                String::new(),
            ))
        } else {
            let tally = record.tallies(at).pop().unwrap_or_default().1;
            let share = 100.0 * tally.fallbacks as f64 / tally.decisions.max(1) as f64;
            let values = [
                tally.conversations as f64,
                tally.tokens as f64,
                tally.model_calls as f64,
                (share * 100.0).round() / 100.0,
            ];
            let found = MEASURES
                .iter()
                .position(|name| plain(name) == plain(given))
                .ok_or_else(|| unknown("measure", given, MEASURES))?;
            Ok((MEASURES[found].into(), values[found], String::new()))
        }
    }

    fn judge(&self, record: &Record, until: Step) -> Result<Verdict> {
        let at = self.at.as_ref().map_or(Ok(until), |at| step(&record.setting, at))?;
        if at > until {
            return Err(Error::input(format!(
                "{} is after the scenario's end, {}; move one of them",
                record.time(at),
                record.time(until)
            )));
        }
        let (what, count, names) = self.count(record, at)?;
        let least = self.at_least.or(self.at_most.is_none().then_some(1.0));
        let bounds = [
            least.map(|least| format!("at least {least}")),
            self.at_most.map(|most| format!("at most {most}")),
        ];
        Ok(Verdict {
            passed: least.is_none_or(|least| count >= least)
                && self.at_most.is_none_or(|most| count <= most),
            expected: format!(
                "{}, {what}: {}",
                record.time(at),
                bounds.into_iter().flatten().collect::<Vec<_>>().join(" and ")
            ),
            found: if names.is_empty() { count.to_string() } else { format!("{count} ({names})") },
        })
    }
}

impl Scenario {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, text) = (path.display().to_string(), read_text(path)?);
        let mut file: File = Source { file: &name, text: &text }.parse()?;
        if file.expect.is_empty() {
            return Err(Error::input(format!("{name} expects nothing; add an [[expect]] table")));
        }
        for given in [&mut file.origin, &mut file.map, &mut file.history].into_iter().flatten() {
            let beside = path.with_file_name("").join(&*given);
            if beside.exists() {
                *given = beside;
            }
        }
        Ok(Self { name, text, file })
    }

    pub fn options(&self, options: TownOptions) -> TownOptions {
        let File { origin, map, history, seed, .. } = &self.file;
        TownOptions {
            origin: origin.clone(),
            map: map.clone(),
            history: history.clone(),
            seed: options.seed.or(*seed),
            ..options
        }
    }

    fn placed<T, U>(&self, entry: &Spanned<T>, work: impl FnOnce(&T) -> Result<U>) -> Result<U> {
        work(entry.get_ref()).map_err(|cause| {
            Source { file: &self.name, text: &self.text }.fault(entry.span(), cause)
        })
    }

    /// Checks everything first, then has `advance` run `town` from change to change.
    pub fn play(
        &self,
        town: &Town,
        mut advance: impl FnMut(Step, Step) -> Result<()>,
    ) -> Result<Vec<Verdict>> {
        let record = Record::read(&town.engine, &town.save)?;
        let until = self.placed(&self.file.until, |until| step(&record.setting, until))?;
        let judge = |record: &Record| {
            self.file
                .expect
                .iter()
                .map(|entry| self.placed(entry, |it| it.judge(record, until)))
                .collect::<Result<Vec<_>>>()
        };
        let timed = |change: &Change| {
            change.check(&record.setting)?;
            let at =
                change.at.as_ref().map_or(Ok(record.state.step), |at| step(&record.setting, at))?;
            if !(record.state.step..=until).contains(&at) {
                return Err(Error::input(format!(
                    "this change is not between {} and {}; move it",
                    record.time(record.state.step),
                    record.time(until)
                )));
            }
            Ok((at, change.clone()))
        };
        let mut changes: Vec<(Step, Change)> = self
            .file
            .change
            .iter()
            .map(|entry| self.placed(entry, timed))
            .collect::<Result<_>>()?;
        changes.sort_by_key(|(at, _)| *at);
        if until > record.state.step {
            judge(&record)?;
        }
        for (at, change) in changes {
            advance(at, until)?;
            change.apply(town)?;
        }
        advance(until, until)?;
        town.save().wait()?;
        judge(&Record::read(&town.engine, &town.save)?)
    }
}
