//! The process that judges for all the trials of one nextest run, and ends with it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use once_cell::sync::OnceCell;

use super::{BAD_USAGE, FAILED, IGNORED, NO_VERDICTS, PASSED, RUN_VARIABLE, SERVE_ARGUMENT};
use crate::error::{Context, Error, Exit, Result};
use crate::known::Known;
use crate::memory::history::History;
use crate::process::interrupt;
use crate::report::compose::Composer;
use crate::report::{IN_ANOTHER_SHARD, publish, text};
use crate::scope::{self, Choice};
use crate::session::{Judgement, Session};
use crate::trials::Showing;
use crate::verdict::Verdict;

/// Where the end of nextest cannot be seen, this long without a trial stands for it.
const PATIENCE: Duration = Duration::from_secs(if cfg!(unix) { 24 * 3600 } else { 60 });

/// No trial knows that it is the last of a partition. So the reports are written whenever none is
/// running, for as long as that takes this, and a tenth of the run.
const TIME_FOR_REPORTS: Duration = Duration::from_secs(1);

pub struct Server {
    nextest: u32,
    port_file: PathBuf,
}

struct Bench {
    session: Session,
    known: Known,
    choices: Vec<Choice>,
    places: HashMap<String, usize>,
    judgements: Vec<OnceCell<Judgement>>,
    /// How many will be judged if nextest asks for all.
    chosen: usize,
    /// How many the reports hold, and the time spent on them.
    reported: Mutex<(Option<usize>, Duration)>,
    started: Instant,
    failure: OnceLock<String>,
}

fn refusal(error: &Error) -> String {
    format!("{}\n{error}", if error.exit() == Exit::Usage { BAD_USAGE } else { NO_VERDICTS })
}

impl Bench {
    fn new(session: Session) -> Result<Self> {
        if session.arguments.accept || session.arguments.replay.is_some() {
            return Err(Error::Usage("accepting and replaying need `cargo test`, not nextest".into()));
        }
        let (known, choices, mutants) =
            (Known::read(session.project)?, scope::choose(&session)?, &session.catalogue.mutants);
        let chosen =
            mutants.iter().zip(&choices).filter_map(|(mutant, choice)| (*choice == Choice::Judged).then_some(mutant));
        let chosen: Vec<_> = chosen.collect();
        session.prepare(&chosen)?;
        Ok(Self {
            places: mutants.iter().map(|mutant| mutant.name()).zip(0..).collect(),
            judgements: mutants.iter().map(|_| OnceCell::new()).collect(),

            chosen: chosen.len(),
            reported: Mutex::default(),
            started: Instant::now(),
            failure: OnceLock::new(),
            session,
            known,
            choices,
        })
    }

    fn answer(&self, name: &str) -> Result<String> {
        let place = *self.places.get(name).ok_or_else(|| Error::Rebuilt("the package".into()))?;
        let mutant = &self.session.catalogue.mutants[place];
        if let Some(reason) = self.choices[place].reason() {
            return Ok(format!("{IGNORED}\n{reason}"));
        }
        let judgement = self.judgements[place].get_or_try_init(|| match self.session.judge(&[mutant])?.remove(0) {
            Judgement { verdict: Verdict::Pending, .. } => Err(Error::Interrupted),
            judgement => Ok(judgement),
        })?;

        let entry = Composer::new(&self.session, &self.known).entry(mutant, judgement);
        Ok(
            match Showing::of(
                &entry,
                |finding| text::explanation(&self.session.catalogue.sources, &entry, finding),
                false,
            ) {
                Showing::Failed(explanation) => format!("{FAILED}\n{explanation}"),
                Showing::Ignored(reason) => format!("{IGNORED}\n{reason}"),
                Showing::Passed | Showing::LeftOut => format!("{PASSED}\n"),
            },
        )
    }

