//! A verdict rests on the mutant alone, whatever the test does to its process.

use crate::fixture::{Fixture, on_both_back_ends};

on_both_back_ends!(only_tests_that_can_tell_are_run, each_run_has_a_fresh_process, a_thread_from_before_main_is_kept);

fn each_run_has_a_fresh_process(backend: &str) {
    let fixture = Fixture::new(&format!("fresh_{backend}"), include_str!("../fixtures/process_state.rs"));
    for shortcuts in ["", "--no-shortcuts"] {
        fixture.mutants(&format!("--backend {backend} {shortcuts}")).exits(101);
        let report = fixture.report();
        for (function, verdict) in [
            ("in_a_lazy_static", "killed"),
            ("on_a_pool", "killed"),
            ("without_variables", "killed"),
            ("exits_early", "killed"),
            ("aborts", "killed"),
            ("poisons", "survived"),
            ("after_poison", "survived"),
        ] {
            assert_eq!(report.find(function, "true", "false").verdict(), verdict, "{function}");
        }
    }
}

fn a_thread_from_before_main_is_kept(backend: &str) {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn f() -> (bool, bool) { (true, false) }
        #[cfg(all(test, target_os = "linux"))]
        mod early {
            use std::sync::{OnceLock, mpsc::{Sender, channel}};
            pub static POOL: OnceLock<Sender<Sender<()>>> = OnceLock::new();
            extern "C" fn start() {
                let (sender, jobs) = channel::<Sender<()>>();
                std::thread::spawn(move || jobs.iter().for_each(|job| job.send(()).unwrap()));
                POOL.set(sender).unwrap();
            }
            #[used] #[unsafe(link_section = ".init_array.00100")]
            static START: extern "C" fn() = start;
            #[test] fn answers() { let (job, done) = channel(); POOL.get().unwrap().send(job).unwrap(); done.recv().unwrap(); super::f(); }
        }
        #[test] fn checks() { assert!(f().0); }
    "#;
    let fixture = Fixture::new(&format!("early_thread_{backend}"), library);
    fixture.mutants(&format!("--backend {backend}")).says("1 killed, 0 runaway, 0 timeout, 1 survived");
}

fn only_tests_that_can_tell_are_run(backend: &str) {
    let library = r#"
        #[mutate(only(boundary, equality))]
        pub fn f(n: u8) -> (bool, bool) { (n > 18, n == 7) }
        #[cfg(test)]
        fn note(test: &str) {
            // `/proc` shows the arguments that the process was started with, which a fork inherits.
            let forked = std::fs::read("/proc/self/cmdline").is_ok_and(|line| String::from_utf8_lossy(&line).contains("--mutandis-serve"));
            let mut log = std::net::TcpStream::connect(std::env::var("LOG").unwrap()).unwrap();
            std::io::Write::write_all(&mut log, format!("{test} {forked}").as_bytes()).unwrap();
        }
        #[test] fn reaches() { note(if f(3).1 { "mutated" } else { "reaches" }); }
        #[test] fn stays_away() { note("stays_away"); }
    "#;
    let fixture = Fixture::new(&format!("selective_{backend}"), library);
    let log = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = fixture.mutants_command(backend, "");
    mutandis_tests::run(command.env("LOG", log.local_addr().unwrap().to_string())).exits(101).says("2 survived");
    log.set_nonblocking(true).unwrap();
    let mut runs: Vec<_> =
        log.incoming().map_while(Result::ok).map(|stream| std::io::read_to_string(stream).unwrap()).collect();
    runs.sort();
    // Control runs repeat the unmutated test that reaches the code.
    runs.dedup_by(|one, other| one == other && one.starts_with("reaches"));
    let forked = backend == "fork" && cfg!(all(target_os = "linux", target_env = "gnu"));
    assert_eq!(runs, ["mutated", "reaches", "stays_away"].map(|test| format!("{test} {forked}")));
    assert!(fixture.report().find("f", "n > 18", "n >= 18").reason.contains("never 18"));
}

/// A fork server runs from a copy of its code, and with many tests gives each run a larger heap.
#[cfg(target_os = "linux")]
#[test]
fn the_memory_of_a_fork_server_changes_no_verdict() {
    let library = r#"
        #[mutate(only(boolean))]
        pub fn f() -> [bool; 3] { [true, true, true] }
        #[test] fn finds_its_own_file() {
            let (maps, own) = (std::fs::read_to_string("/proc/self/maps").unwrap(), std::env::current_exe().unwrap());
            assert!(maps.lines().any(|line| line.contains("r-xp") && line.ends_with(own.to_str().unwrap())) && f()[0]);
        }
        #[test] fn allocates_on_threads() {
            let filling = [1, 3 << 20, 40 << 20].map(|length| std::thread::spawn(move || vec![f()[1]; length]));
            assert!(filling.into_iter().all(|thread| thread.join().unwrap().pop().unwrap()));
        }
    "#;
    let others: String = (0..600).map(|n| format!("#[test] fn t{n}() {{ f(); }}\n")).collect();
    let fixture = Fixture::new("packed_server", &format!("{library}{others}"));
    fixture.mutants("--no-doc").says("2 killed, 0 runaway, 0 timeout, 1 survived").never_says("flaky");
}

