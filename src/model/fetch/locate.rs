//! Finds a model by catalogue name, hub id, folder or GGUF file.

use std::path::{Path, PathBuf};

use super::{
    ModelInfo,
    hub::Repository,
    source::{REQUIRED_FILES, Source},
};
use crate::{
    error::{Error, ErrorKind, Result},
    model::{Context, checksums::is_sound},
    text::nearest,
};

impl Source {
    pub fn locate(name: &str, context: &Context) -> Result<Self> {
        let path = Path::new(name);
        let entry = ModelInfo::find(name);
        if path.is_file()
            || path.join(REQUIRED_FILES[0]).is_file()
            || (path.is_dir() && entry.is_none())
        {
            let mut bundled =
                context.config.bundled_files.iter().filter(|(file, _)| file.starts_with(path));
            if let Some((file, _)) =
                bundled.find(|(file, sum)| !is_sound(file, *sum, &context.config))
            {
                return Err(Error::model(format!(
                    "{} is missing, cut off or damaged; copy the bundle again, or install the game again",
                    file.display()
                )));
            }
            return Ok(Self { name: name.into(), path: path.into(), entry: None });
        }
        let id = entry.map_or(name, |entry| &entry.repository);
        if !Repository::is_id(id) || name.to_lowercase().ends_with(".gguf") {
            let names = ModelInfo::catalogue().iter().map(|entry| entry.name.as_str());
            let hint = nearest(name, names)
                .map(|near| format!(" Did you mean {near}?"))
                .unwrap_or_default();
            return Err(Error::model(format!(
                "there is no model {name}: give a name from `townsfolk models list`, a hub id, a folder or a GGUF file.{hint}"
            )));
        }
        let name = entry.map_or(name, |entry| &entry.name);
        let repository = Repository::new(id);
        let path = match repository.snapshot().filter(|folder| Self::is_complete(folder)) {
            Some(folder) => folder,
            None => download(name, &repository, context)?,
        };
        Ok(Self { name: name.into(), path, entry })
    }
}

impl ModelInfo {
    /// Whether its files are on this machine.
    #[cfg(feature = "cli")]
    pub fn is_downloaded(&self) -> bool {
        Repository::new(&self.repository)
            .snapshot()
            .is_some_and(|folder| Source::is_complete(&folder))
    }
}

fn download(name: &str, repository: &Repository, context: &Context) -> Result<PathBuf> {
    #[cfg(feature = "download")]
    if !context.config.offline {
        return super::download::fetch_model(name, repository, context);
    }
    let reason = if context.config.offline {
        "offline mode is on (HF_HUB_OFFLINE)"
    } else {
        "this build cannot download"
    };
    Err(Error::new(
        ErrorKind::Download,
        format!(
            "{name} ({}) is not in {}, and {reason}; run `townsfolk models pull {name}` online, or give a folder",
            repository.id,
            repository.root.display()
        ),
    ))
}
