//! The models of an engine, each loaded when it is first needed.

use super::{Embedder, Judge, LanguageModel, Loader, Summariser, judge::Task};
use crate::Result;

pub struct Models {
    pub loader: Loader,
    pub language: Option<LanguageModel>,
    embedder: Option<Embedder>,
    summariser: Option<Summariser>,
    judges: [Option<Judge>; 3],
}

fn loaded<T>(place: &mut Option<T>, load: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match place {
        Some(model) => Ok(model),
        None => Ok(place.insert(load()?)),
    }
}

impl Models {
    pub fn new(loader: Loader) -> Self {
        Self {
            loader,
            language: None,
            embedder: None,
            summariser: None,
            judges: [None, None, None],
        }
    }

    #[cfg(test)]
    pub fn scripted(loader: Loader, language: LanguageModel, embedder: Embedder) -> Self {
        Self { language: Some(language), embedder: Some(embedder), ..Self::new(loader) }
    }

    pub fn load_all(&mut self) -> Result<()> {
        self.language()?;
        self.embedder()?;
        self.summariser()?;
        // Fetched and packed now, and opened in the first idle moment.
        Task::ALL.into_iter().try_for_each(|task| {
            task.model(&self.loader.config).map_or(Ok(()), |name| self.loader.prepare_judge(name))
        })
    }

    fn judge(&mut self, task: Task) -> Result<Option<&mut Judge>> {
        let name = task.model(&self.loader.config);
        name.map(|name| loaded(&mut self.judges[task as usize], || self.loader.judge(name, task)))
            .transpose()
    }

    pub fn ranker(&mut self) -> Result<Option<&mut Judge>> {
        self.judge(Task::Rank)
    }

    pub fn reader(&mut self) -> Result<Option<&mut Judge>> {
        self.judge(Task::Read)
    }

    pub fn comparer(&mut self) -> Result<Option<&mut Judge>> {
        self.judge(Task::Compare)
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
