//! Reads the descriptions that annotated functions give of themselves. The attribute's `table`
//! module writes them.

use std::collections::HashMap;

use mutandis_protocol::{ENTRY_MARK, Shape};

use crate::order::Order;
use crate::source::Point;

const RECORD: char = '\u{1e}';
const FIELD: char = '\u{1f}';

pub struct Function {
    pub shape: Shape,
    pub package: String,
    /// As the compiler named it.
    pub file: String,
    pub name: String,
    pub identity: String,
    pub body: (Point, Point),
    /// Where each counter but the first, which counts calls, has its loop.
    pub loops: Vec<Point>,
    /// The turns that its attribute allows each loop in one test.
    pub budget: Option<u64>,
    pub mutants: Vec<Proposal>,
    pub unmutated: Vec<(Point, String)>,
    /// The declarations of the rules that match in it, by their places.
    pub rules: Vec<usize>,
    /// By site and variant, where the probe of a comparison speaks for a mutant.
    pub watches: HashMap<(usize, u8), Watch>,
}

/// Where the probe says what a mutant would have done.
#[derive(Clone, Copy)]
pub struct Watch {
    pub site: usize,
    pub place: u8,
    /// For a comparison, the gaps between its sides at which the mutant differs.
    pub gaps: Option<u8>,
}

impl Watch {
    /// A site with more than eight variants has them all infected or none.
    pub fn bit(self) -> u8 {
        1 << self.place.min(7)
    }
}

pub struct Proposal {
    pub site: usize,
    pub variant: u8,
    pub operator: String,
    pub doubtful: bool,
    /// For the mutant of a rule, what the rule says to do if it survives. That may be nothing.
    pub advice: Option<String>,
    pub within: (Point, Point),
    pub splices: Vec<(Point, Point, String)>,
}

/// The functions of several binaries. What holds in any of them counts.
#[derive(Default)]
pub struct Listing {
    entries: HashMap<u64, (Vec<bool>, String)>,
}

impl Listing {
    /// Takes the entries out of a binary's output, and returns the rest.
    pub fn extract(&mut self, output: &str) -> String {
        let mut rest = String::new();
        for (place, part) in output.split(ENTRY_MARK).enumerate() {
            if place % 2 == 0 || self.add(part).is_none() {
                rest.push_str(part);
            }
        }
        rest
    }

    fn add(&mut self, entry: &str) -> Option<()> {
        let mut parts = entry.splitn(3, ' ');
        let (key, conditions, description) = (parts.next()?.parse().ok()?, parts.next()?, parts.next()?);
        let (holding, _) =
            self.entries.entry(key).or_insert_with(|| (vec![false; conditions.len()], description.into()));
        holding.iter_mut().zip(conditions.bytes()).for_each(|(holds, digit)| *holds |= digit == b'1');
        Some(())
    }

    /// Sorted by key. `None` if a description is malformed.
    pub fn functions(&self) -> Option<Vec<Function>> {
        let parsed = self.entries.iter().map(|(&key, (conditions, description))| parse(key, conditions, description));
        let mut functions: Vec<_> = parsed.collect::<Option<_>>()?;
        functions.order_by_key(|function| function.shape.key);
        Some(functions)
    }
}

fn point(text: &str) -> Option<Point> {
    let (line, column) = text.split_once(':')?;
    Some(Point { line: line.parse().ok()?, column: column.parse().ok()? })
}

fn parse(key: u64, conditions: &[bool], description: &str) -> Option<Function> {
    let mut records = description.split(RECORD).map(|record| record.split(FIELD).collect::<Vec<_>>());
    let [package, file, name, identity, start, end, counters, sites, budget] = records.next()?[..] else { return None };
    let mut function = Function {
        shape: Shape { key, counters: counters.parse().ok()?, sites: sites.parse().ok()? },
        package: package.into(),
        file: file.into(),
        name: name.into(),
        identity: identity.into(),
        body: (point(start)?, point(end)?),
        loops: Vec::new(),
        budget: budget.parse().ok(),
        mutants: Vec::new(),
        unmutated: Vec::new(),
        rules: Vec::new(),
        watches: HashMap::new(),
    };
    for record in records {
        let [kind, condition, ref fields @ ..] = record[..] else { return None };
        if !condition.is_empty() && !*conditions.get(condition.parse::<usize>().ok()?)? {
            continue;
        }
        match (kind, fields) {
            ("L", [at]) => function.loops.push(point(at)?),
            ("W", [site, variant, watching, place, gaps]) => {
                let watch = Watch { site: watching.parse().ok()?, place: place.parse().ok()?, gaps: gaps.parse().ok() };
                function.watches.insert((site.parse().ok()?, variant.parse().ok()?), watch);
            }
            ("R", [declaration]) => function.rules.push(declaration.parse().ok()?),
            ("A", [advice]) => function.mutants.last_mut()?.advice = Some((*advice).into()),
            ("U", [at, reason]) => function.unmutated.push((point(at)?, (*reason).into())),
            ("M", [site, variant, operator, doubtful, start, end, splices @ ..]) => function.mutants.push(Proposal {
                site: site.parse().ok()?,
                variant: variant.parse().ok()?,
                operator: (*operator).into(),
                doubtful: doubtful.parse().ok()?,
                advice: None,
                within: (point(start)?, point(end)?),
                splices: splices
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[from, to, text]| Some((point(from)?, point(to)?, text.into())))
                    .collect::<Option<_>>()?,
            }),
            _ => return None,
        }
    }
    Some(function)
}
