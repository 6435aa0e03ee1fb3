//! The share of undetected mutants that `harden` kills. The harness judges that, on the tests as they were written.

use std::collections::HashSet;

use mutandis_tests::{Mutant, Project};

use crate::fetch;

const LEAST_PERCENT_KILLED: usize = 60;

fn undetected(project: &Project) -> Vec<Mutant> {
    project.mutants("").says("score:");
    let mut mutants = project.report().mutants;
    mutants.retain(|mutant| ["Survived", "NoCoverage"].contains(&mutant.status.as_str()));
    mutants
}

fn row(name: &str, [killed, drivable, all]: [usize; 3], rest: &str) {
    let percent = |of: usize| 100.0 * killed as f64 / of as f64;
    println!(
        "{name:<10} {killed:>4} killed, of {drivable:>4} drivable ({:.1}%) and {all:>4} undetected ({:.1}%) {rest}",
        percent(drivable),
        percent(all)
    );
}

pub fn measure(names: &[String]) -> bool {
    let (mut totals, mut is_honest) = ([0; 3], true);
    for published in fetch::choose(names, "strsim semver humantime") {
        let project = published.annotated("harden");
        let before = undetected(&project);
        let mut command = project.mutandis_command("harden --write");
        for variable in ["MUTANDIS_MODEL", "MUTANDIS_MODEL_URL", "MUTANDIS_MODEL_COMMAND"] {
            command.env_remove(variable);
        }
        let output = mutandis_tests::run(&mut command).succeeds();
        std::fs::write(project.root.with_extension("log"), output.all()).unwrap();
        let summary = output.stdout.lines().find_map(|line| line.strip_prefix("harden: ")).unwrap();
        let numbers: Vec<usize> = summary.replace(',', "").split(' ').filter_map(|word| word.parse().ok()).collect();
        let [claimed, _, tests, .., undriven] = numbers[..] else { panic!("{summary}") };
        let left: HashSet<_> = undetected(&project).into_iter().map(|mutant| mutant.id).collect();
        let killed = before.iter().filter(|mutant| !left.contains(&mutant.id)).count();
        let counts = [killed, before.len() - undriven, before.len()];
        row(
            &project.name,
            counts,
            &format!("by {tests} tests in {:.1} s; {claimed} claimed", output.elapsed.as_secs_f64()),
        );
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        is_honest &= killed >= claimed;
    }
    row("all", totals, "");
    is_honest && 100 * totals[0] >= LEAST_PERCENT_KILLED * totals[1]
}
