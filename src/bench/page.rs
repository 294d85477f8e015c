//! The comparison as one HTML page that needs nothing else.

use minijinja::{Environment, context, value::Serde};

use super::trial::{Trial, Verdict};
use crate::{Error, ErrorKind, Result};

pub fn page(trials: &[Trial], verdict: &Verdict) -> Result<String> {
    // The name's ending turns escaping on.
    let values = context! { trials => Serde(trials), verdict => Serde(verdict) };
    let page = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
    page.map_err(|cause| {
        Error::new(ErrorKind::Internal, format!("the page could not be drawn: {cause}"))
    })
}
