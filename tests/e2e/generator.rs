//! Generates well-typed functions whose every step leaves a trace.

use fastrand::Rng;

/// What the generated functions use. Calls, overloaded operators and drops all write to one log.
pub const SUPPORT: &str = r#"
pub mod support {
    use std::cell::RefCell;
    thread_local!(static LOG: RefCell<Vec<i32>> = RefCell::default());
    pub fn t<T>(step: i32, value: T) -> T { LOG.with_borrow_mut(|log| log.push(step)); value }
    pub struct D(pub i32);
    impl Drop for D { fn drop(&mut self) { t(-self.0.saturating_abs(), ()) } }
    impl D { pub fn get(&self) -> i32 { self.0 } pub fn text(&self) -> &str { " a b " } }
    impl PartialEq for D { fn eq(&self, other: &D) -> bool { t(901, self.0 == other.0) } }
    impl PartialOrd for D { fn partial_cmp(&self, other: &D) -> Option<std::cmp::Ordering> { t(902, self.0.partial_cmp(&other.0)) } }
    impl std::ops::Add for D { type Output = D; fn add(self, other: D) -> D { t(903, D(self.0 ^ other.0)) } }
    impl std::ops::Sub for D { type Output = D; fn sub(self, other: D) -> D { t(904, D(self.0 & other.0)) } }
    impl std::ops::AddAssign<i32> for D { fn add_assign(&mut self, n: i32) { self.0 ^= t(905, n) } }
    impl std::ops::SubAssign<i32> for D { fn sub_assign(&mut self, n: i32) { self.0 &= t(906, n) } }
    #[derive(Default)]
    pub struct State { pub n: i32, pub cells: [i32; 4] }
    impl State { pub fn bump(&mut self) -> i32 { self.n = t(907, self.n / 2 + 1); self.n } }
    /// The result or the panic, and the log, for each of a few inputs.
    pub fn trace(f: fn(i32, i32, &mut State) -> i32) -> Vec<(Result<i32, String>, i32, [i32; 4], Vec<i32>)> {
        let message = |panic: Box<dyn std::any::Any + Send>| panic.downcast_ref::<&str>().map_or_else(String::new, |text| text.to_string());
        let run = |(a, b)| {
            let mut state = State::default();
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| f(a, b, &mut state))).map_err(message);
            (result, state.n, state.cells, LOG.take())
        };
        [(0, 1), (3, 3), (7, -2), (-5, 9)].map(run).into()
    }
}
"#;

// In a template, `$I`, `$B` and `$D` stand for an expression of type `i32`, `bool` and `D`, `$S` for
// statements, `$N` for a small number, and `$#` for a number that is used once.
const INTEGER_LEAVES: &[&str] =
    &["a", "b", "x", "s.n", "$Ni32", "s.bump()", "t($#, a)", "D($#).0", "D($#).get()", "kept.0", "s.cells[1]"];
const INTEGERS: &[&str] = &[
    "($I + $I)",
    "($I - $I * $I)",
    "($I / ($I | 1))",
    "($I % 5 & $I)",
    "($I ^ $I | $I)",
    "($I >> 1)",
    "(-$I)",
    "(!$I)",
    "t($#, $I)",
    "(if $B { $I } else { $I })",
    "(match $I { 0 => $I, n if n > $I => $I, _ => $I })",
    "({ let _inner = D($#); $I })",
    "$D.get()",
    "s.cells[t($#, $I) as usize & 3]",
    "t($#, $I).min($I)",
    "x.wrapping_add($I)",
    "s.n.max($I)",
    "a.checked_sub($I).unwrap_or($I)",
    "i32::from($B)",
    "(0..b.min(3)).rev().filter(|&k| t($#, k) != a).map(|k| k + t($#, b)).sum::<i32>()",
    "vec![$I, a, $N].iter().copied().max().unwrap()",
    "(format!(\"{}{}\", $I % 7, a).len() as i32)",
    "(D($#).text().trim().len() as i32)",
    "t($#, Some($I)).unwrap_or(b)",
    "t($#, ($I, $B, $I)).2",
    "(State { n: $N, ..State::default() }).n",
];
const BOOLEAN_LEAVES: &[&str] =
    &["true", "(a < b)", "t($#, a == b)", "(s.n <= s.bump())", "(kept > D($#))", "D($#).text().starts_with(' ')"];
const BOOLEANS: &[&str] = &[
    "($I < $I)",
    "($I >= $I)",
    "($I == $I)",
    "($I != $I)",
    "(x > $I)",
    "($D <= $D)",
    "($D == $D)",
    "($B && $B)",
    "($B || $B && $B)",
    "($B && $B || $B)",
    "(!$B)",
    "($B & $B)",
    "t($#, $B)",
    "matches!($I, 1..=5)",
    "t($#, $I).checked_add(1).is_some()",
    "[a, b].iter().any(|&k| t($#, k) > 2)",
];
const DROPPERS: &[&str] = &["D($I)", "($D + $D)", "($D - D($#))"];
const STATEMENTS: &[&str] = &[
    "x = $I;",
    "x += $I % 9;",
    "s.n ^= $I;",
    "s.cells[t($#, $I) as usize & 3] += $I % 9;",
    "kept += $I;",
    "many[t($#, 1)] += t($#, b);",
    "t($#, $B);",
    "let a = $I % 9;",
    "let _held = $D;",
    "if $B { $S }",
    "if $B { $S } else { $S }",
    "if $B { return $I; }",
    "for k in a.max(0)..3 { if $B { continue; } $S if k > b { break; } }",
];

pub struct Generator {
    random: Rng,
    steps: i32,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), steps: 0 }
    }

    /// Everything of a function after its name.
    pub fn function(&mut self) -> String {
        self.fill("(a: i32, b: i32, s: &mut State) -> i32 {\n let (mut x, mut kept, mut many) = (1i32, D($#), [D($#), D($#)]);\n $S\n $S\n $S\n $I\n }", 4)
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (hole, rest) = part.split_at(1);
            text += &self.hole(hole, depth);
            text += rest;
        }
        text
    }

    fn hole(&mut self, hole: &str, depth: usize) -> String {
        let stops = depth == 0 || self.random.u8(..5) == 0;
        let choices = match hole {
            "N" => return self.random.u8(..4).to_string(),
            "#" => {
                self.steps += 1;
                return self.steps.to_string();
            }
            "I" => {
                if stops {
                    INTEGER_LEAVES
                } else {
                    INTEGERS
                }
            }
            "B" => {
                if stops {
                    BOOLEAN_LEAVES
                } else {
                    BOOLEANS
                }
            }
            "D" => {
                if stops {
                    &["D($#)"]
                } else {
                    DROPPERS
                }
            }
            _ => {
                if depth == 0 {
                    &["x ^= 1;"]
                } else {
                    STATEMENTS
                }
            }
        };
        let template = choices[self.random.usize(..choices.len())];
        self.fill(template, depth.saturating_sub(1))
    }
}
