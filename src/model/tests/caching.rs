//! However a token comes to be computed, the result is the same to the bit.

use super::{tiny::tiny, *};
use crate::{config::Sampling, model::Slot};

const SAMPLING: Sampling =
    Sampling { temperature: 0.9, top_p: 1.0, repeat_penalty: 1.0, max_tokens: 24, seed: Some(3) };

fn smol(config: Config) -> LanguageModel {
    loader(Route::Kernels, config).language("smollm2-135m").unwrap()
}

fn drawn(model: &mut LanguageModel, slot: u64, prompt: &[u32], chunk: usize) -> Generation {
    let mut generation = model.start(Slot(slot), prompt.to_vec(), SAMPLING).unwrap();
    finish(model, &mut [&mut generation], chunk);
    generation
}

#[test]
fn logits_do_not_depend_on_threads_or_on_what_follows() {
    let prompt = tokens(&REFERENCE["smollm2-135m"]["tokens"]);
    let whole = logits(&mut smol(config(None)), &prompt);
    for (threads, len) in [(1, prompt.len()), (3, 7), (2, 1)] {
        assert!(
            logits(&mut smol(Config { threads, ..config(None) }), &prompt[..len]) == whole[..len]
        );
    }
}

#[test]
fn a_text_is_the_same_chunked_batched_and_from_a_reused_cache() {
    let mut model = smol(config(None));
    let prompt = tokens(&REFERENCE["smollm2-135m"]["tokens"]);
    let other = [&prompt[..10], &[500, 600, 700]].concat();
    let (expected, other_expected) =
        (drawn(&mut model, 1, &prompt, 64), drawn(&mut model, 2, &other, 64));
    assert_eq!(drawn(&mut model, 3, &prompt, 3).drawn(), expected.drawn());

    let cut_back = drawn(&mut model, 2, &prompt, 64);
    assert_eq!((cut_back.reused_tokens, cut_back.drawn()), (10, expected.drawn()));

    let [mut first, mut second] = [(4, &prompt), (5, &other)]
        .map(|(slot, prompt)| model.start(Slot(slot), prompt.clone(), SAMPLING).unwrap());
    finish(&mut model, &mut [&mut first, &mut second], 16);
    assert_eq!((first.drawn(), second.drawn()), (expected.drawn(), other_expected.drawn()));
}

#[test]
fn guessing_ahead_saves_steps_and_changes_nothing() {
    let mut model = smol(config(None));
    let prompt = model
        .vocabulary
        .encode(&"The grey mare is called Thistle and she hates deep rivers. ".repeat(3))
        .unwrap();
    let [(plain, plain_steps), (guessed, guessed_steps)] = [false, true].map(|drafting| {
        let mut generation = model
            .start(
                Slot(1),
                prompt[..prompt.len() - 1].to_vec(),
                Sampling { temperature: 0.3, ..SAMPLING },
            )
            .unwrap();
        model.drafting = drafting;
        let steps = finish(&mut model, &mut [&mut generation], 64);
        (generation.drawn().to_vec(), steps)
    });
    assert!(
        plain == guessed && guessed_steps < plain_steps,
        "{guessed_steps} steps against {plain_steps}"
    );
}

#[test]
fn an_expected_text_is_checked_in_the_prompts_pass_and_is_never_taken_on_trust() {
    let mut model = smol(config(None));
    let prompt = tokens(&REFERENCE["smollm2-135m"]["tokens"]);
    let plain = drawn(&mut model, 1, &prompt, 64);
    for (expected, at_once) in [(plain.drawn(), 4), (&[500, 600, 700][..], 1)] {
        let mut generation = model.start(Slot(2), prompt.clone(), SAMPLING).unwrap();
        generation.expect(expected);
        model.step(&mut [&mut generation], prompt.len()).unwrap();
        assert_eq!(generation.drawn().len(), at_once);
        finish(&mut model, &mut [&mut generation], 64);
        assert_eq!(generation.drawn(), plain.drawn());
    }
}

