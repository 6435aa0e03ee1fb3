//! A run on one changed line, against plain `cargo test`. Run it with nothing else running.

use mutandis_tests::{commit_all, run};

use crate::fetch::Crate;

const EDITS: usize = 9;

/// Each edit wraps a comparison in `identity`, so the compiler has work and the tests still pass.
pub fn measure(published: &Crate) -> bool {
    let project = published.annotated("since");
    project.cargo("test").succeeds();
    project.mutants("").says("score:");
    commit_all(&project.root, "Start");
    let mut mutants = project.report().mutants;
    mutants.retain(|mutant| mutant.operator == "boundary" && !mutant.original.contains('\n'));
    fastrand::Rng::with_seed(1).shuffle(&mut mutants);
    let ratios = mutants.iter().take(EDITS).map(|mutant| {
        let source = project.read(&mutant.file);
        let (before, after) = (&source[..mutant.range.start], &source[mutant.range.end..]);
        project.write(&mutant.file, format!("{before}core::convert::identity({}){after}", mutant.original));
        let plain = project.cargo("test").succeeds().elapsed.as_secs_f64();
        let ours = run(project.cargo_command("test --features mutation").env("MUTANDIS_SINCE", "HEAD"));
        let (ours, report) = (ours.says("score:").elapsed.as_secs_f64(), project.report());
        let judged = report.mutants.len() - report.count("skipped");
        println!(
            "{}:{}: {judged} mutants in {ours:.1} s, against {plain:.1} s: {:.2}",
            mutant.file,
            mutant.line,
            ours / plain
        );
        project.write(&mutant.file, source);
        ours / plain
    });
    let mut ratios: Vec<_> = ratios.collect();
    ratios.sort_by(f64::total_cmp);
    let (median, worst) = (ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
    println!("{}: median {median:.2}, worst {worst:.2}; target: 2", project.name);
    worst <= 2.0
}
