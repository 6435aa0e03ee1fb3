//! `catch` on regressions that the crates' own tests miss, and on refactors. With `verify`, checks the sets instead.

mod sets;

use mutandis_tests::{Project, commit_all, git, run};

use crate::fetch::{self, Crate};
use sets::Change;

const LEAST_PERCENT_FOUND: usize = 80;

pub fn measure(arguments: &[String]) -> bool {
    let (verify, names): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|argument| argument == "verify");
    let crates = fetch::choose(&names, "strsim semver humantime");
    if verify.is_empty() { score(&crates) } else { crates.iter().map(faults).sum::<usize>() == 0 }
}

/// Makes the package the only commit of a repository.
pub fn commit(project: &Project) {
    project.write(".gitignore", "/target\n").cargo("generate-lockfile").succeeds();
    commit_all(&project.root, "Start");
}

/// The copy is made afresh, and its target folder is kept.
fn copy(published: &Crate, purpose: &str) -> Project {
    let target = fetch::workshop().join(purpose).join(format!("{}-target", published.name));
    Project { target, ..published.copy(purpose) }
}

fn with_change<T>(project: &Project, change: &Change, work: impl FnOnce() -> T) -> T {
    change.apply(project);
    let result = work();
    git(&project.root, ["checkout", "-q", "HEAD", "--", "."]);
    result
}

#[derive(Default)]
struct Tally {
    right: usize,
    errors: usize,
    all: usize,
}

fn score(crates: &[Crate]) -> bool {
    let (mut regressions, mut refactors, mut seconds) = (Tally::default(), Tally::default(), 0.0);
    for published in crates {
        let project = copy(published, "catch");
        commit(&project);
        for change in sets::changes(&project.name) {
            let mut command = project.mutandis_command("catch --since HEAD");
            for variable in ["MUTANDIS_MODEL", "MUTANDIS_MODEL_URL", "MUTANDIS_MODEL_COMMAND"] {
                command.env_remove(variable);
            }
            let output = with_change(&project, &change, || run(&mut command));
            let tally = if change.witness.is_some() { &mut regressions } else { &mut refactors };
            // A panic exits with 101 too.
            let code = output.code.filter(|_| !output.stderr.contains("panicked at harness"));
            let outcome = match (code, &change.witness) {
                (Some(101), Some(_)) => "found",
                (Some(0), Some(_)) => "MISSED",
                (Some(101), None) => "ALARM",
                (Some(0), None) => "quiet",
                _ => "ERROR",
            };
            tally.all += 1;
            tally.right += usize::from(matches!(outcome, "found" | "quiet"));
            tally.errors += usize::from(outcome == "ERROR");
            seconds += output.elapsed.as_secs_f64();
            println!("{:<10} {:<14} {outcome:<7} {:>6.1} s", project.name, change.name, output.elapsed.as_secs_f64());
            std::fs::write(project.root.with_file_name(format!("{}-{}.log", project.name, change.name)), output.all())
                .unwrap();
        }
    }
    let Tally { right: found, errors, all } = regressions;
    println!("regressions: {found} of {all} found ({}%), {errors} errors", found * 100 / all);
    let Tally { right: quiet, errors, all } = refactors;
    println!("refactors: {} alarms in {all}, {errors} errors", all - quiet - errors);
    println!("{seconds:.0} s in all; each run's output is in {}", fetch::workshop().join("catch").display());
    found * 100 >= regressions.all * LEAST_PERCENT_FOUND && quiet == refactors.all
}

/// Prints and counts the changes that are not what their set claims.
fn faults(published: &Crate) -> usize {
    let (project, changes) = (copy(published, "catch-verify"), sets::changes(&published.name));
    let tests = changes.iter().filter_map(|change| {
        Some(format!("#[test]\nfn {}() {{\n    {};\n}}\n", change.name, change.witness.as_ref()?))
    });
    let witnesses = format!("extern crate {0};\nuse {0}::*;\n{1}", project.name, tests.collect::<String>());
    // Published manifests turn off the discovery of tests.
    let manifest = project.read("Cargo.toml") + "\n[[test]]\nname = \"witnesses\"\n";
    commit(project.write("Cargo.toml", manifest).write("tests/witnesses.rs", witnesses));
    project.cargo("test").succeeds().says("test regression_01 ... ok");

    let fault = |change: &Change| {
        let edited = git(&project.root, ["diff", "--numstat"]).stdout;
        let is_one_line = edited.lines().count() == 1 && (edited.starts_with("1\t1\t") || edited.starts_with("0\t1\t"));
        // The witnesses are skipped for a regression, and must all pass after a refactor.
        let tests = project.cargo(if change.witness.is_some() { "test -- --skip regression_" } else { "test" });
        if tests.code != Some(0) {
            Some(format!("the tests fail:\n{}", tests.all()))
        } else if change.witness.is_none() {
            None
        } else if !is_one_line {
            Some("it is not one line".into())
        } else {
            let witness = project.cargo(&format!("test --test witnesses -- --exact {}", change.name));
            (!witness.stdout.contains("0 passed; 1 failed")).then(|| "its witness does not fail".into())
        }
    };
    let is_faulty = |change: &&Change| {
        let fault = with_change(&project, change, || fault(change));
        println!("{:<10} {:<14} {}", project.name, change.name, fault.as_deref().unwrap_or("ok"));
        fault.is_some()
    };
    changes.iter().filter(is_faulty).count()
}
