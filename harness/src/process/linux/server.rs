//! The harness's end of a fork server, which starts each run and sweeps up after it.

use std::ffi::OsStr;
use std::io::{self, PipeReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use mutandis_protocol::{self as protocol, Finished, READY};

use super::observe;
use crate::process::watch::{Limits, Run, Watch};

/// Ends with its child when its socket closes, so also when the harness is killed.
pub struct Server {
    process: Child,
    control: UnixStream,
    output: PipeReader,
    buffer: Box<[u8]>,
}

impl Server {
    /// `None` if the program cannot fork safely.
    pub fn start(mut command: Command) -> io::Result<Option<Self>> {
        let ((control, theirs), (output, writer)) = (UnixStream::pair()?, io::pipe()?);
        let process = command.stdin(OwnedFd::from(theirs)).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        drop(command);
        let mut server = Self { process, control, output, buffer: vec![0; 64 * 1024].into() };
        let mut greeting = [0];
        Ok((server.control.read(&mut greeting)? == 1 && greeting == [READY]).then_some(server))
    }

    pub fn run(&mut self, arguments: &[&OsStr], limits: Limits) -> io::Result<Run> {
        let (mut watch, id) = (Watch::start(limits), self.process.id());
        self.control.write_all(&protocol::request(arguments))?;
        // Most tests end at once. Their output can wait in the pipe, and wake nobody.
        if !limits.stop_at_failure {
            self.wait(Duration::from_millis(2), false)?;
        }
        let (mut asked_to_stop, mut reads_after_end) = (false, 0);
        loop {
            let [has_ended, has_output] = self.wait(watch.until_next_look(), true)?;
            if has_output {
                let count = self.output.read(&mut self.buffer)?;
                watch.hear(&self.buffer[..count]);
            }
            // A process that the server could not end might write for ever.
            reads_after_end += usize::from(has_ended);
            if has_ended && (!has_output || reads_after_end > 100) {
                break;
            }
            if !has_ended {
                watch.look(|| observe::glimpse(observe::children(id, id)?));
                if watch.must_stop() && !std::mem::replace(&mut asked_to_stop, true) {
                    self.control.write_all(&protocol::request(&[]))?;
                }
            }
        }
        let mut answer = [[0; 8]; 3];
        self.control.read_exact(answer.as_flattened_mut())?;
        let Finished { wait_status, peak_memory, processor_time } = Finished::from_bytes(answer);
        Ok(watch.finish(ExitStatus::from_raw(wait_status), Some((processor_time, peak_memory))))
    }

    /// Has the server end, without waiting for it.
    pub fn dismiss(&self) {
        let _ = self.control.shutdown(Shutdown::Both);
    }

    /// Whether the server has spoken, and whether there is output.
    fn wait(&self, limit: Duration, for_output: bool) -> io::Result<[bool; 2]> {
        let watch = |fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
        // The output comes last: once the server has spoken, all of it is there to be seen.
        let mut watched = [watch(self.control.as_raw_fd()), watch(self.output.as_raw_fd())];
        let (count, milliseconds) = (1 + libc::nfds_t::from(for_output), limit.as_millis() as libc::c_int + 1);
        // SAFETY: the array holds two entries.
        if unsafe { libc::poll(watched.as_mut_ptr(), count, milliseconds) } < 0 {
            let error = io::Error::last_os_error();
            return if error.kind() == io::ErrorKind::Interrupted { Ok([false; 2]) } else { Err(error) };
        }
        Ok([watched[0].revents != 0, watched[1].revents != 0])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.process.wait();
    }
}
