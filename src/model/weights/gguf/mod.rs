//! A model in GGUF, in one file or split over several.

mod config;
mod encoding;
mod header;

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use candle_core::{Tensor, quantized::gguf_file::Value};
use serde_json::json;

use self::{
    encoding::Encoding,
    header::{Header, Metadata, integer},
};
use super::cause::innermost;
use crate::{
    error::{Error, Result},
    kernel::Format,
    model::fetch::gguf_parts,
};

pub struct Gguf {
    pub metadata: Metadata,
    pub path: PathBuf,
    files: Vec<(PathBuf, File)>,
    tensors: HashMap<String, Stored>,
}

struct Stored {
    /// Which of the files it is in.
    file: usize,
    start: u64,
    bytes: usize,
    sides: Vec<usize>,
    encoding: Encoding,
}

fn read_header(path: &Path) -> Result<(File, Header)> {
    let mut file = File::open(path).map_err(|cause| Error::io("read", path, cause))?;
    let mut magic = [0; 4];
    if file.read_exact(&mut magic).is_err() || &magic != b"GGUF" {
        return Err(Error::model(format!(
            "{} is not a GGUF file; for other formats give the folder that holds config.json",
            path.display()
        )));
    }
    let header = Header::read(&file).map_err(|cause| Error::damaged(path, cause))?;
    Ok((file, header))
}

impl Gguf {
    /// `path` may be any part of a split model.
    pub fn open(path: &Path) -> Result<Self> {
        let (metadata, files, tensors) = Default::default();
        let mut gguf = Self { metadata, path: path.into(), files, tensors };
        let split = |header: &Header, key: &str| header.metadata.get(key).and_then(integer);
        let (file, header) = read_header(path)?;
        let count = split(&header, "split.count").unwrap_or(1);
        if count <= 1 {
            return gguf.add(path, file, header).map(|()| gguf);
        }
        let (parts, total) = (gguf_parts(path), split(&header, "split.tensors.count"));
        if parts.len() as u64 != count {
            return Err(Error::model(format!(
                "{} is one of {count} parts; give them their names back, which end as in -00001-of-{count:05}.gguf",
                path.display()
            )));
        }
        for (index, part) in (0..).zip(&parts) {
            if !part.exists() {
                return Err(Error::model(format!(
                    "{} is missing; put all {count} parts of the model in one folder",
                    part.display()
                )));
            }
            let (file, header) = read_header(part)?;
            let found =
                ["split.no", "split.count", "split.tensors.count"].map(|key| split(&header, key));
            if found != [Some(index), Some(count), total] {
                return Err(Error::model(format!(
                    "{} is not part {} of this model; download it again",
                    part.display(),
                    index + 1
                )));
            }
            gguf.add(part, file, header)?;
        }
        Ok(gguf)
    }

    fn add(&mut self, path: &Path, file: File, header: Header) -> Result<()> {
        let length = file.metadata().map_err(|cause| Error::io("read", path, cause))?.len();
        for header::Listed { name, sides, type_number, offset } in header.tensors {
            let encoding = Encoding::numbered(type_number).map_err(|kind| {
                Error::model(format!(
                    "{} uses a quantisation that is not supported ({kind}); take its Q4_0, Q4_K_M, IQ4_XS, Q8_0 or F16 version",
                    path.display()
                ))
            })?;
            let bytes = encoding.bytes(&sides).ok_or_else(|| {
                Error::damaged(path, format!("tensor {name} cannot be {sides:?} in size"))
            })?;
            let start = header.data.saturating_add(offset);
            if start.saturating_add(bytes as u64) > length {
                return Err(Error::damaged(path, format!("it ends before tensor {name} does")));
            }
            let file = self.files.len();
            self.tensors.insert(name, Stored { file, start, bytes, sides, encoding });
        }
        if self.files.is_empty() {
            self.metadata = header.metadata;
        }
        self.files.push((path.into(), file));
        Ok(())
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        Some(self.metadata.get(key)?.to_string().ok()?)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.metadata.get(key)?.to_bool().ok()
    }

    pub fn integer(&self, key: &str) -> Option<u64> {
        integer(self.metadata.get(key)?)
    }

    fn number(&self, key: &str) -> Option<serde_json::Value> {
        match self.metadata.get(key)? {
            Value::F32(number) => Some(json!(number)),
            other => Some(json!(integer(other)?)),
        }
    }

    /// A list, if `item` can read all that is in it.
    pub fn list<'a, T>(
        &'a self,
        key: &str,
        item: impl Fn(&'a Value) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.metadata.get(key)?.to_vec().ok()?.iter().map(item).collect()
    }

    pub fn integers(&self, key: &str) -> Option<Vec<u64>> {
        self.list(key, integer)
    }

    pub fn names(&self) -> Vec<String> {
        self.tensors.keys().cloned().collect()
    }

    pub fn tensor(&self, name: &str) -> Result<Option<Tensor>> {
        let Some(stored) = self.tensors.get(name) else { return Ok(None) };
        let (path, file) = &self.files[stored.file];
        let (mut file, mut bytes) = (file, vec![0; stored.bytes]);
        file.seek(SeekFrom::Start(stored.start))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(|cause| Error::io("read", path, cause))?;
        let tensor = stored.encoding.decode(&bytes, &stored.sides);
        tensor.map(Some).map_err(|cause| Error::damaged(path, innermost(cause)))
    }

    pub fn format(&self, name: &str) -> Format {
        self.tensors.get(name).map_or(Format::Q8, |stored| stored.encoding.format())
    }
}