#[test]
fn a_prefix_comes_back_from_disk_and_the_folder_keeps_to_its_limit() {
    let tiny = tiny("qwen3");
    let cache_dir = tiny.path.join("cache");
    let config = Config { cache_dir: cache_dir.clone(), prompt_cache_mb: 1, ..config(None) };
    let run = |first: u32| {
        let mut model =
            loader(Route::Kernels, config.clone()).language(tiny.path.to_str().unwrap()).unwrap();
        let prompt: Vec<u32> = (0..820).map(|at| (first + at * 7) % 256).collect();
        let mut generation = model.start(Slot(1), prompt.clone(), SAMPLING).unwrap();
        model.keep_prefix(&mut generation, &prompt[..801]);
        finish(&mut model, &mut [&mut generation], 64);
        (generation.reused_tokens, generation.drawn().to_vec())
    };
    let files = || {
        std::fs::read_dir(cache_dir.join("prompts"))
            .unwrap()
            .map(|file| file.unwrap().path())
            .collect::<Vec<_>>()
    };
    let (reused, expected) = run(0);
    assert_eq!((reused, run(0)), (0, (801, expected.clone())));

    std::fs::write(&files()[0], "cut off").unwrap();
    assert_eq!(run(0), (0, expected));
    // Each file takes 0.4 MB.
    (1..4).for_each(|first| drop(run(first)));
    assert_eq!((files().len(), run(3).0), (2, 801));
}

#[test]
fn the_longest_unused_cache_makes_way() {
    let mut model = crate::model::scripted::language(Default::default(), 512, 300);
    let reused =
        |model: &mut LanguageModel, slot: u64| drawn(model, slot, &[7; 100], 64).reused_tokens;
    let found: Vec<usize> =
        [1, 2, 1, 3, 1, 2].into_iter().map(|slot| reused(&mut model, slot)).collect();
    assert_eq!(found, [0, 0, 99, 0, 99, 0]);
}

#[test]
fn a_cut_or_flipped_cache_file_is_made_again() {
    let tiny = tiny("llama3");
    let (cache_dir, prompt) = (tiny.path.with_file_name("cache"), Vec::from_iter(1..40));
    let reply = || {
        let config =
            Config { cache_dir: cache_dir.clone(), prompt_cache_mb: 10, ..config(Some(Quant::Q8)) };
        let mut model =
            loader(Route::Kernels, config).language(tiny.path.to_str().unwrap()).unwrap();
        let mut generation = model
            .start(
                Slot(1),
                prompt.clone(),
                Sampling { seed: Some(1), max_tokens: 8, ..Sampling::default() },
            )
            .unwrap();
        model.keep_prefix(&mut generation, &prompt[..30]);
        finish(&mut model, &mut [&mut generation], 64);
        (generation.drawn().to_vec(), generation.reused_tokens)
    };
    let (expected, _) = reply();
    let files = ["weights", "prompts", "checked"]
        .map(|folder| std::fs::read_dir(cache_dir.join(folder)).into_iter().flatten());
    let files = Vec::from_iter(files.into_iter().flatten().map(|entry| entry.unwrap().path()));
    assert!(files.len() >= 3);
    for (file, eighth) in files.iter().flat_map(|file| (0..8).map(move |eighth| (file, eighth))) {
        assert_eq!(reply(), (expected.clone(), 30));
        let sound = std::fs::read(file).unwrap();
        let (mut hurt, at) = (sound.clone(), sound.len() * eighth / 8);
        if eighth % 2 == 0 {
            hurt[at] ^= 0x40
        } else {
            hurt.truncate(at)
        }
        // A file's times move in ticks.
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::write(file, hurt).unwrap();
        assert_eq!(reply().0, expected);
        assert!(std::fs::read(file).unwrap() == sound, "{}", file.display());
    }
}
