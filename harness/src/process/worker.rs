//! Workers, each of which runs one process at a time on a board and a temporary folder of its own.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};
use std::time::Duration;

use mutandis::protocol::{BOARD_VARIABLE, Board, Shape};

use super::{Confinement, Run, platform, spawn, tame};
use crate::arguments::Backend;
use crate::cargo::Project;
use crate::error::{Context, Result};
use crate::libtest;
use crate::suite::{Style, Test};

const SHARED_MEMORY_LIMIT: u64 = 2 << 30;

/// How much freedom a test needs in order to pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leash {
    /// Beside other tests, writing only to a temporary folder of its own.
    Shared,
    /// With no other test running, and writing to shared temporary folders too.
    Alone,
    /// As `Alone`, and writing to a view of the workspace that is then thrown away.
    Overlay,
    /// With no other test running, and writing anywhere.
    Unconfined,
}

pub struct Pool {
    project: &'static Project,
    backend: Backend,
    scratch: PathBuf,
    shapes: Vec<Shape>,
    idle: Mutex<Vec<Worker>>,
    created: AtomicUsize,
    /// Held for writing by a run that must be alone.
    turn: RwLock<()>,
}

pub struct Worker {
    pool: &'static Pool,
    pub board: Board,
    folder: PathBuf,
    #[cfg(unix)]
    servers: std::collections::HashMap<std::ffi::OsString, Option<super::fork::Server>>,
}

impl Pool {
    pub fn new(project: &'static Project, backend: Backend, scratch: PathBuf, shapes: Vec<Shape>) -> Self {
        let (idle, created, turn) = Default::default();
        Self { project, backend, scratch, shapes, idle, created, turn }
    }

    pub fn with_worker<T>(&'static self, work: impl FnOnce(&mut Worker) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().expect("no thread panics with the lock");
        let found = idle().pop();
        let mut worker = found.map_or_else(|| self.create_worker().context("prepare a worker"), Ok)?;
        let result = work(&mut worker);
        idle().push(worker);
        result
    }

    fn create_worker(&'static self) -> io::Result<Worker> {
        let folder = self.scratch.join(self.created.fetch_add(1, Relaxed).to_string());
        fs::create_dir_all(folder.join("tmp"))?;
        fs::create_dir(folder.join("layers"))?;
        Ok(Worker {
            pool: self,
            board: Board::create(&folder.join("board"), &self.shapes)?,
            folder,
            #[cfg(unix)]
            servers: Default::default(),
        })
    }
}

impl Worker {
    /// Runs tests of one executable in one fresh process, under whatever the board says.
    pub fn run(&mut self, tests: &[&Test], leash: Leash, alone: bool, limit: Duration) -> io::Result<Run> {
        let turn = &self.pool.turn;
        let _turn = if alone || leash != Leash::Shared { Ok(turn.write()) } else { Err(turn.read()) };
        let run = self.start(tests, leash, limit)?;
        // What a killed test leaves behind could fail the next one.
        for leftover in self.folder.join("tmp").read_dir()? {
            let path = leftover?.path();
            let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
        }
        Ok(run)
    }

    fn start(&mut self, tests: &[&Test], leash: Leash, limit: Duration) -> io::Result<Run> {
        let (first, stop_at_failure) = (tests[0], tests.len() > 1);
        let arguments = match first.style {
            Style::Libtest { .. } => libtest::arguments(tests.iter().map(|test| test.name.as_str())),
            Style::Program { .. } => Vec::new(),
        };
        #[cfg(unix)]
        if (self.pool.backend, leash, first.style)
            == (Backend::Fork, Leash::Shared, Style::Libtest { has_runtime: true })
        {
            let key = first.executable.as_os_str();
            if !self.servers.contains_key(key) {
                self.servers.insert(key.into(), super::fork::Server::start(self.command(first, leash)?)?);
            }
            if let Some(Some(server)) = self.servers.get_mut(key) {
                return server.run(&arguments, limit, stop_at_failure);
            }
        }
        let mut command = self.command(first, leash)?;
        command.args(arguments);
        spawn::run(command, limit, stop_at_failure)
    }

    fn command(&self, test: &Test, leash: Leash) -> io::Result<Command> {
        let (board, temporary) = (self.folder.join("board"), self.folder.join("tmp"));
        let mut command = Command::new(&test.executable);
        tame(&mut command)
            .current_dir(&self.pool.project.package_root)
            .env(BOARD_VARIABLE, &board)
            .envs(test.variable());
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &temporary)));
        platform::share_board(&mut command, File::options().read(true).write(true).open(&board)?);
        self.confinement(leash, vec![board, temporary]).apply(&mut command)?;
        Ok(command)
    }

    fn confinement(&self, leash: Leash, mut writable: Vec<PathBuf>) -> Confinement {
        let Project { workspace_root, build, .. } = self.pool.project;
        if leash == Leash::Shared {
            return Confinement { memory: Some(SHARED_MEMORY_LIMIT), writable: Some(writable), overlay: None };
        }
        let overlay = (leash == Leash::Overlay).then(|| (workspace_root.clone(), self.folder.join("layers")));
        let shared =
            [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into(), build.target_tmp.into()];
        writable.extend(shared.into_iter().filter(|folder| overlay.is_some() || !workspace_root.starts_with(folder)));
        writable.extend(overlay.is_some().then(|| workspace_root.clone()));
        Confinement {
            memory: platform::physical_memory().map(|bytes| bytes / 2),
            writable: (leash != Leash::Unconfined).then_some(writable),
            overlay,
        }
    }
}
