//! No false kills: tests that are flaky, collide or break are found with no mutant on.

use std::io::Write;
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mutandis_tests::{Output, run};

use crate::fixture::{Fixture, on_both_back_ends};

on_both_back_ends!(a_flaky_test_decides_nothing, colliding_tests_run_alone, a_failing_control_gives_no_score);

/// One value is checked, and twenty mutants should survive.
const LIBRARY: &str = r#"
    #[mutate(only(integer))]
    pub fn values() -> [u8; 11] { [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] }
    #[cfg(test)]
    fn is_lucky() -> bool {
        std::io::read_to_string(std::net::TcpStream::connect(std::env::var("LUCK").unwrap()).unwrap()).unwrap() == "true"
    }
"#;
const TRUTH: &str = "2 killed, 0 runaway, 0 timeout, 20 survived";

/// Runs the mutants while `luck` says, for each time that a test asks, whether it may pass.
fn with_luck(fixture: &Fixture, backend: &str, luck: impl Fn(usize) -> bool + Sync) -> Output {
    let (listener, done) = (TcpListener::bind("127.0.0.1:0").unwrap(), AtomicBool::new(false));
    let address = listener.local_addr().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for (time, asker) in listener.incoming().take_while(|_| !done.load(Relaxed)).enumerate() {
                let _ = asker.unwrap().write_all(luck(time).to_string().as_bytes());
            }
        });
        let output = run(fixture.mutants_command(backend, "--test-threads 2").env("LUCK", address.to_string()));
        done.store(true, Relaxed);
        std::net::TcpStream::connect(address).unwrap();
        output
    })
}

fn a_flaky_test_decides_nothing(backend: &str) {
    let tests = "#[mutate(only(boolean))]\npub fn aside() -> bool { true }\n\
                 #[test] fn by_chance() { values(); assert!(aside() && is_lucky()); }\n\
                 #[test] fn steady() { assert_eq!(values()[10], 11); }";
    let fixture = Fixture::new(&format!("flaky_{backend}"), &format!("{LIBRARY}{tests}"));
    let at_first = |time| time % 3 == 2;
    let now_and_then = |time| time % 5 != 4;
    for luck in [at_first, now_and_then] {
        with_luck(&fixture, backend, luck).exits(101).says(TRUTH).says("`by_chance` in src/lib.rs is flaky");
        let report = fixture.report();
        assert!(report.find("aside", "true", "false").reason.contains("only flaky tests reach"));
    }
    let with_an_outage = |time| !(3..9).contains(&time);
    with_luck(&fixture, backend, with_an_outage).says("3 killed, 0 runaway, 0 timeout, 20 survived");
}

#[test]
fn a_flaky_test_is_named_even_if_no_mutant_runs_under_it() {
    let tests = "#[mutate(only(boundary))]\npub fn aside(n: u8) -> bool { n > 9 }\n\
                 #[test] fn by_chance() { assert!(!aside(1) && is_lucky()); }";
    let fixture = Fixture::new("flaky_bystander", &format!("{LIBRARY}{tests}"));
    with_luck(&fixture, "fork", |time| time % 2 == 0).says("`by_chance` in src/lib.rs is flaky");
}

fn colliding_tests_run_alone(backend: &str) {
    let tests = r#"
        // Its failure does not say that the port was taken.
        #[test] fn serves() {
            let port = std::net::TcpListener::bind(std::env::var("PORT").unwrap()).ok();
            std::thread::sleep(std::time::Duration::from_millis(20));
            assert!(values()[0] == 1 && port.is_some());
        }
        #[test] fn writes() {
            for folder in [std::env::temp_dir(), std::env::current_dir().unwrap()] {
                std::fs::File::create_new(folder.join("fixed name")).unwrap();
                values();
                std::fs::remove_file(folder.join("fixed name")).unwrap();
            }
        }
    "#;
    let fixture = Fixture::new(&format!("colliding_{backend}"), &format!("{LIBRARY}{tests}"));
    // Below the ports that the system hands out.
    let first = if backend == "fork" { 21000 } else { 22000 };
    let port = (first..).find_map(|port| TcpListener::bind(("127.0.0.1", port)).ok()?.local_addr().ok()).unwrap();
    let output = run(fixture.mutants_command(backend, "--test-threads 2").env("PORT", port.to_string()));
    output.exits(101).says(TRUTH).says("`serves` in src/lib.rs collides").never_says("flaky");
}

fn a_failing_control_gives_no_score(backend: &str) {
    let test = "#[test] fn wears_out() { values(); assert!(is_lucky(), \"the service has gone\"); }";
    let fixture = Fixture::new(&format!("worn_{backend}"), &format!("{LIBRARY}{test}"));
    let output = with_luck(&fixture, backend, |time| time < 4);
    output.exits(4).says("a control run failed: `wears_out`").says("the service has gone").never_says("score");
    assert!(!fixture.report_path().exists());
}
