//! The personas on offer, and an open NPC for each that a player is talking with.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use super::refusal::{Handled, Refusal};
use crate::{
    engine::{Engine, Npc, Pending},
    error::{Error, Result},
    persona::{BUNDLED, Persona},
    protocol::Request,
    store::{DEFAULT_PLAYER, MAX_NAME_CHARS},
    sync::locked,
    text::{checked, composed, nearest},
};

/// Replies computed at once. More would only make each of them slower.
const SPEAKING: usize = 8;
/// Requests in hand, those that wait included.
const ADMITTED: usize = 64;
const MAX_OPEN: usize = 256;
/// A talk ends, and is written back, after so long without a request.
const IDLE: Duration = Duration::from_secs(300);

/// How often work on the engine is polled.
pub const TICK: Duration = Duration::from_millis(3);

pub async fn settled<T>(mut pending: Pending<T>) -> Handled<T> {
    loop {
        match pending.poll() {
            Some(result) => return Ok(result?),
            None => tokio::time::sleep(TICK).await,
        }
    }
}

pub struct OpenNpcs {
    engine: Engine,
    save: PathBuf,
    /// Each persona, under the name that routes use.
    pub personas: Vec<(String, Persona)>,
    open: tokio::sync::Mutex<HashMap<(usize, String), Arc<OpenNpc>>>,
    pub speaking: Arc<Semaphore>,
    pub admitted: Arc<Semaphore>,
}

pub struct OpenNpc {
    pub npc: Npc,
    pub speaking: Arc<Semaphore>,
    /// The last turn, for `decide`, `cancel` and `interrupt`.
    pub turn: Mutex<Option<Arc<Mutex<Request>>>>,
    used: Mutex<Instant>,
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_persona = |path: &PathBuf| {
        path.extension().is_some_and(|kind| {
            ["toml", "json", "png", "charx"].iter().any(|known| kind.eq_ignore_ascii_case(known))
        })
    };
    let entries = fs::read_dir(folder).map_err(|cause| Error::io("read", folder, cause))?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()).filter(is_persona));
    files.sort();
    Some(files).filter(|files| !files.is_empty()).ok_or_else(|| {
        Error::input(format!(
            "{} holds no personas; add TOML files or character cards",
            folder.display()
        ))
    })
}

impl OpenNpcs {
    pub fn new(engine: &Engine, given: &[PathBuf], save: PathBuf) -> Result<Self> {
        let mut personas: Vec<(String, Persona)> = Vec::new();
        for (short, _) in BUNDLED.iter().filter(|_| given.is_empty()) {
            personas.push((short.to_string(), Persona::bundled(short)?));
        }
        for path in given {
            for file in if path.is_dir() { files_in(path)? } else { vec![path.clone()] } {
                let (id, persona) = (
                    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase(),
                    Persona::load(&file)?,
                );
                if personas.iter().any(|(other, known)| {
                    *other == id || composed(&known.id) == composed(&persona.id)
                }) {
                    return Err(Error::input(format!(
                        "{} has the file name or the id of an earlier persona; rename one",
                        file.display()
                    )));
                }
                personas.push((id, persona));
            }
        }
        let mut open = HashMap::new();
        // Opening one now finds a bad save at the start, and keeps other processes out of it.
        for (_, first) in personas.iter().take(1) {
            open.insert(
                (0, DEFAULT_PLAYER.into()),
                OpenNpc::new(engine.npc(first, &save, DEFAULT_PLAYER).wait()?),
            );
        }
        let [speaking, admitted] =
            [SPEAKING, ADMITTED].map(|count| Arc::new(Semaphore::new(count)));
        Ok(Self { engine: engine.clone(), save, personas, open: open.into(), speaking, admitted })
    }

    /// By its id in the routes, or else by its name.
    fn find(&self, npc: &str) -> Handled<usize> {
        let (wanted, all) = (composed(&npc.trim().to_lowercase()), || self.personas.iter());
        let found = all().position(|(id, _)| composed(id) == wanted).or_else(|| {
            all().position(|(_, persona)| composed(&persona.name.to_lowercase()) == wanted)
        });
        found.ok_or_else(|| {
            let hint = nearest(npc, all().map(|(id, _)| id.as_str()))
                .map(|near| format!(" Did you mean {near}?"))
                .unwrap_or_default();
            Refusal::not_found(format!("there is no such NPC; /v1/npcs lists them.{hint}"))
        })
    }

    pub async fn npc(&self, npc: &str, player: &str) -> Handled<Arc<OpenNpc>> {
        let key =
            (self.find(npc)?, composed(&checked("the player's name", player, MAX_NAME_CHARS)?));
        let mut open = self.open.lock().await;
        if !open.contains_key(&key) {
            if open.len() >= MAX_OPEN {
                let unused = open.iter().filter(|(_, place)| Arc::strong_count(place) == 1);
                let oldest = unused
                    .min_by_key(|(_, place)| *locked(&place.used))
                    .map(|(key, _)| key.clone());
                let oldest = oldest
                    .and_then(|key| open.remove(&key))
                    .ok_or_else(|| Refusal::busy("too many talks are open"))?;
                drop(oldest.npc.end_talk());
            }
            let npc = settled(self.engine.npc(&self.personas[key.0].1, &self.save, &key.1)).await?;
            open.insert(key.clone(), OpenNpc::new(npc));
        }
        *locked(&open[&key].used) = Instant::now();
        Ok(Arc::clone(&open[&key]))
    }

    /// Clients name a slot, and never a path.
    pub fn slot(&self, name: &Path) -> Handled<PathBuf> {
        let is_plain = |name: &&str| {
            (1..=MAX_NAME_CHARS).contains(&name.len())
                && name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c))
        };
        let name = name
            .to_str()
            .filter(is_plain)
            .ok_or_else(|| Error::input("a slot is a name of letters, digits, spaces, - and _"))?;
        Ok(self.save.with_added_extension("slots").join(format!("slot-{name}.db")))
    }

    /// An OpenAI client has no way to end a talk.
    pub async fn close_idle_talks(self: Arc<Self>) {
        loop {
            tokio::time::sleep(IDLE / 10).await;
            for place in self.open.lock().await.values() {
                let is_idle = Arc::strong_count(place) == 1 && locked(&place.used).elapsed() > IDLE;
                if is_idle && locked(&place.turn).take().is_some() {
                    drop(place.npc.end_talk());
                }
            }
        }
    }
}

impl OpenNpc {
    fn new(npc: Npc) -> Arc<Self> {
        Arc::new(Self {
            npc,
            speaking: Arc::new(Semaphore::new(1)),
            turn: Mutex::default(),
            used: Mutex::new(Instant::now()),
        })
    }
}
