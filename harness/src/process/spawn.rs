//! Starts a process with no fork server between. It works everywhere.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::platform;
use super::watch::{FIRST_LOOK, Glimpse, Limits, Run, Watch};

#[cfg(target_os = "linux")]
fn glimpse(process: u32) -> Option<Glimpse> {
    super::linux::observe::glimpse(vec![process])
}

#[cfg(not(target_os = "linux"))]
fn glimpse(_: u32) -> Option<Glimpse> {
    None
}

/// Runs a command that has been given a [`Confinement`](super::Confinement).
pub fn run(mut command: Command, limits: Limits) -> io::Result<Run> {
    let (mut reader, writer) = io::pipe()?;
    let mut watch = Watch::start(limits);
    let mut child =
        platform::tie(&mut command).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    drop(command);
    let (sender, chunks) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let mut buffer = [0; 16 * 1024];
        while let Ok(count @ 1..) = reader.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    });
    let mut pause = Duration::from_micros(20);
    while !watch.must_stop() && !platform::has_exited(&mut child) {
        match chunks.recv_timeout(watch.until_next_look()) {
            Ok(chunk) => watch.hear(&chunk),
            Err(RecvTimeoutError::Disconnected) => {
                std::thread::sleep(pause);
                pause = FIRST_LOOK.min(pause * 2);
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        watch.look(|| glimpse(child.id()));
    }
    platform::sweep(&mut child);
    let status = child.wait()?;
    // The output closes now, unless a process has left the group with it.
    let closing = Instant::now() + Duration::from_secs(1);
    while let Some(Ok(chunk)) = closing.checked_duration_since(Instant::now()).map(|left| chunks.recv_timeout(left)) {
        watch.hear(&chunk);
    }
    Ok(watch.finish(status, None))
}
