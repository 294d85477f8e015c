//! Turns the engine's `tracing` spans and events into lines. A game in Rust brings its own subscriber.

use tracing::Metadata;
use tracing_subscriber::{
    filter::dynamic_filter_fn,
    fmt::{self, MakeWriter, format::FmtSpan},
    prelude::*,
};

/// Sends the lines that `is_wanted` to `out`, for the rest of the process. A span's line has its time.
pub fn start(
    out: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
    is_wanted: impl Fn(&Metadata<'_>) -> bool + Send + Sync + 'static,
) {
    let lines = fmt::layer()
        .with_writer(out)
        .with_target(false)
        .with_timer(())
        .with_span_events(FmtSpan::CLOSE);
    let filter = dynamic_filter_fn(move |about, _| is_wanted(about));
    // If the process has a subscriber already, that one gets the lines.
    let _ = tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(lines.with_filter(filter)),
    );
}
