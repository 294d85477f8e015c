use std::time::Instant;

use super::*;
use crate::{
    config::Sampling,
    kernel::dot,
    model::{Slot, Summariser},
};

/// `cargo test --release --features cuda gpu -- --ignored --nocapture`, or `metal`.
#[test]
#[ignore = "needs a GPU"]
fn the_gpu_agrees_with_the_cpu() {
    let device = if cfg!(feature = "metal") { Device::Metal } else { Device::Cuda };
    let on = |device, quant| {
        Loader::new(
            Config { device, summariser: Some("flan-t5-small".into()), ..config(quant) },
            Default::default(),
        )
        .unwrap()
    };
    let prompt = tokens(&REFERENCE["smollm2-135m"]["tokens"]).repeat(4);
    for quant in [Quant::Q4, Quant::Q8, Quant::F16] {
        let [cpu, gpu] = [Device::Cpu, device].map(|device| {
            let mut model = on(device, Some(quant)).language("smollm2-135m").unwrap();
            let rows = logits(&mut model, &prompt);
            let mut generation = model.start(Slot(1), prompt.clone(), Sampling::default()).unwrap();
            model.drafting = false;
            let began = Instant::now();
            model.step(&mut [&mut generation], prompt.len()).unwrap();
            let prefill = began.elapsed();
            let steps = finish(&mut model, &mut [&mut generation], 1);
            println!(
                "{device:?} {quant:?}: {} tokens in {prefill:?}, then {steps} in {:?}",
                prompt.len(),
                began.elapsed() - prefill
            );
            rows.concat()
        });
        assert!(distance(&gpu, &cpu) < 0.1, "{quant:?}");
    }
    let [cpu, gpu] = [Device::Cpu, device].map(|device| {
        on(device, None).embedder("minilm").unwrap().embed("The mine is flooded.").unwrap()
    });
    assert!(dot(&cpu, &gpu) > 0.9999);
    let Summariser::T5(mut t5) = on(device, None).summariser().unwrap() else {
        panic!("not loaded as a T5")
    };
    assert_eq!(
        t5.answer(REFERENCE["flan-t5-small"]["prompt"].as_str().unwrap(), 60).unwrap(),
        REFERENCE["flan-t5-small"]["answer"]
    );
}
