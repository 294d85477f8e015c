//! Runs `townsfolk` in a folder of its own.

use std::{
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub struct Terminal {
    folder: TempDir,
    pub environment: Vec<(&'static str, String)>,
}

pub struct Finished {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub struct Running {
    pub child: Child,
    output: BufReader<ChildStdout>,
}

impl Terminal {
    pub fn new() -> Self {
        Self {
            folder: tempfile::Builder::new().prefix("städtchen 町 ").tempdir().unwrap(),
            environment: Vec::new(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Arguments are split at spaces; `_` stands for a space within one.
    pub fn start(&self, arguments: &str) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
        command
            .args(arguments.split(' ').map(|argument| argument.replace('_', " ")))
            .current_dir(self.folder.path());
        command
            .env("TOWNSFOLK_DATA", self.path("data"))
            .env("TOWNSFOLK_KEEP_DOWNLOADS", "1")
            .envs(self.environment.iter().cloned());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Running { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Finished {
        let Running { mut child, output } = self.start(arguments);
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_owned());
        // A command that fails early never reads its input.
        std::thread::spawn(move || stdin.write_all(&input));
        let stdout = std::io::read_to_string(output).unwrap();
        let ended = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(ended.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        Finished { succeeded: ended.status.success(), stdout, stderr }
    }

    pub fn text(&self, arguments: &str, input: impl AsRef<[u8]>) -> String {
        let finished = self.run(arguments, input);
        assert!(finished.succeeded, "{arguments}: {}", finished.stderr);
        finished.stdout
    }

    pub fn json(&self, arguments: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
        self.text(&format!("{arguments} --json"), input)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn fails(&self, arguments: &str, input: impl AsRef<[u8]>, expected: &str) {
        let Finished { succeeded, stdout, stderr } = self.run(arguments, input);
        assert!(
            !succeeded && stdout.is_empty() && stderr.contains(expected),
            "{arguments}: {stdout}{stderr}"
        );
    }

    /// The texts of the memories that do not come from the persona.
    pub fn learnt(&self, arguments: &str) -> Vec<String> {
        let listed = self.json(format!("memory list {arguments}").trim(), "");
        listed
            .iter()
            .filter(|memory| memory["origin"] != "persona")
            .map(|memory| memory["text"].as_str().unwrap().into())
            .collect()
    }
}

impl Running {
    pub fn event(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn answer(&mut self, line: &str) -> Value {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        self.event()
    }

    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
