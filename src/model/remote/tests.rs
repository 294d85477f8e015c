//! Against servers on loopback that keep the rules of real ones.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    Meter, Remote,
    cost::{Charge, read_log},
};
use crate::{
    config::{Endpoint, Endpoints, Sampling},
    error::{ErrorKind, Result},
    model::{
        Lane, LanguageModel, Message, Prompt, Question, Said, Slot,
        Voice::{self, Assistant, System, User},
        Want, work_on,
    },
};

const ANSWER: &str = "Good day.";
const GREETED: [Voice; 3] = [System, Assistant, User];

/// The events of a stream, or a status and a complaint.
type Served = std::result::Result<Vec<Value>, (u16, &'static str)>;

struct Rig {
    model: LanguageModel,
    asked: Arc<Mutex<Vec<Value>>>,
    folder: TempDir,
}

impl Rig {
    fn new(serve: impl Fn(&Value) -> Served + Send + 'static) -> Self {
        Self::with(|_, _| {}, serve)
    }

    fn with(
        change: impl Fn(&mut Endpoint, &mut Endpoints),
        serve: impl Fn(&Value) -> Served + Send + 'static,
    ) -> Self {
        let (listener, folder) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), TempDir::new().unwrap());
        let mut endpoint =
            Endpoint::new(format!("http://{}", listener.local_addr().unwrap()), "big");
        let mut settings =
            Endpoints { cost_log: folder.path().join("costs"), ..Endpoints::default() };
        change(&mut endpoint, &mut settings);
        let asked = Arc::<Mutex<Vec<Value>>>::default();
        let heard = Arc::clone(&asked);
        thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let head = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
                let head = Vec::from_iter(head.take_while(|line| !line.is_empty()));
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
                let body = stream.by_ref().take(length.unwrap().parse().unwrap());
                let body: Value = serde_json::from_reader(body).unwrap();
                heard.lock().unwrap().push(body.clone());
                let (status, text) = match serve(&body) {
                    Ok(events) => {
                        (200, events.iter().map(|event| format!("data: {event}\n\n")).collect())
                    }
                    Err((status, said)) => {
                        (status, json!({ "error": { "message": said } }).to_string())
                    }
                };
                let answer = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{text}");
                stream.get_mut().write_all(answer.as_bytes()).unwrap();
            }
        });
        let remote =
            Remote::new(&endpoint, Arc::new(Meter::open(&settings).unwrap()), Arc::default());
        Self { model: LanguageModel::at(remote, 4096).unwrap(), asked, folder }
    }

    /// A reply of 64 tokens. At no step may it hold a thought.
    fn reply(&mut self, voices: &[Voice], opening: &str) -> Result<String> {
        let prompt = Prompt { messages: &messages(voices), opening: Some(opening) };
        let prompt = self.model.vocabulary.encode_prompt(prompt)?;
        let sampling = Sampling { max_tokens: 64, ..Sampling::default() };
        let (mut generation, mut text) =
            (self.model.start(Slot(0), prompt, sampling)?, String::new());
        while generation.ending.is_none() {
            self.model.step(&mut [&mut generation], 1)?;
            text = self.model.vocabulary.decode(generation.drawn())?;
            assert!(!text.contains(['~', '<', '[']), "{text}");
        }
        Ok(text)
    }

    fn choice(&mut self, voices: &[Voice]) -> Option<Said> {
        let want = Want::Choice(vec!["Begone.".into(), ANSWER.into()]);
        let mut questions = [Question::new(
            Lane::default(),
            messages(voices),
            String::new(),
            want,
            Sampling::default(),
        )];
        while !work_on(&mut questions, &mut self.model).unwrap() {}
        questions[0].said.take()
    }

    /// The requests since the last time.
    fn asked(&self) -> Vec<Value> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    /// Answers a first call, and later ones of both kinds at the first attempt. Returns the last request.
    fn settles(&mut self) -> Value {
        assert_eq!(self.reply(&GREETED, "").unwrap(), ANSWER);
        self.asked();
        assert_eq!(self.choice(&GREETED), Some(Said::Choice(Some(1))));
        assert_eq!(self.reply(&GREETED, "").unwrap(), ANSWER);
        let mut asked = self.asked();
        assert_eq!(asked.len(), 2, "{asked:?}");
        asked.remove(1)
    }

    fn charges(&self) -> Vec<Charge> {
        read_log(&self.folder.path().join("costs")).unwrap().0
    }
}

fn messages(voices: &[Voice]) -> Vec<Message> {
    (0..).zip(voices).map(|(at, voice)| Message::new(*voice, format!("line {at}"))).collect()
}

