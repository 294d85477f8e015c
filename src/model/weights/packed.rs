//! Weights quantised once into a cache file, and mapped from it afterwards.
//!
//! The file is the plan's weights in order, each padded to a cache line. Its name is a hash
//! of the checkpoint's stamp, the plan and `LAYOUT`, so it needs no header and is never stale.
#![allow(unsafe_code)]

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use bytemuck::cast_slice;
use candle_core::DType;
use flate2::CrcWriter;
use memmap2::{Mmap, MmapMut};

use super::{Checkpoint, Label, Plan, Use, WeightId, label::LAYOUT, plan::Weight};
use crate::{
    error::{Error, Result},
    files::{fingerprint, write_whole},
    kernel::{Matrix, pack_for_use},
    model::{Context, checksums::is_sound, fetch::Source},
};

const LINE: usize = 64;
/// Rows converted to floats at a time, which bounds the memory that packing takes.
const ROWS_AT_A_TIME: usize = 1024;

/// For each matrix, by its id: the sum of the squares of its inputs, a column at a time.
pub type Usage = HashMap<usize, Vec<f32>>;

pub struct Packed {
    pub plan: Plan,
    /// Names these very weights.
    pub fingerprint: String,
    starts: Vec<usize>,
    map: Mmap,
}

fn size(weight: &Weight) -> usize {
    match weight.role {
        Use::Vector => weight.rows() * size_of::<f32>(),
        _ => weight.format.packed_bytes(weight.rows(), weight.columns),
    }
}

/// Where each weight begins, and the length of all.
fn places(plan: &Plan) -> (Vec<usize>, usize) {
    let (mut starts, mut total) = (Vec::new(), 0);
    for weight in &plan.weights {
        starts.push(total);
        total += size(weight).next_multiple_of(LINE);
    }
    (starts, total)
}

impl Packed {
    /// Weights that `fill` makes up, in memory alone.
    pub fn filled(plan: Plan, mut fill: impl FnMut(&Weight, &mut [u8])) -> io::Result<Self> {
        let (starts, total) = places(&plan);
        let mut map = MmapMut::map_anon(total)?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        for (weight, &start) in plan.weights.iter().zip(&starts) {
            fill(weight, &mut map[start..][..size(weight)]);
        }
        Ok(Self { plan, fingerprint: String::new(), starts, map: map.make_read_only()? })
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.map.len()
    }

    pub fn open(source: &Source, plan: Plan, context: &Context) -> Result<Self> {
        Self::open_calibrated(source, plan, context, None::<fn(Self) -> Result<Usage>>)
    }

