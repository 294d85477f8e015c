//! A talk at the terminal.

use std::{
    io::{self, IsTerminal},
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

use rustyline::{
    Context, Editor, Helper, completion::Completer, error::ReadlineError, highlight::Highlighter,
    hint::Hinter, history::DefaultHistory, validate::Validator,
};

use super::{
    options::Opened,
    output::{print, warn, write},
    slash,
    stop::SPEAKING,
    tables::{action_note, report, trade_note},
};
use crate::{
    dialogue::Reply,
    engine::{Event, Npc, Turn},
    error::{Error, ErrorKind, Result},
    files::{create_parent, data_dir},
    text::one_line,
};

struct Repl<'a> {
    opened: &'a Opened,
    last: Option<Reply>,
    /// Where lines wrap, at a terminal.
    columns: Option<usize>,
    column: usize,
}

/// Passes the line on as it is typed. The editor asks for a hint after each key.
struct Typing<'a>(&'a Npc);

impl Hinter for Typing<'_> {
    type Hint = String;

    fn hint(&self, line: &str, _: usize, _: &Context<'_>) -> Option<String> {
        drop(self.0.typing(if line.starts_with('/') { "" } else { line }));
        None
    }
}

impl Completer for Typing<'_> {
    type Candidate = String;
}
impl Highlighter for Typing<'_> {}
impl Validator for Typing<'_> {}
impl Helper for Typing<'_> {}

pub fn run(opened: &Opened) -> Result<()> {
    let broken = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Io, format!("cannot use the terminal: {cause}; try --json"))
    };
    let mut editor: Editor<_, DefaultHistory> = Editor::new().map_err(|cause| broken(&cause))?;
    editor.set_helper(Some(Typing(&opened.npc)));
    // A talk goes on well enough without its history.
    let history = Some(data_dir().join("history"))
        .filter(|path| io::stdin().is_terminal() && create_parent(path).is_ok());
    let _ = history.as_ref().map(|path| editor.load_history(path));

    let mut repl = Repl { opened, last: None, columns: None, column: 0 };
    print(format!(
        "Talking with {}. /help lists commands, and Ctrl-D ends the talk.\n",
        opened.persona.name()
    ))?;
    if opened.npc.relationship().wait()?.feeling != "neutral" {
        repl.listen(opened.npc.speak_first())?;
    } else if let Some(greeting) = opened.persona.greeting() {
        print(format!("{}: {greeting}", opened.persona.name()))?;
    }
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Interrupted) => {
                print("(Ctrl-D or /quit ends the talk.)")?;
                continue;
            }
            Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                warn("that line is not UTF-8 text, and was skipped");
                continue;
            }
            Err(cause) => return Err(broken(&cause)),
        };
        let _ = editor
            .add_history_entry(&line)
            .map(|_| history.as_ref().map(|path| editor.append_history(path)));
        repl.columns = editor.dimensions().map(|(columns, _)| usize::from(columns));
        let outcome = match one_line(&line).as_str() {
            "" => Ok(()),
            "/quit" | "/exit" => break,
            line => match line.strip_prefix('/') {
                Some(command) => slash::run(&opened.npc, command, repl.last.as_ref())
                    .and_then(|turn| turn.map_or(Ok(()), |turn| repl.listen(turn))),
                None => repl.listen(opened.npc.say(line)),
            },
        };
        match outcome {
            Err(error) if error.kind() == ErrorKind::Input => warn(error),
            other => other?,
        }
    }
    print(format!("\n{} is thinking the talk over…", opened.persona.name()))?;
    report(&opened.npc.end_talk().wait()?)?;
    print(format!("Saved in {}", opened.save.display()))
}

impl Repl<'_> {
    fn listen(&mut self, mut turn: Turn) -> Result<()> {
        SPEAKING.store(true, Relaxed);

        self.column = 0;
        let outcome = loop {
            if !SPEAKING.load(Relaxed) {
                turn.cancel();
            }
            match turn.poll_for(Duration::from_millis(50)) {
                Some(Event::Text(text)) => self.show(&text)?,
                Some(Event::Done(reply)) => break Ok(reply),
                Some(Event::Failed(error)) => break Err(error),
                _ => {}
            }
        };
        SPEAKING.store(false, Relaxed);
        if outcome.as_ref().is_ok_and(|reply| reply.interrupted) {
            self.show(" (stopped)")?;
        }
        if self.column > 0 {
            print("")?;
        }
        let reply = self.last.insert(outcome?);
        let notes = reply
            .trade
            .iter()
            .filter_map(trade_note)
            .chain(reply.action.iter().map(action_note))
            .chain(reply.cues.iter().cloned())
            .chain(reply.blocked.iter().map(|_| "blocked".into()));
        let notes: Vec<String> = notes.map(|note| format!("[{note}]")).collect();
        if notes.is_empty() { Ok(()) } else { print(format!("  {}", notes.join(" "))) }
    }

    /// Breaks lines between words.
    fn show(&mut self, text: &str) -> Result<()> {
        if self.column == 0 {
            let label = format!("{}:", self.opened.persona.name());
            self.column = label.chars().count();
            write(label)?;
            return self.show(&format!(" {}", text.trim_start()));
        }
        for (place, word) in text.split(' ').enumerate() {
            let len = word.chars().count();
            if place > 0 {
                let wraps = self.columns.is_some_and(|columns| self.column + 1 + len >= columns);
                write(if wraps { "\n  " } else { " " })?;
                self.column = if wraps { 2 } else { self.column + 1 };
            }
            write(word)?;
            self.column += len;
        }
        Ok(())
    }
}
