//! Text, JSON and CSV files, as people save them.

use std::{
    fmt::Display,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use regex::Regex;
use serde_json::Value;

use crate::{
    error::{Error, Result},
    text::{checked, decode, one_line},
    town::names::plain,
};

const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn fault(file: &str, message: impl Display) -> Error {
    Error::input(format!("{file}: {message}"))
}

pub fn text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    let file = path.display();
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::input(format!(
            "{file} is over the limit of {} MB; make it smaller",
            MAX_FILE_BYTES >> 20
        )));
    }
    decode(&bytes).map_err(|line| {
        Error::input(format!("{file}:{line}: this is not UTF-8 text; save the file as UTF-8"))
    })
}

/// The entry of `folder` called `name`, in any spelling. If there is none, its path as given.
pub fn within(folder: &Path, name: &str) -> PathBuf {
    name.split('/').fold(folder.to_owned(), |folder, name| {
        let exact = folder.join(name);
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let alike = || {
            entries
                .map(|entry| entry.path())
                .filter(|path| {
                    path.file_name().is_some_and(|it| plain(&it.to_string_lossy()) == plain(name))
                })
                .min()
        };
        if exact.exists() { exact } else { alike().unwrap_or(exact) }
    })
}

/// A JSON value, with the file and the part of it to name in a fault.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub file: &'a str,
    pub value: &'a Value,
}

pub fn parse(file: &str, text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|cause| {
        fault(
            &format!("{file}:{}", cause.line()),
            format!("this is not JSON ({cause}); correct it"),
        )
    })
}

/// A file's name, and its JSON.
pub fn json(path: &Path) -> Result<(String, Value)> {
    let file = path.display().to_string();
    parse(&file, &text(path)?).map(|value| (file, value))
}

impl<'a> Json<'a> {
    pub fn fault(self, message: impl Display) -> Error {
        fault(self.file, message)
    }

    /// A key in any spelling. What is absent is null.
    pub fn get(self, key: &str) -> Self {
        let alike = || {
            self.value
                .as_object()?
                .iter()
                .find(|(name, _)| plain(name) == plain(key))
                .map(|(_, value)| value)
        };
        Self { value: self.value.get(key).or_else(alike).unwrap_or(&Value::Null), ..self }
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.value.as_array().into_iter().flatten().map(move |value| Self { value, ..self })
    }

    /// By key, so that the order does not depend on how the JSON library was built.
    pub fn entries(self) -> Vec<(&'a str, Self)> {
        let mut entries: Vec<_> = self
            .value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (&**key, Self { value, ..self }))
            .collect();
        entries.sort_by_key(|(key, _)| *key);
        entries
    }

    /// On one line. A list is joined, and what is absent is empty.
    pub fn words(self) -> String {
        match self.value {
            Value::Null => String::new(),
            Value::String(text) => one_line(text),
            Value::Array(_) => self.items().map(Self::words).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }

    pub fn text(self, key: &str, limit: usize) -> Result<String> {
        let words = self.get(key).words();
        if words.is_empty() {
            Ok(words)
        } else {
            checked(&format!("\"{key}\""), &words, limit).map_err(|cause| self.fault(cause))
        }
    }

    pub fn figure(self) -> Option<f64> {
        self.value.as_f64().or_else(|| self.value.as_str()?.trim().parse().ok())
    }

    pub fn number(self, key: &str, range: std::ops::RangeInclusive<u32>) -> Result<u32> {
        let (given, (least, most)) = (self.get(key), range.into_inner());
        let found = given.figure().filter(|number| {
            number.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(number)
        });
        let shown = || crate::town::names::clipped(&given.value.to_string(), 40);
        found.map(|number| number as u32).ok_or_else(|| {
            self.fault(format!(
                "\"{key}\" is {}; it must be a whole number from {least} to {most}",
                shown()
            ))
        })
    }
}

/// The rows that are not blank, each with its line, split at whichever of `, ; tab |` comes first in most lines.
pub fn rows(path: &Path) -> Result<Vec<(u64, Vec<String>)>> {
    let text = text(path)?;
    const MARKS: [u8; 4] = [b',', b';', b'\t', b'|'];
    let firsts: Vec<u8> =
        text.lines().filter_map(|line| line.bytes().find(|byte| MARKS.contains(byte))).collect();
    let mark = MARKS
        .into_iter()
        .rev()
        .max_by_key(|mark| firsts.iter().filter(|first| *first == mark).count())
        .unwrap_or(b',');
    if let Some(at) = unclosed_quote(&text, mark.into()) {
        let place = format!("{}:{}", path.display(), 1 + text[..at].matches('\n').count());
        return Err(fault(
            &place,
            "a quote opens in this row and is not closed; close it, and double any quote within",
        ));
    }
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(mark)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        let unquoted = |cell: &str| {
            let cell = cell.trim();
            cell.strip_prefix('"')
                .and_then(|cell| cell.strip_suffix('"'))
                .unwrap_or(cell)
                .to_owned()
        };
        let mut cells: Vec<String> = record.iter().map(unquoted).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let is_remark = cells
            .first()
            .is_none_or(|first| first.starts_with('#') || first.to_lowercase().starts_with("sep="));
        (!is_remark).then(|| (record.position().map_or(0, csv::Position::line), cells))
    };
    Ok(reader.records().flatten().filter_map(row).collect())
}

/// Where a quoted cell opens that runs over its line and does not end as a cell does. The CSV
/// reader would take the following rows into it.
fn unclosed_quote(text: &str, mark: char) -> Option<usize> {
    let mark = regex::escape(&mark.to_string());
    let cells = Regex::new(&format!(r#"(?m)(?:^|{mark})("(?:[^"]|"")*)("?)"#)).ok()?;
    cells.captures_iter(text).find_map(|cell| {
        let (open, rest) = (cell.get(1)?, text[cell.get(0)?.end()..].trim_start_matches(' '));
        let ends_well = !cell[2].is_empty()
            && (rest.is_empty()
                || rest.starts_with('\n')
                || rest.starts_with(mark.trim_start_matches('\\')));
        (open.as_str().trim_end().contains('\n') && !ends_well).then_some(open.start())
    })
}
