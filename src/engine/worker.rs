//! The thread that owns the models and the saves. Live turns come first, all in one batch;
//! then write-backs; then reading ahead. With nothing to do, it sleeps.

use std::{
    collections::{BTreeMap, HashMap},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    rc::{Rc, Weak},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, Sender, channel},
    },
    thread::{self, JoinHandle},
};

use super::{
    Pending,
    handles::lost,
    seat::{Activity, Seat, Task},
};
use crate::{
    Error, ErrorKind, Persona, Result,
    dialogue::Mind,
    model::{CHUNK, Generation, Models, Slot},
    store::{MAX_NAME_CHARS, Owner, Store},
    text::checked,
};

type Command = Box<dyn FnOnce(&mut Worker) + Send>;

/// The callers' end of the worker. Dropping it stops the thread, within one step of a model.
pub struct Link {
    commands: Sender<Command>,
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Link {
    pub fn spawn(
        make_models: impl FnOnce(Arc<AtomicBool>) -> Result<Models> + Send + 'static,
    ) -> Result<Self> {
        let ((commands, inbox), (started, pending)) = (channel(), Pending::new());
        let closing = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&closing);
        let body = move || match make_models(Arc::clone(&flag)) {
            Ok(models) => {
                let _ = started.send(Ok(()));
                Worker { models, seats: BTreeMap::new(), saves: HashMap::new(), seated: 0 }
                    .run(&inbox, &flag);
            }
            Err(error) => drop(started.send(Err(error))),
        };
        let thread =
            thread::Builder::new().name("townsfolk".into()).spawn(body).map_err(|_| lost())?;
        pending.wait()?;
        Ok(Self { commands, closing, thread: Some(thread) })
    }

    /// If the worker is gone the command is dropped, and whoever waits on it is told so.
    pub fn send(&self, command: impl FnOnce(&mut Worker) + Send + 'static) {
        let _ = self.commands.send(Box::new(command));
    }

    pub fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Worker) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let (result, pending) = Pending::new();
        self.send(move |worker| drop(result.send(work(worker))));
        pending
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::Relaxed);
        self.send(|_| {});
        // The last handle can die on the worker itself, inside a result that nobody took.
        if let Some(thread) =
            self.thread.take().filter(|thread| thread.thread().id() != thread::current().id())
        {
            let _ = thread.join();
        }
    }
}

pub struct Worker {
    pub models: Models,
    seats: BTreeMap<u64, Seat>,
    saves: HashMap<PathBuf, Weak<Store>>,
    seated: u64,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Command>, closing: &AtomicBool) {
        let mut busy = false;
        while !closing.load(Ordering::Relaxed) {
            let woken_by = if busy { None } else { inbox.recv().ok() };
            let round = || {
                woken_by.into_iter().chain(inbox.try_iter()).for_each(|command| command(&mut self));
                self.step()
            };
            busy = catch_unwind(AssertUnwindSafe(round)).unwrap_or_else(|_| self.abandon_work());
        }
        inbox.try_iter().for_each(|command| command(&mut self));
        self.seats.values_mut().for_each(|seat| seat.close(&mut self.models));
    }

    /// After a panic: the callers are told, and the NPCs stay usable.
    fn abandon_work(&mut self) -> bool {
        self.seats.values_mut().for_each(|seat| seat.activity = Activity::Resting);
        true
    }

    /// Does one step of the most urgent work, and says whether there was any.
    pub(super) fn step(&mut self) -> bool {
        let Self { models, seats, .. } = self;
        seats.retain(|&slot, seat| {
            seat.take_tasks(models);
            let stays = !seat.leaving || seat.is_busy();
            models
                .language
                .iter_mut()
                .filter(|_| !stays)
                .for_each(|model| model.release(Slot(slot)));
            stays
        });
        if seats.values().any(|seat| seat.mind.is_outdated()) {
            return true;
        }
        let speaking = seats.values_mut().filter_map(|seat| match &mut seat.activity {
            Activity::Speaking(turn, _) => Some(turn.generation.as_mut()),
            _ => None,
        });
        let speaking: Vec<Option<&mut Generation>> = speaking.collect();
        if !speaking.is_empty() {
            let mut generations: Vec<&mut Generation> = speaking.into_iter().flatten().collect();
            let stepped = models.language().and_then(|model| model.step(&mut generations, CHUNK));
            seats.values_mut().for_each(|seat| seat.speak(&stepped, models));
            return true;
        }
        // Reading ahead is never a reason to load the language model.
        let urgency = |seat: &Seat| match seat.activity {
            Activity::Writing(..) => Some(0),
            Activity::Behind | Activity::ReadingAhead(_) if models.language.is_some() => Some(1),
            _ => None,
        };
        let next = seats
            .values_mut()
            .filter_map(|seat| Some((urgency(seat)?, seat)))
            .min_by_key(|(urgency, _)| *urgency);
        next.map(|(_, seat)| seat.work_in_background(models)).is_some()
    }

    pub fn seat(&mut self, persona: Persona, save: &Path, player: &str) -> Result<Slot> {
        let owner = Owner {
            npc: persona.id.clone(),
            player: checked("the player's name", player, MAX_NAME_CHARS)?,
        };
        let store = self.save(save)?;
        let same = |seat: &&mut Seat| {
            Rc::ptr_eq(&seat.mind.memories.store, &store) && seat.mind.memories.owner == owner
        };
        for seat in self.seats.values_mut().filter(same) {
            if !seat.leaving {
                let message = format!(
                    "{} is already open for {player} in {}; use that NPC or drop it first",
                    persona.name,
                    save.display()
                );
                return Err(Error::new(ErrorKind::InUse, message));
            }
            seat.close(&mut self.models);
        }
        self.seated += 1;
        let slot = Slot(self.seated);
        self.seats.insert(slot.0, Seat::new(Mind::open(store, owner, persona, slot)?));
        Ok(slot)
    }

    /// NPCs that name the same file share one connection to it.
    fn save(&mut self, path: &Path) -> Result<Rc<Store>> {
        self.saves.retain(|_, store| store.strong_count() > 0);
        if let Some(store) =
            path.canonicalize().ok().and_then(|real| self.saves.get(&real)?.upgrade())
        {
            return Ok(store);
        }
        let store = Rc::new(Store::open(path)?);
        self.saves.insert(
            path.canonicalize().map_err(|cause| Error::io("open", path, cause))?,
            Rc::downgrade(&store),
        );
        Ok(store)
    }

    pub fn queue(&mut self, slot: Slot, task: Task) {
        if let Some(seat) = self.seats.get_mut(&slot.0) {
            seat.tasks.push_back(task);
        }
    }

    pub fn leave(&mut self, slot: Slot) {
        if let Some(seat) = self.seats.get_mut(&slot.0) {
            seat.leaving = true;
        }
    }
}
