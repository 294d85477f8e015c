//! Every GPU back end that this build and machine have. A software adapter such as lavapipe serves.

use super::{tiny::tiny, *};
use crate::{
    config::Sampling,
    error::{Error, Result},
    kernel::dot,
    model::{
        Slot, Summariser,
        device::{disagreement, random_model},
        network::{Cpu, Fallback, Network, Span},
    },
};

/// `TOWNSFOLK_TEST_DEVICES=gpu,cuda` makes the absence of those a failure.
fn gpus() -> Vec<Device> {
    let required = std::env::var("TOWNSFOLK_TEST_DEVICES").unwrap_or_default();
    let opens = |device: &Device| {
        let fault = Accelerator::open(*device).err();
        assert!(fault.is_none() || !required.contains(device.name()), "{fault:?}");
        fault.is_none()
    };
    Device::GPUS.into_iter().filter(opens).collect()
}

/// Fails if the model has fallen back, as the CPU would pass any of these tests.
fn load_on(device: Device, name: &str, config: Config) -> (Loader, LanguageModel) {
    let loader = Loader::new(Config { device, ..config }, Default::default()).unwrap();
    let mut model = loader.language(name).unwrap();
    assert_eq!(model.is_on_cpu(), device == Device::Cpu, "{name} on {device:?}");
    (loader, model)
}

fn load_tiny(device: Device, path: &Path, quant: Quant) -> (Loader, LanguageModel) {
    let cache_dir = path.parent().unwrap().join("cache");
    load_on(device, path.to_str().unwrap(), Config { cache_dir, ..config(Some(quant)) })
}

/// Replies to prompts of unlike lengths, drawn in one batch.
fn replies(model: &mut LanguageModel, prompts: &[Vec<u32>], chunk: usize) -> Vec<Vec<u32>> {
    let sampling = Sampling { temperature: 0.0, max_tokens: 6, ..Sampling::default() };
    let mut all: Vec<Generation> = (0..)
        .zip(prompts)
        .map(|(slot, prompt)| model.start(Slot(slot), prompt.clone(), sampling).unwrap())
        .collect();
    finish(model, &mut all.iter_mut().collect::<Vec<_>>(), chunk);
    all.iter().map(|generation| generation.drawn().to_vec()).collect()
}

#[test]
fn every_architecture_matches_transformers_on_a_gpu() {
    for device in gpus() {
        for name in REFERENCE["random"].as_object().unwrap().keys() {
            let tiny = tiny(name);
            // candle multiplies 16-bit weights by 16-bit inputs.
            let exact = if device == Device::Gpu { 3e-3 } else { 1e-2 };
            for (quant, limit) in [(Quant::F16, exact), (Quant::Q8, 0.1)] {
                let (_, mut model) = load_tiny(device, &tiny.path, quant);
                let distance = distance_from(tiny.case, &mut model);
                println!("{name} {device:?} {quant:?}: {distance:.5}");
                assert!(distance < limit && !model.is_on_cpu(), "{name} {device:?} {quant:?}");
            }
        }
    }
}

#[test]
fn a_real_model_is_as_close_to_transformers_on_a_gpu_as_on_the_cpu() {
    for device in gpus() {
        for quant in [Quant::Q4, Quant::Q8] {
            let [cpu, gpu] = [Device::Cpu, device].map(|device| {
                let (_, mut model) = load_on(device, "smollm2-135m", config(Some(quant)));
                distance_from(&REFERENCE["smollm2-135m"], &mut model)
            });
            println!("{quant:?}: {cpu:.4} on the CPU, {gpu:.4} on {device:?}");
            assert!(gpu < 1.1 * cpu, "{quant:?}");
        }
    }
}

#[test]
fn every_format_of_weights_gives_the_cpus_logits() {
    use crate::kernel::{Cores, Format};
    let cores = std::rc::Rc::new(Cores::new(2).unwrap());
    for device in gpus() {
        for format in [Format::Q4, Format::Q4Shifted, Format::Q8, Format::F16] {
            // Neither the width nor the vocabulary fills its last workgroup.
            let (blueprint, packed) = random_model(&cores, [320, 1, 301], format).unwrap();
            let gpu = Accelerator::open(device).unwrap().decoder(&blueprint, &packed, true);
            let mut cpu = blueprint.on(Cpu::new(cores.clone(), packed, blueprint.cache()));
            let distance = disagreement(&mut *gpu.unwrap(), &mut *cpu, 301).unwrap();
            println!("{device:?} {format:?}: {distance:.4}");
            assert!(distance < 0.04, "{device:?} {format:?}");
        }
    }
}

