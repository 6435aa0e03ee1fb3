//! What mutandis adds to a build, to a test, and around its runs. Run it with nothing else running.

use std::fmt::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use mutandis_tests::Project;

use crate::fetch::{self, Crate};

/// Seconds, and the MB of the largest process.
#[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
fn measure(command: &mut Command) -> (f64, f64) {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut status = 0;
    // SAFETY: all zeroes is a valid `rusage`, and the child is not yet reaped.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert!(libc::WIFEXITED(status) && [0, 101].contains(&libc::WEXITSTATUS(status)), "{command:?} failed");
    (started.elapsed().as_secs_f64(), usage.ru_maxrss as f64 / 1000.0)
}

fn package(name: &str, library: &str) -> Project {
    let project = fetch::fresh("costs", name);
    project.write("Cargo.toml", format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n"));
    project.write("src/lib.rs", library).mutandis("init src").succeeds();
    project
}

/// The crate's tests, with every dependency built.
pub fn build(published: &Crate) -> bool {
    let project = published.annotated("costs");
    let [plain, annotated] = ["test --no-run", "test --no-run --features mutation"].map(|arguments| {
        project.cargo(arguments).succeeds();
        project.cargo(&format!("clean --package {}", project.name)).succeeds();
        measure(&mut project.cargo_command(arguments))
    });
    let (time, memory) = (annotated.0 / plain.0, annotated.1 / plain.1);
    println!(
        "{}: plain {:.1} s and {:.0} MB, annotated {:.1} s and {:.0} MB: {time:.1} and {memory:.1} times; target: 2.5 and 2",
        project.name, plain.0, plain.1, annotated.0, annotated.1
    );
    time <= 2.5 && memory <= 2.0
}

/// Each workload times itself in a debug build: plain, with the feature on, and under a mutant of another function.
pub fn overhead() -> bool {
    let project = package("workloads", include_str!("../fixtures/workloads.rs"));
    let times = project.root.with_extension("times");
    let ways = [
        ("test --lib -- --test-threads 1", false),
        ("test --lib --features mutation -- --test-threads 1", false),
        ("test --features mutation --test mutation -- is_mutated --unconfined --no-shortcuts --no-doc", true),
    ];
    let mut best = ways.map(|_| std::collections::BTreeMap::new());
    // They take turns, since the machine's speed drifts.
    for way in (0..ways.len()).cycle().take(3 * ways.len()) {
        let (arguments, mutated) = ways[way];
        std::fs::write(&times, "").unwrap();
        mutandis_tests::run(project.cargo_command(arguments).env("TIMES", &times)).says("test result");
        let log = std::fs::read_to_string(&times).unwrap();
        for line in log.lines().filter_map(|line| line.strip_prefix(&format!("{mutated} "))) {
            let (name, seconds) = line.split_once(' ').unwrap();
            let least = best[way].entry(name.to_owned()).or_insert(f64::MAX);
            *least = seconds.parse::<f64>().unwrap().min(*least);
        }
    }
    let [plain, detached, judged] = best;
    let within = plain.iter().filter(|&(name, plain)| {
        let (detached, judged) = (detached[name] / plain, judged[name] / plain);
        println!("{name:<12} {plain:.2} s; {detached:.2} times that with the feature, {judged:.2} in the harness; target: 1.5");
        detached.max(judged) <= 1.5
    });
    within.count() == plain.len()
}

/// Ten mutants and one test for each function.
fn generated(functions: usize) -> Project {
    let mut library = String::new();
    for n in 0..functions {
        let function = format!("pub fn f{n}(x: u64, y: u64) -> u64 {{ if x < y {{ x + y }} else {{ !y }} }}");
        writeln!(library, "{function}\n#[test]\nfn t{n}() {{ assert_eq!((f{n}(3, 5), f{n}(9, 4)), (8, !4)); }}")
            .unwrap();
    }
    package(&format!("large{functions}"), &library)
}

pub fn size() -> bool {
    let [small, large] = [500, 5000].map(|functions| {
        let project = generated(functions);
        project.mutants("--list").succeeds();
        let (listing, _) = measure(&mut project.harness_command("--list"));
        let (seconds, memory) = measure(&mut project.harness_command("--no-doc"));
        let mutants = project.report().mutants.len();
        let each = 1000.0 * seconds / mutants as f64;
        println!("{mutants} mutants, {functions} tests: {seconds:.1} s, {each:.2} ms each, {memory:.0} MB; --list {listing:.2} s");
        (each, memory)
    });
    println!("growth of the cost of a mutant: {:.2}; target: 1.5, and 500 MB", large.0 / small.0);
    large.0 / small.0 <= 1.5 && large.1 <= 500.0
}

/// The commands around a run, on a crate that is already built.
pub fn commands(published: &Crate) -> bool {
    let project = published.copy("costs");
    // No mutant has this name, so these runs do everything but judge.
    let all = || project.mutandis("run --all -- --exact none").succeeds().elapsed.as_secs_f64();
    let (_, again) = (all(), all());
    let init = project.mutandis("init .").succeeds().elapsed.as_secs_f64();
    let mutants = |arguments| project.mutants(arguments).succeeds().elapsed.as_secs_f64();
    let (_, listing, reporting) = (mutants("--list"), mutants("--list"), mutants("--exact none"));
    println!(
        "{}: {} mutants: init {init:.2} s, --list {listing:.2} s, with the report {reporting:.2} s, \
         `run --all` without judging {again:.2} s",
        project.name,
        project.report().mutants.len()
    );
    true
}
