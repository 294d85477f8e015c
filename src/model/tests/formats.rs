//! GGUF files, and checkpoints that are not what they should be.

use std::{fs, path::PathBuf};

use candle_core::quantized::{
    GgmlDType,
    gguf_file::Value::{Array, String as Text, U32},
};

use super::{
    converter::Converted,
    tiny::{Tiny, tiny},
    *,
};
use crate::model::{network::Shape, text::gguf_tokenizer, weights::Part};

fn to_gguf(tiny: &Tiny, family: &str, kind: GgmlDType) -> PathBuf {
    Converted::new(tiny, family, kind).write(tiny.path.join(format!("{family}-{kind:?}.gguf")))
}

fn refusal(path: &Path) -> String {
    load_local(path, Route::Kernels, None).err().unwrap().to_string()
}

#[test]
fn every_architecture_matches_transformers_as_gguf() {
    let families = [
        ("mistral", "llama"),
        ("granite", "granite"),
        ("gemma2", "gemma2"),
        ("gemma3", "gemma3"),
        ("phi3", "phi3"),
        ("long-phi3", "phi3"),
        ("deep-smollm3", "smollm3"),
    ];
    for (name, family) in families {
        let tiny = tiny(name);
        let path = to_gguf(&tiny, family, GgmlDType::F32);
        for (route, limit) in [(Route::Exact, 1e-4), (Route::Kernels, 3e-3)] {
            let distance = distance_from(tiny.case, &mut load_local(&path, route, None).unwrap());
            assert!(distance < limit, "{name} {route:?} is {distance} off");
        }
    }
}

#[test]
fn the_largest_gemmas_scale_queries_by_their_width() {
    for (family, layers, expected) in
        [("gemma2", 46, 2.0), ("gemma3", 62, 2.0), ("gemma3", 46, 1.0)]
    {
        let tiny = tiny(family);
        let mut file = Gguf::open(&to_gguf(&tiny, family, GgmlDType::F32)).unwrap();
        file.metadata.insert(format!("{family}.block_count"), U32(layers));
        let scale = Shape::decoder(family, &file.config().unwrap()).unwrap().scales.queries;
        assert!((scale * scale - expected).abs() < 1e-9, "{family} {layers}: {scale}");
    }
}

#[test]
fn longrope_keeps_to_the_positions_that_its_short_factors_serve() {
    let shape = Shape::decoder("phi", &REFERENCE["random"]["long-phi3"]["config"]).unwrap();
    assert_eq!(shape.positions, 512);
}

#[test]
fn a_part_is_described_as_when_its_packed_file_was_named() {
    let text = format!("{:?}", Part::new("a", 2));
    assert_eq!(text, r#"Part { name: "a", rows: 2, order: Plain, scale: 1.0 }"#);
}

#[test]
fn iq4_gives_the_numbers_that_the_gguf_library_does() {
    let (file, case) = (sample_gguf(), &REFERENCE["gguf_sample"]);
    for name in ["IQ4_NL", "IQ4_XS"] {
        let rows = file.tensor(name).unwrap().unwrap().to_vec2::<f32>().unwrap();
        let found = rows.concat().into_iter().step_by(case["step"].as_u64().unwrap() as usize);
        assert_eq!((rows.len(), found.collect()), (2, numbers(&case["tensors"][name])), "{name}");
    }
}

#[test]
fn any_part_of_a_split_file_leads_to_the_rest() {
    let tiny = tiny("qwen2");
    let parts = Converted::new(&tiny, "qwen2", GgmlDType::F16).write_in_three(&tiny.path);
    for part in &parts {
        let mut model = load_local(part, Route::Kernels, None).unwrap();
        assert!(distance_from(tiny.case, &mut model) < 3e-3);
    }
    let renamed = tiny.path.join("renamed.gguf");
    fs::rename(&parts[1], &renamed).unwrap();
    assert!(refusal(&parts[2]).contains("best-of-all-00002-of-00003.gguf is missing"));
    assert!(refusal(&renamed).contains("renamed.gguf is one of 3 parts"));
    fs::copy(&parts[2], &parts[1]).unwrap();
    assert!(refusal(&parts[0]).contains("00002-of-00003.gguf is not part 2"));
}

#[test]
fn each_byte_level_tokenizer_cuts_words_in_its_own_way() {
    use tokenizers::{OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer};
    let tiny = tiny("qwen2");
    let path = to_gguf(&tiny, "qwen2", GgmlDType::F32);
    for (name, expected) in [
        ("tekken", "Mc|Coy|'s|Ġ|1|2|0|4"),
        ("gpt-4o", "Mc|Coy's|Ġ|120|4"),
        ("dbrx", "McCoy|'s|Ġ|120|4"),
        ("refact", "McCoy|'s|Ġ|1|2|0|4"),
        ("gpt-2", "McCoy|'s|Ġ1204"),
    ] {
        let (mut file, mut text) =
            (Gguf::open(&path).unwrap(), PreTokenizedString::from("McCoy's 1204"));
        file.metadata.insert("tokenizer.ggml.pre".into(), Text(name.into()));
        gguf_tokenizer(&mut file)
            .unwrap()
            .get_pre_tokenizer()
            .unwrap()
            .pre_tokenize(&mut text)
            .unwrap();
        let words = text.get_splits(OffsetReferential::Original, OffsetType::None);
        assert_eq!(Vec::from_iter(words.iter().map(|word| word.0)).join("|"), expected, "{name}");
    }
}

#[test]
fn a_damaged_header_is_refused_and_other_iq_types_are_named() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), fs::read(sample_gguf().path).unwrap());
    let path = folder.path().join("odd.gguf");
    let changed = |at: usize, bytes: &[u8]| {
        let mut changed = whole.clone();
        changed[at..][..bytes.len()].copy_from_slice(bytes);
        fs::write(&path, changed).unwrap();
        refusal(&path)
    };
    let after =
        |text: &[u8]| whole.windows(text.len()).position(|own| own == text).unwrap() + text.len();
    let tensor = after(b"IQ4_XS");
    assert!(
        changed(tensor + 20, &[21])
            .contains("odd.gguf uses a quantisation that is not supported (IQ3_S)")
    );
    // The version, each count and length, and a tensor's rank, sides and place.
    let places =
        [4, 8, 16, 24, after(b"ggml.tokens") + 8, tensor, tensor + 4, tensor + 12, tensor + 24];
    for at in places {
        assert!(changed(at, &[255; 4]).contains("odd.gguf is damaged"), "{at}");
    }
    let deep = (0..20).fold(U32(0), |inner, _| Array(vec![inner]));
    let tiny = tiny("qwen2");
    for (key, value, expected) in [
        ("general.alignment", U32(0), "its alignment"),
        ("general.tags", deep, "nested"),
        ("qwen2.expert_count", U32(8), "mixture of experts"),
        ("general.architecture", Text("mamba".into()), "odd.gguf is a mamba model"),
    ] {
        let mut file = Converted::new(&tiny, "qwen2", GgmlDType::F32);
        file.metadata.insert(key.into(), value);
        assert!(refusal(&file.write(path.clone())).contains(expected), "{key}");
    }
}

