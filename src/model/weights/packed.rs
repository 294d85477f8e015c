//! Weights quantised once into a cache file, and mapped from it afterwards.
//!
//! The file is the plan's weights in order, each padded to a cache line. Its name is a hash
//! of the checkpoint's stamp, the plan and `LAYOUT`, so it needs no header and is never stale.
#![allow(unsafe_code)]

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    rc::{Rc, Weak},
};

use bytemuck::{cast_slice, cast_slice_mut};
use candle_core::DType;
use flate2::CrcWriter;
use memmap2::{Mmap, MmapMut};

use super::{
    Checkpoint, Label, Plan, Use, WeightId,
    cached::{self, CHECKSUM, Record, has_its_checksum},
    eviction::evict,
    excerpt::drop_originals,
    label::LAYOUT,
    plan::Weight,
};
use crate::{
    error::{Error, ErrorKind, Result},
    files::{fingerprint, write_whole},
    kernel::{LANES, Matrix, pack_for_use},
    model::{Context, fetch::Source},
};

const LINE: usize = 64;
/// Rows converted to floats at a time, which bounds the memory that packing takes.
const ROWS_AT_A_TIME: usize = 1024;

/// A table of more rows than this is one of words, and not of positions.
const MAPPED_ROWS: usize = 4096;

/// For each matrix, by its id: the sum of the squares of its inputs, a column at a time.
pub type Usage = HashMap<usize, Vec<f32>>;

pub struct Packed {
    pub plan: Plan,
    /// Names these very weights.
    pub fingerprint: String,
    starts: Vec<usize>,
    map: Rc<Mmap>,
    file: Option<(File, PathBuf)>,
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
        Ok(Self {
            plan,
            fingerprint: String::new(),
            starts,
            map: map.make_read_only()?.into(),
            file: None,
        })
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
        let config = &context.config;
        let total = places(&plan).1 as u64;
        let is_whole = |path: &Path| fs::metadata(path).is_ok_and(|about| about.len() == total);
        // A bundle's checksums are in its manifest, and have been checked.
        if let Some(label) = Label::of(source)? {
            let path = source.path.join(Label::WEIGHTS);
            if !is_whole(&path) {
                return Err(Error::model(format!(
                    "{} is missing or cut off; copy the bundle again, or install the game again",
                    path.display()
                )));
            }
            context.last_packed.set(Some(path.clone()));
            return Self::mapped(&path, &plan, &label.fingerprint, context);
        }
        let record = Record::new(source, &plan)?;
        let fingerprint = fingerprint(format!("{LAYOUT} {} {plan:?}", record.stamp));
        let path = cached::path_of(source, &fingerprint, config);
        context.last_packed.set(Some(path.clone()));
        let is_ready = || is_whole(&path) && has_its_checksum(&path, config);
        let open = || {
            Self::mapped(&path, &plan, &fingerprint, context).inspect(|_| record.note_use(&path))
        };
        // After each wait for a lock, another process may have done the work.
        let make = || {
            let _only_user = source.hold(context)?;
            if !is_ready() {
                source.restore(Some(&record.purpose(config)), context)?;
            }
            let _only_writer = context.wait_for(&cached::lock_file(config))?;
            if !is_ready() {
                context.mapped.borrow_mut().remove(&path);
                discard(&path)?;
                evict(config, &path);
                Self::pack(source, &plan, &path, context, calibrate)?;
            }
            open().inspect(|_| evict(config, &path))
        };
        let packed = is_ready().then(open).and_then(Result::ok).map_or_else(make, Ok)?;
        if let Err(error) = drop_borrowed(source, &record, context) {
            tracing::warn!("the download of {} stays for now: {error}", source.name);
        }
        Ok(packed)
    }

    fn mapped(path: &Path, plan: &Plan, fingerprint: &str, context: &Context) -> Result<Self> {
        let failure = |cause| Error::io("map", path, cause);
        let (file, mut mapped) = (File::open(path).map_err(failure)?, context.mapped.borrow_mut());
        let shared = mapped.get(path).and_then(Weak::upgrade);
        let map = shared.map_or_else(|| map(&file).map(Rc::new), Ok).map_err(failure)?;
        mapped.insert(path.into(), Rc::downgrade(&map));
        Ok(Self {
            plan: plan.clone(),
            fingerprint: fingerprint.into(),
            starts: places(plan).0,
            map,
            file: Some((file, path.into())),
        })
    }

    fn pack(
        source: &Source,
        plan: &Plan,
        path: &Path,
        context: &Context,
        calibrate: Option<impl FnOnce(Self) -> Result<Usage>>,
    ) -> Result<()> {
        let (starts, total) = places(plan);
        let checkpoint = Checkpoint::adapted(source, plan)?;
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
                .and_then(|()| Self::mapped(&rough, plan, "", context))
                .and_then(calibrate);
            let _ = fs::remove_file(&rough);
            usage = found?;
        }
        write(path, "Preparing", &usage, Some(&path.with_extension(CHECKSUM)))
    }

    pub fn bytes(&self, id: WeightId) -> &[u8] {
        &self.map[self.starts[id.0]..][..size(&self.plan.weights[id.0])]
    }

    pub fn matrix(&self, id: WeightId) -> Matrix<'_> {
        let weight = &self.plan.weights[id.0];
        Matrix::new(weight.format, weight.rows(), weight.columns, self.bytes(id))
    }

    /// One row of a table. A large one is read through `panel`, since a few scattered rows
    /// of a mapped table would bring all of it into memory.
    pub fn read_row(
        &self,
        id: WeightId,
        row: usize,
        panel: &mut Vec<u16>,
        out: &mut [f32],
    ) -> Result<()> {
        let table @ Matrix { format, rows, columns, .. } = self.matrix(id);
        let Some((file, path)) = self.file.as_ref().filter(|_| rows > MAPPED_ROWS) else {
            table.read_row(row, out);
            return Ok(());
        };
        let (mut file, bytes) = (file, format.packed_bytes(LANES, columns));
        panel.resize(bytes / 2, 0);
        file.seek(SeekFrom::Start((self.starts[id.0] + row / LANES * bytes) as u64))
            .and_then(|_| file.read_exact(cast_slice_mut(panel)))
            .map_err(|cause| Error::io("read", path, cause))?;
        Matrix::new(format, LANES, columns, cast_slice(panel)).read_row(row % LANES, out);
        Ok(())
    }

    pub fn vector(&self, id: WeightId) -> &[f32] {
        cast_slice(self.bytes(id))
    }
}

