use super::{tiny::tiny, *};
use crate::{
    kernel::dot,
    model::{ModelInfo, Summariser},
};

#[test]
fn real_models_match_transformers() {
    // The first two limits show that the model is the same; the others bound quantisation.
    for (name, limits) in
        [("smollm2-135m", [1e-4, 2e-3, 0.08, 0.45]), ("pythia-160m", [1e-4, 4e-3, 0.02, 0.08])]
    {
        let case = &REFERENCE[name];
        let ways = [
            (Route::Exact, Quant::F16),
            (Route::Kernels, Quant::F16),
            (Route::Kernels, Quant::Q8),
            (Route::Kernels, Quant::Q4),
        ];
        for ((route, quant), limit) in ways.into_iter().zip(limits) {
            let mut model = loader(route, config(Some(quant))).language(name).unwrap();
            assert_eq!(
                model.vocabulary.encode(case["text"].as_str().unwrap()).unwrap(),
                tokens(&case["tokens"])
            );
            let distance = distance_from(case, &mut model);
            println!("{name} {route:?} {quant:?}: {distance:.5}");
            assert!(distance < limit, "{name} {route:?} {quant:?} is {distance} off");
        }
    }
}

#[test]
fn every_architecture_matches_transformers_on_every_route() {
    for name in REFERENCE["random"].as_object().unwrap().keys() {
        let tiny = tiny(name);
        let ways = [
            (Route::Exact, Quant::F16, 1e-4),
            (Route::Kernels, Quant::F16, 3e-3),
            (Route::Kernels, Quant::Q8, 0.1),
            (Route::Quantised, Quant::Q8, 0.1),
        ];
        for (route, quant, limit) in ways {
            let distance =
                distance_from(tiny.case, &mut load_local(&tiny.path, route, Some(quant)).unwrap());
            assert!(distance < limit, "{name} {route:?} {quant:?} is {distance} off");
        }
    }
}

#[test]
fn minilm_matches_sentence_transformers_whatever_shares_its_batch() {
    let cases = REFERENCE["minilm"].as_array().unwrap();
    let texts: Vec<&str> = cases.iter().map(|case| case["text"].as_str().unwrap()).collect();
    for (route, limit) in [(Route::Exact, 2e-5), (Route::Kernels, 3e-4), (Route::Quantised, 3e-4)] {
        let mut embedder = loader(route, config(None)).embedder("minilm").unwrap();
        for ((vector, case), text) in
            embedder.embed_all(&texts).unwrap().iter().zip(cases).zip(&texts)
        {
            let worst = vector
                .iter()
                .step_by(4)
                .zip(numbers(&case["vector"]))
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f32::max);
            println!("minilm {route:?}: {worst:.6}");
            assert!(
                worst < limit && (dot(vector, vector) - 1.0).abs() < 1e-5,
                "{route:?} is {worst} off for {text}"
            );
            assert!(route != Route::Kernels || *vector == embedder.embed(text).unwrap());
        }
    }
}

#[test]
fn t5_answers_as_transformers_does() {
    let config = Config { summariser: Some("flan-t5-small".into()), ..config(None) };
    let Summariser::T5(mut t5) = loader(Route::Kernels, config).summariser().unwrap() else {
        panic!("not loaded as a T5")
    };
    let case = &REFERENCE["flan-t5-small"];
    assert_eq!(t5.answer(case["prompt"].as_str().unwrap(), 60).unwrap(), case["answer"]);
}

#[test]
fn bart_generates_as_transformers_does() {
    let tiny = tiny("bart");
    let config = Config { summariser: tiny.path.to_str().map(String::from), ..config(None) };
    let Summariser::Bart(bart) = loader(Route::Kernels, config).summariser().unwrap() else {
        panic!("not loaded as a BART")
    };
    assert_eq!(
        bart.generate(&tokens(&tiny.case["tokens"]), 12).unwrap(),
        tokens(&tiny.case["output"])
    );
}

#[test]
fn the_judges_match_transformers() {
    for (route, limit) in [(Route::Exact, 0.002), (Route::Kernels, 1.0)] {
        let mut models = crate::model_set::Models::new(loader(route, config(None)));
        for case in REFERENCE["judges"].as_array().unwrap() {
            let [first, second] = [0, 1].map(|at| case["pair"][at].as_str().unwrap());
            let relation = models.entailment().unwrap().unwrap().compare(first, second).unwrap();
            let errors = [
                models.ranker().unwrap().unwrap().rank(first, &[second]).unwrap()[0]
                    - numbers(&case["rank"])[0],
                models.answer_finder().unwrap().unwrap().read(first, second).unwrap().0
                    - case["margin"].as_f64().unwrap() as f32,
                10.0 * (relation.conflicts - numbers(&case["nli"])[0]),
                10.0 * (relation.follows - numbers(&case["nli"])[1]),
            ];
            println!("judges {route:?}: {errors:?}");
            assert!(errors.iter().all(|error| error.abs() < limit), "{route:?} {case}: {errors:?}");
        }
    }
    let wrong = loader(Route::Kernels, config(None))
        .cross_encoder("minilm", crate::model::cross_encoder::Task::Read);
    assert!(wrong.err().unwrap().to_string().contains("minilm cannot fill this role"));
}

#[test]
fn the_catalogue_holds_every_file_in_models() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let is_trained = |kind: &std::ffi::OsStr| kind == "safetensors" || kind == "tsv";
    for file in paths.filter(|path| path.is_file() && !is_trained(path.extension().unwrap())) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert_eq!(
            ModelInfo::find(&name.to_uppercase()).map(|entry| entry.name.as_str()),
            Some(name)
        );
    }
}