#[test]
fn sequences_that_share_a_gpus_cache_stay_apart_as_it_grows_and_is_reused() {
    let tiny = tiny(REFERENCE["random"].as_object().unwrap().keys().next().unwrap());
    let prompts = |round: u32| -> Vec<Vec<u32>> {
        let prompt = |len: u32| (0..len).map(|at| (at * at + len + round) % 250).collect();
        [3, 190, 41, 170, 150].map(prompt).into()
    };
    for device in gpus() {
        let [cpu, gpu] = [Device::Cpu, device].map(|device| {
            let (_, mut model) = load_tiny(device, &tiny.path, Quant::F16);
            let first = replies(&mut model, &prompts(0), 64);
            [1, 2].into_iter().for_each(|slot| model.release(Slot(slot)));
            [first, replies(&mut model, &prompts(1), 23)]
        });
        assert_eq!(cpu, gpu, "{device:?}");
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_reply_goes_on_unchanged_when_the_gpu_is_lost() {
    let tiny = tiny(REFERENCE["random"].as_object().unwrap().keys().next().unwrap());
    let sampling = Sampling { temperature: 0.0, max_tokens: 12, ..Sampling::default() };
    for device in gpus().into_iter().filter(|device| *device == Device::Gpu) {
        let [cpu, gpu] = [Device::Cpu, device].map(|device| {
            let (loader, mut model) = load_tiny(device, &tiny.path, Quant::F16);
            let mut reply = model.start(Slot(0), (0..90).collect(), sampling).unwrap();
            (0..5).for_each(|_| model.step(&mut [&mut reply], 64).unwrap());
            if let Some(Some(Accelerator::Shaders(gpu))) = loader.accelerator.get() {
                gpu.lose();
            }
            finish(&mut model, &mut [&mut reply], 64);
            assert!(model.is_on_cpu() && loader.language(tiny.path.to_str().unwrap()).is_ok());
            reply.drawn().to_vec()
        });
        assert_eq!(cpu, gpu);
    }
}

type Fault = fn(&mut Vec<f32>) -> Result<()>;

/// Gives the sum of its sequence as a logit, until its good passes are used up.
struct Summing {
    tokens: Vec<u32>,
    good_passes: usize,
    fault: Fault,
}

impl Network for Summing {
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        self.tokens.splice(spans[0].start.., tokens.iter().copied());
        *out = vec![self.tokens.iter().sum::<u32>() as f32];
        let Some(left) = self.good_passes.checked_sub(1) else { return (self.fault)(out) };
        self.good_passes = left;
        Ok(())
    }
}

#[test]
fn the_cpu_takes_over_after_an_error_a_panic_or_no_numbers() {
    let faults: [Fault; 3] = [
        |_| Err(Error::model("it is out of memory")),
        |_| panic!("in the driver"),
        |out| {
            out.push(f32::NAN);
            Ok(())
        },
    ];
    for fault in faults {
        let [gpu, cpu] = [2, 99].map(|good_passes| Summing { tokens: vec![], good_passes, fault });
        let (mut both, mut out) = (Fallback::new(Box::new(gpu), Box::new(cpu)), Vec::new());
        for (start, tokens, sum) in [(0, [1, 2], 3.0), (2, [4, 8], 15.0), (3, [16, 32], 55.0)] {
            let span = Span { slot: Slot(0), start, len: 2, wanted: 1 };
            both.forward(&tokens, &[span], &mut out).unwrap();
            assert_eq!(out, [sum]);
        }
    }
}

#[test]
fn real_encoders_and_t5_run_on_cuda_and_metal() {
    for device in gpus().into_iter().filter(|device| *device != Device::Gpu) {
        let on = |device| {
            let config =
                Config { device, summariser: Some("flan-t5-small".into()), ..config(None) };
            Loader::new(config, Default::default()).unwrap()
        };
        let [cpu, gpu] = [Device::Cpu, device].map(|device| {
            on(device).embedder("minilm").unwrap().embed("The mine is flooded.").unwrap()
        });
        assert!(dot(&cpu, &gpu) > 0.9999);
        let Summariser::T5(mut t5) = on(device).summariser().unwrap() else {
            panic!("not loaded as a T5")
        };
        let case = &REFERENCE["flan-t5-small"];
        assert_eq!(t5.answer(case["prompt"].as_str().unwrap(), 60).unwrap(), case["answer"]);
    }
}
