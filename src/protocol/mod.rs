//! The engine in JSON, which the command line, the C interface and the server all speak.

#[cfg(any(feature = "ffi", feature = "server"))]
mod calls;
mod forms;
#[cfg(any(feature = "ffi", feature = "server"))]
mod request;
#[cfg(feature = "ffi")]
mod settings;

#[cfg(any(feature = "ffi", feature = "server"))]
pub use calls::Call;
pub use forms::*;
#[cfg(any(feature = "ffi", feature = "server"))]
pub use request::{Request, failed, is_last};
#[cfg(feature = "ffi")]
pub use settings::config;
