//! Results as HTML pages that need nothing else.

use minijinja::{Environment, context, value::Serde};

use super::trial::{Trial, Verdict};
use crate::error::{Error, ErrorKind, Result};

pub fn page(trials: &[Trial], verdict: &Verdict) -> Result<String> {
    render(
        include_str!("page.html"),
        context! { trials => Serde(trials), verdict => Serde(verdict) },
    )
}

pub fn study_page(study: &super::study::Study) -> Result<String> {
    render(include_str!("study.html"), context! { study => Serde(study) })
}

pub fn voice_page(runs: &[super::voice::Voices]) -> Result<String> {
    render(include_str!("voice.html"), context! { runs => Serde(runs) })
}

pub fn render(template: &str, values: minijinja::Value) -> Result<String> {
    // The name's ending turns escaping on.
    let page = Environment::new().render_named_str("page.html", template, values);
    page.map_err(|cause| {
        Error::new(ErrorKind::Internal, format!("the page could not be drawn: {cause}"))
    })
}
