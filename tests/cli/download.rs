//! Downloads, against a hub on loopback that can be made to misbehave.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

use sha2::{Digest, Sha256};

use crate::terminal::Terminal;

const PULL: &str = "models pull test/model --json";
const SNAPSHOT: &str = "hub/models--test--model/snapshots/c0ffee";

#[derive(Default)]
struct Hub {
    /// The connection is dropped at this byte of the weights.
    cuts_at: Option<usize>,
    corrupts: bool,
    ignores_ranges: bool,
    requests: Vec<String>,
}

fn weights() -> Vec<u8> {
    (0..300_000u32).map(|at| (at % 251) as u8).collect()
}

fn serve(hub: &Mutex<Hub>, mut stream: TcpStream) -> std::io::Result<()> {
    let head: Vec<String> = BufReader::new(&stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let (request, mut hub) = (head.join("\n").to_lowercase(), hub.lock().unwrap());
    hub.requests.push(request.clone());
    let path = request.split(' ').nth(1).unwrap_or_default();
    let mut body = match path.rsplit('/').next().unwrap_or_default() {
        "config.json" if !path.contains("pooling") => br#"{"model_type":"t5"}"#.to_vec(),
        "tokenizer.json" => b"{}".to_vec(),
        "model.safetensors" => weights(),
        _ => {
            return write!(
                stream,
                "HTTP/1.1 404 No\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
            );
        }
    };
    let hash: String = Sha256::digest(&body).iter().map(|byte| format!("{byte:02x}")).collect();
    let about = format!(
        "Connection: close\r\nX-Repo-Commit: c0ffee\r\nX-Linked-Etag: \"{hash}\"\r\nX-Linked-Size: {}\r\n",
        body.len()
    );
    if !path.starts_with("/storage") {
        // As the real hub does: within itself for small files, and on to storage for large ones.
        let origin = if body.len() > 1000 {
            format!("http://{}", stream.local_addr()?)
        } else {
            String::new()
        };
        return write!(
            stream,
            "HTTP/1.1 302 Found\r\n{about}Location: {origin}/storage{path}\r\nContent-Length: 0\r\n\r\n"
        );
    }
    let range = request.split_once("range: bytes=").filter(|_| !hub.ignores_ranges);
    let from: usize = range.map_or(0, |(_, rest)| rest.split('-').next().unwrap().parse().unwrap());
    write!(
        stream,
        "HTTP/1.1 {} OK\r\n{about}Content-Length: {}\r\n\r\n",
        if from > 0 { 206 } else { 200 },
        body.len() - from
    )?;
    if hub.corrupts && body.len() > 1000 {
        body[200_000] ^= 1;
    }
    body.truncate(if request.starts_with("head") { 0 } else { hub.cuts_at.unwrap_or(usize::MAX) });
    stream.write_all(body.get(from..).unwrap_or_default())
}

fn with_hub(hub: Hub) -> (Terminal, Arc<Mutex<Hub>>) {
    let (listener, hub, mut terminal) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(hub)), Terminal::new());
    terminal.environment = vec![
        ("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap())),
        ("HF_HOME", terminal.path("").display().to_string()),
        ("HF_HUB_CACHE", String::new()),
        ("HF_HUB_OFFLINE", "0".into()),
        ("HF_TOKEN", "made-up".into()),
        ("NO_PROXY", "127.0.0.1".into()),
    ];
    let served = Arc::clone(&hub);
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| drop(serve(&served, stream)))
    });
    (terminal, hub)
}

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