    /// `calibrate` is given a first, rough packing, and its findings guide the one that is kept.
    pub fn open_calibrated(
        source: &Source,
        plan: Plan,
        context: &Context,
        calibrate: Option<impl FnOnce(Self) -> Result<Usage>>,
    ) -> Result<Self> {
        let label = Label::of(source)?;
        let fingerprint = match &label {
            Some(label) => label.fingerprint.clone(),
            None => fingerprint(format!("{LAYOUT} {} {plan:?}", source.stamp()?)),
        };
        let stem: String = source
            .name
            .rsplit(['/', '\\'])
            .flat_map(str::chars)
            .take(24)
            .filter(char::is_ascii_alphanumeric)
            .collect();
        let stem = source.entry.map_or(stem, |entry| entry.name.replace('.', "_"));
        let path = match label {
            Some(_) => source.path.join(Label::WEIGHTS),
            None => context
                .config
                .cache_dir
                .join("weights")
                .join(format!("{stem}-{fingerprint}.packed")),
        };
        context.last_packed.set(Some(path.clone()));
        let (starts, total) = places(&plan);
        let open = |path: &Path| {
            let map = map(path).map_err(|cause| Error::io("map", path, cause))?;
            Ok(Self {
                plan: plan.clone(),
                fingerprint: fingerprint.clone(),
                starts: starts.clone(),
                map,
            })
        };
        // A bundle's checksums are in its manifest, and have been checked.
        let sum_file = path.with_extension("crc");
        let sum = fs::read_to_string(&sum_file).ok().and_then(|sum| sum.parse().ok());
        if fs::metadata(&path).is_ok_and(|about| about.len() == total as u64)
            && (label.is_some() || sum.is_some_and(|sum| is_sound(&path, sum, &context.config)))
        {
            return open(&path);
        }
        if label.is_some() {
            return Err(Error::model(format!(
                "{} is missing or cut off; copy the bundle again, or install the game again",
                path.display()
            )));
        }
        if path.exists() {
            let fault = if sum.is_some() { "is damaged" } else { "has no checksum" };
            tracing::warn!("{} {fault}, and is being made again", path.display());
        }
        let checkpoint = Checkpoint::adapted(source, &plan)?;
        let write = |path: &Path, verb: &str, usage: &Usage, sum_file: Option<&Path>| {
            let report = |done: usize| {
                context
                    .report(&format!("{verb} {}", source.name), done as u64, total as u64)
                    .map_err(io::Error::other)
            };
            write_whole(path, |out| {
                let out = &mut CrcWriter::new(out);
                for (id, (weight, &start)) in plan.weights.iter().zip(&starts).enumerate() {
                    report(start)?;
                    write_weight(
                        out,
                        weight,
                        &importance(usage.get(&id), weight.columns),
                        &checkpoint,
                        context,
                    )?;
                }
                sum_file
                    .iter()
                    .try_for_each(|file| fs::write(file, out.crc().sum().to_string()))?;
                report(total)
            })
        };
        let mut usage = Usage::new();
        if let Some(calibrate) = calibrate {
            let rough = path.with_extension(format!("{:08x}.part", rand::random::<u32>()));
            let found = write(&rough, "Measuring", &usage, None)
                .and_then(|()| open(&rough))
                .and_then(calibrate);
            let _ = fs::remove_file(&rough);
            usage = found?;
        }
        write(&path, "Preparing", &usage, Some(&sum_file)).and_then(|()| open(&path))
    }

    pub fn bytes(&self, id: WeightId) -> &[u8] {
        &self.map[self.starts[id.0]..][..size(&self.plan.weights[id.0])]
    }

    pub fn matrix(&self, id: WeightId) -> Matrix<'_> {
        let weight = &self.plan.weights[id.0];
        Matrix::new(weight.format, weight.rows(), weight.columns, self.bytes(id))
    }

    pub fn vector(&self, id: WeightId) -> &[f32] {
        cast_slice(self.bytes(id))
    }
}

/// A short text leaves some columns quiet by chance, so none counts for nothing.
fn importance(squares: Option<&Vec<f32>>, columns: usize) -> Vec<f32> {
    let mut sorted = squares.cloned().unwrap_or_default();
    sorted.sort_by(f32::total_cmp);
    match (squares, sorted.get(columns / 2)) {
        (Some(squares), Some(median)) if median.is_normal() && sorted[columns - 1].is_finite() => {
            squares.iter().map(|square| square / median + 0.2).collect()
        }
        _ => vec![1.0; columns],
    }
}

fn write_weight(
    out: &mut impl Write,
    weight: &Weight,
    importance: &[f32],
    checkpoint: &Checkpoint,
    context: &Context,
) -> io::Result<()> {
    let tensor = checkpoint.read(weight).map_err(io::Error::other)?;
    for first in (0..weight.rows()).step_by(ROWS_AT_A_TIME) {
        let rows = tensor.narrow(0, first, ROWS_AT_A_TIME.min(weight.rows() - first));
        let floats =
            rows.and_then(|rows| rows.to_dtype(DType::F32)?.flatten_all()?.to_vec1::<f32>());
        let floats = floats.map_err(|cause| io::Error::other(Error::from(cause)))?;
        match weight.role {
            Use::Vector => out.write_all(cast_slice(&floats))?,
            _ => out.write_all(cast_slice(&pack_for_use(
                &context.cores,
                weight.format,
                &floats,
                importance,
            )))?,
        }
    }
    out.write_all(&[0; LINE][..size(weight).next_multiple_of(LINE) - size(weight)])
}

fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: a packed file is renamed into place whole, and is never written again.
    let map = unsafe { Mmap::map(&File::open(path)?) }?;
    // Decoding reads all of it for each token, so large pages help. This is only advice.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}
