//! A talk at the terminal.

use std::{
    io::{self, IsTerminal},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use rustyline::{DefaultEditor, error::ReadlineError};

use super::{
    memory::{memory_table, recall_table, report},
    options::{Opened, data_dir},
    output::{print, warn, write},
};
use crate::{
    Error, ErrorKind, Event, MemoryId, NewMemory, Outcome, Reply, Result, Sharing,
    files::create_parent,
    text::{nearest, one_line},
};

const HELP: &str = "\
/memories [WORDS]        what the NPC remembers, or only what holds WORDS
/why                     what was recalled for the last reply, with scores
/remember [RATING] TEXT  add a memory; a leading number is its rating, 1 to 10
/share [RATING] TEXT     add one that the NPC recalls with every player
/forget NUMBER           remove a memory, by its number in /memories
/quit                    end the talk, as Ctrl-D does
Ctrl-C stops a reply. The arrow keys edit the line and go through earlier ones.";
const COMMANDS: [&str; 7] = ["memories", "why", "remember", "share", "forget", "help", "quit"];
/// Above the default: someone took the trouble to type it.
const TYPED_RATING: u8 = 8;

/// While set, Ctrl-C only clears it; otherwise it ends the process.
static SPEAKING: AtomicBool = AtomicBool::new(false);

struct Repl<'a> {
    opened: &'a Opened,
    last: Option<Reply>,
    /// Where lines wrap, at a terminal.
    columns: Option<usize>,
    column: usize,
}

pub fn run(opened: &Opened) -> Result<()> {
    let broken = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::Io, format!("cannot use the terminal: {cause}; try --json"))
    };
    ctrlc::set_handler(|| {
        if !SPEAKING.swap(false, Relaxed) {
            warn("Stopped. The talk is saved, and will be remembered at the next start.");
            std::process::exit(130);
        }
    })
    .map_err(|cause| broken(&cause))?;
    let mut editor = DefaultEditor::new().map_err(|cause| broken(&cause))?;
    // A talk goes on well enough without its history.
    let history = Some(data_dir().join("history"))
        .filter(|path| io::stdin().is_terminal() && create_parent(path).is_ok());
    let _ = history.as_ref().map(|path| editor.load_history(path));

    let mut repl = Repl { opened, last: None, columns: None, column: 0 };
    print(format!(
        "Talking with {}. /help lists commands, and Ctrl-D ends the talk.\n",
        opened.persona.name()
    ))?;
    if let Some(greeting) = opened.persona.greeting() {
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
                Some(command) => repl.command(command),
                None => repl.say(line),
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
    fn say(&mut self, line: &str) -> Result<()> {
        SPEAKING.store(true, Relaxed);
        let mut turn = self.opened.npc.say(line);
        self.column = 0;
        let outcome = loop {
            if !SPEAKING.load(Relaxed) {
                turn.cancel();
            }
            match turn.poll_for(Duration::from_millis(50)) {
                Some(Event::Text(text)) => self.show(&text)?,
                Some(Event::Done(reply)) => break Ok(reply),
                Some(Event::Failed(error)) => break Err(error),
                None => {}
            }
        };
        SPEAKING.store(false, Relaxed);
        if outcome.as_ref().is_ok_and(|reply| reply.interrupted) {
            self.show(" (stopped)")?;
        }
        if self.column > 0 {
            print("")?;
        }
        self.last = Some(outcome?);
        Ok(())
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

    fn command(&mut self, command: &str) -> Result<()> {
        let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
        let npc = &self.opened.npc;
        match name.to_lowercase().as_str() {
            "help" | "?" => print(HELP),
            "memories" => {
                let mut memories = npc.memories().wait()?;
                memories.retain(|memory| memory.text.to_lowercase().contains(&rest.to_lowercase()));
                memory_table(&memories)
            }
            "why" => self.last.as_ref().map_or_else(
                || print("Nothing has been said yet."),
                |reply| {
                    recall_table(&reply.recalled)?;
                    print("The highest rated of /memories are in the prompt as well.")
                },
            ),
            "remember" => self.remember(rest, Sharing::Private),
            "share" => self.remember(rest, Sharing::Players),
            "forget" => {
                let id = rest
                    .trim_start_matches('#')
                    .parse()
                    .map_err(|_| Error::input("/forget takes a number from /memories"))?;
                print(format!("Forgot: {}", npc.forget(MemoryId(id)).wait()?.text))
            }
            _ => Err(Error::input(format!(
                "there is no command /{name}; try /{}",
                nearest(name, COMMANDS).unwrap_or("help")
            ))),
        }
    }

    fn remember(&self, text: &str, sharing: Sharing) -> Result<()> {
        let rated = text.split_once(' ');
        let (rating, text) = rated
            .and_then(|(rating, text)| Some((rating.parse().ok()?, text)))
            .unwrap_or((TYPED_RATING, text));
        let outcomes = self
            .opened
            .npc
            .remember([NewMemory { rating, sharing, ..NewMemory::new(text) }])
            .wait()?;
        print(if outcomes == [Outcome::Added] {
            format!("Remembered, rated {rating}: {text}")
        } else {
            "Known already.".into()
        })
    }
}