/// Removes an unsound file, if there is one. Windows refuses while a program has it mapped.
fn discard(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let has_sum = path.with_extension(CHECKSUM).exists();
    let fault =
        format!("{} {}", path.display(), if has_sum { "is damaged" } else { "has no checksum" });
    tracing::warn!("{fault}, and is being made again");
    fs::remove_file(path).map_err(|cause| {
        let cure = "close the other programs that use Townsfolk, and check its permissions";
        Error::new(ErrorKind::Io, format!("{fault}, and cannot be replaced ({cause}); {cure}"))
    })
}

/// Tried at every start, which finishes what a kill or a busy file left undone.
fn drop_borrowed(source: &Source, record: &Record, context: &Context) -> Result<()> {
    let Some(snapshot) = &source.snapshot else { return Ok(()) };
    if context.config.keeps_downloads || snapshot.borrowed().is_empty() {
        return Ok(());
    }
    let Some(_only_user) = source.hold(context)? else { return Ok(()) };
    let mut files = snapshot.borrowed();
    files.retain(|file| snapshot.holds_alone(file));
    if !files.is_empty() {
        drop_originals(source, snapshot, &files, record.purpose(&context.config))?;
    }
    snapshot.clear_marks();
    Ok(())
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

fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a packed file is renamed into place whole, and is never written again.
    let map = unsafe { Mmap::map(file) }?;
    // Decoding reads all of it for each token, so large pages help. This is only advice.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}
