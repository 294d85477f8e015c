use crate::terminal::Terminal;

#[test]
fn every_back_end_gets_a_line_with_no_download() {
    let mut terminal = Terminal::new();
    let empty = terminal.path("empty").display().to_string();
    terminal.environment = vec![
        ("HF_HUB_OFFLINE", "1".into()),
        ("HF_HOME", empty.clone()),
        ("TOWNSFOLK_CACHE", empty),
    ];
    let lines = terminal.json("doctor", "");
    let devices: Vec<&str> = lines.iter().map(|line| line["device"].as_str().unwrap()).collect();
    assert_eq!(devices, ["cpu", "gpu", "cuda", "metal"]);
    assert_eq!(lines[0]["usable"], true);
    assert_eq!(lines.iter().filter(|line| line["chosen"] == true).count(), 1);
    for line in &lines {
        assert_eq!(line["agrees"], line["usable"], "{line}");
        assert_eq!(line["decode_tps"].as_f64() > Some(0.0), line["usable"] == true, "{line}");
        assert_ne!(line["about"], "", "{line}");
    }
}

#[cfg(all(feature = "gpu", target_os = "linux"))]
#[test]
fn a_gpu_that_is_named_but_absent_is_an_error() {
    let mut terminal = Terminal::new();
    // Linux has no DirectX.
    terminal.environment = vec![("WGPU_BACKEND", "dx12".into())];
    terminal.fails("chat --device gpu --json", "", "there is no usable gpu device");
}
