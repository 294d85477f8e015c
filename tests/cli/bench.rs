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

#[test]
fn memory_cases_and_locomo_are_scored() {
    let terminal = Terminal::new();
    for cases in
        [include_str!("../cases/memory/smith.jsonl"), include_str!("../cases/memory/harbour.jsonl")]
    {
        terminal.write("cases.jsonl", cases);
        let score = |part: &str| {
            terminal
                .json(&format!("bench memory cases.jsonl --summariser rules --only {part}"), "")
                .remove(0)
        };
        let (pairs, talks) = (score("duplicates"), score("write-back"));
        assert!(
            pairs["distinct_merged"] == 0
                && pairs["compatible_replaced"] == 0
                && pairs["paraphrases_merged"].as_f64().unwrap() >= 0.85,
            "{pairs}"
        );
        assert!(
            talks["facts_survived"].as_f64().unwrap() >= 0.9
                && talks["stored_not_listed"].as_f64().unwrap() < 0.1,
            "{talks}"
        );
    }
    let turns = r#"[{"speaker":"Ann","dia_id":"D1:1","text":"I sail."}]"#;
    let questions = r#"[{"question":"Who sails?","evidence":["D1:1; D9:9"],"category":1},{"question":"Why?","evidence":["D1:1"],"category":5}]"#;
    terminal.write(
        "talks.json",
        format!(r#"[{{"conversation":{{"session_1":{turns}}},"qa":{questions}}}]"#),
    );
    let score = &terminal.json("bench memory talks.json", "")[0];
    assert!(score["questions"] == 1 && score["recall_at_10"] == 0.5, "{score}");
}

#[test]
fn a_plea_of_ignorance_that_goes_on_to_an_answer_is_no_admission() {
    let terminal = Terminal::new();
    terminal.write("replies.jsonl", include_str!("../cases/admissions/held_out.jsonl"));
    let score = terminal.json("bench memory replies.jsonl", "").remove(0);
    for key in ["judge_passes_admissions", "judge_fails_others"] {
        assert!(score[key].as_f64().unwrap() >= 0.8, "{score}");
    }
}
