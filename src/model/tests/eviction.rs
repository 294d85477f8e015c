//! Stale packed files go, and others stay.

use std::{fs, path::PathBuf, time::UNIX_EPOCH};

use super::{
    tiny::{Tiny, tiny},
    *,
};
use crate::model::fetch::Source;

fn load(tiny: &Tiny, quant: Quant) -> PathBuf {
    let cache_dir = tiny.path.with_file_name("cache");
    let loader = loader(Route::Kernels, Config { cache_dir, ..config(Some(quant)) });
    loader.language(tiny.path.to_str().unwrap()).unwrap();
    loader.last_packed.take().unwrap()
}

fn opened(path: &Path) -> fs::File {
    fs::File::options().write(true).open(path).unwrap()
}

/// A packed file like `packed`, as another release would have left it.
fn forge(packed: &Path, digit: char, change: impl FnOnce(&mut Value)) -> PathBuf {
    let forged = packed.with_file_name(format!("m-{}.packed", digit.to_string().repeat(24)));
    let record = fs::read(packed.with_extension("json")).unwrap();
    let mut record = serde_json::from_slice(&record).unwrap();
    change(&mut record);
    fs::write(&forged, "weights").unwrap();
    fs::write(forged.with_extension("json"), record.to_string()).unwrap();
    opened(&forged.with_extension("json")).set_modified(UNIX_EPOCH).unwrap();
    forged
}

#[test]
fn packing_evicts_what_is_superseded_or_half_written() {
    let tiny = tiny("llama3");
    let (eight, sixteen) = (load(&tiny, Quant::Q8), load(&tiny, Quant::F16));
    let older_plan = forge(&eight, 'a', |_| {});
    let older_layout = forge(&eight, 'b', |record| record["layout"] = 1.into());
    let newer_layout = forge(&eight, 'c', |record| record["layout"] = 99.into());
    let [part, partial, foreign] = [
        eight.with_extension("00000001.part"),
        older_plan.with_extension("partial"),
        eight.with_file_name("notes.part"),
    ];
    [&part, &partial, &foreign].iter().for_each(|file| fs::write(file, "half").unwrap());
    fs::remove_file(&sixteen).unwrap();
    load(&tiny, Quant::F16);
    assert!([&older_plan, &older_layout, &part, &partial].iter().all(|file| !file.exists()));
    assert!([&eight, &sixteen, &newer_layout, &foreign].iter().all(|file| file.exists()));

    opened(&tiny.path.join("one.safetensors")).set_modified(UNIX_EPOCH).unwrap();
    let folder = load(&tiny, Quant::Q8).with_file_name("");
    // The new file with its checksum and its record, and the foreign one.
    assert_eq!(fs::read_dir(folder).unwrap().count(), 4);
}

// Elsewhere a file of this length takes that much space.
#[cfg(target_os = "linux")]
#[test]
fn past_the_budget_the_long_unused_make_way() {
    let tiny = tiny("llama3");
    let eight = load(&tiny, Quant::Q8);
    let unused = ['a', 'b'].map(|digit| {
        let forged = forge(&eight, digit, |record| record["settings"] = digit.to_string().into());
        opened(&forged).set_len(5_000_000_000).unwrap();
        forged
    });
    load(&tiny, Quant::F16);
    assert!(eight.exists() && unused.iter().filter(|file| file.exists()).count() == 1);
}

#[test]
fn the_stamp_of_a_split_gguf_covers_every_part() {
    let folder = tempfile::tempdir().unwrap();
    let parts = [1, 2, 3].map(|at| folder.path().join(format!("a-b-0000{at}-of-00003.gguf")));
    parts.iter().for_each(|part| fs::write(part, "GGUF").unwrap());
    let loader = loader(Route::Kernels, config(None));
    let source = Source::locate(parts[1].to_str().unwrap(), &loader).unwrap();
    assert_eq!(
        (source.parts().unwrap(), source.weight_files().unwrap().len()),
        (parts.to_vec(), 1)
    );
    let before = source.stamp().unwrap();
    fs::write(&parts[2], "GGUF and more").unwrap();
    assert_ne!(source.stamp().unwrap(), before);
}
