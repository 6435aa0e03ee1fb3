//! The long checks and the benchmarks. They download published crates into `target/corpus`.

mod bench;
mod catch;
mod compare;
mod costs;
mod fetch;
mod harden;
mod model;
mod peers;
mod rules;
mod scaling;
mod since;
mod soundness;
mod speed;
mod stability;

use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo run --release --bin corpus -- COMMAND [NAME...]

  build      Each crate, wholly annotated, builds with no new warning and passes its own tests
  audit      Verdicts agree with real edits under plain `cargo test`
  compare    Mutants and verdicts beside those of cargo-mutants
  repeat     Ten runs give the same verdicts, five of them on a busy machine
  shortcuts  The verdicts are the same with --no-shortcuts

  bench      Mutants per second beside cargo-gamma and cargo-mutants, and then `own`
  own        The build of mutandis against the installing of cargo-mutants
  speed      Verdicts and seconds under `cargo test`
  compile    The annotated build against the plain one
  overhead   Annotated code against plain code, with no mutant on in it
  size       50,000 mutants and 5,000 tests, against a tenth of that
  commands   `init`, `--list`, the report and `run --all`
  since      `--since` after a one-line edit, against plain `cargo test`
  scaling    Expansion and compile time against the size of a function
  rules      The build with a hundred rules against the build with none

  harden     The share of undetected mutants that `harden` kills
  catch      The regressions that `catch` finds, and the refactors that it lets pass; `verify` checks the sets
  model      The model route against a real local server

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
        "repeat" => each("semver roxmltree", stability::repeat),
        "shortcuts" => each(
            "arrayvec csv-core euclid heck roxmltree semver smawk strsim textwrap url version-compare",
            stability::shortcuts,
        ),
        "compile" => each("regex-syntax kurbo", costs::build),
        "overhead" => costs::overhead(),
        "size" => costs::size(),
        "commands" => each("semver regex-syntax", costs::commands),
        "since" => each("roxmltree", since::measure),
        "bench" => bench::bench(&names) & (!names.is_empty() || bench::costs_of_building()),
        "own" => bench::costs_of_building(),
        "rules" => rules::measure(&names),
        "harden" => harden::measure(&names),
        "catch" => catch::measure(&names),
        "model" => model::measure(&names),
        "scaling" => scaling::measure(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
