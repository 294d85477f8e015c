//! The thread that owns the models and the saves. Replies to players come first, all in one batch;
//! then unasked remarks; then write-backs; then reading ahead. With nothing to do, it sleeps.

use std::{
    collections::{BTreeMap, HashMap},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    rc::{Rc, Weak},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
        mpsc::{Receiver, Sender, channel},
    },
    thread::{self, JoinHandle},
};

use super::{
    Pending,
    handles::lost,
    scene,
    seat::{Activity, Seat, Task},
};
use crate::{
    Error, ErrorKind, Persona, Result,
    dialogue::{Mind, TurnId},
    model::{CHUNK, Generation, Models, Slot},
    store::{MAX_NAME_CHARS, Owner, Store},
    text::checked,
};

pub type Command = Box<dyn FnOnce(&mut Worker) + Send>;

/// The callers' end of the worker. Dropping it stops the thread, within one step of a model.
pub struct Link {
    pub commands: Sender<Command>,
    slots: AtomicU64,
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
                Worker {
                    models,
                    seats: BTreeMap::new(),
                    saves: HashMap::new(),
                    towns: BTreeMap::new(),
                }
                .run(&inbox, &flag);
            }
            Err(error) => drop(started.send(Err(error))),
        };
        let thread =
            thread::Builder::new().name("townsfolk".into()).spawn(body).map_err(|_| lost())?;
        pending.wait()?;
        Ok(Self { commands, slots: AtomicU64::new(1), closing, thread: Some(thread) })
    }

    pub fn new_slot(&self) -> Slot {
        Slot(self.slots.fetch_add(1, Ordering::Relaxed))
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
    pub(super) towns: BTreeMap<u64, super::desk::Drawer>,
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
        self.take_tasks();
        if self.seats.values().any(|seat| seat.mind.is_outdated()) || self.speak() {
            return true;
        }
        let Self { models, seats, .. } = self;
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

    fn take_tasks(&mut self) {
        let Self { models, seats, .. } = self;
        loop {
            seats.values_mut().for_each(|seat| seat.take_tasks(models));
            let Some(seat) = scene::next_to_speak(seats).and_then(|slot| seats.get_mut(&slot))
            else {
                break;
            };
            seat.take_turn(models);
        }
        let is_gone =
            |_: &u64, seat: &mut Seat| seat.leaving && !seat.is_busy() && seat.tasks.is_empty();
        for (slot, _) in seats.extract_if(.., is_gone) {
            models.language.iter_mut().for_each(|model| model.release(Slot(slot)));
        }
    }

    /// Advances the live turns, and says whether there were any.
    fn speak(&mut self) -> bool {
        let Self { models, seats, .. } = self;
        let turns = seats.values_mut().filter_map(|seat| match &mut seat.activity {
            Activity::Speaking(turn, _) => Some(turn),
            _ => None,
        });
        let turns: Vec<_> = turns.collect();
        if turns.is_empty() {
            return false;
        }
        let is_player_waiting = turns.iter().any(|turn| turn.answers_player());
        let urgent = turns.into_iter().filter(|turn| turn.answers_player() == is_player_waiting);
        let mut generations: Vec<&mut Generation> =
            urgent.filter_map(|turn| turn.generation.as_mut()).collect();
        let stepped = models.language().and_then(|model| model.step(&mut generations, CHUNK));
        seats.values_mut().for_each(|seat| seat.speak(&stepped, models));
        scene::pass_on(seats, models);
        true
    }

    /// Leaves only the first `heard` marks of a reply, with its speaker and all who overheard it.
    pub fn shorten(&mut self, slot: Slot, turn: TurnId, heard: usize) {
        let Self { models, seats, .. } = self;
        if let Some(seat) = seats.get_mut(&slot.0)
            && matches!(&seat.activity, Activity::Speaking(_, listener) if listener.id == turn)
        {
            seat.speak(&Ok(()), models);
        }
        scene::pass_on(seats, models);
        // Nobody waits for this. If the save cannot be written, the next call says so.
        seats.values_mut().for_each(|seat| drop(seat.mind.shorten(turn, heard, models)));
    }

    pub fn seat(&mut self, slot: Slot, persona: Persona, save: &Path, player: &str) -> Result<()> {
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
        let mut persona = persona.addressing(&owner.player);
        persona.blocked.extend(&self.models.loader.config.blocked);
        self.seats.insert(slot.0, Seat::new(Mind::open(store, owner, persona, slot)?));
        Ok(())
    }

    /// NPCs that name the same file share one connection to it.
    pub(super) fn save(&mut self, path: &Path) -> Result<Rc<Store>> {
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
