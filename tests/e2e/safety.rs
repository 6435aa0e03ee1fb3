//! Mutants harm no file and leave no process. Everything that they could harm is a throwaway.

use std::io::Read;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use crate::fixture::{Fixture, on_both_back_ends};

on_both_back_ends!(
    a_mutant_cannot_remove_the_project,
    tests_that_write_in_the_project_change_nothing,
    an_interrupt_leaves_nothing_behind
);

fn a_mutant_cannot_remove_the_project(backend: &str) {
    let library = r#"
        #[mutate(only(string))]
        pub fn cache() -> std::path::PathBuf { std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("cache") }
        #[test] fn cleans_up() { let _ = std::fs::remove_dir_all(cache()); assert!(cache().ends_with("cache")); }
        #[test] fn uses_a_temporary_folder() { std::fs::create_dir(std::env::temp_dir().join("fixed name")).unwrap(); cache(); }
    "#;
    let fixture = Fixture::new(&format!("remover_{backend}"), library);
    fixture.mutants("--list").succeeds();
    let before = fixture.files();
    fixture.mutants(&format!("--backend {backend}")).succeeds().says("1 killed");
    assert_eq!(fixture.files(), before);
}

fn tests_that_write_in_the_project_change_nothing(backend: &str) {
    let library = r#"
        #[mutate(only(string))]
        pub fn content() -> [&'static str; 2] { ["checked", "unchecked"] }
        #[test] fn writes() {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/output.txt");
            std::fs::write(path, content().join(" ")).unwrap();
            assert!(std::fs::read_to_string("output.txt").unwrap().starts_with("checked"));
        }
    "#;
    let fixture = Fixture::new(&format!("writer_{backend}"), library);
    let has_namespaces = Command::new("unshare")
        .args(["--user", "--map-root-user", "--mount", "true"])
        .status()
        .is_ok_and(|status| status.success());
    let output = fixture.mutants(&format!("--backend {backend}"));
    output.says(if has_namespaces { "1 killed, 0 runaway, 0 timeout, 1 survived" } else { "pass --unconfined" });
    assert_eq!(fixture.read("output.txt"), "checked unchecked");
}

#[test]
fn a_test_that_writes_elsewhere_judges_only_when_allowed() {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn f() -> bool { true }
        #[test] fn writes() { std::fs::write(std::env::var("ELSEWHERE").unwrap(), "").unwrap(); assert!(f()); }
    "#;
    let (fixture, elsewhere) =
        (Fixture::new("elsewhere", library), tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    let mutants = |arguments| mutandis_tests::run(fixture.cargo_command(arguments).env("ELSEWHERE", elsewhere.path()));
    // A checkout in a shared temporary folder is within the reach of tests anyway.
    if !["/tmp", "/var/tmp"].iter().any(|shared| elsewhere.path().starts_with(shared))
        && !elsewhere.path().starts_with(std::env::temp_dir())
    {
        mutants("test --features mutation --test mutation").succeeds().says("pass --unconfined").says("1 skipped");
    }
    mutants("test --features mutation --test mutation -- --unconfined").succeeds().says("1 killed");
}

fn an_interrupt_leaves_nothing_behind(backend: &str) {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn is_sound() -> bool { true }
        #[test] fn hangs_with_a_child() {
            // Keeps the mutant's deadline far off.
            std::thread::sleep(std::time::Duration::from_secs(1));
            if !is_sound() {
                let mut line = std::net::TcpStream::connect(std::env::var("LINE").unwrap()).unwrap();
                let mut child = std::process::Command::new("sleep").arg("600").stdout(std::os::fd::OwnedFd::from(line.try_clone().unwrap())).spawn().unwrap();
                std::io::Write::write_all(&mut line, b"!").unwrap();
                child.wait().unwrap();
            }
        }
    "#;
    let fixture = Fixture::new(&format!("interrupted_{backend}"), library);
    let (listener, temporary) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    fixture.mutants("--list").succeeds();
    let mut command =
        fixture.cargo_command(&format!("test --features mutation --test mutation -- --backend {backend}"));
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.env("LINE", listener.local_addr().unwrap().to_string()).env("TMPDIR", temporary.path());
    let cargo = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut line, _) = listener.accept().unwrap();
    line.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    line.read_exact(&mut [0]).unwrap();
    // As Ctrl-C would, to the group that was made for this cargo.
    assert!(Command::new("sh").args(["-c", &format!("kill -s INT -- -{}", cargo.id())]).status().unwrap().success());
    let output = String::from_utf8(cargo.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(line.read(&mut [0]).unwrap(), 0, "the line closes once the test and its child have ended");
    assert!(!output.contains("ok") && !output.contains("score") && !fixture.report_path().exists(), "{output}");
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
}
