//! No process outlives its run or the harness.

use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::fixture::{Fixture, on_both_back_ends};

on_both_back_ends!(a_run_is_swept, a_signal_leaves_no_process_and_keeps_the_verdicts);

/// Under the last mutant, a child leaves the process group, and holds a line open for as long as it lives.
const LIBRARY: &str = r#"
    #[mutate(only(boolean))]
    pub fn flags() -> [bool; 3] { [true, true, true] }
    #[test] fn starts_a_daemon() {
        use std::os::unix::process::CommandExt;
        assert!(flags()[0]);
        if !flags()[2] {
            let mut line = std::net::TcpStream::connect(std::env::var("LINE").unwrap()).unwrap();
            let held = std::os::fd::OwnedFd::from(line.try_clone().unwrap());
            std::process::Command::new("sh").args(["-c", "sleep 100 &"]).process_group(0).stdout(held).status().unwrap();
            std::io::Write::write_all(&mut line, b"!").unwrap();
            while std::env::var_os("HANG").is_some() {}
        }
    }
"#;

fn answer(listener: &TcpListener) -> TcpStream {
    let (mut line, _) = listener.accept().unwrap();
    line.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    line.read_exact(&mut [0]).unwrap();
    line
}

fn a_run_is_swept(backend: &str) {
    let fixture = Fixture::new(&format!("swept_{backend}"), LIBRARY);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = fixture.mutants_command(backend, "");
    mutandis_tests::run(command.env("LINE", listener.local_addr().unwrap().to_string())).says("2 survived");
    assert_eq!(answer(&listener).read(&mut [0]).unwrap(), 0);
}

fn a_signal_leaves_no_process_and_keeps_the_verdicts(backend: &str) {
    let fixture = Fixture::plain(&format!("interrupted_{backend}"), 2024, "[lib]\ndoctest = false\n", LIBRARY).set_up();
    let built = fixture.cargo("test --features mutation --test mutation --no-run --message-format=json").messages();
    let harness = built.iter().rev().find_map(|message| message["executable"].as_str()).unwrap();
    for (signal, through_cargo) in
        [(libc::SIGINT, true), (libc::SIGKILL, true), (libc::SIGTERM, false), (libc::SIGKILL, false)]
    {
        let (listener, temporary) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
        let mut command = if through_cargo { fixture.mutants_command(backend, "") } else { Command::new(harness) };
        command.env("CARGO_TARGET_DIR", &fixture.target).env("MUTANDIS_BACKEND", backend).env("HANG", "");
        // One at a time, so that the others have their verdicts when the last hangs.
        command.env("RUST_TEST_THREADS", "1");
        command.env("LINE", listener.local_addr().unwrap().to_string()).env("TMPDIR", temporary.path());
        // SAFETY: `signal` is safe between fork and exec. A shell starts a background job with SIGINT ignored.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
        let child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = answer(&listener);
        // Ctrl-C goes to the whole group.
        let id = child.id() as libc::pid_t;
        // SAFETY: takes no pointers. The child leads a group of its own, and is not yet reaped.
        assert_eq!(unsafe { libc::kill(if signal == libc::SIGINT { -id } else { id }, signal) }, 0);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.signal(), line.read(&mut [0]).unwrap()), (Some(signal), 0));
        if signal == libc::SIGKILL && !through_cargo {
            assert!(!fixture.report_path().exists());
            continue;
        }
        let output = String::from_utf8(output.stdout).unwrap();
        assert!(output.contains("survived in `flags`") && output.contains("interrupted: 1 mutants"), "{output}");
        assert!(!output.contains("score"), "{output}");
        let statuses: Vec<_> = fixture.report().mutants.into_iter().map(|mutant| mutant.status).collect();
        assert_eq!(statuses, ["Killed", "Survived", "Pending"]);
        assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
    }
}
