//! How a run was set up, and what it took.

use crate::json::{self, Member};

/// What shards must agree on, and what an audit repeats.
#[derive(Clone)]
pub struct Config {
    pub package: String,
    pub features: Vec<String>,
    pub cargo_arguments: Vec<String>,
    pub doctests: bool,
    pub test_packages: Vec<String>,
    pub matrix: bool,
    /// A digest of their names.
    pub tests: String,
}

impl Config {
    pub(super) fn members(&self) -> [Member<'_>; 7] {
        [
            ("package", &self.package),
            ("features", &self.features),
            ("cargoArguments", &self.cargo_arguments),
            ("doctests", &self.doctests),
            ("testPackages", &self.test_packages),
            ("matrix", &self.matrix),
            ("tests", &self.tests),
        ]
    }

    /// Each field by its name in a report, as JSON.
    pub fn spelled(&self) -> [(&str, String); 7] {
        self.members().map(|(name, value)| (name, json::write(value)))
    }

    /// Without our own.
    pub fn plain_features(&self) -> Vec<&str> {
        self.features.iter().map(String::as_str).filter(|&feature| feature != "mutation").collect()
    }
}

/// Milliseconds, and the number of workers.
#[derive(Clone, Copy, Default)]
pub struct Performance {
    pub setup: u64,
    pub initial_run: u64,
    pub mutation: u64,
    pub in_tests: u64,
    pub workers: u64,
}

impl Performance {
    /// By their names in a report.
    pub fn fields(&mut self) -> [(&'static str, &mut u64); 5] {
        let Self { setup, initial_run, mutation, in_tests, workers } = self;
        [
            ("setup", setup),
            ("initialRun", initial_run),
            ("mutation", mutation),
            ("inTests", in_tests),
            ("workers", workers),
        ]
    }
}
