//! An endpoint on loopback that answers as it is told.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Asked {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    pub when: Instant,
}

pub struct Mock {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Mock {
    /// `answer` is given the number of earlier requests, and returns a status, any headers after
    /// tabs, and from the next line a body.
    pub fn start(answer: impl Fn(usize, &Asked) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            asked: Arc::default(),
        };
        let shared = Arc::new((Arc::clone(&mock.asked), answer));
        thread::spawn(move || {
            for stream in listener.incoming() {
                let (mut stream, shared) = (BufReader::new(stream.unwrap()), Arc::clone(&shared));
                thread::spawn(move || {
                    let head: String = stream
                        .by_ref()
                        .lines()
                        .map(Result::unwrap)
                        .take_while(|line| !line.is_empty())
                        .map(|line| line.to_lowercase() + "\n")
                        .collect();
                    let length = head
                        .lines()
                        .find_map(|line| line.strip_prefix("content-length: "))
                        .unwrap()
                        .parse()
                        .unwrap();
                    let asked = Asked {
                        body: serde_json::from_reader(stream.by_ref().take(length)).unwrap(),
                        head,
                        when: Instant::now(),
                    };
                    let earlier = {
                        let mut all = shared.0.lock().unwrap();
                        all.push(asked.clone());
                        all.len() - 1
                    };
                    let answer = shared.1(earlier, &asked).replacen(
                        '\n',
                        "\r\nconnection: close\r\n\r\n",
                        1,
                    );
                    let _ = write!(stream.get_mut(), "HTTP/1.1 {}", answer.replace('\t', "\r\n"));
                });
            }
        });
        mock
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

/// A sound answer to any request: 100 tokens in and 10 out.
pub fn sound(asked: &Asked, words: &str) -> String {
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 10 });
    if let Some(texts) = asked.body["input"].as_array() {
        let vector = |text: &Value| {
            Vec::from_iter(('a'..='z').map(|letter| text.as_str().unwrap().matches(letter).count()))
        };
        let data = texts
            .iter()
            .enumerate()
            .rev()
            .map(|(index, text)| json!({ "index": index, "embedding": vector(text) }));
        return format!(
            "200 OK\n{}",
            json!({ "data": Value::from_iter(data), "usage": { "prompt_tokens": 100 } })
        );
    }
    let chunks = words
        .split_inclusive(' ')
        .map(|word| json!({ "choices": [{ "delta": { "content": word } }] }));
    let events: String = chunks
        .chain([json!({ "choices": [], "usage": usage })])
        .map(|chunk| format!("data: {chunk}\n\n"))
        .collect();
    format!("200 OK\n{events}data: [DONE]\n\n")
}
