//! The same verdicts every time, and with or without the shortcuts.

use mutandis_tests::{Mutant, Project, with_busy_cores};

use crate::fetch::Crate;

const RUNS: usize = 10;

fn judge(project: &Project, arguments: &str) -> (Vec<Mutant>, f64) {
    let seconds = project.mutants(arguments).says("score:").elapsed.as_secs_f64();
    (project.report().mutants, seconds)
}

/// Prints each mutant that `aspect` tells apart, and counts them.
fn differences(first: &[Mutant], other: &[Mutant], aspect: fn(&Mutant) -> &str) -> usize {
    assert_eq!(first.len(), other.len());
    let differing = first.iter().zip(other).filter(|(one, other)| aspect(one) != aspect(other));
    let show = |(one, other): (&Mutant, &Mutant)| {
        println!("    {}:{} {}: {}, then {}", one.file, one.line, one.id, one.verdict(), other.verdict())
    };
    differing.map(show).count()
}

/// Half of the runs have every core kept busy.
pub fn repeat(published: &Crate) -> bool {
    let project = published.annotated("repeat");
    let (first, _) = judge(&project, "");
    let again = |run| {
        let is_busy = run >= RUNS / 2;
        let (mutants, seconds) = if is_busy { with_busy_cores(1, || judge(&project, "")) } else { judge(&project, "") };
        println!("{}: run {}{}: {seconds:.1} s", project.name, run + 1, if is_busy { ", busy" } else { "" });
        differences(&first, &mutants, |mutant| mutant.verdict())
    };
    let differing: usize = (1..RUNS).map(again).sum();
    println!("{}: {} mutants, {RUNS} runs, {differing} verdicts differ", project.name, first.len());
    differing == 0
}

/// Another test may come first, and turn `killed` into `runaway` or back. Nothing else may change.
pub fn shortcuts(published: &Crate) -> bool {
    let project = published.annotated("shortcuts");
    project.mutants("--list").succeeds();
    let ((with, quick), (without, slow)) = (judge(&project, ""), judge(&project, "--no-shortcuts"));
    let differing =
        differences(&with, &without, |mutant| if mutant.is_detected() { "detected" } else { mutant.verdict() });
    let reworded =
        with.iter().zip(&without).filter(|(one, other)| one.verdict() != other.verdict()).count() - differing;
    println!(
        "{:<16} {:>5} mutants in {quick:.1} s, and {slow:.1} s without shortcuts: {differing} verdicts differ; \
         {reworded} are detected in another way",
        project.name,
        with.len()
    );
    differing == 0
}
