//! A thread pool for work measured in microseconds, which sleeps when there is none.
//!
//! Tasks are claimed one at a time and nobody waits for a thread, only for claimed tasks.
//! So a worker that has lost its core to the game slows nothing but the task it holds.

use std::{
    hint, io,
    panic::{AssertUnwindSafe, catch_unwind},
    ptr,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::*},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{disjoint::Disjoint, priority};

/// Longer than the gaps within a token, far shorter than a frame.
const SPIN: Duration = Duration::from_micros(300);

struct Job<'a> {
    tasks: usize,
    work: &'a (dyn Fn(usize) + Sync),
}

#[derive(Default)]
struct Board {
    job: AtomicPtr<Job<'static>>,
    unclaimed: AtomicUsize,
    unfinished: AtomicUsize,
    panicked: AtomicBool,
    closed: AtomicBool,
}

pub struct Pool {
    board: Arc<Board>,
    workers: Vec<JoinHandle<()>>,
    one_job: Mutex<()>,
}

impl Pool {
    /// A pool of `threads` in all, counting the caller of `run`, at this thread's priority.
    pub fn new(threads: usize) -> io::Result<Self> {
        let (mut pool, level) = (Self::alone(), priority::current());
        for _ in 1..threads {
            let board = Arc::clone(&pool.board);
            let builder = thread::Builder::new().name("townsfolk-kernel".into());
            pool.workers.push(builder.spawn(move || {
                // Only on Linux does a thread inherit it.
                priority::set(level);
                board.serve();
            })?);
        }
        Ok(pool)
    }

    pub fn alone() -> Self {
        Self { board: Arc::default(), workers: Vec::new(), one_job: Mutex::new(()) }
    }

    pub fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    /// Calls `work` once for each number below `tasks`. `work` must not use the pool.
    pub fn run(&self, tasks: usize, work: impl Fn(usize) + Sync) {
        if tasks <= 1 || self.workers.is_empty() {
            return (0..tasks).for_each(work);
        }
        let _turn = self.one_job.lock().unwrap_or_else(PoisonError::into_inner);
        let (board, job) = (&self.board, Job { tasks, work: &work });
        board.job.store(ptr::from_ref(&job).cast_mut().cast(), Relaxed);
        board.unfinished.store(tasks, Relaxed);
        board.unclaimed.store(tasks, Release);
        self.wake();
        board.drain();
        while !spin_until(|| board.unfinished.load(Acquire) == 0) {
            thread::yield_now();
        }
        assert!(!board.panicked.swap(false, Relaxed), "a kernel task panicked");
    }

    /// Calls `work` with each `size`-long chunk of `out` and its number.
    pub fn chunks<T: Send>(
        &self,
        out: &mut [T],
        size: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let len = out.len();
        let out = Disjoint::new(out);
        self.run(len.div_ceil(size), |task| {
            let at = task * size;
            // SAFETY: each task number is run once, and has its own chunk.
            work(task, unsafe { out.part(at, size.min(len - at)) });
        });
    }

    fn wake(&self) {
        self.workers.iter().for_each(|worker| worker.thread().unpark());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.board.closed.store(true, Release);
        self.wake();
        for worker in self.workers.drain(..) {
            // Workers catch their tasks' panics, so there is nothing to report.
            let _ = worker.join();
        }
    }
}

impl Board {
    fn serve(&self) {
        while !self.closed.load(Acquire) {
            if spin_until(|| self.unclaimed.load(Relaxed) > 0) {
                self.drain();
            } else {
                thread::park();
            }
        }
    }

    fn drain(&self) {
        while let Ok(left) =
            self.unclaimed.fetch_update(Acquire, Relaxed, |left| left.checked_sub(1))
        {
            // SAFETY: `run` stored the job before offering its tasks, and keeps it alive
            // until every task, the one just claimed included, is counted as finished.
            let job = unsafe { &*self.job.load(Relaxed) };
            if catch_unwind(AssertUnwindSafe(|| (job.work)(job.tasks - left))).is_err() {
                self.panicked.store(true, Relaxed);
            }
            self.unfinished.fetch_sub(1, Release);
        }
    }
}

/// Waits on the CPU for at most `SPIN`, and says whether `ready` came true.
fn spin_until(ready: impl Fn() -> bool) -> bool {
    let mut began: Option<Instant> = None;
    loop {
        for _ in 0..64 {
            if ready() {
                return true;
            }
            hint::spin_loop();
        }
        if began.get_or_insert_with(Instant::now).elapsed() > SPIN {
            return false;
        }
    }
}
