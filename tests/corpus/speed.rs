//! Mutants and seconds. Run it with nothing else running.

use mutandis_tests::{Project, run};

use crate::fetch::Crate;

const VERDICTS: [&str; 6] = ["killed", "runaway", "timeout", "survived", "uncovered", "skipped"];

/// With a target folder of its own, and its dependencies downloaded.
fn isolated(project: Project) -> Project {
    project.cargo("fetch").succeeds();
    Project { target: project.root.join("target"), ..project }
}

pub fn ours(published: &Crate) -> bool {
    let project = isolated(published.annotated("speed"));
    let seconds = |arguments| project.mutants(arguments).says("score:").elapsed.as_secs_f64();
    let cold = seconds("");
    project.write("src/lib.rs", project.read("src/lib.rs") + "\n");
    let (edited, without_doctests, warm) = (seconds(""), seconds("--no-doctests"), seconds(""));
    let report = project.report();
    let counts = VERDICTS.map(|verdict| format!("{} {verdict}", report.count(verdict))).join(", ");
    println!("{}: {} mutants: {counts}", project.name, report.mutants.len());
    println!(
        "    seconds: {cold:.1} from nothing, {edited:.1} after an edit, {warm:.1} built, {without_doctests:.1} built and without doctests"
    );
    true
}

pub fn peers(published: &Crate) -> bool {
    for command in ["mutants -j2", "gamma run --jobs 2 --memory off --minimum-test-timeout 1"] {
        let project = isolated(published.copy("peers"));
        // Neither tool limits the memory of a mutant here.
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", &format!("ulimit -d 4000000; cargo {command}")])
            .current_dir(&project.root)
            .env("RUST_BACKTRACE", "0");
        let output = run(&mut shell);
        println!("{}: `cargo {command}` took {:.1} s", project.name, output.elapsed.as_secs_f64());
        output
            .all()
            .lines()
            .filter(|line| line.contains(" mutants"))
            .rev()
            .take(2)
            .for_each(|line| println!("    {}", line.trim()));
    }
    true
}
