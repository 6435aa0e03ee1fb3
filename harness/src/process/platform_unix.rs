//! Process groups, limits and signals on Unix.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, Once};

use mutandis::protocol::BOARD_DESCRIPTOR;

use super::Confinement;

/// What must not outlive this process.
struct Owned {
    groups: Vec<libc::pid_t>,
    /// Fork servers, which end their children when their socket closes.
    sockets: Vec<std::os::unix::net::UnixStream>,
    folders: Vec<PathBuf>,
}

static OWNED: Mutex<Owned> = Mutex::new(Owned { groups: Vec::new(), sockets: Vec::new(), folders: Vec::new() });
static ALARM: AtomicI32 = AtomicI32::new(-1);

fn owned() -> MutexGuard<'static, Owned> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| watch_signals().expect("a pipe and a thread can be made"));
    OWNED.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// Tests are in groups of their own, so Ctrl-C does not reach them and is never taken for a kill.
fn watch_signals() -> io::Result<()> {
    extern "C" fn on_signal(signal: libc::c_int) {
        // SAFETY: `write` may be called in a handler, and the byte outlives the call.
        unsafe { libc::write(ALARM.load(Relaxed), [signal as u8].as_ptr().cast(), 1) };
    }
    let (mut reader, writer) = io::pipe()?;
    ALARM.store(writer.into_raw_fd(), Relaxed);
    std::thread::Builder::new().spawn(move || {
        let mut signal = [0];
        if reader.read_exact(&mut signal).is_ok() {
            shut_down();
            // SAFETY: takes no pointers. The process ends as the signal would have ended it.
            unsafe {
                libc::signal(signal[0].into(), libc::SIG_DFL);
                libc::raise(signal[0].into());
            }
        }
    })?;
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only writes to a pipe. A signal that was ignored stays so.
        unsafe {
            if libc::signal(signal, on_signal as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
    Ok(())
}

/// Keeps the lock for good, so that no thread starts a process or reports on one.
pub fn shut_down() {
    let owned = owned();
    owned.groups.iter().for_each(|&group| kill_group(group));
    for mut socket in &owned.sockets {
        // A server answers, and then closes its end, once it has ended its child.
        let _ = socket
            .shutdown(std::net::Shutdown::Write)
            .and_then(|()| socket.set_nonblocking(false))
            .and_then(|()| io::copy(&mut socket, &mut io::sink()));
    }
    for folder in &owned.folders {
        let _ = std::fs::remove_dir_all(folder);
    }
    std::mem::forget(owned);
}

/// Blocks for good if the run is being shut down.
pub fn wait_if_shut_down() {
    drop(owned());
}

pub fn own_server(socket: std::os::unix::net::UnixStream) {
    owned().sockets.push(socket);
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut owned = owned();
    std::fs::DirBuilder::new().mode(0o700).create(path)?;
    owned.folders.push(path.into());
    Ok(())
}

fn kill_group(group: libc::pid_t) {
    // SAFETY: takes no pointers. The leader is our child and not yet reaped, so the id is still its own.
    unsafe { libc::kill(-group, libc::SIGKILL) };
}

/// The calling thread must wait for the child.
pub fn start(command: &mut Command) -> io::Result<Child> {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call. It ends the child even if this process is killed outright.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        })
    };
    let mut owned = owned();
    let child = command.spawn()?;
    owned.groups.push(child.id() as libc::pid_t);
    Ok(child)
}

/// Does not reap the child.
pub fn has_exited(child: &mut Child) -> bool {
    // SAFETY: all zeroes is a valid `siginfo_t`, which `waitid` fills in if the child has exited.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child.id() as libc::id_t, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT)
            != 0
            || info.si_signo != 0
    }
}

/// Ends the child and everything that it started.
pub fn sweep(child: &mut Child) {
    let group = child.id() as libc::pid_t;
    let mut owned = owned();
    kill_group(group);
    // It may have left the group, or be gone already.
    let _ = child.kill();
    owned.groups.retain(|&other| other != group);
}

pub fn physical_memory() -> Option<u64> {
    // SAFETY: takes no pointers.
    let (pages, size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    u64::try_from(pages).ok()?.checked_mul(size.try_into().ok()?)
}

pub fn share_board(command: &mut Command, board: File) {
    let inherit = move || {
        // SAFETY: takes no pointers. If there is no room for it, the variable still names the board.
        unsafe { libc::dup2(board.as_raw_fd(), BOARD_DESCRIPTOR) };
        Ok(())
    };
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(inherit) };
}

impl Confinement {
    pub fn apply(&self, command: &mut Command) -> io::Result<()> {
        let memory = self.memory;
        let limit = move || {
            // A limit of one byte also stops core dumps that go to a pipe.
            for (resource, most) in [(libc::RLIMIT_CORE, Some(1)), (libc::RLIMIT_DATA, memory)] {
                let Some(most) = most.map(|most| most as libc::rlim_t) else { continue };
                // SAFETY: the limit outlives the call, which fails only if a lower one holds already.
                unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
            }
            Ok(())
        };
        // SAFETY: the closure makes system calls only.
        unsafe { command.process_group(0).pre_exec(limit) };
        #[cfg(target_os = "linux")]
        super::confine_linux::apply(self, command)?;
        Ok(())
    }
}
