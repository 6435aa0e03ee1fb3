//! Mutants per second beside the peers, each with 2 jobs. Run it with nothing else running.

use std::fs;
use std::path::PathBuf;

use mutandis_tests::Project;

use crate::fetch::{self, Crate};
use crate::peers::{Peer, Rate};

/// The peer, the crates, our arguments for a like comparison, and the ratio that we aim at.
const CONTESTS: [(Peer, &str, &str, f64); 2] = [
    (Peer::Gamma, "semver csv-core humantime roxmltree", "--no-doc", 50.0),
    (Peer::Mutants, "semver strsim", "", 200.0),
];

/// A package that adds next to nothing to the build of mutandis. The same lock file and edition as
/// `project` give the same builds.
fn stand_in(project: &Project, target: PathBuf) -> Project {
    project.cargo("fetch").succeeds();
    let stand_in = Project { target, ..fetch::fresh("stand-in", "stand-in") };
    let manifest = project.read("Cargo.toml");
    let resolving =
        manifest.split_inclusive('\n').filter(|line| line.starts_with("edition") || line.starts_with("resolver"));
    let edition: String = resolving.collect();
    stand_in.write("Cargo.toml", format!("[package]\nname = \"stand-in\"\n{edition}[workspace]\n"));
    stand_in.write("src/lib.rs", "pub fn one() -> u8 { 1 }").write("Cargo.lock", project.read("Cargo.lock"));
    stand_in
}

/// Builds mutandis and its dependencies in the empty target folder of `project`, and returns the seconds.
pub fn build_ourselves(project: &Project) -> f64 {
    let stand_in = stand_in(project, project.target.clone());
    stand_in.mutandis("init").succeeds();
    stand_in.cargo("fetch").succeeds();
    stand_in.cargo("build --features mutation").succeeds().elapsed.as_secs_f64()
}

/// The same for the scratch copy of `run --all`.
fn build_ourselves_for_all(project: &Project) -> f64 {
    let stand_in = stand_in(project, project.target.clone());
    let seconds = stand_in.mutandis("run --all -- --list").succeeds().elapsed.as_secs_f64();
    let [built, wanted] = [&stand_in, project].map(|project| project.report_path().with_file_name("all"));
    fs::create_dir_all(&wanted).and_then(|()| fs::rename(built.join("target"), wanted.join("target"))).unwrap();
    seconds
}

/// Like the peers, it starts from the crate as published, and works in a copy. None of the crate's
/// own code or dependencies is built.
fn ours(published: &Crate, arguments: &str) -> Rate {
    let project = published.copy("bench").isolated();
    build_ourselves_for_all(&project);
    let output = project.mutandis(&format!("run --all -- --test-threads 2 {arguments}")).says("score:");
    fs::write(project.root.join("mutandis.log"), output.all()).unwrap();
    let report = project.report();
    Rate { mutants: report.mutants.len() - report.count("skipped"), seconds: output.elapsed.as_secs_f64() }
}

/// Crates that are named meet cargo-gamma only.
pub fn bench(names: &[String]) -> bool {
    let mut met = true;
    for (peer, crates, arguments, target) in CONTESTS.into_iter().take(if names.is_empty() { 2 } else { 1 }) {
        println!("{:<16} {:>20} {:>20} {:>7}", "crate", peer.name(), "mutandis", "ratio");
        let ratio = |published: &Crate| {
            let (theirs, ours) = (peer.rate(published), ours(published, arguments));
            let [left, right] = [theirs, ours].map(|rate| format!("{} in {:.1} s", rate.mutants, rate.seconds));
            let ratio = ours.per_second() / theirs.per_second();
            println!("{:<16} {left:>20} {right:>20} {ratio:>7.1}", published.name);

            ratio
        };
        let ratios: Vec<_> = fetch::choose(names, crates).iter().map(ratio).collect();
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        let target = if names.is_empty() { target } else { 10.0 };
        println!("geometric mean: {mean:.1}; target: {target}\n");
        met &= mean >= target;
    }
    met
}

/// Beside the installing of cargo-mutants. The machine's speed drifts, so they take turns, and the best of each counts.
pub fn costs_of_building() -> bool {
    let user = || fetch::choose(&[], "semver")[0].copy("bench").isolated();
    let round = || [Peer::Mutants.seconds_to_install(), build_ourselves(&user()), build_ourselves_for_all(&user())];
    let [first, second] = [round(), round()];
    let [installing, ourselves, for_all] = std::array::from_fn(|place| first[place].min(second[place]));
    let share = 100.0 * ourselves / installing;
    println!(
        "building mutandis: {ourselves:.1} s, {share:.1}% of {installing:.1} s to install cargo-mutants; target: 15%\n\
         for `run --all`: {for_all:.1} s"
    );
    share <= 15.0
}
