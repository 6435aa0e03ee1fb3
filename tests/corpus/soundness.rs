//! Never a broken build, and never a wrong verdict.

use std::collections::BTreeSet;

use mutandis_tests::Output;

use crate::fetch::Crate;

const AUDITED: usize = 300;

fn diagnostics(build: &Output, level: &str) -> BTreeSet<String> {
    let messages = build.messages().into_iter().map(|mut message| message["message"].take());
    let of_level = messages.filter(|message| message["level"] == level && message["spans"][0].is_object());
    of_level
        .map(|message| {
            format!(
                "{}:{}: {}",
                message["spans"][0]["file_name"], message["spans"][0]["line_start"], message["message"]
            )
        })
        .collect()
}

fn passed(tests: &Output) -> usize {
    tests
        .stdout
        .split("test result: ok. ")
        .skip(1)
        .filter_map(|rest| rest.split(' ').next()?.parse::<usize>().ok())
        .sum()
}

pub fn build(published: &Crate) -> bool {
    let project = published.annotated("build");
    let plain = project.cargo("test --tests --no-run --message-format=json");
    let mutated = project.cargo("test --tests --no-run --message-format=json --features mutation");
    let mut faults: Vec<_> =
        diagnostics(&mutated, "warning").difference(&diagnostics(&plain, "warning")).cloned().collect();
    faults.extend(diagnostics(&mutated, "error"));
    // Every mutant's name holds `.rs:`, so only the crate's own tests run.
    let tests = project.cargo("test --tests --features mutation -- --skip .rs:");
    if tests.code != Some(0) {
        faults.extend(
            tests.all().lines().filter(|line| line.starts_with("error") || line.ends_with("FAILED")).map(String::from),
        );
        faults.push(format!(
            "its tests fail; without the feature they {}",
            if project.cargo("test --tests").code == Some(0) { "pass" } else { "fail too" }
        ));
    }
    if faults.is_empty() {
        // So far, most functions have run as their plain copies. One mutant's baseline runs them rewritten.
        let first = project.report().mutants.remove(0).id;
        let probed = project.mutants(&format!("--no-doc {first}"));
        if !probed.stdout.contains(" mutants in ") {
            faults.extend(probed.stderr.lines().skip_while(|line| !line.starts_with("error")).map(String::from));
        }
    }
    let mutants = if faults.is_empty() { project.report().mutants.len() } else { 0 };
    println!(
        "{:<18} {mutants:>6} mutants {:>5} tests passed  {}",
        project.name,
        passed(&tests),
        if faults.is_empty() { "ok" } else { "FAILED" }
    );
    faults.iter().take(10).for_each(|fault| println!("    {fault}"));
    faults.is_empty()
}

/// `CORPUS_SEED` draws another sample.
pub fn audit(crates: &[Crate]) -> bool {
    let seed = std::env::var("CORPUS_SEED").unwrap_or_else(|_| "0".into());
    let (mut total, mut wrong, mut broken) = (0, 0, 0);
    for published in crates {
        let project = published.annotated("audit");
        project.mutants("").says("score:");
        let audit = project
            .mutandis(&format!("audit --sample {} --seed {seed}", AUDITED.div_ceil(crates.len())))
            .says("audit: ");
        audit
            .stdout
            .lines()
            .filter(|line| !line.contains(": agrees"))
            .for_each(|line| println!("{}: {line}", project.name));
        total += audit.stdout.lines().count() - 1;
        wrong += audit.stdout.matches(": DISAGREES").count();
        broken += audit.stdout.matches(": the edit does not compile").count();
    }
    println!("{total} mutants: {wrong} wrong verdicts, {} edits compile", total - broken);
    wrong == 0 && broken * 50 <= total
}
