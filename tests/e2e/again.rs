//! What one run leaves for the next.

use std::io::Read;
use std::net::TcpListener;
use std::process::Stdio;

use mutandis_tests::run;

use crate::fixture::{ADULT, Fixture};

#[test]
fn the_last_killer_goes_first_and_only_the_rest_is_rechecked() {
    let thorough =
        "#[test] fn thorough() { (0..=255).for_each(|age| assert!(age == 18 || is_adult(age) == (age > 18))); }";
    let fixture = Fixture::new("remembered", &format!("{}{thorough}", ADULT.replace("#[test]", "// #[test]")));
    let killer = |arguments| {
        fixture.mutants(arguments).exits(101);
        let report = fixture.report();
        report.killers(report.find("is_adult", "age > 18", "age < 18")).concat()
    };
    assert_eq!(killer(""), "thorough");
    fixture.write("src/lib.rs", fixture.read("src/lib.rs").replace("// #[test]", "#[test]"));
    assert_eq!(killer(""), "thorough");

    let undetected = fixture.report().count("survived");
    fixture.mutants("--only-undetected").exits(101).says(&format!("{undetected} mutants to judge"));
    assert_eq!(fixture.report().find("is_adult", "age > 18", "age < 18").reason, "detected by an earlier run");
    fixture.mutants("--only-undetected").says(&format!("{undetected} mutants to judge"));

    let history = fixture.report_path().with_file_name("killers.txt");
    let whole = std::fs::read(&history).unwrap();
    for damaged in [&whole[..whole.len() - 3], &[0xff; 99]] {
        std::fs::write(&history, damaged).unwrap();
        assert_eq!(killer("--only-undetected"), "young_and_old");
    }
}

/// Under the last mutant, the test calls the line and hangs, if there is one to call.
const HANGING: &str = r#"
    #[mutate(only(boolean))]
    pub fn flags() -> [bool; 3] { [true, true, true] }
    #[test] fn waits() {
        assert!(flags()[0]);
        if !flags()[2] && let Ok(line) = std::net::TcpStream::connect(std::env::var("LINE").unwrap()) {
            std::io::Write::write_all(&mut &line, b"!").unwrap();
            loop {}
        }
    }
"#;

#[test]
#[cfg(unix)]
fn an_interrupted_run_resumes_if_the_binaries_are_the_same() {
    let fixture = Fixture::new("taken_up", HANGING);
    let arguments = "--no-doc --test-threads 1";
    // Returns the command to go on with, now that nothing answers the line.
    let interrupt = || {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let command = || {
            let mut command = fixture.harness_command(arguments);
            command.env("LINE", listener.local_addr().unwrap().to_string());
            command
        };
        let mut child = command().stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        listener.accept().unwrap().0.read_exact(&mut [0]).unwrap();
        child.kill().unwrap();
        assert!(
            String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains("interrupted: 1 mutants")
        );
        command()
    };
    let verdicts = "1 killed, 0 runaway, 0 timeout, 2 survived";
    let mut again = interrupt();
    run(&mut again).says("resumed: 2 of these").says(verdicts);
    run(&mut again).never_says("resumed").says(verdicts);

    let mut again = interrupt();
    let journal = fixture.report_path().with_file_name("journal.txt");
    std::fs::write(&journal, std::fs::read_to_string(&journal).unwrap().replace("killed", "runaway") + "\0 x").unwrap();
    run(&mut again).says("resumed: 1 of these").says(verdicts);

    let mut again = interrupt();
    fixture.write("src/lib.rs", fixture.read("src/lib.rs").replace("flags()[0]", "flags()[0] && flags()[1]"));
    run(&mut again).never_says("resumed").says("2 killed, 0 runaway, 0 timeout, 1 survived");
}

#[test]
fn runs_at_once_leave_each_other_whole() {
    let doctest = "/// ```\n/// assert!(CRATE::is_adult(19));\n/// ```\n";
    let fixture = Fixture::new("simultaneous", &format!("{doctest}{ADULT}"));
    fixture.cargo("test --features mutation --no-run").succeeds();
    let _ = std::fs::remove_dir_all(fixture.report_path().parent().unwrap());
    let outputs = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| fixture.mutants(""))).map(|run| run.join().unwrap())
    });
    let last = fixture.report().mutants;
    fixture.mutants("--only-undetected").says("1 mutants to judge");
    fixture.mutants("").exits(101);
    assert_eq!(fixture.report().mutants, last);
    for output in outputs {
        output.exits(101).says("0 timeout, 1 survived, 0 uncovered");
    }
}
