//! Downloads, against a hub on loopback that can be made to misbehave.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use crate::{
    hub::{Hub, weights, with_hub},
    terminal::Terminal,
};

const PULL: &str = "models pull test/model --json";
const SNAPSHOT: &str = "hub/models--test--model/snapshots/c0ffee";

fn fetched(terminal: &Terminal) -> Option<Vec<u8>> {
    fs::read(terminal.path(SNAPSHOT).join("model.safetensors")).ok()
}

#[test]
fn a_cut_off_download_resumes_and_then_needs_no_network() {
    for ignores_ranges in [false, true] {
        let (terminal, hub) =
            with_hub(Hub { cuts_at: Some(123_456), ignores_ranges, ..Hub::default() });
        terminal.fails(PULL, "", "run again, and the download resumes");
        assert_eq!(fetched(&terminal), None);

        *hub.lock().unwrap() = Hub { ignores_ranges, ..Hub::default() };
        terminal.text(PULL, "");
        assert!(fetched(&terminal) == Some(weights()));
        assert_eq!(
            fs::read_to_string(terminal.path("hub/models--test--model/refs/main")).unwrap(),
            "c0ffee"
        );
        let requests = std::mem::take(&mut hub.lock().unwrap().requests);
        let from_storage =
            requests.iter().find(|request| request.starts_with("get /storage")).unwrap();
        assert!(
            from_storage.contains("range: bytes=123456-") && !from_storage.contains("made-up"),
            "{from_storage}"
        );
        assert!(requests.iter().all(|request| request.contains("/test/model/resolve/")
            && request.lines().any(|line| line == "user-agent: townsfolk")));

        terminal.text(PULL, "");
        assert!(hub.lock().unwrap().requests.is_empty());
    }
}

#[test]
fn a_corrupt_download_is_discarded() {
    let (terminal, hub) = with_hub(Hub { corrupts: true, ..Hub::default() });
    terminal.fails(PULL, "", "does not match its checksum");
    hub.lock().unwrap().corrupts = false;
    terminal.text(PULL, "");
    assert!(fetched(&terminal) == Some(weights()));
}

#[test]
fn offline_mode_asks_nothing() {
    let (mut terminal, hub) = with_hub(Hub::default());
    terminal.environment.push(("HF_HUB_OFFLINE", "1".into()));
    terminal.fails("chat --json", "", "townsfolk models pull smollm2-1.7b");
    let listed = terminal.json("models list", "");
    assert!(listed.iter().all(|model| model["fetched"] == false
        && model["licence"].is_string()
        && model["download_mb"].is_u64()));
    assert!(hub.lock().unwrap().requests.is_empty());
}

#[test]
fn the_table_of_models_names_each_role_as_the_json_does() {
    let terminal = Terminal::new();
    let table = terminal.text("models list", "");
    for model in terminal.json("models list", "") {
        let cells = ["name", "role"].map(|key| model[key].as_str().unwrap());
        assert!(table.lines().any(|row| row.split_whitespace().take(2).eq(cells)), "{model}");
    }
}

#[test]
fn a_token_file_under_the_home_folder_reaches_the_hub() {
    let (mut terminal, hub) = with_hub(Hub::default());
    terminal.write("token", "from-a-file\n");
    let home = terminal.path("").display().to_string();
    terminal.environment.extend([
        ("HF_TOKEN", String::new()),
        ("HOME", home),
        ("HF_TOKEN_PATH", "~/token".into()),
    ]);
    terminal.text(PULL, "");
    assert!(hub.lock().unwrap().requests[0].contains("authorization: bearer from-a-file"));
}

#[test]
fn a_mirror_may_send_every_request_on_to_another_host() {
    let (mut terminal, _hub) = with_hub(Hub::default());
    let (mirror, hub) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), terminal.environment[0].1.clone());
    terminal.environment[0].1 = format!("http://{}", mirror.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in mirror.incoming().flatten() {
            let head = Vec::from_iter(
                BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty()),
            );
            let path = head[0].split(' ').nth(1).unwrap();
            let _ = write!(
                stream,
                "HTTP/1.1 308 Moved\r\nConnection: close\r\nLocation: {hub}{path}\r\nContent-Length: 0\r\n\r\n"
            );
        }
    });
    terminal.text(PULL, "");
    assert!(fetched(&terminal) == Some(weights()));
}
