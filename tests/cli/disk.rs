//! What a first use leaves on disk, and what `models prune` frees.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::Value;

use crate::{
    hub::{Hub, with_hub},
    terminal::Terminal,
};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const ROOT: &str = "hub/models--HuggingFaceTB--SmolLM2-135M-Instruct";
const USE: &str = "bench perplexity text --chunks 1 --model smollm2-135m --device cpu --threads 1";

struct Machine {
    terminal: Terminal,
    hub: Arc<Mutex<Hub>>,
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    Vec::from_iter(fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()))
}

impl Machine {
    /// Tiny weights count as large here.
    fn new() -> Self {
        let mut hub = Hub::default();
        hub.put_llama(MODEL);
        hub.put_bert("sentence-transformers/all-MiniLM-L6-v2", false);
        hub.put_bert("cross-encoder/ms-marco-MiniLM-L6-v2", true);
        let (mut terminal, hub) = with_hub(hub);
        terminal.environment.push(("TOWNSFOLK_KEEP_UNDER_MB", "0".into()));
        terminal.write("text", "The grey mare hates deep rivers. ".repeat(20));
        Self { terminal, hub }
    }

    fn set(&mut self, name: &'static str, value: &str) {
        self.terminal.environment.push((name, value.into()));
    }

    fn perplexity(&self, flags: &str) -> f64 {
        self.terminal.json(format!("{USE} {flags}").trim(), "")[0]["perplexity"].as_f64().unwrap()
    }

    fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.hub.lock().unwrap().requests)
    }

    /// Of weights, since the last call.
    fn downloads(&self) -> usize {
        let is_of_weights = |request: &&String| {
            request.starts_with("get /storage") && request.contains("safetensors")
        };
        self.requests().iter().filter(is_of_weights).count()
    }

    fn original(&self) -> PathBuf {
        self.terminal.path(ROOT).join("snapshots/c0ffee/model.safetensors")
    }

    fn has_originals(&self) -> bool {
        let blobs = files_in(&self.terminal.path(ROOT).join("blobs"));
        self.original().exists() || blobs.iter().any(|blob| blob.metadata().unwrap().len() > 50_000)
    }

    fn packed(&self) -> Vec<PathBuf> {
        let mut files = files_in(&self.terminal.path("cache/weights"));
        files.retain(|file| file.extension().unwrap() == "packed");
        files
    }

    fn listed(&self) -> Value {
        let all = self.terminal.json("models list", "");
        all.into_iter().find(|model| model["name"] == "smollm2-135m").unwrap()
    }
}

#[test]
fn a_first_use_drops_its_download_and_later_starts_ask_nothing() {
    let mut machine = Machine::new();
    let first = machine.perplexity("");
    assert_eq!((machine.downloads(), machine.has_originals()), (1, false));
    assert_eq!((machine.perplexity(""), machine.requests()), (first, vec![]));
    let (listed, size) = (machine.listed(), machine.packed()[0].metadata().unwrap().len());
    assert!(
        listed["fetched"] == true
            && listed["original_bytes"] == 0
            && listed["packed_bytes"] == size
    );

    machine.set("HF_HUB_OFFLINE", "1");
    assert_eq!(machine.perplexity(""), first);
    machine.terminal.text("models pull smollm2-135m", "");
    machine.terminal.fails(&format!("{USE} --quant f16"), "", "removed to save space, and offline");
    fs::remove_dir_all(machine.terminal.path("cache")).unwrap();
    assert_eq!(machine.listed()["fetched"], false);
    machine.terminal.fails(USE, "", "models pull smollm2-135m");
    assert!(machine.requests().is_empty());
}

#[test]
fn damage_fetches_again_and_a_second_setting_keeps_the_download() {
    let machine = Machine::new();
    let first = machine.perplexity("");
    let notes = machine.terminal.path(ROOT).join("townsfolk/c0ffee");
    for file in ["", "model.safetensors", "dropped.json"] {
        let file = if file.is_empty() { machine.packed().remove(0) } else { notes.join(file) };
        fs::write(file, "cut").unwrap();
        machine.requests();
        assert_eq!(machine.perplexity(""), first);
        assert_eq!(
            (machine.downloads(), machine.has_originals(), machine.packed().len()),
            (1, false, 1)
        );
    }
    let packed = machine.packed().remove(0);
    let made = packed.metadata().unwrap().modified().unwrap();
    for quant in ["q4", "f16", "q8"] {
        machine.perplexity(&format!("--quant {quant}"));
    }
    assert_eq!(
        (machine.downloads(), machine.has_originals(), machine.packed().len()),
        (1, true, 3)
    );
    assert_eq!(packed.metadata().unwrap().modified().unwrap(), made);
}