#[test]
fn a_value_that_comes_late_in_a_long_test_still_infects() {
    let library = "#[mutate(only(boundary))]\n\
        pub fn f(n: u32) -> [bool; 3] { [n > 100_000, n > 999_999, n < u32::MAX] }\n\
        #[mutate(only(boundary))]\npub fn g(n: &i8) -> bool { n < &i8::MAX }\n\
        #[test] fn counts() { assert!((0..1_000_000).all(|n| f(n) == [n > 100_000, false, true])); }\n\
        #[test] fn cycles() { assert!((0..200_000).all(|n| g(&(n as i8 / 2)))); }";
    let fixture = Fixture::new("long_probe", library);
    fixture.mutants("").exits(101).says("2 killed, 0 runaway, 0 timeout, 2 survived");
    let report = fixture.report();
    assert!(report.find("g", "n < &i8::MAX", "n <= &i8::MAX").reason.contains("never 127"));
    assert!(report.find("f", "n < u32::MAX", "n <= u32::MAX").reason.contains("no assertion noticed"));
}

#[test]
fn a_condition_that_panics_is_not_taken_for_unreached() {
    let library = "#[mutate(only(condition))]\npub fn f(all: &[u8]) -> u8 { if all[3] > 1 { 1 } else { 0 } }\n#[test] #[should_panic] fn short() { f(&[]); }";
    Fixture::new("panicking_condition", library).mutants("").succeeds().says("2 killed");
}

#[test]
fn tests_that_cannot_share_a_process_kill_nothing() {
    let tests = (0..20).map(|n| format!("#[test] fn t{n}() {{ ONCE.set(()).unwrap(); f(1); }}\n")).collect::<String>();
    let library = format!(
        "#[mutate]\npub fn f(n: u8) -> u8 {{ n + 1 }}\n#[cfg(test)] static ONCE: std::sync::OnceLock<()> = std::sync::OnceLock::new();\n{tests}"
    );
    Fixture::new("unsharing", &library).mutants("").exits(101).says(": 0 killed");
}

#[test]
fn slow_tests_are_optimised_and_judge_alike() {
    let table = (1..=300).map(|n| n.to_string()).collect::<Vec<_>>().join(", ");
    let library = format!(
        "#[mutate(only(integer))]\npub fn table() -> [u32; 300] {{ [{table}] }}\n\
         #[mutate(only(integer))]\npub fn unchecked(n: u8) -> u8 {{ debug_assert!(n > 0); n + 254 }}\n\
         #[mutate(only(jump))]\npub fn work() {{ let mut n = 0u64; while std::hint::black_box(n) < 60_000_000 {{ n += 1; }} }}\n\
         #[test] fn slow() {{ assert!(cfg!(debug_assertions) && table().into_iter().eq(1..=300)); unchecked(1); work(); }}"
    );
    let fixture = Fixture::new("optimised", &library);
    // Only the check for overflow kills `n + 255`.
    let truth = "599 killed, 0 runaway, 0 timeout, 1 survived";
    fixture.mutants("--no-doc").says("optimising src/lib.rs").says(truth);
    let built = fixture.cargo("test --features mutation --lib --no-run").never_says("Compiling");
    let with_shortcuts = fixture.report().mutants;
    fixture.mutants("--no-doc --no-shortcuts").never_says("optimising").says(truth);
    assert_eq!(fixture.report().mutants, with_shortcuts, "{}", built.all());
}

#[test]
fn a_test_with_destructors_leaves_the_verdict_to_the_others() {
    let function = |name| {
        format!(
            "#[mutate(only(some))]\npub fn {name}<T>(all: &mut Vec<T>) -> (Option<T>, usize) {{\n\
             let last = all.remove(0);\n(Some(last), all.len())\n}}\n"
        )
    };
    let tests = "#[test] fn a_texts() { both(&mut vec![String::new()]); only_texts(&mut vec![String::new()]); }\n\
                 #[test] fn b_numbers() { assert_eq!(both(&mut vec![1]).0, Some(1)); }";
    let fixture = Fixture::new("destructors", &(function("both") + &function("only_texts") + tests));
    fixture.mutants("--no-shortcuts").succeeds().says("1 killed").says("1 skipped").says("at which a value is dropped");
}