/// Each delta is a token, and the stream stops at the request's limit. `null` is a hidden one.
fn stream(body: &Value, deltas: impl IntoIterator<Item = Value>) -> Served {
    let (mut deltas, most) = (deltas.into_iter(), super::relay::reply_tokens(body).unwrap());
    let sent = Vec::from_iter(deltas.by_ref().take(most as usize));
    let reason = if deltas.next().is_some() { "length" } else { "stop" };
    let hidden = json!({ "reasoning_tokens": sent.iter().filter(|delta| delta.is_null()).count() });
    let usage = json!({ "prompt_tokens": 10, "completion_tokens": sent.len(), "completion_tokens_details": hidden });
    let events = sent.iter().filter(|delta| !delta.is_null());
    let events = events.map(|delta| json!({ "choices": [{ "delta": delta }] }));
    let end = json!({ "choices": [{ "delta": {}, "finish_reason": reason }], "usage": usage });
    Ok(events.chain([end]).collect())
}

/// A letter a token, so that every mark is split.
fn spelt(text: &str) -> Vec<Value> {
    text.chars().map(|letter| json!({ "content": letter })).collect()
}

fn after(thought: Value, tokens: usize) -> Vec<Value> {
    [vec![thought; tokens], spelt(ANSWER)].concat()
}

#[test]
fn every_order_of_messages_suits_a_template_that_alternates() {
    let template = |body: &Value| {
        let messages = body["messages"].as_array().unwrap();
        let turns = &messages[usize::from(messages[0]["role"] == "system")..];
        let is_in_turn =
            (0..).zip(turns).all(|(at, turn)| turn["role"] == ["user", "assistant"][at % 2]);
        if !is_in_turn || turns.len().is_multiple_of(2) != (body["continue_final_message"] == true)
        {
            return Err((400, "they must alternate"));
        }
        stream(body, spelt(ANSWER))
    };
    for prefill in [false, true] {
        let mut rig = Rig::with(|endpoint, _| endpoint.prefill = prefill, template);
        for (length, order) in
            (1..=3).flat_map(|length| (0..3usize.pow(length)).map(move |order| (length, order)))
        {
            let voice = |place| [System, User, Assistant][order / 3usize.pow(place) % 3];
            let voices = Vec::from_iter((0..length).map(voice));
            assert_eq!(rig.reply(&voices, "Odo: \"").unwrap(), ANSWER);
            assert_eq!(rig.choice(&voices), Some(Said::Choice(Some(1))));
            let asked = rig.asked();
            assert_eq!(asked.len(), 2);
            for body in asked.iter().map(Value::to_string) {
                assert!((0..length).all(|at| body.contains(&format!("line {at}"))), "{body}");
                assert!(!body.contains("reasoning") && !body.contains("kwargs"), "{body}");
            }
        }
    }
}

