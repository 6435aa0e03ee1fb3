//! Runs one mutant for a person to watch.

use crate::arguments::Replay;
use crate::baseline::Effect;
use crate::control::Standing;
use crate::error::{Context, Error, Exit, Result};
use crate::hearing::{Hearing, Terms};
use crate::known::Known;
use crate::mutants::Mutant;
use crate::order::Order;
use crate::report::compose::Composer;
use crate::report::{advice, text};
use crate::session::Session;
use crate::verdict::{TestRef, Verdict};

/// The tests that reach the mutant and pass the filters: its last killer first, then those that it changes most.
fn tests(mutant: &Mutant, session: &Session) -> Result<Vec<TestRef>> {
    let (mut tests, killer) = (Vec::new(), session.history.killer(mutant));
    for baseline in session.all_baselines()? {
        tests.extend(baseline.reaching(mutant).into_iter().map(|reach| (&baseline.tests[reach.test], reach.effect)));
    }
    let reaching = tests.len();
    tests.retain(|(probed, _)| session.arguments.matches_filters(&probed.test.name));
    if tests.is_empty() && reaching > 0 {
        return Err(Error::Usage(format!("the filters match none of the {reaching} tests that reach this mutant")));
    }
    tests.order_by_key(|&(probed, effect): &(TestRef, Effect)| {
        std::cmp::Reverse((killer.is_some_and(|killer| killer.is(&probed.test)), effect))
    });
    Ok(tests.into_iter().map(|(probed, _)| probed).collect())
}

pub fn replay(Replay { id, debugger }: &Replay, session: &Session) -> Result<Exit> {
    let mutant = session.catalogue.mutants.iter().find(|mutant| mutant.id == *id).ok_or_else(|| {
        Error::Usage(format!(
            "there is no mutant `{id}` in this build\nnext: take an id from the end of a line of `--list`"
        ))
    })?;
    let (tests, court, known) = (tests(mutant, session)?, session.court(), Known::read(session.project)?);
    let entry = Composer::new(session, &known).entry(mutant, &Verdict::Pending.into());
    println!("{}\n{}", mutant.name(), text::diff(&session.catalogue.sources, &entry));
    let (tests, withheld): (Vec<_>, Vec<_>) = tests.into_iter().partition(|probed| court.may_run(probed));
    withheld.into_iter().for_each(|probed| println!("{}", advice::for_unconfined(probed)));
    if let (Some(debugger), Some(probed)) = (debugger, tests.first()) {
        println!(
            "starting `{}` under the mutant; a breakpoint at {}:{} stops at it",
            probed.test.name, mutant.file, mutant.location.0.line
        );
        return court.pool.with_worker(|worker| {
            crate::budget::lift(&worker.board);
            mutant.activate(&worker.board);
            let status =
                worker.debug(&probed.test, probed.leash, debugger).context(format_args!("start `{debugger}`"))?;
            Ok(if status.success() { Exit::Passed } else { Exit::NoVerdicts })
        });
    }
    let mut failed = 0;
    for probed in &tests {
        let (hearing, run) =
            court.pool.with_worker(|worker| court.run(Some(mutant), &[probed], Terms::control(probed), worker))?;
        let outcome = match &hearing {
            Hearing::Passed => "passed".into(),
            Hearing::Failed => "FAILED".into(),
            Hearing::Unfit | Hearing::Unfaithful => "ended, since the change does not fit the types here".into(),
            Hearing::Runaway { cause, .. } | Hearing::TimedOut(cause) => format!("was stopped: {cause}"),
        };
        let detects = !matches!(hearing, Hearing::Passed | Hearing::Unfit | Hearing::Unfaithful);
        failed += usize::from(detects && probed.trust.standing() != Standing::Flaky);
        println!("---- `{}` in {} {outcome} ----\n{}\n", probed.test.name, probed.test.source, run.output.trim());
    }
    println!("mutandis: {failed} of the {} tests that ran under this mutant detect it", tests.len());
    Ok(if failed > 0 { Exit::Passed } else { Exit::Undetected })
}
