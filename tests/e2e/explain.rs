//! Each undetected mutant says what to do, and can be watched.

use mutandis_tests::{Mutant, run};

use crate::fixture::{ADULT, Fixture, on_both_back_ends};

on_both_back_ends!(a_mutant_is_replayed_with_the_output_of_its_tests);

const SHOP: &str = "\
#[mutate(not(body))]
pub fn buffer() -> Vec<u8> {
    let size = 4096;
    Vec::with_capacity(size)
}

#[mutate]
pub fn refund(paid: u32) -> u32 {
    paid / 2
}

#[mutate]
pub fn is_adult(age: u8) -> bool {
    age >= 18
}

#[mutate]
pub fn order(price: u32, count: u32) -> (u32, u32) {
    (price * count, count)
}

#[test]
fn young_and_old() {
    assert!(!is_adult(5) && is_adult(30));
}

#[test]
fn old() {
    assert!(is_adult(30));
}

#[test]
fn orders_keep_their_count() {
    assert_eq!(order(12, 3).1, 3);
}

#[test]
fn buffers_are_empty() {
    assert!(buffer().is_empty());
}

#[test]
fn idle() {}
";

#[track_caller]
fn explains(mutant: &Mutant, text: &str) {
    assert!(mutant.reason.contains(text), "expected {text:?} in {mutant:#?}");
}

#[test]
fn survivors_are_told_apart_and_sorted() {
    let fixture = Fixture::new("explained", SHOP);
    let output = fixture.mutants("").exits(101);
    let report = fixture.report();
    let boundary = report.find("is_adult", "age >= 18", "age > 18");
    explains(boundary, "`age` was 5 and 30, never 18");
    explains(boundary, "add a test where `age` is 18");
    explains(report.find("is_adult", "18", "17"), "never 17");
    let unnoticed = report.find("order", "price * count", "price + count");
    explains(unnoticed, "with `price` = 12 and `count` = 3, `price * count` went from 36 to 15");
    explains(unnoticed, "strengthen `orders_keep_their_count`");
    explains(report.find("refund", "paid / 2", "paid * 2"), "no test reaches this code");

    let kinds = ["missing input: ", "unnoticed change: ", "never reached: ", "tuning constant: "];
    let places = kinds.map(|kind| output.stdout.find(kind).unwrap_or_else(|| panic!("{kind}\n{}", output.stdout)));
    assert!(places.is_sorted(), "{}", output.stdout);

    let brief = fixture.mutants("--brief").exits(101).never_says("test result").stdout;
    for mutant in &report.mutants {
        let lines = brief.lines().filter(|line| line.starts_with("src/lib.rs:") && line.contains(&mutant.id));
        assert_eq!(lines.count(), usize::from(!mutant.is_detected()), "{mutant:#?}\n{brief}");
    }
    let last = brief.lines().rfind(|line| line.starts_with("src/lib.rs:")).unwrap();
    assert!(last.contains("`4096` becomes") && last.contains("tuning constant"), "{brief}");
}

#[test]
fn a_test_in_which_nothing_changes_is_not_run() {
    let library = r#"
        #[mutate(only(boundary))]
        pub fn is_adult(age: u8) -> bool { age >= 18 }
        #[test] fn old() {
            assert!(is_adult(30));
            std::net::TcpStream::connect(std::env::var("LINE").unwrap()).unwrap();
        }
    "#;
    let fixture =
        Fixture::new("uninfected", &library.replace(">= 18", &format!(">= 18 {}", "&& age >= 9 ".repeat(40))));
    let runs = |arguments| {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        run(fixture.harness_command(arguments).env("LINE", listener.local_addr().unwrap().to_string()))
            .says("41 survived");
        listener.set_nonblocking(true).unwrap();
        listener.incoming().map_while(Result::ok).count()
    };
    assert!(runs("--no-doc") < 20);
    assert!(runs("--no-doc --no-shortcuts") > 41);
}

#[test]
fn the_matrix_names_every_killer_and_the_idle_tests() {
    let fixture = Fixture::new("matrix", SHOP);
    fixture.mutants("--matrix").says("tests that detect none of these mutants").says("    `idle` in src/lib.rs");
    let report = fixture.report();
    let killers = |replacement| report.killers(report.find("is_adult", "age >= 18", replacement));
    assert_eq!(killers("age < 18"), ["old", "young_and_old"]);
    assert_eq!(report.killers(report.find("is_adult", "{\n    age >= 18\n}", "{ true }")), ["young_and_old"]);
    let table = std::fs::read_to_string(fixture.report_path().with_file_name("matrix.csv")).unwrap();
    let id = &report.find("is_adult", "age >= 18", "age < 18").id;
    assert_eq!(table.lines().filter(|line| line.contains(id)).count(), 2, "{table}");
}

fn a_mutant_is_replayed_with_the_output_of_its_tests(backend: &str) {
    let library = ADULT.replace("    assert!", "    println!(\"at 18: {}\", is_adult(18));\n    assert!");
    let fixture = Fixture::new(&format!("replayed_{backend}"), &library);
    let mutants = |arguments: &str| run(&mut fixture.mutants_command(backend, arguments));
    mutants("").exits(101);
    let report = fixture.report();
    let id = |replacement| &report.find("is_adult", "age > 18", replacement).id;
    mutants(&format!("--replay {}", id("age >= 18"))).exits(101).says("at 18: true").says("0 of the 1 tests");
    mutants(&format!("--replay {}", id("age < 18"))).succeeds().says("assertion failed").says("1 of the 1 tests");
    mutants("--replay 000000000000").exits(2).says("there is no mutant `000000000000`");
    mutants(&format!("--replay {} absent", id("age >= 18"))).exits(2).says("the filters match none");
    assert_eq!(fixture.report().mutants, report.mutants);
}

#[test]
#[ignore = "needs gdb"]
fn a_debugger_stops_at_the_mutant() {
    let library = ADULT.replace("    assert!", "    println!(\"at 18: {}\", is_adult(18));\n    assert!");
    let fixture = Fixture::new("debugged", &library);
    fixture.mutants("").exits(101);
    let id = fixture.report().find("is_adult", "age > 18", "age >= 18").id.clone();
    fixture.write("script", "break src/lib.rs:3\nrun\nprint age\ndelete\ncontinue\n");
    let mut command = fixture.harness_command(&format!("--replay {id} --debugger"));
    run(command.arg("gdb -batch -x script")).succeeds().says("$1 = 18").says("at 18: true");
}

#[test]
fn a_log_gets_no_colours_unless_they_are_asked_for() {
    let fixture = Fixture::new("plain_log", &ADULT.replace("age > 18", "age > 18 // \u{1b}[31m"));
    fixture.mutants("").says("age >= 18").never_says("\u{1b}").never_says("\r");
    run(fixture.harness_command("").env("CLICOLOR_FORCE", "1")).says("\u{1b}[");
    run(fixture.harness_command("").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).never_says("\u{1b}");
}
