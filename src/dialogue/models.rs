//! The models of an engine, each loaded when it is first needed.

use crate::{
    Result,
    model::{Embedder, LanguageModel, Loader, Summariser},
};

pub struct Models {
    pub loader: Loader,
    pub language: Option<LanguageModel>,
    embedder: Option<Embedder>,
    summariser: Option<Summariser>,
}

fn loaded<T>(place: &mut Option<T>, load: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match place {
        Some(model) => Ok(model),
        None => Ok(place.insert(load()?)),
    }
}

impl Models {
    pub fn new(loader: Loader) -> Self {
        Self { loader, language: None, embedder: None, summariser: None }
    }

    #[cfg(test)]
    pub fn scripted(loader: Loader, language: LanguageModel, embedder: Embedder) -> Self {
        Self { language: Some(language), embedder: Some(embedder), ..Self::new(loader) }
    }

    pub fn load_all(&mut self) -> Result<()> {
        self.language()?;
        self.embedder()?;
        self.summariser().map(drop)
    }

    pub fn language(&mut self) -> Result<&mut LanguageModel> {
        loaded(&mut self.language, || self.loader.language(&self.loader.config.model))
    }

    pub fn embedder(&mut self) -> Result<&mut Embedder> {
        loaded(&mut self.embedder, || self.loader.embedder(&self.loader.config.embedder))
    }

    pub fn summariser(&mut self) -> Result<&mut Summariser> {
        loaded(&mut self.summariser, || self.loader.summariser())
    }
}
