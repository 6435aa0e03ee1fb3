//! How the expansion and the compile time grow with a function.

use mutandis_tests::run;

use crate::fetch;

/// Ten times the size may cost this many times as much.
const MOST_GROWTH: f64 = 20.0;

fn sum(terms: usize) -> String {
    format!("x{}", "\n + y".repeat(terms - 1))
}

fn disjunction(terms: usize) -> String {
    format!("u64::from({})", (0..terms).map(|term| format!("x == y ^ {term}")).collect::<Vec<_>>().join("\n || "))
}

fn nested_arithmetic(levels: usize) -> String {
    format!("{}x{}", "(".repeat(levels), " + 1) * y\n".repeat(levels))
}

fn nested_branches(levels: usize) -> String {
    format!("{}x{}", "if x < y + 1 {\n".repeat(levels), "\n} else { y }".repeat(levels))
}

fn long_function(lines: usize) -> String {
    let steps = (0..lines / 4).map(|step| format!("if x > y + {step} {{\n x = x / 3 + y;\n}}\nx ^= y << 1;\n"));
    format!("let mut x = x;\n{}x", steps.collect::<String>())
}

pub fn measure() -> bool {
    let shapes = [
        ("sum", 300, sum as fn(usize) -> String),
        ("disjunction", 300, disjunction),
        ("nested arithmetic", 30, nested_arithmetic),
        ("nested branches", 30, nested_branches),
        ("long function", 2000, long_function),
    ];
    let project = fetch::fresh("scaling", "scaling");
    project
        .write("Cargo.toml", "[package]\nname = \"scaling\"\nedition = \"2024\"\n[workspace]\n")
        .write("src/lib.rs", "");
    project.mutandis("init").succeeds();
    let cargo = |arguments: &str| {
        run(project.cargo_command(arguments).env("CARGO_INCREMENTAL", "0").env("RUSTC_BOOTSTRAP", "scaling"))
    };
    cargo("build --features mutation").succeeds();
    println!(
        "{:<18} {:>6} {:>10} {:>9} {:>11} {:>10}",
        "shape", "size", "plain s", "mutated s", "expanding s", "tokens"
    );
    let mut linear = true;
    for (name, size, body) in shapes {
        let costs = [size, 10 * size].map(|size| {
            let source = format!(
                "#[cfg_attr(feature = \"mutation\", mutandis::mutate)]\npub fn f(x: u64, y: u64) -> u64 {{\n{}\n}}\n",
                body(size)
            );
            let compile = |arguments: &str| {
                project.write("src/lib.rs", &source);
                cargo(arguments)
            };
            let plain = compile("build");
            if plain.code != Some(0) {
                println!("{name:<18} {size:>6} rustc does not take the original");
                return None;
            }
            let (mutated, expanded) = (
                compile("build --features mutation").succeeds(),
                compile("rustc --lib --features mutation -- -Zunpretty=expanded").says("__MUTANDIS"),
            );
            let (seconds, tokens) = (
                [&plain, &mutated, &expanded].map(|output| output.elapsed.as_secs_f64()),
                expanded.stdout.split_whitespace().count(),
            );
            println!("{name:<18} {size:>6} {:>10.2} {:>9.2} {:>11.2} {tokens:>10}", seconds[0], seconds[1], seconds[2]);
            Some((seconds[1], tokens as f64))
        });
        if let [Some(small), Some(large)] = costs {
            linear &= large.0 / small.0 <= MOST_GROWTH && large.1 / small.1 <= MOST_GROWTH;
        }
    }
    linear
}
