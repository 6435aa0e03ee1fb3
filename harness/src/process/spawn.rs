//! The back end that starts a new process for each run. It works everywhere.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::output::Tail;
use super::{End, Run, platform};

/// How long an exit goes unnoticed while a grandchild holds the output open.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// Runs a command that has been given a [`Confinement`](super::Confinement).
pub fn run(mut command: Command, limit: Duration, stop_at_failure: bool) -> io::Result<Run> {
    let (mut reader, writer) = io::pipe()?;
    let started = Instant::now();
    let mut child = platform::start(command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer))?;
    drop(command);
    let (sender, chunks) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let mut buffer = [0; 16 * 1024];
        while let Ok(count @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    });
    let (mut tail, mut pause) = (Tail::default(), Duration::from_micros(20));
    let stopped = loop {
        match chunks.recv_timeout(LONGEST_PAUSE) {
            Ok(chunk) => {
                tail.push(&chunk);
                if stop_at_failure && tail.shows_failure(chunk.len()) {
                    break Some(End::Failing);
                }
            }
            Err(RecvTimeoutError::Disconnected) if !platform::has_exited(&mut child) => {
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 2);
            }
            Err(_) => {}
        }
        if platform::has_exited(&mut child) {
            break None;
        }
        if started.elapsed() > limit {
            break Some(End::TimedOut);
        }
    };
    platform::sweep(&mut child);
    let (status, elapsed) = (child.wait()?, started.elapsed());
    // The output closes now, unless a process has left the group with it.
    let closing = Instant::now() + Duration::from_secs(1);
    while let Some(Ok(chunk)) = closing.checked_duration_since(Instant::now()).map(|left| chunks.recv_timeout(left)) {
        tail.push(&chunk);
    }
    Ok(Run { end: stopped.unwrap_or(End::Exited(status)), output: tail.into_text(), elapsed })
}
