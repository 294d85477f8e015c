//! Perplexity by llama.cpp's method, so that the two can be compared: stretches of 512
//! tokens, each scored on its second half.

use serde::Serialize;

use crate::{
    config::Config,
    error::{Error, Result},
    kernel::largest,
    model::Loader,
};

const STRETCH: usize = 512;

#[derive(Serialize)]
pub struct Perplexity {
    model: String,
    perplexity: f64,
    tokens: usize,
}

pub fn perplexity(config: Config, text: &str, chunks: usize) -> Result<Perplexity> {
    let name = config.model.clone();
    let mut model = Loader::new(config, Default::default())?.language(&name)?;
    let tokens = model.vocabulary.encode(text)?;
    let (mut surprise, mut scored) = (0.0, 0);
    for stretch in tokens.chunks_exact(STRETCH).take(chunks) {
        model.score(&stretch[..STRETCH - 1], STRETCH / 2, |position, logits| {
            let top = largest(logits);
            let total: f64 = logits.iter().map(|logit| f64::from((logit - top).exp())).sum();
            surprise += total.ln() - f64::from(logits[stretch[position + 1] as usize] - top);
            scored += 1;
        })?;
    }
    if scored == 0 {
        return Err(Error::input(format!(
            "the text has {} tokens; give one of at least {STRETCH}, and 1 or more chunks",
            tokens.len()
        )));
    }
    Ok(Perplexity { model: name, perplexity: (surprise / scored as f64).exp(), tokens: scored })
}
