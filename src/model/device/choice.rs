//! Tries each back end, for `doctor` and for [`Device::Auto`].

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::Serialize;

use super::{
    Accelerator,
    trial::{FULL, SMALL, disagreement, random_model, speeds},
};
use crate::{
    config::Device,
    error::Result,
    files::{fingerprint, write_whole},
    kernel::Format,
    model::{
        Context,
        network::{Cpu, caught},
    },
};

/// The CPU rounds its inputs to 8 bits, which alone puts it up to 0.05 from a sound GPU here.
const AGREES_WITHIN: f32 = 0.15;
/// Tokens read and drawn in a usual turn.
const TURN: [f64; 2] = [48.0, 20.0];
/// Where Linux shows a GPU: to Mesa, to NVIDIA's driver, on Jetson, and under Windows' WSL.
const GPU_FILES: [&str; 4] = ["/dev/dri", "/dev/nvidiactl", "/dev/nvgpu", "/dev/dxg"];

#[derive(Debug, Default, Serialize)]
pub struct Finding {
    pub device: &'static str,
    pub usable: bool,
    pub agrees: bool,
    pub prefill_tps: Option<f64>,
    pub decode_tps: Option<f64>,
    /// The weights that decoding reads.
    pub decode_gb_per_s: Option<f64>,
    /// From the CPU's logits.
    pub distance: Option<f32>,
    /// `--device auto` takes this one.
    pub chosen: bool,
    /// Which hardware it is, or why it cannot be used.
    pub about: String,
}

impl Finding {
    fn seconds_a_turn(&self) -> Option<f64> {
        self.agrees.then_some(TURN[0] / self.prefill_tps? + TURN[1] / self.decode_tps?)
    }
}

/// The CPU's finding, and then one for each of `gpus`.
fn try_all(
    context: &Context,
    gpus: &[(Device, Result<Accelerator>)],
    is_full: bool,
) -> Result<Vec<Finding>> {
    let (blueprint, packed) =
        random_model(&context.cores, if is_full { FULL } else { SMALL }, Format::Q4)?;
    let tokens = blueprint.shape.vocabulary;
    let timed = |[prefill, decode]: [f64; 2], distance: f32| Finding {
        usable: true,
        agrees: distance < AGREES_WITHIN,
        prefill_tps: Some(prefill),
        decode_tps: Some(decode),
        decode_gb_per_s: Some(decode * packed.len() as f64 / 1e9),
        distance: Some(distance),
        ..Finding::default()
    };
    let mut cpu =
        blueprint.on(Cpu::new(Rc::clone(&context.cores), Rc::clone(&packed), blueprint.cache()));
    let mut findings = vec![Finding {
        device: Device::Cpu.name(),
        about: format!("{}, {} threads", context.cores.isa.name(), context.config.threads),
        ..timed(speeds(&mut *cpu, tokens)?, 0.0)
    }];
    let mut best = (0, findings[0].seconds_a_turn());
    for (device, opened) in gpus {
        let tried = opened.as_ref().map_err(ToString::to_string).and_then(|gpu| {
            let tried = caught(|| {
                let mut network = gpu.decoder(&blueprint, &packed, false)?;
                let distance = disagreement(&mut *network, &mut *cpu, tokens)?;
                let about = gpu.description();
                Ok(Finding { about, ..timed(speeds(&mut *network, tokens)?, distance) })
            });
            tried.map_err(|cause| format!("{} failed: {cause}", gpu.description()))
        });
        let finding = tried.unwrap_or_else(|about| Finding { about, ..Finding::default() });
        let seconds = finding.seconds_a_turn();
        if seconds.is_some() && seconds < best.1 && opened.as_ref().is_ok_and(is_hardware) {
            best = (findings.len(), seconds);
        }
        findings.push(Finding { device: device.name(), ..finding });
    }
    findings[best.0].chosen = true;
    Ok(findings)
}

fn is_hardware(gpu: &Accelerator) -> bool {
    !gpu.is_software()
}

/// Where the choice among `gpus` is kept. Another GPU, driver or CPU has another file.
fn choice_file(context: &Context, gpus: &[(Device, Result<Accelerator>)]) -> PathBuf {
    let usable =
        gpus.iter().filter_map(|(_, gpu)| gpu.as_ref().ok().filter(|gpu| is_hardware(gpu)));
    let machine = format!(
        "{} {} {} {:?}",
        env!("CARGO_PKG_VERSION"),
        context.cores.isa.name(),
        context.config.threads,
        usable.map(Accelerator::description).collect::<Vec<_>>()
    );
    context.config.cache_dir.join("devices").join(fingerprint(machine))
}

/// Tries `gpus`, and keeps the choice. Failing to keep it only costs another trial.
fn choose(
    context: &Context,
    gpus: &[(Device, Result<Accelerator>)],
    is_full: bool,
) -> Result<Vec<Finding>> {
    let findings = try_all(context, gpus, is_full)?;
    for chosen in findings.iter().filter(|finding| finding.chosen) {
        let _ =
            write_whole(&choice_file(context, gpus), |out| out.write_all(chosen.device.as_bytes()));
    }
    Ok(findings)
}

/// Tries every back end afresh. With `is_full`, the model is as large as the default one.
#[cfg(feature = "cli")]
pub fn examine(context: &Context, is_full: bool) -> Result<Vec<Finding>> {
    choose(context, &Device::GPUS.map(|device| (device, Accelerator::open(device))), is_full)
}

/// The GPU that agrees with the CPU and beats it by the most, if there is one.
pub fn fastest(context: &Context) -> Option<Accelerator> {
    // A Linux server with no GPU is spared loading a software driver, which is large and noisy.
    if cfg!(target_os = "linux") && !GPU_FILES.iter().any(|file| Path::new(file).exists()) {
        return None;
    }
    let opened = Device::GPUS.map(|device| (device, Accelerator::open(device)));
    let gpus =
        Vec::from_iter(opened.into_iter().filter(|(_, gpu)| gpu.as_ref().is_ok_and(is_hardware)));
    if gpus.is_empty() {
        return None;
    }
    let chosen = fs::read_to_string(choice_file(context, &gpus)).ok().or_else(|| {
        let findings = choose(context, &gpus, false).ok()?;
        for Finding { device, about, .. } in findings.iter().filter(|finding| !finding.agrees) {
            tracing::warn!("{device} is left out, as its results are not the CPU's: {about}");
        }
        findings.iter().find(|finding| finding.chosen).map(|finding| finding.device.into())
    })?;
    gpus.into_iter().find(|(device, _)| device.name() == chosen)?.1.ok()
}
