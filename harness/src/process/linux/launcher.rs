//! The harness's own executable as a fork server whose children start other programs.
//!
//! Confinement is then set up once for many runs, and something is left to end them if the harness is killed.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::server::Server;
use crate::process::{Confinement, Limits, Run};

const ARGUMENT: &str = "--mutandis-launch";

pub fn command() -> Command {
    // The file itself may have been built again since.
    let mut command = Command::new("/proc/self/exe");
    command.arg(ARGUMENT);
    command
}

/// What asks a launcher, or a test binary that forks, to run a program, perhaps with one more variable.
pub fn request<'a>(
    variable: Option<(&'a OsStr, &'a OsStr)>,
    program: &'a OsStr,
    arguments: impl IntoIterator<Item = &'a OsStr>,
) -> Vec<&'a OsStr> {
    let (name, value) = variable.unwrap_or_default();
    [name, value, program].into_iter().chain(arguments).collect()
}

/// Returns only if this process was not started as a launcher.
pub fn serve_if_asked() {
    if std::env::args_os().nth(1).is_none_or(|first| first != ARGUMENT) {
        return;
    }
    let Ok(request) = mutandis_protocol::serve() else { std::process::exit(0) };
    let words: Vec<_> = request.split(|&byte| byte == 0).map(OsStr::from_bytes).collect();
    if let [name, value, program, arguments @ .., _] = &words[..] {
        let error = Command::new(program).args(arguments).envs((!name.is_empty()).then_some((name, value))).exec();
        eprintln!("could not start {}: {error}", program.display());
    }
    std::process::exit(127)
}

/// Runs a command's program with its arguments, variables and folder. `None` if no launcher can start.
pub fn run_once(wanted: &Command, limits: Limits) -> io::Result<Option<Run>> {
    let mut launcher = command();
    for (name, value) in wanted.get_envs() {
        match value {
            Some(value) => launcher.env(name, value),
            None => launcher.env_remove(name),
        };
    }
    launcher.current_dir(wanted.get_current_dir().unwrap_or(".".as_ref()));
    Confinement::default().apply(&mut launcher)?;
    let request = request(None, wanted.get_program(), wanted.get_args());
    Server::start(launcher)?.map(|mut server| server.run(&request, limits)).transpose()
}
