//! A model hub on loopback that can be made to misbehave.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

use sha2::{Digest, Sha256};

use crate::terminal::Terminal;

#[derive(Default)]
pub struct Hub {
    /// The connection is dropped at this byte of the weights.
    pub cuts_at: Option<usize>,
    pub corrupts: bool,
    pub ignores_ranges: bool,
    pub requests: Vec<String>,
    /// By lower-case `owner/model/file`. With none, every model is one made-up T5.
    pub files: HashMap<String, Vec<u8>>,
}

pub fn weights() -> Vec<u8> {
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
    let (model, rest) = path.trim_start_matches("/storage").split_once("/resolve/").unwrap();
    let body = match rest.split_once('/').unwrap().1 {
        file if !hub.files.is_empty() => hub.files.get(&format!("{}/{file}", &model[1..])).cloned(),
        "config.json" => Some(br#"{"model_type":"t5"}"#.to_vec()),
        "tokenizer.json" => Some(b"{}".to_vec()),
        "model.safetensors" => Some(weights()),
        _ => None,
    };
    let Some(mut body) = body else {
        return write!(stream, "HTTP/1.1 404 No\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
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

pub fn with_hub(hub: Hub) -> (Terminal, Arc<Mutex<Hub>>) {
    let (listener, hub, mut terminal) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(hub)), Terminal::new());
    terminal.environment = vec![
        ("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap())),
        ("HF_HOME", terminal.path("").display().to_string()),
        ("HF_HUB_CACHE", String::new()),
        ("TOWNSFOLK_CACHE", terminal.path("cache").display().to_string()),
        ("TOWNSFOLK_KEEP_DOWNLOADS", String::new()),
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
