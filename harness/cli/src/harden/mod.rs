//! `cargo mutandis harden`: writes tests that kill undetected mutants.

mod hunt;
mod print;
mod proof;
mod write;

use anyhow::{Result, ensure};
use mutandis_harness::__private::{Entry, Exit, Report};

use crate::copy::Copy;
use crate::init::{Changes, Origin};
use crate::model::Model;
use crate::search::api::Api;
use crate::search::bench::{Annotated, Library, Slot, Workshop, linkable};
use crate::search::test::Test;
use crate::search::{self, counted};
use crate::stored;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    search: search::Options,
    /// Only the mutants whose file, function, operator or id holds one of these
    filters: Vec<String>,
}

/// What became of an undetected mutant.
#[derive(Clone, PartialEq)]
pub enum Fate {
    /// By this test.
    Killed(usize),
    /// No difference was seen in this many inputs, of which that many might have shown one.
    Unmoved { tried: usize, infecting: usize },
    /// Inputs enter its function, and none gets to it.
    Unreached { tried: usize },
    /// It makes a difference that no test could pin.
    Unpinned(String),
    /// No input enters its function.
    Undriven(String),
}

pub struct Hardening<'a> {
    pub report: &'a Report,
    pub mutants: Vec<(&'a Entry, Fate)>,
    pub tests: Vec<Test>,
}

/// The code as it is now.
pub struct Subject<'a> {
    pub plain: &'a Library<'a>,
    pub annotated: &'a Annotated<'a>,
    pub api: &'a Api,
    /// An earlier version, on which each test must pass too.
    pub earlier: Option<&'a Library<'a>>,
}

impl Subject<'_> {
    pub fn body_of(&self, entry: &Entry) -> Option<usize> {
        self.api.body_at(&self.plain.copy.package.workspace_root.join(&entry.file), entry.location.0.line)
    }
}

pub fn harden(options: &Options) -> Result<Exit> {
    search::command(|| {
        let (package, writer) = (options.search.choice.find(None)?, options.search.models.writer()?);
        linkable(&package)?;
        let report = stored::current(&package, None)?;
        let is_chosen = |entry: &&Entry| {
            options.filters.is_empty() || options.filters.iter().any(|filter| entry.name().contains(filter))
        };
        ensure!(
            report.entries.is_empty() || report.entries.iter().any(|entry| is_chosen(&entry)),
            "no mutant of the report matches the filters"
        );
        let entries: Vec<_> =
            report.entries.iter().filter(is_chosen).filter(|entry| entry.status.is_undetected()).collect();
        if entries.is_empty() {
            println!("harden: there is no undetected mutant");
            return Ok(Exit::Passed);
        }
        eprintln!("mutandis: building `{}` for {}", package.name, counted(entries.len(), "undetected mutant"));
        let features = report.config.plain_features();
        let workshop = Workshop::open(
            &package,
            vec!["--no-default-features".into(), format!("--features={}", features.join(","))],
        )?;
        let plain = Library::build(&workshop, Copy::of(&package, Slot::Now.name(), &Changes::new())?, Slot::Now)?;
        let origin = Origin::choose(options.search.source.as_deref())?;
        let annotated = Annotated::build(&plain, Slot::NowAnnotated, &origin, &package)?;
        let subject = Subject { plain: &plain, annotated: &annotated, api: &plain.api()?, earlier: None };
        let hardening = Hardening::find(&subject, &report, entries, &options.search, Vec::new(), writer.as_ref())?;
        hardening.print(&package);
        hardening.deliver(&package, &plain, options.search.write)?;
        Ok(Exit::Passed)
    })
}

impl<'a> Hardening<'a> {
    /// `spare` are further tests, which are kept if they kill what the search does not.
    pub fn find(
        subject: &Subject,
        report: &'a Report,
        entries: Vec<&'a Entry>,
        options: &search::Options,
        spare: Vec<Test>,
        writer: Option<&Model>,
    ) -> Result<Self> {
        let target = |&entry: &&Entry| {
            let mut mutants = subject.annotated.catalogue.mutants.iter();
            let mutant = mutants.find(|it| {
                (it.location, &it.replacement, &it.file) == (entry.location, &entry.replacement, &entry.file)
            });
            Target { mutant, body: subject.body_of(entry) }
        };
        let targets: Vec<_> = entries.iter().map(target).collect();
        let (fates, tests) = hunt::hunt(subject, &targets, options)?;
        let mut hardening = Self { report, mutants: entries.into_iter().zip(fates).collect(), tests };
        hardening.prove(subject, &targets)?;
        hardening.adopt(spare, subject, &targets)?;
        if let Some(model) = writer {
            hardening.consult(model, subject, &targets)?;
        }
        hardening.tidy();
        Ok(hardening)
    }
}

/// An undetected mutant, in the builds.
struct Target<'a> {
    mutant: Option<&'a mutandis_harness::__private::Mutant>,
    body: Option<usize>,
}
