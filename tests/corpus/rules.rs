//! What a hundred rules add to the build of a wholly annotated crate.

use mutandis_tests::{Project, run};

use crate::fetch;

const RULES: &str = include_str!("hundred.rules");
const ROUNDS: usize = 5;

/// The processor time of all children that have ended.
fn seconds_of_children() -> f64 {
    // SAFETY: all zeroes is a valid `rusage`, which the call then fills.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

/// The seconds on the clock and on the processor to build the crate's tests, with every dependency built.
fn build(project: &Project, rules: &str) -> [f64; 2] {
    project.write("mutandis.rules", rules).cargo(&format!("clean --package {}", project.name)).succeeds();
    let before = seconds_of_children();
    let built = run(&mut project.cargo_command("test --no-run --features mutation")).succeeds();
    [built.elapsed.as_secs_f64(), seconds_of_children() - before]
}

pub fn measure(names: &[String]) -> bool {
    let within = |published: &fetch::Crate| {
        let project = published.annotated("rules");
        let sets = ["", RULES];
        let mutants = sets.map(|rules| {
            project.write("mutandis.rules", rules).mutants("--list").succeeds().stdout.matches(": test").count()
        });
        let mut best = [[f64::MAX; 2]; 2];
        for round in 0..2 * ROUNDS {
            let (times, best) = (build(&project, sets[round % 2]), &mut best[round % 2]);
            *best = [0, 1].map(|kind| best[kind].min(times[kind]));
        }
        let [clock, processor] = [0, 1].map(|kind| 100.0 * (best[1][kind] / best[0][kind] - 1.0));
        for ((name, mutants), [clock, processor]) in ["no rules", "100 rules"].into_iter().zip(mutants).zip(best) {
            println!(
                "{} with {name}: {mutants} mutants, {clock:.1} s, {processor:.1} s of processor time",
                project.name
            );
        }
        println!("the rules add {clock:.1}%, and {processor:.1}% of processor time; target: 10%");
        clock.max(processor) <= 10.0
    };
    fetch::choose(names, "regex-syntax").iter().filter(|published| !within(published)).count() == 0
}
