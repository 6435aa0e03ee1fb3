//! Verdicts and seconds under `cargo test`. Run it with nothing else running.

use crate::bench;
use crate::fetch::Crate;

const VERDICTS: [&str; 6] = ["killed", "runaway", "timeout", "survived", "uncovered", "skipped"];

pub fn ours(published: &Crate) -> bool {
    let project = published.annotated("speed").isolated();
    bench::build_ourselves(&project);
    let seconds = |arguments| project.mutants(arguments).says("score:").elapsed.as_secs_f64();
    let first = seconds("");
    let (again, report) = (seconds(""), project.report());
    let counts = VERDICTS.map(|verdict| format!("{} {verdict}", report.count(verdict))).join(", ");
    println!("{}: {} mutants: {counts}", project.name, report.mutants.len());
    let without_doctests = seconds("--no-doc");
    let performance = &project.report().json["performance"];
    let [in_tests, judging, workers] = ["inTests", "mutation", "workers"].map(|key| performance[key].as_f64().unwrap());
    let outside = 100.0 * (1.0 - in_tests / judging / workers);
    println!(
        "    {first:.1} s with its build, {again:.1} s built, {without_doctests:.1} s built and without doctests, \
         {outside:.1}% of the judging outside test processes; target: under 10%"
    );
    outside < 10.0
}
