use super::{tiny::tiny, *};
use crate::{config::Sampling, model::Slot};

#[test]
fn the_token_loop_does_not_allocate() {
    let tiny = tiny("qwen3");
    let config = Config { threads: 1, cache_dir: tiny.path.join("cache"), ..config(None) };
    let mut model = loader(Route::Kernels, config).language(tiny.path.to_str().unwrap()).unwrap();
    let start = |model: &mut LanguageModel| {
        let mut generation = model
            .start(
                Slot(1),
                (0..40).collect(),
                Sampling { max_tokens: 30, seed: Some(1), ..Sampling::default() },
            )
            .unwrap();
        model.step(&mut [&mut generation], 64).unwrap();
        generation
    };
    // A first text brings the buffers to their size.
    let mut first = start(&mut model);
    finish(&mut model, &mut [&mut first], 64);
    let mut second = start(&mut model);
    let allocations =
        allocation_counter::measure(|| assert!(finish(&mut model, &mut [&mut second], 64) > 5));
    assert_eq!(allocations.count_total, 0);
}
