//! How long ago something was, by the save's clock, in the words that an NPC would use.

use std::{ops::Range, sync::LazyLock, time::SystemTime};

use jiff::{Span, Timestamp, ToSpan, civil::Date, tz::Offset};
use regex::Regex;

use crate::{
    store::seconds,
    text::english::{capitalised, number, spelt},
};

/// From this many days on, the time of something is given as a date.
const LONG_AGO: i64 = 366;
/// From this many days on, a season says more than a count of months.
const SEASONS_AGO: i64 = 120;

static RELATIVE: LazyLock<Regex> = LazyLock::new(|| {
    let units = "day|week|month|year";
    let days = "weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day";
    Regex::new(&format!(
        r"(?i)\b(?:(?<day>yesterday|last night|today|tonight|this morning|tomorrow)|(?<side>last|next) (?<unit>week|month|year|{days})|(?<count>\w+) (?<ago>{units})s? ago)\b"
    ))
    .expect("the tests use the pattern")
});

fn date(time: SystemTime) -> Date {
    Offset::UTC.to_datetime(Timestamp::from_second(seconds(time)).unwrap_or_default()).date()
}

fn days(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_hours() / 24
}

pub fn days_between(then: SystemTime, now: SystemTime) -> i64 {
    days(date(then), date(now))
}

/// "three days", "a month".
pub fn duration(days: i64) -> String {
    let (count, unit) = match days {
        ..7 => (days, "day"),
        7..28 => (days / 7, "week"),
        28..350 => ((days + 8) / 30, "month"),
        _ => ((days + 60) / 365, "year"),
    };
    if count <= 1 { format!("a {unit}") } else { format!("{} {unit}s", spelt(count as usize)) }
}

/// "yesterday", "three days ago", "last spring".
pub fn age(then: SystemTime, now: SystemTime) -> String {
    age_of(date(then), date(now))
}

fn age_of(then: Date, now: Date) -> String {
    let season =
        |date: Date| ["winter", "spring", "summer", "autumn"][date.month() as usize % 12 / 3];
    match days(then, now) {
        ..=0 => "today".into(),
        1 => "yesterday".into(),
        SEASONS_AGO..LONG_AGO if season(then) != season(now) => format!("last {}", season(then)),
        days => format!("{} ago", duration(days)),
    }
}

fn full(date: Date) -> String {
    format!("{} {} {}", date.day(), date.strftime("%B"), date.year())
}

/// When something happened: by its age, or long ago by its date.
pub fn time_of(then: SystemTime, now: SystemTime) -> String {
    if days_between(then, now) < LONG_AGO { age(then, now) } else { full(date(then)) }
}

/// The first words of `text` such as "yesterday", which were true `then`, and what they have come to by `now`.
pub fn relative_time(
    text: &str,
    then: SystemTime,
    now: SystemTime,
) -> Option<(Range<usize>, String)> {
    let (found, said, today) = (RELATIVE.captures(text)?, date(then), date(now));
    let part =
        |name: &str| found.name(name).map_or(String::new(), |own| own.as_str().to_lowercase());
    let (count, unit) = match (part("day").as_str(), part("side").as_str()) {
        ("yesterday" | "last night", _) => (-1, "day".into()),
        ("tomorrow", _) => (1, "day".into()),
        ("", "last") => (-1, part("unit")),
        ("", "next") => (1, part("unit")),
        ("", _) => {
            let count = number(&part("count")).or((part("count") == "a").then_some(1));
            (-(count.filter(|count| *count < 1000)? as i64), part("ago"))
        }
        _ => (0, "day".into()),
    };
    let step: Span = match unit.as_str() {
        "day" => count.days(),
        "month" => count.months(),
        "year" => count.years(),
        _ => count.weeks(),
    };
    let event = said.checked_add(step).ok()?;
    let unit = if unit.len() > 3 && unit.ends_with("day") { capitalised(&unit) } else { unit };
    let words = match unit.as_str() {
        _ if said >= today => found[0].to_lowercase(),
        _ if days(said, today) < LONG_AGO && count > 0 => format!("the following {unit}"),
        _ if days(said, today) < LONG_AGO => age_of(event, today),
        "day" => full(event),
        "month" => format!("{} {}", event.strftime("%B"), event.year()),
        "year" => event.year().to_string(),
        _ if count.abs() > 1 => format!("{} before {}", duration(-7 * count), full(said)),
        _ => format!("the {unit} {} {}", if count < 0 { "before" } else { "after" }, full(said)),
    };
    Some((found.get(0)?.range(), words))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(day: &str) -> SystemTime {
        crate::store::moment(format!("{day}T12:00:00Z").parse::<Timestamp>().unwrap().as_second())
    }

    #[test]
    fn an_age_grows_vaguer_and_at_last_becomes_a_date() {
        for (now, expected) in [
            ("1204-04-10", "today"),
            ("1204-04-11", "yesterday"),
            ("1204-04-13", "three days ago"),
            ("1204-04-25", "two weeks ago"),
            ("1204-05-12", "a month ago"),
            ("1204-12-01", "last spring"),
            ("1205-04-01", "a year ago"),
            ("1207-01-01", "10 April 1204"),
        ] {
            assert_eq!(time_of(on("1204-04-10"), on(now)), expected);
        }
    }

    #[test]
    fn yesterday_is_counted_from_when_it_was_said() {
        for (text, now, expected) in [
            ("I fell Yesterday.", "1204-04-10", Some("yesterday")),
            ("I fell yesterday.", "1204-04-12", Some("three days ago")),
            ("I will pay tomorrow.", "1204-04-20", Some("the following day")),
            ("I fell two days ago.", "1210-01-01", Some("8 April 1204")),
            ("I fell last friday.", "1210-01-01", Some("the Friday before 10 April 1204")),
            ("I sail next month.", "1210-01-01", Some("May 1204")),
            ("I fell many years ago.", "1210-01-01", None),
        ] {
            let found = relative_time(text, on("1204-04-10"), on(now));
            assert_eq!(found.map(|(_, words)| words).as_deref(), expected, "{text}");
        }
    }
}
