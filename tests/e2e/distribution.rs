//! mutandis as users get it, and what it costs those who leave it off.

use std::path::Path;
use std::process::Command;

use mutandis_tests::{checkout, commit_all, run};

use crate::fixture::{ADULT, ATTRIBUTE, Fixture};

/// The sources as they are now, committed or not.
fn copy_checkout(to: &Path) {
    let entries = walkdir::WalkDir::new(checkout())
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "target" && entry.file_name() != ".git");
    for entry in entries.map(Result::unwrap) {
        let copy = to.join(entry.path().strip_prefix(checkout()).unwrap());
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(copy)
        } else {
            std::fs::copy(entry.path(), copy).map(drop)
        }
        .unwrap();
    }
}

#[test]
fn it_works_from_a_git_url() {
    let repository = tempfile::tempdir().unwrap();
    copy_checkout(repository.path());
    commit_all(repository.path(), "sources");
    let fixture = Fixture::plain("from_git", 2024, "", ADULT).isolated();
    fixture.mutandis(&format!("init --source file://{}", repository.path().display())).succeeds();
    fixture.cargo("test --features mutation").exits(101).says("(file://").says("age >= 18");
}

#[test]
fn it_works_from_the_packaged_crates() {
    let fixture = Fixture::plain("from_crates", 2024, "", ADULT).isolated();
    let (sources, unpacked) = (fixture.folder.path().join("sources"), fixture.folder.path().join("unpacked"));
    copy_checkout(&sources);
    std::fs::create_dir(&unpacked).unwrap();
    let mut package = fixture.cargo_command("package --workspace --exclude mutandis-tests --no-verify");
    run(package.current_dir(&sources).env("CARGO_TARGET_DIR", sources.join("target"))).succeeds();
    let mut patches = String::from("[patch.crates-io]\n");
    for name in ["mutandis", "mutandis-macros", "mutandis-rules", "mutandis-protocol", "mutandis-harness"] {
        let release = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        run(Command::new("tar")
            .arg("-xzf")
            .arg(sources.join(format!("target/package/{release}.crate")))
            .current_dir(&unpacked))
        .succeeds();
        patches += &format!("{name} = {{ path = \"../unpacked/{release}\" }}\n");
    }
    std::fs::remove_dir_all(sources).unwrap();
    fixture.write("Cargo.toml", fixture.read("Cargo.toml") + &patches).mutandis("init --source crates.io").succeeds();
    assert!(fixture.read("Cargo.toml").contains(r#"mutandis = { version = "0.1", optional = true }"#));
    fixture.cargo("test --features mutation").exits(101).says("unpacked").says("age >= 18");
}

#[test]
fn without_the_feature_nothing_of_ours_is_compiled_and_no_token_changes() {
    let fixture = Fixture::new("switched_off", ADULT);
    let compiled = || {
        let messages = fixture.cargo("test --no-run --message-format=json").succeeds().messages();
        let mut names: Vec<_> =
            messages.iter().filter_map(|message| message["target"]["name"].as_str().map(String::from)).collect();
        names.sort();
        names.dedup();
        names
    };
    let tokens = |source: &str| {
        let mut expand = fixture.write("src/lib.rs", source).cargo_command("rustc --lib -- -Zunpretty=expanded");
        // A folder of its own, since build scripts run again when this variable changes.
        let expanded =
            run(expand.env("RUSTC_BOOTSTRAP", "switched_off").env("CARGO_TARGET_DIR", fixture.root.join("target")))
                .succeeds()
                .says("age > 18");
        expanded.stdout.split_whitespace().collect::<String>()
    };
    let source = fixture.read("src/lib.rs");
    assert_eq!(compiled(), ["switched_off"]);
    let original = tokens(&source.replace(ATTRIBUTE, ""));
    assert_eq!(tokens(&source), original);

    // As a plain dependency, with the bare attribute.
    let manifest = fixture.read("Cargo.toml").replacen(", optional = true", "", 1).replace("\"dep:mutandis\", ", "");
    fixture.write("Cargo.toml", manifest);
    assert_eq!(tokens(&source.replace(ATTRIBUTE, "#[mutandis::mutate]")), original);
    assert_eq!(compiled(), ["mutandis", "mutandis_macros", "switched_off"]);
    fixture.mutants("").exits(101).says("age >= 18");
}
