//! What someone who lives in a town can say of the present, which no memory holds.

use std::sync::{Arc, Mutex};

use crate::{sync::locked, understand::Act};

/// Lines in the first person.
#[derive(Debug, Default)]
pub struct Report {
    pub now: String,
    pub later: String,
    pub evening: String,
    pub news: String,
}

/// The town keeps it current, and the person's NPCs read it.
#[derive(Debug, Clone, Default)]
pub struct Situation(Arc<Mutex<Report>>);

impl Situation {
    pub fn set(&self, report: Report) {
        *locked(&self.0) = report;
    }

    /// The line to say, if `act` asks what they are doing, what they will do, or for news.
    pub fn answer(&self, act: Act) -> Option<String> {
        let report = locked(&self.0);
        let line = match act {
            Act::Doing | Act::Here => &report.now,
            Act::Tonight => &report.evening,
            Act::Plans => &report.later,
            Act::News => &report.news,
            _ => return None,
        };
        (!report.now.is_empty()).then(|| line.clone())
    }
}