#[test]
fn what_was_pulled_is_small_or_is_asked_for_stays() {
    for (name, value) in [("TOWNSFOLK_KEEP_DOWNLOADS", "1"), ("TOWNSFOLK_KEEP_UNDER_MB", "")] {
        let mut machine = Machine::new();
        machine.set(name, value);
        machine.perplexity("");
        assert!(machine.has_originals(), "{name}");
    }
    for was_used in [false, true] {
        let machine = Machine::new();
        was_used.then(|| machine.perplexity(""));
        machine.terminal.text("models pull smollm2-135m", "");
        machine.perplexity("");
        assert!(machine.has_originals());
    }
}

#[test]
fn a_start_that_was_cut_off_is_finished_but_the_files_of_others_stay() {
    for case in ["ours", "fetched by another", "shared by a revision"] {
        let machine = Machine::new();
        // The download ends, and the packing cannot begin.
        machine.terminal.write("cache", "");
        assert!(!machine.terminal.run(USE, "").succeeded && machine.has_originals());
        fs::remove_file(machine.terminal.path("cache")).unwrap();
        let real = machine.original().canonicalize().unwrap();
        match case {
            "ours" => {}
            #[cfg(unix)]
            "shared by a revision" => {
                let other = machine.terminal.path(ROOT).join("snapshots/decaf");
                fs::create_dir(&other).unwrap();
                std::os::unix::fs::symlink(&real, other.join("model.safetensors")).unwrap();
            }
            _ => fs::write(&real, fs::read(&real).unwrap()).unwrap(),
        }
        machine.perplexity("");
        assert_eq!((machine.downloads(), machine.has_originals()), (1, case != "ours"), "{case}");
    }
}

#[test]
fn processes_that_start_together_fetch_once() {
    let machine = Machine::new();
    let found = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| machine.perplexity(""))).map(|run| run.join().unwrap())
    });
    assert_eq!((found, machine.downloads(), machine.has_originals()), ([found[0]; 4], 1, false));
}

#[test]
fn heads_and_samples_outlast_the_originals() {
    let bundle = |machine: &Machine| {
        machine
            .terminal
            .text("models bundle game --model smollm2-135m --reader none --comparer none", "");
        let read = |file: &str| fs::read(machine.terminal.path("game").join(file)).unwrap();
        let label: Value = serde_json::from_slice(&read("embedder/packed.json")).unwrap();
        (label["sample"].clone(), read("ranker/model.safetensors"))
    };
    let (mut keeping, mut dropping) = (Machine::new(), Machine::new());
    keeping.set("TOWNSFOLK_KEEP_DOWNLOADS", "1");
    let expected = bundle(&keeping);
    assert!(bundle(&dropping) == expected);
    assert!(
        dropping.terminal.json("models list", "").iter().all(|model| model["original_bytes"] == 0)
    );
    dropping.requests();
    assert!(bundle(&dropping) == expected && dropping.requests().is_empty());
    dropping.set("HF_HUB_OFFLINE", "1");
    assert!(bundle(&dropping) == expected);
}

#[test]
fn prune_says_what_it_frees_and_keeps_what_saves_a_download() {
    let mut machine = Machine::new();
    machine.terminal.text("models pull smollm2-135m", "");
    // As where links are not to be had.
    fs::rename(machine.original().canonicalize().unwrap(), machine.original()).unwrap();
    machine.set("HF_HUB_OFFLINE", "1");
    let (first, packed) = (machine.perplexity(""), machine.packed().remove(0));
    let leftover = packed.with_extension("0badf00d.part");
    fs::write(&leftover, "half").unwrap();
    let record = fs::File::options().write(true).open(packed.with_extension("json")).unwrap();
    record.set_modified(std::time::UNIX_EPOCH).unwrap();

    let prune = |flags: &str| {
        let lines = machine.terminal.json(&format!("models prune {flags}"), "");
        Vec::from_iter(
            lines
                .iter()
                .map(|line| format!("{} {}", line["reason"].as_str().unwrap(), line["removed"])),
        )
    };
    assert_eq!(prune("--dry-run"), ["leftover false", "unused false"]);
    assert_eq!(prune("--dry-run --originals"), ["original false", "leftover false"]);
    assert!(leftover.exists() && machine.has_originals());
    assert_eq!(prune("--originals"), ["original true", "leftover true"]);
    assert!(!leftover.exists() && !machine.has_originals());
    assert_eq!(machine.terminal.text("models prune", ""), "Freed 0 MB.\n");
    assert_eq!(machine.perplexity(""), first);
}

#[test]
fn prune_leaves_the_originals_of_a_damaged_packed_file() {
    let machine = Machine::new();
    machine.terminal.text("models pull smollm2-135m", "");
    fs::write(&machine.packed()[0], "cut").unwrap();
    assert!(
        machine.terminal.json("models prune --originals", "").is_empty() && machine.has_originals()
    );
}
