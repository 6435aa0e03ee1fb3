//! Mutants harm no file. Everything that they could harm here is a throwaway.

use std::fs;
use std::os::unix::process::CommandExt;

use mutandis_tests::run;

use crate::fixture::{ADULT, Fixture, on_both_back_ends};
use crate::system::System;

on_both_back_ends!(
    a_mutant_changes_nothing_outside,
    ordinary_writers_keep_working,
    a_test_that_needs_more_is_named,
    a_crash_leaves_no_core_file
);

const CONFINING: [System; 2] = [System::AsItIs, System::WithoutNamespaces];

#[test]
fn the_subcommands_confine_by_either_means() {
    let writer =
        r#"#[test] fn writes() { let _ = std::fs::write(std::env::var("PRECIOUS").unwrap_or_default(), ""); }"#;
    let fixture = Fixture::new("either_means", &format!("{ADULT}{writer}"));
    fixture.write("../precious", "kept").mutants("").exits(101);
    for system in [System::WithoutNamespaces, System::WithoutLandlock] {
        if system == System::WithoutNamespaces || system.has_namespaces() {
            let mut audit = fixture.mutandis_command("audit --sample 1");
            run(system.imitate(audit.env("PRECIOUS", fixture.folder.path().join("precious")))).says("1 agree");
            assert_eq!(fixture.read("../precious"), "kept");
            run(system.imitate(&mut fixture.mutandis_command("harden --inputs 500"))).says("is_adult(18)");
        }
    }
}

fn a_mutant_changes_nothing_outside(backend: &str) {
    let library = r#"
        #[mutate(only(string))]
        pub fn cache() -> &'static str { "cache" }
        #[cfg(test)]
        fn clean_up() {
            let others = ["PRECIOUS", "SHARED"].map(|name| std::env::var(name).unwrap());
            for folder in [env!("CARGO_MANIFEST_DIR"), &others[0], &others[1]] {
                let folder = std::path::Path::new(folder).join(cache());
                let _ = std::fs::set_permissions(folder.join("file"), std::os::unix::fs::PermissionsExt::from_mode(0o400));
                let _ = std::fs::write(folder.join("file"), "");
                let _ = std::fs::remove_dir_all(folder);
            }
        }
        #[test] fn reads() { clean_up(); }
        #[test] fn writes() { std::fs::write("output", "").unwrap(); clean_up(); }
    "#;
    let fixture = Fixture::new(&format!("remover_{backend}"), library);
    let others = [tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), tempfile::tempdir().unwrap()];
    let files = others.each_ref().map(|folder| folder.path().join("file"));
    files.iter().for_each(|file| fs::write(file, "kept").unwrap());
    fixture.write(".git/HEAD", "kept").mutants("--list").succeeds();
    let (before, permissions) =
        (fixture.files(), || files.each_ref().map(|file| file.metadata().unwrap().permissions()));
    for system in CONFINING {
        let (mut command, permitted) = (fixture.mutants_command(backend, ""), permissions());
        command.env("PRECIOUS", others[0].path()).env("SHARED", others[1].path());
        run(system.imitate(&mut command)).says("1 survived");
        assert_eq!(fixture.files(), before);
        assert!(files.iter().all(|file| fs::read(file).unwrap() == b"kept"));
        assert!(!system.has_namespaces() || permissions() == permitted);
    }
}

