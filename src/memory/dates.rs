//! A date that a line names, such as "in May" or "on 3 June 2023".

use jiff::{Timestamp, tz::Offset};

use crate::text::english::is_capitalised;

const MONTHS: &str =
    "january february march april may june july august september october november december";

/// Year, month and day, in UTC.
pub type Day = (i16, i8, i8);

pub fn day(seconds: i64) -> Day {
    let date = Offset::UTC.to_datetime(Timestamp::from_second(seconds).unwrap_or_default());
    (date.year(), date.month(), date.day())
}

pub struct NamedDate {
    year: Option<i16>,
    month: i8,
    day: Option<i8>,
}

impl NamedDate {
    pub fn find(line: &str) -> Option<Self> {
        let words: Vec<&str> =
            line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let month = |(at, word): (usize, &&str)| {
            let month = MONTHS.split(' ').position(|month| month.eq_ignore_ascii_case(word))?;
            // "May I?", "we march".
            (!matches!(month, 2 | 4) || (at > 0 && is_capitalised(word)))
                .then_some((at, month as i8 + 1))
        };
        let (at, month) = words.iter().enumerate().find_map(month)?;
        let near = words[at.saturating_sub(2)..words.len().min(at + 3)].iter();
        let numbers: Vec<i16> = near
            .filter_map(|word| word.trim_end_matches(char::is_alphabetic).parse().ok())
            .collect();
        Some(Self {
            year: numbers.iter().copied().find(|number| *number > 31),
            month,
            day: numbers.iter().find(|number| (1..=31).contains(*number)).map(|day| *day as i8),
        })
    }

    /// 1 within the month, 2 on the very day.
    pub fn fit(&self, (year, month, day): Day) -> f32 {
        let is_within = month == self.month && self.year.is_none_or(|named| named == year);
        f32::from(u8::from(is_within) + u8::from(is_within && self.day == Some(day)))
    }
}
