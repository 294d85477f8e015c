//! Submits a forward pass: whole if it is short, and else in parts, between which a game can draw.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use wgpu::{BindGroup, Buffer, BufferUsages, CommandBuffer, ComputePipeline};

use super::{Fault, GpuDevice};

/// A quarter of a frame at 60 a second.
const BESIDE_A_GAME: Duration = Duration::from_millis(4);
/// Well under the two seconds after which Windows resets a busy GPU.
const ALONE: Duration = Duration::from_millis(250);

#[derive(Clone, PartialEq)]
pub struct Dispatch {
    pub(super) pipeline: ComputePipeline,
    pub(super) bindings: BindGroup,
    pub(super) groups: [u32; 2],
    /// The weights that it reads, which its time follows.
    pub(super) work: usize,
}

/// A buffer to read back, and how many of its bytes.
type Wanted = Option<(Buffer, usize)>;

pub struct Passes {
    gpu: GpuDevice,
    longest: Duration,
    /// The least seconds that a weight has taken, for each height of tile. A game's own work can only add to it.
    pace: HashMap<usize, f64>,
    readable: Buffer,
    /// The last pass, recorded again while it ran, since the next token's is mostly the same.
    recorded: Option<(Vec<Dispatch>, Wanted, CommandBuffer)>,
}

impl Passes {
    pub fn new(gpu: &GpuDevice, gives_way: bool) -> Result<Self, Fault> {
        Ok(Self {
            gpu: gpu.clone(),
            longest: if gives_way { BESIDE_A_GAME } else { ALONE },
            pace: HashMap::new(),
            readable: gpu.allocate(16, BufferUsages::MAP_READ)?,
            recorded: None,
        })
    }

    /// Runs `pass`, and replaces `out` with what is wanted of it.
    pub fn run(
        &mut self,
        pass: Vec<Dispatch>,
        tile: usize,
        wanted: Wanted,
        out: &mut Vec<f32>,
    ) -> Result<(), Fault> {
        let bytes = wanted.as_ref().map_or(0, |(_, bytes)| *bytes);
        if self.readable.size() < bytes as u64 {
            (self.readable, self.recorded) =
                (self.gpu.allocate(bytes, BufferUsages::MAP_READ)?, None);
        }
        let work: Vec<usize> = pass.iter().map(|dispatch| dispatch.work).collect();
        let allowed =
            self.pace.get(&tile).map_or(f64::MAX, |pace| self.longest.as_secs_f64() / pace);
        let (mut rest, mut busy) = (&pass[..], Duration::ZERO);
        let (last_recorded, mut next) = (self.recorded.take(), None);
        let mut ready = last_recorded.filter(|last| last.0 == pass && last.1 == wanted);
        for len in part_lengths(&work, allowed) {
            let part;
            (part, rest) = rest.split_at(len);
            let is_whole = len == pass.len();
            let read = if rest.is_empty() { &wanted } else { &None };
            let commands = (ready.take().filter(|_| is_whole))
                .map_or_else(|| self.record(part, read), |(_, _, commands)| commands);
            let began = Instant::now();
            self.gpu.queue.submit([commands]);
            if read.is_some() {
                self.readable.map_async(wgpu::MapMode::Read, ..bytes as u64, drop);
            }
            next = (is_whole && tile == 1).then(|| self.record(part, read));
            self.gpu.wait()?;
            busy += began.elapsed();
        }
        let pace = self.pace.entry(tile).or_insert(f64::MAX);
        *pace = pace.min(busy.as_secs_f64() / work.iter().sum::<usize>().max(1) as f64);
        out.clear();
        if wanted.is_some() {
            let view = self
                .readable
                .get_mapped_range(..bytes as u64)
                .map_err(|cause| cause.to_string())?;
            out.extend_from_slice(bytemuck::cast_slice(&view));
            drop(view);
            self.readable.unmap();
        }
        self.recorded = next.map(|commands| (pass, wanted, commands));
        self.gpu.check()
    }

    fn record(&self, part: &[Dispatch], wanted: &Wanted) -> CommandBuffer {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Dispatch { pipeline, bindings, groups: [x, y], .. } in part {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
        drop(pass);
        if let Some((buffer, bytes)) = wanted {
            encoder.copy_buffer_to_buffer(buffer, 0, &self.readable, 0, *bytes as u64);
        }
        encoder.finish()
    }
}

/// How many dispatches go into each submission, so that none of several has more work than is `allowed`.
fn part_lengths(work: &[usize], allowed: f64) -> Vec<usize> {
    let (mut lengths, mut taken) = (Vec::new(), 0);
    for &next in work {
        match lengths.last_mut() {
            Some(len) if next == 0 || (taken + next) as f64 <= allowed => *len += 1,
            _ => {
                lengths.push(1);
                taken = 0;
            }
        }
        taken += next;
    }
    lengths
}

#[cfg(test)]
mod tests {
    use super::part_lengths;

    #[test]
    fn a_pass_is_cut_only_where_it_would_run_too_long() {
        assert_eq!(part_lengths(&[3, 0, 1, 8, 4], f64::MAX), [5]);
        assert_eq!(part_lengths(&[3, 0, 1, 8, 0, 4, 1], 5.0), [3, 2, 2]);
    }
}