    fn report(&self, is_last_chance: bool) -> Result<()> {
        let (reported, spent) = &mut *self.reported.lock().expect("no thread panics with the lock");
        let (started, session) = (Instant::now(), &self.session);
        let judgements: Vec<_> = self.judgements.iter().map(OnceCell::get).collect();
        let judged = judgements.iter().flatten().count();
        let has_time =
            is_last_chance || judged == self.chosen || *spent < TIME_FOR_REPORTS + self.started.elapsed() / 10;
        if self.failure.get().is_some() {
            return publish::withdraw(&session.arguments.report_directory);
        }
        if !has_time || reported.replace(judged) == Some(judged) {
            return Ok(());
        }
        let composer = Composer::new(session, &self.known);
        let entries = session.catalogue.mutants.iter().zip(&self.choices).zip(judgements);
        let entries = entries.map(|((mutant, choice), judgement)| match judgement {
            Some(judgement) => composer.entry(mutant, judgement),
            None => {
                composer.entry(mutant, &Verdict::Skipped(choice.reason().unwrap_or(IN_ANOTHER_SHARD).into()).into())
            }
        });
        let report = composer.report(entries.collect(), self.started.elapsed());
        publish::write(&report, &session.arguments.formats, &session.arguments.report_directory)?;
        History::update(&session.project.output_directory(), &report)?;
        *spent += started.elapsed();
        Ok(())
    }
}

/// The name of the trial, if it is one of this run.
fn request(trial: &TcpStream) -> Option<String> {
    trial.set_read_timeout(Some(Duration::from_secs(10))).ok()?;
    let mut lines = BufReader::new(trial.take(1 << 16)).lines().map_while(std::result::Result::ok);
    lines.next().filter(|run| std::env::var(RUN_VARIABLE).is_ok_and(|ours| ours == *run)).and_then(|_| lines.next())
}

impl Server {
    pub fn asked_for(words: &[String]) -> Option<Self> {
        let [_, first, nextest, port_file] = words else { return None };
        (first == SERVE_ARGUMENT).then_some(Self { nextest: nextest.parse().ok()?, port_file: port_file.into() })
    }

    pub fn serve(self, open: impl FnOnce() -> Result<Session>) -> Result<Exit> {
        interrupt::listen();
        interrupt::follow(self.nextest);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("listen for trials")?;
        let address = listener.local_addr().context("listen for trials")?;
        println!("{}", address.port());
        let bench = open().and_then(Bench::new).map_err(|error| refusal(&error));
        let (running, last_heard) = (AtomicUsize::new(0), Mutex::new(Instant::now()));
        let heard = || last_heard.lock().expect("no thread panics with the lock");
        let is_over = || interrupt::is_requested() || running.load(SeqCst) == 0 && heard().elapsed() > PATIENCE;
        let attend = |mut trial: TcpStream| {
            let Some(name) = request(&trial) else { return };
            running.fetch_add(1, SeqCst);
            let answer = bench.as_ref().map_or_else(String::clone, |bench| {
                // What stops one trial would stop the next, and as slowly.
                let answer = bench.failure.get().cloned().map_or_else(|| bench.answer(&name), Ok);
                answer.unwrap_or_else(|error| match error {
                    Error::Interrupted => refusal(&error),
                    _ => bench.failure.get_or_init(|| refusal(&error)).clone(),
                })
            });
            *heard() = Instant::now();
            let is_last = running.fetch_sub(1, SeqCst) == 1;
            let unwritten = bench.as_ref().ok().filter(|_| is_last).and_then(|bench| bench.report(false).err());
            // A trial that has gone needs no answer.
            let _ = trial.write_all(unwritten.map_or(answer, |error| refusal(&error)).as_bytes());
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over() {
                    std::thread::sleep(Duration::from_millis(5));
                }
                // This wakes the loop below.
                TcpStream::connect(address)
            });
            for trial in listener.incoming().take_while(|_| !is_over()).flatten() {
                scope.spawn(|| attend(trial));
            }
        });
        let _ = std::fs::remove_file(&self.port_file);
        bench.iter().try_for_each(|bench| bench.report(true).map(|()| bench.session.finish())).map(|()| Exit::Passed)
    }
}
