//! The workers of a run, and what they share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, RwLock};
use std::time::Duration;

use mutandis_protocol::Shape;

use super::checkout::{Guard, Sweeper};
use super::leash::{Leash, Means};
use super::worker::Worker;
use crate::arguments::Backend;
use crate::cargo::Project;
use crate::error::{Context, Result};

pub struct Settings {
    pub project: &'static Project,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "there is only one"))]
    pub backend: Backend,
    pub threads: usize,
    /// Whether libtest lets the output of tests through.
    pub shows_output: bool,
    /// Whether libtest is kept from reading the terminal's description, which takes a tenth of a short run.
    pub skips_terminfo: bool,
    /// Whether fork servers may spend memory on quicker children.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "there are none"))]
    pub packs_servers: bool,
    /// What the user lets tests write to.
    pub grants: Vec<PathBuf>,
    pub scratch: PathBuf,
    pub shapes: Vec<Shape>,
}

pub struct Pool {
    pub settings: Settings,
    /// From the shortest.
    pub leashes: Vec<Leash>,
    pub(super) means: Means,
    pub(super) guard: Option<Guard>,
    /// Of `CARGO_TARGET_TMPDIR`.
    pub(super) sweeper: Sweeper,
    /// Held for writing by a run that must be alone.
    pub(super) turn: RwLock<()>,
    /// From each request for a process to its end, added up.
    pub(super) running: Mutex<Duration>,
    idle: Mutex<Vec<Worker>>,
    created: AtomicUsize,
}

impl Pool {
    pub fn new(settings: Settings) -> Self {
        let means = Means::find(settings.scratch.clone());
        let guard = (!means.can_confine()).then(|| Guard::new(settings.project));
        let (idle, created, turn, running, sweeper) = Default::default();
        Self {
            leashes: means.leashes(!settings.grants.is_empty()),
            settings,
            means,
            guard,
            sweeper,
            turn,
            running,
            idle,
            created,
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().expect("no thread panics with the lock")
    }

    pub fn with_worker<T>(&'static self, work: impl FnOnce(&mut Worker) -> Result<T>) -> Result<T> {
        let found = self.idle().pop();
        let create = || Worker::create(self, self.created.fetch_add(1, Relaxed)).context("prepare a worker");
        let mut worker = found.map_or_else(create, Ok)?;
        let result = work(&mut worker);
        self.idle().push(worker);
        result
    }

    /// Does `count` jobs, in order, on up to `threads` workers. An error leaves the rest undone.
    pub fn each(
        &'static self,
        count: usize,
        threads: usize,
        job: &(dyn Fn(usize, &mut Worker) -> Result<()> + Sync),
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = |worker: &mut Worker| {
            let mut places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&place| place < count);
            places.try_for_each(|place| job(place, worker)).inspect_err(|_| next.store(count, Relaxed))
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.min(count)).map(|_| scope.spawn(|| self.with_worker(work))).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
        })
    }

    pub fn time_running(&self) -> Duration {
        *self.running.lock().expect("no thread panics with the lock")
    }

    /// Ends every fork server.
    pub fn close(&self) {
        self.idle().clear();
    }
}
