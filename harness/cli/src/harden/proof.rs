//! Holds each test, a model's too, to the same proof: it passes on the original, repeatedly, and fails on the mutant.

use std::collections::BTreeMap;

use anyhow::Result;
use mutandis_harness::__private::text;

use super::{Fate, Hardening, Subject, Target};
use crate::model::Model;
use crate::search::ask::{Writer, fenced};
use crate::search::exam::{Exam, Grade};
use crate::search::test::{Test, name_apart};
use crate::search::{counted, parallel};

/// Each function with mutants left is one request.
const MOST_REQUESTS: usize = 20;
const MOST_MUTANTS_ASKED: usize = 12;

/// Above one test.
const MOST_REMARKS: usize = 4;

/// Why each test is of no use, and a program that runs them all with any mutant on.
fn examine<'a>(subject: &Subject<'a>, tests: &[&Test]) -> Result<(Vec<Option<String>>, Exam<'a>)> {
    let mut exams =
        parallel::map(&[subject.plain, &subject.annotated.library], |library| Exam::compile(library, tests))?;
    let (mutated, grades) = (exams.remove(1), exams[0].grades()?);
    let earlier = subject.earlier.map(|library| Exam::compile(library, tests)?.grades()).transpose()?;
    let faults = parallel::map(&Vec::from_iter(grades.into_iter().enumerate()), |(test, grade)| {
        Ok(match grade {
            Grade::DoesNotBuild(error) => Some(format!("does not build: {error}")),
            Grade::Fails(said) => Some(format!("fails on the original: {said}")),
            Grade::Flaky => Some("is flaky".into()),
            _ if earlier.as_ref().is_some_and(|grades| grades[*test] != Grade::Passes) => {
                Some("pins the change".into())
            }
            Grade::Passes => {
                mutated.fails_under(subject.annotated, *test, None)?.then(|| "fails once annotated".into())
            }
        })
    });
    Ok((faults?, mutated))
}

impl Hardening<'_> {
    pub(super) fn prove(&mut self, subject: &Subject, targets: &[Target]) -> Result<()> {
        let (faults, exam) = examine(subject, &Vec::from_iter(&self.tests))?;
        let claims: Vec<_> =
            self.mutants.iter().zip(targets).map(|((_, fate), target)| (fate.clone(), target.mutant)).collect();
        let fates = parallel::map(&claims, |(fate, mutant)| {
            let &Fate::Killed(test) = fate else { return Ok(fate.clone()) };
            Ok(match &faults[test] {
                Some(fault) => Fate::Unpinned(format!("its test {fault}")),
                None if exam.fails_under(subject.annotated, test, *mutant)? => fate.clone(),
                None => Fate::Unpinned("its test does not always fail on it".into()),
            })
        })?;
        self.mutants.iter_mut().zip(fates).for_each(|((_, fate), proven)| *fate = proven);
        Ok(())
    }

    /// Asks the model about the mutants that are left.
    pub(super) fn consult(&mut self, model: &Model, subject: &Subject, targets: &[Target]) -> Result<()> {
        let mut left: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (place, target) in
            targets.iter().enumerate().filter(|&(place, _)| !matches!(self.mutants[place].1, Fate::Killed(_)))
        {
            if let Some(body) =
                target.body.filter(|&body| target.mutant.is_some() && subject.api.bodies[body].outside.is_none())
            {
                left.entry(body).or_default().push(place);
            }
        }
        let writer = Writer { model, api: subject.api, library: &subject.plain.target.name };
        for (body, places) in left.into_iter().take(MOST_REQUESTS).take_while(|_| !model.keeps_failing()) {
            let (function, entries) = (&subject.api.bodies[body], places.iter().map(|&place| self.mutants[place].0));
            eprintln!(
                "mutandis: asking `{}` about {} in `{}`",
                model.name(),
                counted(places.len(), "mutant"),
                function.name
            );
            let source = &self.report.sources[&self.mutants[places[0]].0.file];
            let code: String = function.lines.clone().map(|line| format!("{}\n", source.line(line))).collect();
            let diffs: Vec<_> =
                entries.take(MOST_MUTANTS_ASKED).map(|entry| text::diff(&self.report.sources, entry)).collect();
            let task = format!(
                "This is its function `{}`:\n{}\n\nNo test notices any of these faults in it:\n{}\n\n\
                 Write tests that pass on the function as it is, and fail with one of the faults.",
                function.name,
                fenced("rust", &code),
                fenced("", &diffs.join("\n"))
            );
            let tests = writer.tests(&task, [body]);
            for (name, fault) in self.adopt(tests, subject, targets)? {
                eprintln!("note: dropped `{name}`: it {}", text::printable(&fault));
            }
        }
        Ok(())
    }

    /// Keeps the tests that kill a mutant which is left. Returns the names of the others, and their faults.
    pub(super) fn adopt(
        &mut self,
        tests: Vec<Test>,
        subject: &Subject,
        targets: &[Target],
    ) -> Result<Vec<(String, String)>> {
        let ((faults, exam), mut dropped) = (examine(subject, &Vec::from_iter(&tests))?, Vec::new());
        for (number, (test, fault)) in tests.into_iter().zip(faults).enumerate() {
            let is_open = |&place: &usize| {
                fault.is_none() && targets[place].mutant.is_some() && !matches!(self.mutants[place].1, Fate::Killed(_))
            };
            let open: Vec<_> = (0..targets.len()).filter(is_open).collect();
            let kills =
                parallel::map(&open, |&place| exam.fails_under(subject.annotated, number, targets[place].mutant))?;
            if kills.contains(&true) {
                open.into_iter()
                    .zip(kills)
                    .filter(|&(_, kills)| kills)
                    .for_each(|(place, _)| self.mutants[place].1 = Fate::Killed(self.tests.len()));
                self.tests.push(test);
            } else {
                dropped.push((test.name, fault.unwrap_or("kills no further mutant".into())));
            }
        }
        Ok(dropped)
    }

    /// Keeps the tests that kill something, in the order of their mutants, and says above each what it kills.
    pub(super) fn tidy(&mut self) {
        let (old, mut places) = (std::mem::take(&mut self.tests), BTreeMap::new());
        for (entry, fate) in &mut self.mutants {
            let Fate::Killed(test) = fate else { continue };
            *test = *places.entry(*test).or_insert_with(|| {
                self.tests.push(old[*test].clone());
                self.tests.len() - 1
            });
            self.tests[*test].remarks.push(format!(
                "Kills {}:{}: {}",
                entry.file,
                entry.location.0.line,
                text::change(&self.report.sources, entry)
            ));
        }
        for test in self.tests.iter_mut().filter(|test| test.remarks.len() > MOST_REMARKS) {
            let more = test.remarks.drain(MOST_REMARKS - 1..).count();
            test.remarks.push(format!("Kills {more} more."));
        }
        name_apart(&mut self.tests);
    }
}
