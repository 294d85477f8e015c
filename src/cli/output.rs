//! Results go to stdout; progress and warnings go to stderr.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    sync::Mutex,
};

use indicatif::{ProgressBar, ProgressStyle};
use tracing::Level;
use tracing_subscriber::filter::Targets;

use crate::{
    config::Progress,
    error::{Error, Result},
    log,
    sync::locked,
    text::one_line,
};

pub fn write(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        // The reader has what it wanted, as after `| head`. Every turn is saved already.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => super::stop::exit(0),
        written => written.map_err(|cause| Error::io("write", Path::new("the output"), cause)),
    }
}

pub fn print(line: impl Display) -> Result<()> {
    write(format_args!("{line}\n"))
}

pub fn warn(message: impl Display) {
    // With stderr closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", one_line(&message.to_string()));
}

/// Warnings are shown unless `RUST_LOG` says otherwise.
pub fn start_log(is_verbose: bool) {
    let given = std::env::var("RUST_LOG").ok().filter(|given| !given.is_empty());
    let parsed = given.and_then(|given| {
        given.parse().inspect_err(|cause| warn(format!("RUST_LOG is ignored: {cause}"))).ok()
    });
    let mut wanted: Targets =
        parsed.unwrap_or_else(|| Targets::new().with_target("townsfolk", Level::WARN));
    if is_verbose {
        wanted = wanted.with_target("townsfolk", Level::DEBUG);
    }
    log::start(io::stderr, move |about| wanted.would_enable(about.target(), about.level()));
}

/// Prints rows with their columns lined up.
pub fn table(rows: &[Vec<String>]) -> Result<()> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for row in rows {
        let cells: Vec<String> = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{:width$}", one_line(cell)))
            .collect();
        print(cells.join("  ").trim_end())?;
    }
    Ok(())
}

/// Draws a bar for each slow task, if stderr is a terminal.
pub fn show_progress() -> impl Fn(&Progress) + Send + Sync {
    const WORTH_A_BAR: u64 = 8 << 20;
    let current: Mutex<Option<ProgressBar>> = Mutex::new(None);
    move |progress| {
        if progress.total < WORTH_A_BAR {
            return;
        }
        let mut current = locked(&current);
        if current.as_ref().is_none_or(|bar| bar.message() != progress.task) {
            let style = ProgressStyle::with_template(
                "{msg} [{wide_bar}] {decimal_bytes}/{decimal_total_bytes}, {eta} left",
            );
            let style =
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
            let bar = ProgressBar::new(progress.total)
                .with_style(style)
                .with_message(progress.task.clone());
            *current = Some(bar.with_position(progress.done));
        }
        if let Some(bar) = &*current {
            bar.set_position(progress.done);
            if progress.done >= progress.total {
                bar.finish();
            }
        }
    }
}
