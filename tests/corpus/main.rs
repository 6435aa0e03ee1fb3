//! The long checks and the benchmarks. They download published crates into `target/corpus`.

mod compare;
mod fetch;
mod scaling;
mod soundness;
mod speed;

use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo run --bin corpus -- COMMAND [NAME...]

  build     Each crate, wholly annotated, builds with no new warning and passes its own tests
  audit     Verdicts agree with real edits under plain `cargo test`
  compare   Mutants and verdicts beside those of cargo-mutants, which must be installed
  speed     Mutants, verdicts and seconds
  peers     The same for cargo-mutants and cargo-gamma, which must be installed
  scaling   Expansion and compile time against the size of a function

NAME is a crate in tests/corpus/crates.txt, or any NAME@VERSION.";

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (command, names) = (arguments.next().unwrap_or_default(), arguments.collect::<Vec<_>>());
    let each = |default: &str, check: fn(&fetch::Crate) -> bool| {
        let failures = fetch::choose(&names, default).iter().filter(|published| !check(published)).count();
        failures == 0
    };
    let passed = match command.as_str() {
        "build" => each("", soundness::build),
        "audit" => soundness::audit(&fetch::choose(&names, "semver strsim humantime csv-core roxmltree")),
        "compare" => each("semver strsim euclid num-bigint", compare::compare),
        "speed" => each("semver strsim humantime csv-core roxmltree", speed::ours),
        "peers" => each("semver strsim", speed::peers),
        "scaling" => scaling::measure(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
