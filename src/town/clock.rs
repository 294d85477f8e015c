//! Game time. It has no zones: a moment is a count of minutes or seconds since 1970.

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use serde::{Deserialize, Serialize};

pub type Minute = i64;
pub type Step = u32;
pub const HOUR: Minute = 60;
pub const DAY: Minute = 24 * HOUR;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Clock {
    /// In seconds.
    pub start: i64,
    pub step_seconds: u32,
}

impl Clock {
    pub fn seconds(self, step: Step) -> i64 {
        self.start + i64::from(step) * i64::from(self.step_seconds)
    }

    pub fn minute(self, step: Step) -> Minute {
        self.seconds(step).div_euclid(60)
    }

    /// Whether `step` is the first of a new `period`.
    pub fn strikes(self, step: Step, period: Minute) -> bool {
        step == 0
            || self.minute(step).div_euclid(period) != self.minute(step - 1).div_euclid(period)
    }

    /// How many steps `seconds` take, and at least one.
    pub fn steps(self, seconds: u32) -> Step {
        seconds.div_ceil(self.step_seconds).max(1)
    }
}

pub fn civil(minute: Minute) -> DateTime {
    Offset::UTC.to_datetime(Timestamp::from_second(minute.saturating_mul(60)).unwrap_or_default())
}

/// The start of a day, if there is such a day.
pub fn day_of(year: i16, month: i8, day: i8) -> Option<Minute> {
    let time = DateTime::new(year, month, day, 0, 0, 0, 0).ok()?;
    Some(Offset::UTC.to_timestamp(time).ok()?.as_second() / 60)
}

pub fn midnight(minute: Minute) -> Minute {
    minute - minute.rem_euclid(DAY)
}

/// Monday is 0.
pub fn weekday(minute: Minute) -> usize {
    (minute.div_euclid(DAY) + 3).rem_euclid(7) as usize
}

/// "5pm", "5:30pm".
pub fn hour_name(minute: Minute) -> String {
    let (hour, past) = (minute.rem_euclid(DAY) / HOUR, minute.rem_euclid(HOUR));
    let past = if past == 0 { String::new() } else { format!(":{past:02}") };
    format!("{}{past}{}", (hour + 11) % 12 + 1, if hour < 12 { "am" } else { "pm" })
}

/// "today", "tomorrow" or "on February 14".
pub fn day_name(minute: Minute, now: Option<Minute>) -> String {
    match now.map(|now| midnight(minute) - midnight(now)) {
        Some(0) => "today".into(),
        Some(DAY) => "tomorrow".into(),
        _ => civil(minute).strftime("on %B %-d").to_string(),
    }
}

/// "2023-02-14 17:00".
pub fn stamp(minute: Minute) -> String {
    civil(minute).strftime("%Y-%m-%d %H:%M").to_string()
}
