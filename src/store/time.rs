//! Times as a save keeps them: whole seconds since 1970.
//!
//! Windows' `SystemTime` begins in 1601, and many games are set before that. It runs far past the last
//! year that a time may have, so earlier ones are held there. Compare times by their [`seconds`].

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::Timestamp;

const YEAR_1601: i64 = -11_644_473_600;
const YEAR_10000: i64 = 253_402_300_800;
/// 20,000 years, which is a whole number of the calendar's cycles.
const SHIFT: i64 = if cfg!(windows) { 50 * 146_097 * 86_400 } else { 0 };

pub fn seconds(time: SystemTime) -> i64 {
    let held = match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_secs() as i64,
        Err(before) => -(before.duration().as_secs() as i64),
    };
    if held >= YEAR_10000 { held - SHIFT } else { held }
}

pub fn moment(seconds: i64) -> SystemTime {
    let held = if seconds < YEAR_1601 { seconds + SHIFT } else { seconds };
    let distance = Duration::from_secs(held.unsigned_abs());
    let time =
        if held < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) };
    time.unwrap_or(UNIX_EPOCH)
}

pub fn rfc_3339(time: SystemTime) -> Option<String> {
    let time = Timestamp::try_from(time).or_else(|_| Timestamp::from_second(seconds(time)));
    time.ok().map(|time| time.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_year_comes_back_as_it_was_given() {
        let years = ["-009000", "0001", "1204", "1600", "1601", "1969", "2024", "9999"];
        for text in years.map(|year| format!("{year}-05-01T09:30:00Z")) {
            let given = text.parse::<Timestamp>().unwrap().as_second();
            assert_eq!((seconds(moment(given)), rfc_3339(moment(given))), (given, Some(text)));
        }
    }
}
