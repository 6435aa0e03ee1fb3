//! Says on standard error how far the judging has come.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

pub struct Progress {
    /// There, one line is written over and over.
    on_terminal: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    total: usize,
    done: usize,
    passed: usize,
    /// When, and at how many mutants.
    shown: Option<(Instant, usize)>,
}

fn can_overwrite() -> bool {
    let is_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stderr().is_terminal() && !is_plain && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// A reader that has gone must not cost the report.
pub fn say(text: impl std::fmt::Display) {
    let wipe = if can_overwrite() { "\r\x1b[K" } else { "" };
    let _ = writeln!(stderr(), "{wipe}mutandis: {text}");
}

impl Progress {
    pub fn begin(total: usize) -> Self {
        Self { on_terminal: can_overwrite(), state: Mutex::new(State { total, ..State::default() }) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread panics with the lock")
    }

    pub fn note(&self, has_passed: bool) {
        let State { total, done, passed, shown } = &mut *self.state();
        (*done, *passed) = (*done + 1, *passed + usize::from(has_passed));
        let (then, done_then) = *shown.get_or_insert((Instant::now(), 0));
        let pause = match self.on_terminal {
            true => Duration::from_millis(100),
            false => Duration::from_secs(if (*done - done_then) * 10 >= *total { 1 } else { 30 }),
        };
        if then.elapsed() < pause && done < total {
            return;
        }
        *shown = Some((Instant::now(), *done));
        let line = format!("{done} of {total} mutants tried, {passed} not detected");
        if self.on_terminal && done < total { drop(write!(stderr(), "\r\x1b[Kmutandis: {line}")) } else { say(line) }
    }
}
