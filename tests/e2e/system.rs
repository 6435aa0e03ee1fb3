//! Makes this system look like one with fewer means of confinement.

use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum System {
    AsItIs,
    WithoutNamespaces,
    WithoutLandlock,
    /// Without Landlock and fork servers too, as on macOS.
    Bare,
}

impl System {
    pub fn has_namespaces(self) -> bool {
        let mut unshare = Command::new("unshare");
        self.imitate(unshare.args(["--user", "--map-root-user", "--mount", "true"])).output().unwrap().status.success()
    }

    /// The command, and all that it starts, finds the system calls missing.
    pub fn imitate(self, command: &mut Command) -> &mut Command {
        let missing: &[libc::c_long] = match self {
            Self::AsItIs => return command,
            Self::WithoutNamespaces => &[libc::SYS_unshare],
            Self::WithoutLandlock => &[libc::SYS_landlock_create_ruleset],
            Self::Bare => &[libc::SYS_unshare, libc::SYS_landlock_create_ruleset, libc::SYS_pidfd_open],
        };
        let step = |code: u32, k, skip_if_not| sock_filter { code: code as u16, jt: 0, jf: skip_if_not, k };
        let refuse = step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0);
        let mut filter = vec![step(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
        filter.extend(missing.iter().flat_map(|&call| [step(BPF_JMP | BPF_JEQ, call as u32, 1), refuse]));
        filter.push(step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
        let install = move || {
            let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
            // SAFETY: the program outlives the call.
            let failed = unsafe {
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize) != 0
                    || libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as usize, &program) != 0
            };
            if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
        };
        // SAFETY: the closure makes system calls only.
        unsafe { command.pre_exec(install) }
    }
}
