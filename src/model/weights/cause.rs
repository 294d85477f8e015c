//! candle's errors, as a user is shown them.

/// The cause without candle's path and backtrace around it.
pub fn innermost(error: candle_core::Error) -> String {
    match error {
        candle_core::Error::WithPath { inner, .. }
        | candle_core::Error::WithBacktrace { inner, .. } => innermost(*inner),
        other => other.to_string(),
    }
}
