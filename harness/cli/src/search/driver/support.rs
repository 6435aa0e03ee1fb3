//! The part of the driver that is the same for every crate. It is compiled optimised, beside the crate under test.

use std::cell::Cell;
use std::fmt::{Debug, Write as _};
use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::protocol::{BOARD_VARIABLE, Board, CALL_COUNTER, Kind};
use super::wire::{FEATURES, LATE, Level, Reader, Writer, digest, tag};

/// In bytes. A longer value is no good in a test.
const LONGEST_VALUE: usize = 500;
const MOST_COMPARISONS: usize = 32;

/// How many inputs this process has finished.
static DONE: AtomicUsize = AtomicUsize::new(0);

/// A term, which the generated code takes apart. What it lends lives as long as the process, which serves one batch.
pub struct Input(Cell<Reader<'static>>);

impl Input {
    fn next<T>(&self, get: impl FnOnce(&mut Reader<'static>) -> Option<T>) -> T {
        let mut reader = self.0.get();
        let value = get(&mut reader).expect("the term has the shape of its type");
        self.0.set(reader);
        value
    }

    pub fn number(&self) -> usize {
        self.next(Reader::number)
    }

    pub fn integer(&self) -> i128 {
        self.next(Reader::wide)
    }

    pub fn float(&self) -> f64 {
        f64::from_bits(self.integer() as u64)
    }

    pub fn char(&self) -> char {
        self.next(|reader| char::from_u32(reader.number()? as u32))
    }

    pub fn text(&self) -> &'static str {
        self.next(|reader| std::str::from_utf8(reader.bytes()?).ok())
    }
}

/// A mutant's site, or with no bit any site of its function.
struct Watch {
    goal: usize,
    site: usize,
    bit: u8,
}

pub struct Seen {
    answer: File,
    record: Writer,
    board: Option<Board>,
    /// By function.
    watches: Vec<Vec<Watch>>,
    known: Vec<bool>,
    /// The view that is being taken. `None` while the arguments are built.
    view: Option<usize>,
    hits: Vec<(usize, Level)>,
    turns: u64,
}

/// Tells small numbers apart, and large ones by their size.
fn magnitude(number: u128) -> u32 {
    match (number, u128::BITS - number.leading_zeros()) {
        (..4, _) => number as u32,
        (_, bits @ ..12) => bits + 1,
        (_, bits) => 10 + bits / 4,
    }
}

impl Seen {
    fn flush(&mut self) {
        self.answer.write_all(&self.record.0).expect("the answer can be written");
        self.record.0.clear();
    }

    /// Comes between building the arguments and the call.
    pub fn call(&mut self) {
        self.note_hits();
        self.board.iter().for_each(Board::rewind);
        self.view = Some(0);
        self.record.number(tag::CALL);
        self.flush();
    }

    pub fn expect(&mut self, view: usize) {
        self.view = Some(view);
    }

    pub fn show(&mut self, view: usize, value: &dyn Debug) {
        self.expect(view);
        let mut text = String::new();
        write!(text, "{value:?}").expect("a Display implementation returned an error");
        match text.len() {
            ..=LONGEST_VALUE => self.put(tag::VALUE, view, &text),
            _ => self.put(tag::LONG, view, &digest(text).to_string()),
        }
    }

    fn put(&mut self, tag: usize, view: usize, text: &str) {
        self.record.number(tag);
        self.record.number(view);
        self.record.bytes(text.as_bytes());
    }

    fn note_hits(&mut self) {
        let Some(board) = &self.board else { return };
        for function in board.entered() {
            let region = board.region(function);
            self.turns += (0..region.counters).map(|counter| region.count(counter)).sum::<u64>();
            let watches = self.watches.get(function).map(Vec::as_slice).unwrap_or_default();
            let reached: Vec<_> = region.reached().take(if watches.is_empty() { 0 } else { usize::MAX }).collect();
            for &Watch { goal, site, bit } in
                watches.iter().filter(|_| !reached.is_empty() || region.count(CALL_COUNTER) > 0)
            {
                let level = match reached.binary_search_by_key(&site, |&(site, ..)| site).map(|place| reached[place].1)
                {
                    Ok(sight) if sight.differed & bit != 0 => Level::Differed,
                    Ok(sight) if sight.infected & bit != 0 => Level::Infected,
                    Ok(_) if bit != 0 => Level::Reached,
                    _ => Level::Entered,
                };
                self.hits.push((goal, level));
            }
        }
    }

    /// What the call did that no earlier one in this batch has, and the values that it compared.
    fn news(&mut self, root: usize) -> (Vec<usize>, Vec<[i128; 2]>) {
        let (mut features, mut comparisons) = (Vec::new(), Vec::new());
        let Some(board) = &self.board else { return (features, comparisons) };
        let mut note = |kind: u8, function: usize, place: usize, detail: u32| {
            let mix = |hash: u64, part: u64| (hash.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let hash =
                [kind.into(), function as u64, place as u64, detail.into()].into_iter().fold(root as u64 + 1, mix);
            let feature = (hash >> 32) as usize % FEATURES;
            features.extend((!std::mem::replace(&mut self.known[feature], true)).then_some(feature));
        };
        for function in board.entered() {
            let region = board.region(function);
            for (site, sight, _) in region.reached() {
                note(0, function, site, u32::from(sight.differed) << 8 | u32::from(sight.infected));
            }
            for counter in (0..region.counters).filter(|&counter| region.count(counter) > 0) {
                note(1, function, counter, magnitude(region.count(counter).into()));
            }
        }
        for sample in board.samples() {
            let [left, right, result, _] = sample.values;
            if result.kind == Kind::Bool && matches!(left.kind, Kind::Unsigned | Kind::Signed | Kind::Char) {
                let pair = [left.bits as i128, right.bits as i128];
                let gap = 2 * magnitude(pair[0].abs_diff(pair[1])) + u32::from(pair[0] < pair[1]);
                note(2, sample.function as usize, sample.site as usize, gap);
                comparisons.extend(
                    (!comparisons.iter().rev().take(MOST_COMPARISONS).any(|known| *known == pair)).then_some(pair),
                );
            }
        }
        comparisons.drain(..comparisons.len().saturating_sub(MOST_COMPARISONS));
        (features, comparisons)
    }

    fn end(&mut self, root: usize, elapsed: Duration) {
        self.note_hits();
        let (features, comparisons) = if self.view.take().is_some() { self.news(root) } else { Default::default() };
        self.hits.sort_unstable_by_key(|&(goal, level)| (goal, std::cmp::Reverse(level)));
        self.hits.dedup_by_key(|&mut (goal, _)| goal);
        self.record.number(tag::END);
        self.record.number(std::mem::take(&mut self.turns).min(u32::MAX.into()) as usize);
        self.record.number(elapsed.as_millis() as usize);
        self.record.list(&features, |out, &feature| out.number(feature));
        self.record.list(&comparisons, |out, pair| pair.iter().for_each(|&side| out.wide(side)));
        self.record.list(&self.hits, |out, &(goal, level)| out.number(goal * Level::ALL.len() + level as usize));
        self.hits.clear();
        self.board.iter().for_each(Board::rewind);
        self.flush();
    }
}

/// Ends the process when one input takes too long, as it may where no loop has a budget.
fn keep_watch(patience: Duration) {
    const LOOKS: u32 = 5;
    let (mut done, mut looks) = (0, 0);
    while looks < LOOKS {
        std::thread::sleep(patience / LOOKS);
        let before = std::mem::replace(&mut done, DONE.load(Relaxed));
        looks = if before == done { looks + 1 } else { 0 };
    }
    std::process::exit(LATE)
}

/// The arguments are the file of inputs, the file for the answer, how many inputs to pass over, and the milliseconds
/// that each may take.
pub fn serve(call: fn(usize, &'static Input, &mut Seen)) -> Option<()> {
    let mut arguments = std::env::args_os().skip(1);
    let mut question = Reader(std::fs::read(arguments.next()?).ok()?.leak());
    let (answer, done) = (File::create(arguments.next()?).ok()?, arguments.next()?.to_str()?.parse().ok()?);
    let patience = Duration::from_millis(arguments.next()?.to_str()?.parse().ok()?);
    let watch =
        |from: &mut Reader| Some(Watch { goal: from.number()?, site: from.number()?, bit: from.number()? as u8 });
    let watches = question.list(|function| function.list(watch))?;
    let board = std::env::var_os(BOARD_VARIABLE).and_then(|path| Board::open(path.as_ref()));
    let (record, known) = (Writer::default(), vec![false; FEATURES]);
    let mut seen = Seen { answer, record, board, watches, known, view: None, hits: Vec::new(), turns: 0 };
    std::thread::Builder::new().stack_size(1 << 16).spawn(move || keep_watch(patience)).ok()?;
    std::panic::set_hook(Box::new(|_| {}));
    for term in question.list(Reader::bytes)?.into_iter().skip(done) {
        let input: &Input = Box::leak(Box::new(Input(Cell::new(Reader(term)))));
        let (root, started) = (input.number(), Instant::now());
        if let (Err(panic), Some(view)) = (catch_unwind(AssertUnwindSafe(|| call(root, input, &mut seen))), seen.view) {
            let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
            seen.put(tag::PANIC, view, &message.unwrap_or_default().chars().take(LONGEST_VALUE).collect::<String>());
        }
        seen.end(root, started.elapsed());
        DONE.fetch_add(1, Relaxed);
    }
    Some(())
}
