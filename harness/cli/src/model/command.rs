//! A model that is a shell command: the prompt on standard input, the reply on standard output.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use mutandis_harness::__private::{Confinement, End, Limits, run_supervised};
use tempfile::NamedTempFile;

use super::key::{self, Key};
use super::{LONGEST_REPLY, too_late, too_long};

/// In bytes, and to files too. It stops a command that writes without end.
const MOST_WRITTEN: u64 = 256 << 20;

pub fn ask(line: &str, prompt: &str, key: &Key, patience: Duration) -> Result<String> {
    let private_file = || NamedTempFile::new().map(NamedTempFile::into_temp_path).context("could not make a file");
    let (input, errors) = (private_file()?, private_file()?);
    fs::write(&input, prompt).context("could not write the prompt")?;

    let mut command = shell(line, &input, &errors);
    command.envs(key.reveal().map(|key| (key::VARIABLE, key)));
    Confinement::default().apply(&mut command)?;
    let mut limits = Limits { kept_output: LONGEST_REPLY + 1, ..Limits::lasting(patience) };
    limits.most.output = MOST_WRITTEN;
    let run = run_supervised(command, limits).context("could not start the shell")?;

    match run.end {
        End::Interrupted => bail!("interrupted"),
        _ if run.output.len() > LONGEST_REPLY => Err(too_long()),
        End::Exited(status) if status.success() => Ok(run.output),
        End::Exited(status) => {
            let errors = fs::read(&errors)?;
            let errors = String::from_utf8_lossy(&errors);
            let last = errors.trim().lines().next_back().unwrap_or("it gave no reason");
            bail!("the command failed ({status}): {}", key.quote(last))
        }
        _ if run.usage.output > MOST_WRITTEN => bail!("the command wrote more than {} MiB", MOST_WRITTEN >> 20),
        _ => Err(too_late(patience)),
    }
}

/// The supervisor gives no input and joins the outputs, so the shell redirects them.
#[cfg(not(windows))]
fn shell(line: &str, input: &Path, errors: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"exec sh -c "$1" <"$2" 2>"$3""#, "sh", line]).args([input, errors]);
    command
}

#[cfg(windows)]
fn shell(line: &str, input: &Path, errors: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.raw_arg(format!(r#"/D /S /C "({line}) <"{}" 2>"{}"""#, input.display(), errors.display()));
    command
}
