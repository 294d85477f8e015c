use crate::terminal::Terminal;

#[test]
fn speed_gives_a_line_for_each_model() {
    let lines = Terminal::new().json("bench speed --model smollm2-135m --model pythia-160m --quant q8 --threads 2 --prompt 16 --generate 4", "");
    assert_eq!(
        lines.iter().map(|line| line["model"].as_str().unwrap()).collect::<Vec<_>>(),
        ["smollm2-135m", "pythia-160m"]
    );
    for key in ["prefill_tps", "decode_tps", "load_ms", "peak_mb"] {
        assert!(lines.iter().all(|line| line[key].as_f64() > Some(0.0)), "{key}");
    }
}

#[test]
fn perplexity_is_lower_for_english_than_for_its_words_reversed() {
    let (terminal, text) = (Terminal::new(), include_str!("../../LICENSE"));
    let perplexity = |text: &str| {
        terminal.write("text", text);
        terminal.json("bench perplexity text --model smollm2-135m --chunks 1", "")[0]["perplexity"]
            .as_f64()
            .unwrap()
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    assert!(
        3.0 * perplexity(&words.join(" "))
            < perplexity(&words.into_iter().rev().collect::<Vec<_>>().join(" "))
    );
}

#[test]
fn the_comparison_gives_figures_a_choice_and_a_page() {
    let terminal = Terminal::new();
    let lines = terminal.json("bench --model smollm2-135m --typing-ms 0 --html page.html", "");
    assert!(lines[0]["first_word_median_ms"].as_f64() <= lines[0]["first_word_p95_ms"].as_f64());
    assert_eq!(
        (lines[0]["answers"].as_array().unwrap().len(), lines[1]["recommended"].as_str()),
        (20, Some("smollm2-135m"))
    );
    let page = std::fs::read_to_string(terminal.path("page.html")).unwrap();
    assert!(page.matches("<svg").count() == 9 && !page.contains("src=") && !page.contains("href="));
}