#[test]
fn gguf_files_run_as_their_checkpoints_do() {
    for (name, family) in [("llama3", "llama"), ("qwen2", "qwen2"), ("qwen3", "qwen3")] {
        let tiny = tiny(name);
        let mut model =
            load_local(&to_gguf(&tiny, family, GgmlDType::F16), Route::Kernels, None).unwrap();
        assert!(distance_from(tiny.case, &mut model) < 3e-3, "{name}");
        assert_eq!(model.vocabulary.encode("é <|im_end|>").unwrap().len(), "é <|im_end|>".len());
        for kind in [GgmlDType::Q8_0, GgmlDType::Q4_0, GgmlDType::Q4_1, GgmlDType::Q5_0] {
            let path = to_gguf(&tiny, family, kind);
            let [ours, exact] = [Route::Kernels, Route::Exact].map(|route| {
                logits(&mut load_local(&path, route, None).unwrap(), &[5, 90, 33]).concat()
            });
            assert!(distance(&ours, &exact) < 0.06, "{name} {kind:?}");
        }
    }
}

#[test]
fn cut_off_gguf_files_are_refused_by_name() {
    let tiny = tiny("qwen2");
    let path = to_gguf(&tiny, "qwen2", GgmlDType::Q8_0);
    let whole = fs::read(&path).unwrap();
    for len in [8, 30, 2000, whole.len() / 2, whole.len() - 100] {
        fs::write(&path, &whole[..len]).unwrap();
        assert!(
            refusal(&path).contains("qwen2-Q8_0.gguf is damaged or cut off"),
            "{len}: {}",
            refusal(&path)
        );
    }
    assert!(refusal(&tiny.path.join("config.json")).contains("is not a GGUF file"));
}

#[test]
fn faulty_folders_are_refused_by_name() {
    let faults = [
        ("two.safetensors", "", "two.safetensors is damaged or cut off"),
        ("config.json", "{", "config.json is damaged"),
        ("tokenizer.json", "{}", "tokenizer.json is damaged"),
        ("config.json", r#"{"model_type":"gpt2"}"#, "is a gpt2 model"),
        ("config.json", r#"{"model_type":"llama","hidden_size":0}"#, "needs hidden_size from 1"),
        (
            "model.safetensors.index.json",
            r#"{"weight_map":{"a":"../b"}}"#,
            "must name files beside it",
        ),
    ];
    for (file, content, expected) in faults {
        let tiny = tiny("qwen2");
        fs::write(tiny.path.join(file), content).unwrap();
        assert!(refusal(&tiny.path).contains(expected), "{}", refusal(&tiny.path));
    }
    let (tiny, mut config) = (tiny("qwen2"), REFERENCE["random"]["qwen2"]["config"].clone());
    config["intermediate_size"] = 128.into();
    fs::write(tiny.path.join("config.json"), config.to_string()).unwrap();
    assert!(refusal(&tiny.path).contains("gate_proj.weight as [96, 64], not 128 by 64"));
}

#[test]
fn a_cut_off_packed_file_is_made_again() {
    let tiny = tiny("qwen2");
    let expected = logits(&mut load_local(&tiny.path, Route::Kernels, None).unwrap(), &[1, 2]);
    let packed = fs::read_dir(tiny.path.with_file_name("cache/weights"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::write(packed, "cut off").unwrap();
    assert_eq!(
        logits(&mut load_local(&tiny.path, Route::Kernels, None).unwrap(), &[1, 2]),
        expected
    );
}
