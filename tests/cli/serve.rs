//! `townsfolk serve`, over plain sockets. `tests/web` has the browser and OpenAI's client.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    thread,
};

use serde_json::{Value, json};

use crate::terminal::{Running, Terminal};

struct Served {
    running: Running,
    address: String,
    _terminal: Terminal,
}

impl Served {
    fn start(flags: &str) -> Self {
        let terminal = Terminal::new();
        let mut running = terminal.start(&format!(
            "serve --port 0 --json --model smollm2-135m --threads 1 --summariser rules {flags}"
        ));
        let address = running.event()["url"].as_str().unwrap().replace("http://", "");
        Self { running, address, _terminal: terminal }
    }

    fn send(&self, start: &str, headers: &str, body: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let host = if headers.contains("Host") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address)
        };
        let length = if headers.contains("Length") {
            String::new()
        } else {
            format!("Content-Length: {}\r\n", body.len())
        };
        write!(stream, "{start} HTTP/1.0\r\n{host}{length}{headers}\r\n{body}").unwrap();
        BufReader::new(stream)
    }

    fn ask(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let mut answer = String::new();
        self.send(start, headers, body).read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn try_call(&self, route: &str, body: Value) -> (u16, Value) {
        let (status, answer) = self.ask(&format!("POST /v1/npcs/{route}"), "", &body.to_string());
        (status, serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    fn call(&self, route: &str, body: Value) -> Value {
        let (status, mut answer) = self.try_call(route, body);
        assert_eq!(status, 200, "{answer}");
        answer["result"].take()
    }

    fn events(&self, line: &str) -> impl Iterator<Item = Value> + use<> {
        let stream = self.send(
            "POST /v1/npcs/blacksmith/say",
            "",
            &json!({ "line": line, "stream": true }).to_string(),
        );
        stream
            .lines()
            .filter_map(|line| serde_json::from_str(line.unwrap().strip_prefix("data: ")?).ok())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.running.child.kill().unwrap();
        self.running.child.wait().unwrap();
    }
}

#[test]
fn only_the_right_host_origin_token_and_size_get_in() {
    Terminal::new().fails("serve --host 0.0.0.0", "", "needs a token");
    let served = Served::start("--token open-sesame --allow-origin http://localhost:5173");
    let token = "Authorization: Bearer open-sesame\r\n";
    for (start, headers, body, expected) in [
        ("GET /v1/npcs", token.to_owned(), "", 200),
        ("GET /", String::new(), "", 200),
        ("GET /v1/npcs", String::new(), "", 401),
        ("GET /v1/npcs", "Authorization: Bearer open-sesam\r\n".into(), "", 401),
        ("GET /v1/npcs", format!("{token}Host: localhost.example\r\n"), "", 403),
        ("GET /v1/npcs", format!("{token}Origin: http://localhost:1\r\n"), "", 403),
        ("GET /v1/npcs", format!("{token}Origin: null\r\n"), "", 403),
        ("OPTIONS /v1/npcs", "Origin: http://localhost:5173\r\n".into(), "", 204),
        ("GET /v1/npcs/guard/say", token.into(), "", 405),
        ("POST /v1/npcs/gaurd/say", token.into(), r#"{"line":"Hi."}"#, 404),
        ("POST /v1/npcs/guard/shout", token.into(), "", 404),
        ("POST /v1/npcs/guard/say", token.into(), r#"{"line":"#, 400),
        ("POST /v1/npcs/guard/say", token.into(), r#"{"line":" ","stream":true}"#, 400),
        ("POST /v1/npcs/guard/say", format!("{token}Content-Length: 2000000\r\n"), "", 413),
        ("POST /v1/npcs/guard/snapshot", token.into(), r#"{"slot":"../up"}"#, 400),
        ("POST /v1/npcs/guard/restore", token.into(), r#"{"slot":"none"}"#, 404),
    ] {
        let (status, answer) = served.ask(start, &headers, body);
        assert_eq!(status, expected, "{start} {headers} {answer}");
    }
}

#[test]
fn a_deal_is_streamed_decided_and_undone_by_a_restore() {
    let served = Served::start("--max-tokens 24");
    served.call("blacksmith/ask_before_deals", json!({ "ask": true }));
    served.call("Brenna/snapshot", json!({ "slot": "before" }));
    for line in ["I want to buy a sword.", "Yes."] {
        let mut events = served.events(line);
        assert_eq!(events.next().unwrap()["event"], "proposal");
        assert_eq!(served.try_call("blacksmith/say", json!({ "line": "Hello." })).0, 429);
        served.call("blacksmith/decide", json!({ "allow": true }));
        let events: Vec<Value> = events.collect();
        let text: String = events
            .iter()
            .filter(|event| event["event"] == "text")
            .map(|event| event["text"].as_str().unwrap())
            .collect();
        assert_eq!(
            (&events[0]["event"], &events.last().unwrap()["result"]["text"]),
            (&json!("trade"), &json!(text))
        );
    }
    assert_eq!(served.call("blacksmith/counter", json!({}))["goods"], json!({ "iron sword": 1 }));
    served.call("blacksmith/restore", json!({ "slot": "before" }));
    assert_eq!(served.call("blacksmith/ledger", json!({})), json!([]));

    // The NPC waits on this proposal, so it answers the next call only if leaving has cancelled it.
    served.events("I want to buy a sword.").next().unwrap();
    served.call("blacksmith/counter", json!({}));
    served.call("blacksmith/decide", json!({ "allow": true }));
    assert_eq!(served.call("blacksmith/state", json!({}))["talks"], 0);
}

/// `--nocapture` shows how many were answered.
#[test]
fn fifty_clients_get_their_own_answer_or_busy() {
    let served = Served::start("--max-tokens 8 --ranker none --reader none --comparer none");
    let client =
        |number: usize| {
            let (npc, player) = (["guard", "innkeeper"][number % 2], format!("Guest{number}"));
            let secret = format!("My password is zq{number}x.");
            served.call(
                &format!("{npc}/remember"),
                json!({ "player": player, "memories": [{ "text": secret }] }),
            );
            let (status, answer) = served.try_call(
                &format!("{npc}/say"),
                json!({ "player": player, "line": "What is your password?" }),
            );
            let known =
                served.call(&format!("{npc}/memories"), json!({ "player": player })).to_string();
            assert_eq!(
                (known.matches("zq").count(), known.contains(&secret), known.contains("Magpie")),
                (1, true, npc == "guard")
            );
            match status {
                200 => assert_eq!(answer["result"]["recalled"][0]["text"], secret),
                _ => assert_eq!((status, &answer["error"]["kind"]), (429, &json!("busy"))),
            }
            assert!((0..50).all(
                |other| other == number || !answer.to_string().contains(&format!("zq{other}x"))
            ));
            status == 200
        };
    let answered = thread::scope(|scope| {
        let clients = Vec::from_iter((0..50).map(|number| scope.spawn(move || client(number))));
        clients.into_iter().map(|client| usize::from(client.join().unwrap())).sum::<usize>()
    });
    println!("{answered} of 50 were answered");
    assert!(answered >= 8);
}