fn ordinary_writers_keep_working(backend: &str) {
    let library = r#"
        #[mutate(only(string))]
        pub fn content() -> [&'static str; 5] { ["relative", "manifest", "temporary", "target", "unchecked"] }
        pub fn round_trip(folder: &str, place: usize) -> String {
            let path = std::path::Path::new(folder).join("CRATE.txt");
            // It fails if an earlier run has left the file.
            std::io::Write::write_all(&mut std::fs::File::create_new(&path).unwrap(), content()[place].as_bytes()).unwrap();
            std::fs::read_to_string(path).unwrap()
        }
        #[test] fn relative() {
            std::fs::remove_file("data/input.txt").unwrap();
            assert_eq!(round_trip("data", 0), "relative");
        }
        #[test] fn manifest() { assert_eq!(round_trip(&std::env::var("CARGO_MANIFEST_DIR").unwrap(), 1), "manifest"); }
        #[test] fn temporary() { assert_eq!(round_trip(std::env::temp_dir().to_str().unwrap(), 2), "temporary"); }
    "#;
    let name = format!("writer_{backend}");
    let fixture = Fixture::new(&name, library);
    // Without namespaces, a run tidies that folder, which is therefore not shared with other fixtures at the time.
    let _turn = TARGET_TMP.lock();
    let target = format!(
        "#[test] fn target() {{ assert_eq!({name}::round_trip(env!(\"CARGO_TARGET_TMPDIR\"), 3), \"target\"); }}"
    );
    fixture.write("tests/target.rs", target).write("data/input.txt", "kept").mutants("--list").succeeds();
    let before = fixture.files();
    for system in CONFINING.into_iter().chain([System::Bare]) {
        let output = run(system.imitate(&mut fixture.mutants_command(backend, "")));
        output.says("4 killed, 0 runaway, 0 timeout, 1 survived, 0 uncovered, 0 skipped");
        assert_eq!(fixture.files(), before, "{system:?}");
        let left = fixture.target.join("tmp").join(&name).with_extension("txt");
        assert!(!left.exists(), "{system:?}");
    }
}

static TARGET_TMP: std::sync::Mutex<()> = std::sync::Mutex::new(());

fn a_test_that_needs_more_is_named(backend: &str) {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn f() -> bool { true }
        #[test] fn writes() { std::fs::write(std::env::var("ELSEWHERE").unwrap(), "").unwrap(); assert!(f()); }
    "#;
    let fixture = Fixture::new(&format!("elsewhere_{backend}"), library);
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let _turn = TARGET_TMP.lock();
    for system in CONFINING {
        let command = |arguments| {
            let mut command = fixture.mutants_command(backend, arguments);
            system.imitate(&mut command).env("ELSEWHERE", elsewhere.path().join("file"));
            command
        };
        // A checkout in a shared temporary folder is under a layer.
        if !system.has_namespaces() || !["/tmp", "/var/tmp"].iter().any(|shared| elsewhere.path().starts_with(shared)) {
            let output = run(&mut command("")).succeeds().says("1 skipped");
            assert!(output.stderr.contains("`writes` writes outside") && output.stderr.contains("--allow-write PATH"));
        }
        run(command("--allow-write").arg(elsewhere.path())).says("1 killed");
        run(command("").env("MUTANDIS_ALLOW_WRITE", elsewhere.path())).says("1 killed");
        run(&mut command("--unconfined")).says("1 killed");
        run(&mut command("--allow-write absent")).exits(2).says("absent: No such file");
    }
}

#[test]
fn a_write_that_only_confinement_stops_is_no_kill() {
    let library = r#"
        #[mutate(only(condition))]
        pub fn folder(private: bool) -> std::path::PathBuf { if private { std::env::temp_dir() } else { ".".into() } }
        #[test] fn saves() { std::fs::write(folder(true).join("saved"), "").unwrap(); }
    "#;
    let fixture = Fixture::new("stray_writer", library);
    for system in CONFINING {
        run(system.imitate(&mut fixture.mutants_command("fork", ""))).says(": 0 killed");
        assert!(!fixture.root.join("saved").exists());
    }
}

#[test]
fn without_confinement_a_change_to_the_checkout_stops_the_run() {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn is_tidy() -> bool { true }
        #[test] fn litters() { if !is_tidy() { std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/litter"), "").unwrap(); } }
    "#;
    let fixture = Fixture::new("unguarded", library);
    let output = run(System::Bare.imitate(&mut fixture.mutants_command("spawn", "")));
    output.exits(4).says("litter changed during the run").never_says("score");
}

fn a_crash_leaves_no_core_file(backend: &str) {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn is_sound() -> bool { true }
        #[test] fn crashes() {
            let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
            let cores = limits.lines().find_map(|line| line.strip_prefix("Max core file size")).unwrap();
            assert!(cores.split_whitespace().take(2).all(|limit| limit == "0" || limit == "1"), "{cores}");
            if !is_sound() { std::process::abort(); }
        }
    "#;
    let fixture = Fixture::new(&format!("crashing_{backend}"), library);
    fixture.mutants("--list").succeeds();
    let (before, mut command) = (fixture.files(), fixture.mutants_command(backend, ""));
    let unlimited = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the closure makes one system call, whose argument outlives it.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_CORE, &unlimited);
            Ok(())
        })
    };
    run(&mut command).says("1 killed");
    assert_eq!(fixture.files(), before);
}
