//! Runs that keep to a change.

use std::collections::BTreeSet;

use mutandis_tests::{Output, commit_all, run};

use crate::fixture::{Fixture, annotate};

const LIBRARY: &str = r#"#[path = "größe.rs"]
pub mod size;

#[mutate]
pub fn inner(n: u32) -> u32 {
    n + 1
}

#[mutate]
pub fn middle(n: u32) -> u32 {
    let m = inner(n) * 2;
    m + 3
}

#[mutate]
pub fn outer(n: u32) -> u32 {
    middle(n) - 1
}

#[mutate]
pub fn apart(n: u32) -> u32 {
    n / 4
}

#[test]
fn chain() {
    assert_eq!(outer(4), 12);
}

#[test]
fn quarter() {
    assert_eq!(apart(40), 10);
}
"#;

const SIZE: &str = "#[mutate]\npub fn size(n: u32) -> u32 {\n    n * 8\n}\n";

/// The repository is the folder above the package.
fn git(fixture: &Fixture, arguments: &str) -> Output {
    mutandis_tests::git(fixture.folder.path(), arguments.split(' '))
}

fn commit(fixture: &Fixture) {
    commit_all(fixture.folder.path(), "change");
}

fn repository(name: &str) -> Fixture {
    let fixture = Fixture::plain(name, 2024, "", LIBRARY);
    fixture
        .write("src/größe.rs", annotate(SIZE))
        .write("a.txt", "a\n")
        .write("b.txt", "b\n")
        .write("old.rs", "// old\n");
    let fixture = fixture.set_up();
    git(&fixture, "init -q -b main");
    commit(&fixture);
    fixture
}

fn edit(fixture: &Fixture, file: &str, old: &str, new: &str) {
    let text = fixture.read(file);
    assert!(text.contains(old));
    fixture.write(file, text.replace(old, new));
}

/// The functions that have a mutant with a verdict.
fn judged(fixture: &Fixture) -> String {
    let mutants = fixture.report().mutants.into_iter().filter(|mutant| mutant.verdict() != "skipped");
    let names = mutants.map(|mutant| mutant.function.rsplit("::").next().unwrap().to_owned());
    Vec::from_iter(names.collect::<BTreeSet<_>>()).join(" ")
}

#[test]
fn since_compares_the_working_tree_with_the_merge_base() {
    let fixture = repository("since");
    git(&fixture, "branch topic");
    edit(&fixture, "src/lib.rs", "n / 4", "n >> 2");
    commit(&fixture);
    git(&fixture, "checkout -q topic");
    fixture.mutants("--since main").succeeds().says("the change touches no mutant");
    assert_eq!(judged(&fixture), "");

    edit(&fixture, "src/lib.rs", "m + 3", "3 + m");
    commit(&fixture);
    edit(&fixture, "src/größe.rs", "n * 8", "n * 9");
    edit(&fixture, "src/lib.rs", "pub mod size;", "pub mod size; pub mod fresh;");
    fixture.write("src/fresh.rs", annotate(&SIZE.replace("size", "fresh")));
    for setting in ["diff.noprefix true", "color.ui always", "diff.relative true", "diff.external false"] {
        git(&fixture, &format!("config {setting}"));
    }
    run(fixture.cargo_command("test --features mutation").env("MUTANDIS_SINCE", "main")).exits(101);
    assert_eq!(judged(&fixture), "fresh middle size");
    let report = fixture.report();
    assert_eq!(report.find("middle", "3 + m", "3 * m").verdict(), "killed");
    assert_eq!(report.find("middle", "inner(n) * 2", "inner(n) + 2").reason, "outside the change");

    fixture.mutants("--since absent").exits(2).says("no merge base of `absent`").says("fetch-depth: 0");
    assert!(!fixture.report_path().exists());
}

#[test]
fn since_works_on_a_package_with_no_set_up() {
    let fixture = Fixture::plain("since_all", 2024, "", &LIBRARY.replace("#[mutate]\n", ""));
    fixture.write("src/größe.rs", SIZE.replace("#[mutate]\n", ""));
    git(&fixture, "init -q -b main");
    commit(&fixture);
    edit(&fixture, "src/lib.rs", "n / 4", "n >> 2");
    fixture.mutandis("run --all --since main").succeeds();
    assert_eq!(judged(&fixture), "apart");
    fixture.write("change.diff", git(&fixture, "diff").stdout);
    fixture.mutandis("run --all --in-diff change.diff --affected").succeeds();
    assert_eq!(judged(&fixture), "apart");
}

#[test]
fn a_diff_may_hold_anything() {
    let fixture = repository("in_diff");
    let (from_repository, from_package) = ("diff --cached --binary -M", "diff --cached --relative=in_diff --no-prefix");
    fixture.write("picture.png", [0, 255, 1]);
    git(&fixture, "mv in_diff/old.rs in_diff/renamed.rs");
    git(&fixture, "rm -q in_diff/a.txt in_diff/b.txt");
    edit(&fixture, "src/größe.rs", "n * 8", "n * 9");
    git(&fixture, "add -A");
    let diff = git(&fixture, from_repository).stdout;
    assert!(diff.contains("\\303") && diff.contains("GIT binary patch") && diff.contains("rename from"));
    for diff in [&diff, &format!("\u{feff}{}", diff.replace('\n', " \r\n")), &git(&fixture, from_package).stdout] {
        fixture.write("change.diff", diff).mutants("--in-diff change.diff").exits(101);
        assert_eq!(judged(&fixture), "size");
    }

    edit(&fixture, "src/größe.rs", "n * 9", "n * 7");
    fixture.mutants("--in-diff change.diff").exits(2).says("is not as the diff says");
    fixture.write("old.diff", diff.replace('\n', "\r")).mutants("--in-diff old.diff").exits(2).says("carriage returns");
    fixture.mutants("--in-diff Cargo.toml").exits(2).says("not a unified diff");
    fixture.mutants("--in-diff absent.diff").exits(2).says("could not read the diff");
    fixture.mutants("--in-diff -").succeeds();
    assert_eq!(judged(&fixture), "");
}

#[test]
fn affected_adds_callers_callees_and_what_changed_tests_reach() {
    let fixture = repository("affected");
    let after = |old, new| {
        edit(&fixture, "src/lib.rs", old, new);
        fixture.mutants("--since HEAD --affected");
        commit(&fixture);
        judged(&fixture)
    };
    assert_eq!(after("m + 3", "3 + m"), "inner middle outer");
    assert_eq!(after("n + 1", "1 + n"), "inner middle");
    assert_eq!(after("(apart(40), 10)", "(apart(44), 11)"), "apart");
    assert_eq!(after("#[test]\nfn quarter() {\n    assert_eq!(apart(44), 11);\n}\n", ""), "apart");
    fixture.mutants("--affected").exits(2).says("needs `--since` or `--in-diff`");
}

#[test]
fn a_file_filter_must_match_a_file() {
    let fixture = repository("by_file");
    fixture.mutants("--file src/größe.rs").exits(101);
    assert_eq!(judged(&fixture), "size");
    fixture.mutants("--file src --exclude src/gr*.rs");
    assert_eq!(judged(&fixture), "apart inner middle outer");
    for arguments in ["--file lib.rs", "--exclude source", "source/lib.rs"] {
        fixture.mutants(arguments).exits(2).says("src/größe.rs");
    }
}
