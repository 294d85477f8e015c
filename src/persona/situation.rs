//! What someone who lives in a town can say of the present, which no memory holds.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::RegexSet;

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
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = report;
    }

    /// The line to say, if `line` asks what they are doing, what they will do, or for news.
    pub fn answer(&self, line: &str) -> Option<String> {
        static ASKING: LazyLock<RegexSet> = LazyLock::new(|| {
            let ahead = r"(?:what (?:will you (?:do|be doing)|are you (?:doing|going to do|up to))|your plans?|any plans)(?: for)?";
            let questions = [
                r"(?:what are you (?:doing|up to)|where are (?:you|we))(?: here| now| right now| at the moment)?".to_owned(),
                format!("{ahead} (?:tonight|this evening)"),
                format!("{ahead}(?: later| next| today| later today| this morning| this afternoon)?"),
                r"(?:what(?:['’]?s| is) (?:new|happening|going on|the (?:news|gossip|latest))|any(?:thing new| news| gossip| rumou?rs))(?: in town| today| lately| around here)?".to_owned(),
            ];
            RegexSet::new(questions.map(|question| format!(r"(?i)\b{question}(?:, \w+)?\W*$")))
                .expect("the patterns are valid")
        });
        let report = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if report.now.is_empty() {
            return None;
        }
        let asked = ASKING.matches(line).into_iter().next()?;
        Some([&report.now, &report.evening, &report.later, &report.news][asked].clone())
    }
}
