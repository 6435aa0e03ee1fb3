//! The back end that asks a waiting test binary for a fresh fork of itself.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mutandis::protocol::{self, Finished, READY, SERVE_ARGUMENT};

use super::output::Tail;
use super::{End, Run, platform};
use crate::libtest;

/// Each takes three descriptors, of which a process often has only 1,024.
const MOST_SERVERS: usize = 200;

pub struct Server {
    control: UnixStream,
    output: PipeReader,
}

impl Server {
    /// `None` if the binary cannot fork safely, or there are servers enough.
    pub fn start(mut command: Command) -> io::Result<Option<Self>> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        if !cfg!(all(target_os = "linux", target_env = "gnu")) || STARTED.fetch_add(1, Relaxed) >= MOST_SERVERS {
            return Ok(None);
        }
        let ((mut control, theirs), (output, writer)) = (UnixStream::pair()?, io::pipe()?);
        // Each child puts its own arguments in place of these.
        command.args([SERVE_ARGUMENT; libtest::MOST_ARGUMENTS]);
        let mut process = command.stdin(OwnedFd::from(theirs)).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        drop(command);
        let mut greeting = [0];
        if control.read(&mut greeting)? == 0 || greeting != [READY] {
            process.wait()?;
            return Ok(None);
        }
        platform::own_server(control.try_clone()?);
        Ok(Some(Self { control, output }))
    }

    pub fn run(&mut self, arguments: &[&str], limit: Duration, stop_at_failure: bool) -> io::Result<Run> {
        let run = self.supervise(arguments, limit, stop_at_failure);
        platform::wait_if_shut_down();
        run
    }

    fn supervise(&mut self, arguments: &[&str], limit: Duration, stop_at_failure: bool) -> io::Result<Run> {
        let started = Instant::now();
        self.control.write_all(&protocol::request(arguments))?;
        let (mut tail, mut stopped) = (Tail::default(), None);
        let mut buffer = [0; 16 * 1024];
        let mut reads_after_end = 0;
        loop {
            let wait = if stopped.is_some() { Duration::MAX } else { limit.saturating_sub(started.elapsed()) };
            let [has_output, has_ended] = self.wait(wait)?;
            let mut stop = (!has_ended && started.elapsed() >= limit).then_some(End::TimedOut);
            if has_output {
                let count = self.output.read(&mut buffer)?;
                tail.push(&buffer[..count]);
                stop = stop.or((stop_at_failure && tail.shows_failure(count)).then_some(End::Failing));
            }
            // A process that has left the group could write for ever.
            reads_after_end += usize::from(has_ended);
            if has_ended && (!has_output || reads_after_end > 100) {
                break;
            }
            if stopped.is_none() && stop.is_some() {
                stopped = stop;
                self.control.write_all(&protocol::request(&[]))?;
            }
        }
        let mut finished = [0; Finished::SIZE];
        self.control.read_exact(&mut finished)?;
        let status = ExitStatus::from_raw(Finished::from_bytes(finished).wait_status);
        Ok(Run { end: stopped.unwrap_or(End::Exited(status)), output: tail.into_text(), elapsed: started.elapsed() })
    }

    /// Whether there is output, and whether the server has spoken.
    fn wait(&self, limit: Duration) -> io::Result<[bool; 2]> {
        let watch = |fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
        // The output comes last: once the server has spoken, all of it is there to be seen.
        let mut watched = [watch(self.control.as_raw_fd()), watch(self.output.as_raw_fd())];
        let milliseconds = libc::c_int::try_from(limit.as_millis() + 1).unwrap_or(-1);
        // SAFETY: the array holds two entries.
        if unsafe { libc::poll(watched.as_mut_ptr(), 2, milliseconds) } < 0 {
            let error = io::Error::last_os_error();
            return if error.kind() == io::ErrorKind::Interrupted { Ok([false; 2]) } else { Err(error) };
        }
        Ok([watched[1].revents != 0, watched[0].revents != 0])
    }
}
