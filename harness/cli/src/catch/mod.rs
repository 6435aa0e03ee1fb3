//! `cargo mutandis catch`: treats a change as a mutant, and asks about each behaviour that it altered.

mod assess;
mod change;
mod consult;
mod hunt;
mod inquiry;
mod survivors;
mod version;

use anyhow::Result;
use mutandis_harness::__private::text::printable;
use mutandis_harness::__private::{Entry, Exit};

use crate::copy::Copy;
use crate::harden::{Hardening, Subject};
use crate::init::{Changes, Origin};
use crate::package::{Choice, Package};
use crate::search::bench::{Slot, Workshop, linkable};
use crate::search::test::{self, Test};
use crate::search::{self, counted};
use assess::Assessment;
use change::Change;
use consult::{Consultation, Workflow};
use hunt::Findings;
use survivors::When;
use version::{Touched, Version};

#[derive(clap::Args)]
pub struct Options {
    /// Compare the working tree with where its history left this commit
    #[arg(long, value_name = "REF")]
    since: String,
    /// What the change is meant to do, beside the messages of its commits
    #[arg(short, long, value_name = "TEXT")]
    message: Option<String>,
    /// When to look for tests that kill the survivors of the changed functions
    #[arg(long, value_name = "WHEN", default_value = "auto", default_value_if("write", "true", "always"))]
    hardening: When,
    /// Features to turn on, in both versions
    #[arg(short = 'F', long)]
    features: Vec<String>,
    #[arg(long)]
    no_default_features: bool,
    #[command(flatten)]
    search: search::Options,
    /// How the model is asked for tests
    #[arg(long, default_value = "direct", help_heading = "Models")]
    workflow: Workflow,
}

impl Options {
    fn for_cargo(&self) -> Vec<String> {
        let features = self.features.iter().map(|features| format!("--features={features}"));
        features.chain(self.no_default_features.then(|| "--no-default-features".into())).collect()
    }
}

pub fn catch(options: &Options) -> Result<Exit> {
    search::command(|| {
        let (package, models) = (options.search.choice.find(None)?, &options.search.models);
        let (writer, raters, origin) =
            (models.writer()?, models.raters()?, Origin::choose(options.search.source.as_deref())?);
        linkable(&package)?;
        let change = Change::since(&options.since, &package, options.message.as_deref())?;
        let workshop = Workshop::open(&package, options.for_cargo())?;
        let Some(old) = earlier_copy(&package, &change)? else {
            println!("catch: no catches; since `{}` no library that it had has changed", options.since);
            return Ok(Exit::Passed);
        };
        eprintln!("mutandis: building `{}` before and after the change", package.name);
        let new = Copy::of(&package, Slot::Now.name(), &Changes::new())?;
        let after = Version::build(&workshop, new, [Slot::Now, Slot::NowAnnotated], &origin, &package)?;
        let before = Version::build(&workshop, old, [Slot::Before, Slot::BeforeAnnotated], &origin, &package)?;
        let (versions, touched) = ([&before, &after], [before.touched(&after), after.touched(&before)]);
        let mut findings = hunt::hunt(versions, &touched, &options.search)?;
        let mut candidates = std::mem::take(&mut findings.candidates);
        if let Some(model) = &writer {
            candidates.extend(
                Consultation { model, before: &before, touched: &touched[0], change: &change }
                    .candidates(options.workflow)?,
            );
        }
        test::name_apart(candidates.iter_mut().map(|candidate| &mut candidate.test));
        let mut assessment = Assessment::of(candidates, versions, &change)?;
        assessment.rate(&raters, &change);
        let catches = print(&assessment, &findings, &package);
        offer_hardening(options, &package, versions, &touched[1], assessment.neutral)?;
        let found = if catches == 0 { "no catches".into() } else { counted(catches, "catch") };
        println!(
            "catch: {found} in {}; {} changed",
            counted(findings.tried, "input"),
            counted(touched[1].edited.len(), "function")
        );
        Ok(if catches == 0 { Exit::Passed } else { Exit::Undetected })
    })
}

/// `None` if there is nothing to compare with.
fn earlier_copy(package: &Package, change: &Change) -> Result<Option<Copy>> {
    if change.reversal.is_empty() || change.reversal.get(&package.manifest()).is_some_and(Option::is_none) {
        return Ok(None);
    }
    // A copy keeps its own lock file, which here may be that of another change.
    let (mut reversal, lock) = (change.reversal.clone(), package.workspace_root.join("Cargo.lock"));
    if let Ok(content) = std::fs::read(&lock) {
        reversal.entry(lock).or_default().get_or_insert(content);
    }
    let mut copy = Copy::with(package, Slot::Before.name(), &reversal)?;
    copy.package = Package {
        target_directory: copy.package.target_directory.clone(),
        ..Choice::of(copy.package.manifest()).find(None)?
    };
    Ok(Some(copy).filter(|copy| copy.package.library.is_some()))
}

/// Returns how many catches stand.
fn print(assessment: &Assessment, findings: &Findings, package: &Package) -> usize {
    let say = |text: String| println!("{}", printable(&text));
    let (aside, standing): (Vec<_>, Vec<_>) = assessment.catches.iter().partition(|catch| catch.is_set_aside);
    let reasons =
        |catch: &assess::Catch| catch.reasons.iter().map(|reason| format!("\n    - {reason}")).collect::<String>();
    for catch in &standing {
        say(format!("{}{}\n", catch.question, reasons(catch)));
        test::render(&[&catch.test], package).lines().for_each(|line| println!("    {line}"));
        println!();
    }
    aside.iter().for_each(|catch| say(format!("set aside: {}{}", catch.question, reasons(catch))));
    assessment.dropped.iter().for_each(|(name, fault)| say(format!("dropped `{name}`: {fault}")));
    findings
        .unsteady
        .iter()
        .for_each(|name| say(format!("dropped `{name}`: it is flaky, since its result differs from run to run")));
    findings.undriven.iter().for_each(|(name, reason)| say(format!("cannot drive `{name}`: {reason}")));
    standing.len()
}

/// `spare` are tests that pass on both sides.
fn offer_hardening(
    options: &Options,
    package: &Package,
    [before, after]: [&Version; 2],
    touched: &Touched,
    spare: Vec<Test>,
) -> Result<()> {
    let when = if touched.affected.is_empty() { When::Never } else { options.hardening };
    let Some(report) =
        survivors::report(package, when, &options.since, &options.for_cargo(), options.search.source.as_deref())?
    else {
        return Ok(());
    };
    let subject =
        Subject { plain: &after.plain, annotated: &after.annotated, api: &after.api, earlier: Some(&before.plain) };
    let is_near = |entry: &&Entry| {
        entry.status.is_undetected() && subject.body_of(entry).is_some_and(|body| touched.affected.contains(&body))
    };
    let entries: Vec<_> = report.entries.iter().filter(is_near).collect();
    if entries.is_empty() {
        return Ok(());
    }
    let hardening = Hardening::find(&subject, &report, entries, &options.search, spare, None)?;
    if !hardening.tests.is_empty() {
        println!("hardening tests, which pass before and after the change and kill survivors:\n");
        println!("{}", test::render(&Vec::from_iter(&hardening.tests), package));
    }
    hardening.deliver(package, &after.plain, options.search.write)
}
