//! The log, as calls of a game's function.

use std::{
    ffi::c_void,
    io::{self, Write},
    sync::{
        Mutex,
        atomic::{AtomicI32, Ordering::Relaxed},
    },
};

use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

use super::{guard::c_string, types::TownsfolkLog};
use crate::{log, sync::locked};

const LEVELS: [Level; 5] = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];

/// The function, and the address of its context. It is held during a call, so none follows a change.
static CALLBACK: Mutex<(TownsfolkLog, usize)> = Mutex::new((None, 0));
static WANTED: AtomicI32 = AtomicI32::new(0);

fn number(about: &Metadata<'_>) -> i32 {
    LEVELS.iter().filter(|level| *level <= about.level()).count() as i32
}

/// Writes lines of one level.
struct Lines(i32);

impl MakeWriter<'_> for Lines {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, about: &Metadata<'_>) -> Self {
        Self(number(about))
    }
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let (text, held) = (c_string(String::from_utf8_lossy(line).trim()), locked(&CALLBACK));
        if let (Some(callback), context) = *held {
            // SAFETY: the game vouches for its function and context until it sets others.
            unsafe { callback(context as *mut c_void, self.0, text.as_ptr()) };
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn set(callback: TownsfolkLog, context: *mut c_void, level: i32) {
    *locked(&CALLBACK) = (callback, context as usize);
    WANTED.store(if callback.is_some() { level } else { 0 }, Relaxed);
    log::start(Lines(1), |about| {
        about.target().starts_with("townsfolk") && number(about) <= WANTED.load(Relaxed)
    });
}