#[test]
fn a_system_message_that_is_refused_goes_into_the_first_turn() {
    for refusal in [
        (400, "System role not supported"),
        (500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (400, "Developer instruction is not enabled for this model"),
    ] {
        let mut rig = Rig::new(move |body| {
            if body["messages"][0]["role"] == "system" {
                Err(refusal)
            } else {
                stream(body, spelt(ANSWER))
            }
        });
        assert!(rig.settles()["messages"][0]["content"].as_str().unwrap().starts_with("line 0\n"));
    }
}

#[test]
fn thinking_is_switched_off_in_each_server_s_own_way() {
    let marked = |marks: [&str; 2]| {
        spelt(&format!("{}{}{}\n\n{ANSWER}", marks[0], "~".repeat(300), marks[1]))
    };
    for thinking in [
        after(json!({ "reasoning_content": "~" }), 300),
        after(json!({ "reasoning": "~" }), 60),
        after(json!({ "content": [{ "type": "thinking", "thinking": [{ "text": "~" }] }] }), 300),
        after(Value::Null, 300),
        after(json!({}), 300),
        marked(["\n<think>", "</think>"]),
        marked(["[THINK]", "[/THINK]"]),
        marked(["", "</think>"]),
    ] {
        for (switch, off) in [
            ("/chat_template_kwargs/enable_thinking", json!(false)),
            ("/reasoning_effort", json!("none")),
        ] {
            let thinking = thinking.clone();
            let mut rig = Rig::new(move |body| {
                let is_off = body.pointer(switch) == Some(&off);
                stream(body, if is_off { spelt(ANSWER) } else { thinking.clone() })
            });
            assert_eq!(rig.settles()["max_tokens"], 64);
        }
        // One that thinks whatever it is told is given the tokens to.
        let last = Rig::new(move |body| stream(body, thinking.clone())).settles();
        assert_eq!(
            (&last["max_tokens"], &last["reasoning_effort"]),
            (&json!(64 + 2048), &json!("low"))
        );
    }
}

#[test]
fn a_strict_server_is_sent_only_the_fields_and_values_that_it_takes() {
    for (least, names_fields) in [("minimal", true), ("low", true), ("", true), ("", false)] {
        let mut rig = Rig::new(move |body| {
            let refusals = [
                ("max_tokens", "Unsupported parameter: 'max_tokens'"),
                ("temperature", "Unsupported value: 'temperature'"),
                ("chat_template_kwargs", "Unknown parameter: 'chat_template_kwargs'"),
                ("reasoning_effort", "Unsupported value: 'reasoning_effort'"),
            ];
            match refusals
                .iter()
                .position(|(field, _)| body.get(field).is_some_and(|value| value != least))
            {
                Some(2..) if !names_fields => Err((422, "Extra inputs are not permitted")),
                Some(at) => Err((400, refusals[at].1)),
                None => stream(
                    body,
                    after(
                        Value::Null,
                        if least == "minimal" && body["reasoning_effort"] == least {
                            0
                        } else {
                            500
                        },
                    ),
                ),
            }
        });
        let last = rig.settles();
        assert_eq!(last["reasoning_effort"].as_str().unwrap_or_default(), least);
        assert_eq!(last["max_completion_tokens"], if least == "minimal" { 64 } else { 64 + 2048 });
    }
}

#[test]
fn a_server_that_will_not_prefill_while_thinking_has_it_switched_off() {
    let mut rig = Rig::with(
        |endpoint, _| endpoint.prefill = true,
        |body| {
            if body["chat_template_kwargs"]["enable_thinking"] != false {
                return Err((
                    500,
                    "Assistant response prefill is incompatible with enable_thinking.",
                ));
            }
            stream(body, spelt("<think>\n\n</think>\n\nOdo: \"Good day."))
        },
    );
    assert_eq!(rig.reply(&GREETED, "Odo: \"").unwrap(), ANSWER);
}

#[test]
fn a_long_winded_model_is_tested_once_and_keeps_to_its_length() {
    let mut rig = Rig::new(|body| stream(body, spelt(&"a".repeat(400))));
    assert_eq!((rig.reply(&GREETED, "").unwrap().len(), rig.asked().len()), (64 * 5, 2));
    assert_eq!((rig.reply(&GREETED, "").unwrap().len(), rig.asked().len()), (64, 1));
}

#[test]
fn where_no_answer_can_be_had_the_error_says_why_and_the_limit_holds() {
    let endless = |body: &Value| stream(body, std::iter::repeat(Value::Null));
    let mute = |body: &Value| stream(body, [json!({ "reasoning": "~" })]);
    let error = Rig::new(mute).reply(&GREETED, "").unwrap_err();
    assert!(error.to_string().contains("it thought, and then gave no answer"), "{error}");
    for (limit, kind, expected, calls) in [
        (1.0, ErrorKind::Remote, "8192 tokens to think in, and came to no answer", 4),
        (0.01, ErrorKind::CostLimit, "may need 2048 tokens to think", 2),
    ] {
        let priced = |endpoint: &mut Endpoint, settings: &mut Endpoints| {
            (endpoint.output_price, settings.cost_limit) = (10.0, Some(limit));
        };
        let mut rig = Rig::with(priced, endless);
        let error = rig.reply(&GREETED, "").unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(expected), "{error}");
        assert_eq!((rig.asked().len(), rig.charges().len()), (calls, calls));
        assert!(rig.charges().iter().map(|charge| charge.dollars).sum::<f64>() <= limit);
    }
}

#[test]
fn a_call_is_logged_as_priced_only_if_prices_were_given() {
    for (costs, is_priced) in [
        (Value::Null, false),
        (json!({ "input": 0 }), true),
        (json!({ "input": 2, "output": 3 }), true),
    ] {
        let given = Endpoints::from_json(
            &json!({ "model": "big", "model-endpoint": "http://127.0.0.1", "model-costs": costs }),
        );
        let given = given.unwrap().generation.unwrap();
        let mut rig = Rig::with(
            |endpoint, _| *endpoint = Endpoint { url: endpoint.url.clone(), ..given.clone() },
            |body| stream(body, spelt(ANSWER)),
        );
        rig.reply(&GREETED, "").unwrap();
        assert_eq!(rig.charges()[0].is_priced(), is_priced);
    }
}
