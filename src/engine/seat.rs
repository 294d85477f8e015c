//! One NPC's place on the worker: its mind, its queue and what it is busy with.

use std::{collections::VecDeque, sync::mpsc::Sender, time::Instant};

use super::{Event, handles::Listener};
use crate::{
    Reply, Result, WriteBack,
    dialogue::{LiveTurn, Mind, Writing},
    model::{Generation, Models},
};

/// Prompt tokens read ahead in a step. A line that comes meanwhile waits for the step.
const READ_AHEAD_CHUNK: usize = 32;

/// `None` for the write-back of a killed talk, which nobody asked for.
type Report = Option<Sender<Result<WriteBack>>>;
type Prepare = Box<dyn FnOnce(&mut Mind) -> Result<()> + Send>;
type Call = Box<dyn FnOnce(&mut Mind, &mut Models) + Send>;

pub enum Task {
    /// With no line, the NPC speaks first.
    Say {
        line: Option<String>,
        listener: Listener,
        began: Instant,
    },
    WriteBack {
        prepare: Prepare,
        report: Report,
    },
    Call(Call),
}

#[derive(Default)]
pub enum Activity {
    /// Nothing to do.
    #[default]
    Resting,
    /// The talk has changed, and can be computed before the next line comes.
    Behind,
    ReadingAhead(Box<Generation>),
    Speaking(Box<LiveTurn>, Listener),
    Writing(Box<Writing>, Report),
}

pub struct Seat {
    pub mind: Mind,
    pub activity: Activity,
    pub tasks: VecDeque<Task>,
    /// Its handle is gone, so it closes once its queue is done.
    pub leaving: bool,
}

fn recovery() -> Task {
    Task::WriteBack { prepare: Box::new(|_| Ok(())), report: None }
}

impl Seat {
    /// The first task writes back whatever an earlier process left unfinished.
    pub fn new(mind: Mind) -> Self {
        Self {
            mind,
            activity: Activity::Resting,
            tasks: VecDeque::from([recovery()]),
            leaving: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.activity, Activity::Speaking(..) | Activity::Writing(..))
    }

    /// Takes up tasks until one of them needs the model's steps.
    pub fn take_tasks(&mut self, models: &mut Models) {
        self.follow_restore();
        while !self.is_busy()
            && !self.mind.is_outdated()
            && let Some(task) = self.tasks.pop_front()
        {
            match task {
                Task::Call(work) => {
                    work(&mut self.mind, models);
                    self.activity = Activity::Behind;
                }
                Task::Say { listener, .. } if listener.has_cancelled() => {
                    listener.send(Event::Done(Reply { interrupted: true, ..Reply::default() }));
                }
                Task::Say { line, listener, began } => {
                    match LiveTurn::begin(&mut self.mind, models, line.as_deref(), began) {
                        Ok(turn) => {
                            let Reply { trade, action, .. } = turn.decided().clone();
                            trade
                                .map(Event::Trade)
                                .into_iter()
                                .chain(action.map(Event::Action))
                                .for_each(|event| listener.send(event));
                            self.activity = Activity::Speaking(Box::new(turn), listener);
                        }
                        Err(error) => listener.send(Event::Failed(error)),
                    }
                }
                Task::WriteBack { prepare, report } => {
                    match prepare(&mut self.mind).and_then(|()| Writing::begin(&self.mind)) {
                        Ok(writing) if writing.is_over() => self.report(report, Ok(())),
                        Ok(writing) => self.activity = Activity::Writing(Box::new(writing), report),
                        Err(error) => self.report(report, Err(error)),
                    }
                }
            }
        }
    }

    /// After a restore, work on the old save is given up, and the snapshot's own open talk is written back.
    fn follow_restore(&mut self) {
        if !self.mind.is_outdated() {
            return;
        }
        match std::mem::take(&mut self.activity) {
            Activity::Speaking(turn, listener) => {
                listener.send(Event::Done(Reply { interrupted: true, ..turn.decided().clone() }))
            }
            Activity::Writing(_, Some(report)) => drop(report.send(Ok(WriteBack::default()))),
            _ => {}
        }
        // If the save cannot be read, the next call meets the same error.
        let _ = self.mind.reopen();
        self.tasks.push_front(recovery());
    }

    /// After the model's step, or its failure: passes on new text and ends a finished turn.
    pub fn speak(&mut self, stepped: &Result<()>, models: &mut Models) {
        let Activity::Speaking(turn, listener) = &mut self.activity else { return };
        let cancelled = listener.has_cancelled();
        let shown = stepped.clone().and_then(|()| {
            let text = if cancelled { "" } else { turn.advance(&self.mind, models)? };
            if !text.is_empty() {
                listener.send(Event::Text(text.into()));
            }
            Ok(())
        });
        if (turn.is_over || cancelled || shown.is_err())
            && let Activity::Speaking(turn, listener) =
                std::mem::replace(&mut self.activity, Activity::Behind)
        {
            let reply = turn.finish(&mut self.mind, models);
            reply
                .iter()
                .flat_map(|reply| &reply.cues)
                .for_each(|cue| listener.send(Event::Cue(cue.clone())));
            listener.send(shown.and(reply).map_or_else(Event::Failed, Event::Done));
        }
    }

    /// One step of work that nobody is watching.
    pub fn work_in_background(&mut self, models: &mut Models) {
        match std::mem::take(&mut self.activity) {
            Activity::Writing(mut writing, report) => {
                match writing.step(&mut self.mind, models, report.is_some()) {
                    Ok(()) if writing.is_over() => self.report(report, Ok(())),
                    Ok(()) => self.activity = Activity::Writing(writing, report),
                    Err(error) => self.report(report, Err(error)),
                }
            }
            // Reading ahead only saves time. If it fails, the next turn meets the same error.
            Activity::Behind => {
                self.activity = self
                    .mind
                    .read_ahead(models)
                    .map(Box::new)
                    .map(Activity::ReadingAhead)
                    .unwrap_or_default()
            }
            Activity::ReadingAhead(mut generation) => {
                let stepped = models
                    .language()
                    .and_then(|model| model.step(&mut [&mut generation], READ_AHEAD_CHUNK));
                if stepped.is_ok() && generation.ending.is_none() {
                    self.activity = Activity::ReadingAhead(generation);
                }
            }
            other => self.activity = other,
        }
    }

    /// Gets through the queue with no more steps of a model: replies stop where they are, and
    /// write-backs keep the rules' wording. So nothing that was asked to be stored is lost.
    pub fn close(&mut self, models: &mut Models) {
        for task in &self.tasks {
            if let Task::Say { listener, .. } = task {
                listener.cancel();
            }
        }
        while self.is_busy() || !self.tasks.is_empty() {
            self.follow_restore();
            if let Activity::Speaking(_, listener) = &self.activity {
                listener.cancel();
                self.speak(&Ok(()), models);
            } else if let Activity::Writing(writing, report) = std::mem::take(&mut self.activity) {
                self.finish_writing(*writing, report, models);
            }
            self.take_tasks(models);
        }
    }

    fn finish_writing(&mut self, writing: Writing, report: Report, models: &mut Models) {
        let finished = writing.finish(&mut self.mind, models);
        self.report(report, finished);
    }

    /// A recovery that fails leaves its lines unwritten, so the next write-back tries again and reports.
    fn report(&mut self, report: Report, finished: Result<()>) {
        match report {
            Some(report) => drop(report.send(finished.map(|()| self.mind.take_written()))),
            None => self.activity = Activity::Behind,
        }
    }
}
