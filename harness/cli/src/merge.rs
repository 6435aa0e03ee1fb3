//! `cargo mutandis merge`: one report from those of shards, or of nextest's partitions.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use mutandis_harness::__private::{
    Entry, Exit, Format, IN_ANOTHER_SHARD, Report, Status, console, percentage, publish,
};
use walkdir::WalkDir;

use crate::stored;

#[derive(clap::Args)]
pub struct Options {
    /// Where the merged reports go
    #[arg(short, long, value_name = "DIR", default_value = "target/mutandis/merged")]
    output: PathBuf,
    /// Also give `github`, `markdown`, `sarif` or `junit`
    #[arg(long = "report", value_name = "FORMAT", value_delimiter = ',', value_parser = Format::parse)]
    formats: Vec<Format>,
    /// Pass with undetected mutants if the score is this high [default: as the shards were told]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_score: Option<f64>,
    /// Print one line for each undetected mutant
    #[arg(long)]
    brief: bool,
    /// Each report.json, or folders that hold them at any depth
    #[arg(required = true)]
    reports: Vec<PathBuf>,
}

struct Part {
    name: String,
    report: Report,
}

fn find(given: &Path, output: &Path) -> Result<Vec<PathBuf>> {
    if !given.is_dir() {
        return Ok(vec![given.into()]);
    }
    let output = output.canonicalize().ok();
    let walk = WalkDir::new(given).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || entry.path().canonicalize().ok() != output);
    let mut found: Vec<_> = entries.map(|entry| entry.map(|entry| entry.into_path())).collect::<Result<_, _>>()?;
    found.retain(|path| path.ends_with("report.json"));
    ensure!(!found.is_empty(), "{} holds no report.json", given.display());
    Ok(found)
}

fn check_agreement(first: &Part, other: &Part) -> Result<()> {
    let (one, two) = (&first.report, &other.report);
    let lines = |report: &'_ Report, file: &String| {
        report.sources.get(file).map(|source| source.text.lines().map(String::from).collect::<Vec<_>>())
    };
    let mut settings = one.config.spelled().into_iter().zip(two.config.spelled());
    let difference = if let Some(file) =
        one.sources.keys().chain(two.sources.keys()).find(|file| lines(one, file) != lines(two, file))
    {
        format!("{file} differs")
    } else if let Some(((key, one), (_, other))) = settings.find(|(one, other)| one != other) {
        format!("`{key}` is {one} in one and {other} in the other")
    } else if one.entries.iter().map(|entry| &entry.id).ne(two.entries.iter().map(|entry| &entry.id)) {
        "they have other mutants".into()
    } else if one.shard.map(|(_, count)| count) != two.shard.map(|(_, count)| count) {
        "they divide the mutants among different numbers of shards".into()
    } else if one.gate != two.gate {
        "they have other minimum scores or lists of known mutants".into()
    } else {
        return Ok(());
    };
    bail!("{} and {} are not parts of one run: {difference}", first.name, other.name)
}

fn check_completeness(parts: &[Part]) -> Result<()> {
    let mut names = HashMap::new();
    for Part { name, report } in parts {
        ensure!(!report.is_interrupted(), "{name} is from a run that was interrupted\nnext: run that shard again");
        if let Some((number, count)) = report.shard
            && let Some(other) = names.insert(number, name)
        {
            bail!("{other} and {name} are both shard {number}/{count}");
        }
    }
    let count = parts[0].report.shard.map_or(0, |(_, count)| count);
    let missing = (1..=count).filter(|number| !names.contains_key(number)).take(20);
    let missing: Vec<_> = missing.map(|number| format!("{number}/{count}")).collect();
    ensure!(missing.is_empty(), "missing shards: {}", missing.join(", "));
    Ok(())
}

/// The part with the verdict for the mutant at `place`. One that all leave out alike is the first's.
fn owner(parts: &[Part], place: usize) -> Result<usize> {
    let entry = |part: usize| &parts[part].report.entries[place];
    let owners: Vec<_> = (0..parts.len()).filter(|&part| entry(part).reason != IN_ANOTHER_SHARD).collect();
    let is_left_out = |&part: &usize| entry(part).status == Status::Skipped && entry(part).reason == entry(0).reason;
    match owners[..] {
        [only] => Ok(only),
        [] => bail!("a shard is missing: no report has a verdict for {}", entry(0).name()),
        _ if owners.len() == parts.len() && owners.iter().all(is_left_out) => Ok(0),
        [one, other, ..] => bail!(
            "{} and {} are not parts of one run: they overlap, or choose other mutants, as at {}",
            parts[one].name,
            parts[other].name,
            entry(0).name()
        ),
    }
}

fn combine(mut parts: Vec<Part>) -> Result<Report> {
    parts[1..].iter().try_for_each(|other| check_agreement(&parts[0], other))?;
    check_completeness(&parts)?;
    parts.sort_by_key(|part| part.report.shard);
    let (mut tests, mut places, mut notes) = (Vec::new(), HashMap::new(), HashMap::new());
    let mut renumbered = Vec::new();
    for Part { report, .. } in &parts {
        // Doctests that should panic share a name.
        let mut namesakes = HashMap::new();
        let place = |test| {
            let namesake = *namesakes.entry(test).and_modify(|count| *count += 1).or_insert(0);
            *places.entry((test, namesake)).or_insert_with(|| {
                tests.push(Clone::clone(test));
                tests.len() - 1
            })
        };
        let new: Vec<_> = report.tests.iter().map(place).collect();
        notes.extend(report.notes.iter().map(|(&test, note)| (new[test], note.clone())));
        renumbered.push(new);
    }
    let entry = |place| {
        let part = owner(&parts, place)?;
        let mut entry = parts[part].report.entries[place].clone();
        entry.killed_by.iter_mut().chain(&mut entry.covered_by).for_each(|test| *test = renumbered[part][*test]);
        Ok(entry)
    };
    let entries: Vec<Entry> = (0..parts[0].report.entries.len()).map(entry).collect::<Result<_>>()?;
    let mut merged = Report { entries, tests, notes, shard: None, ..parts.remove(0).report };
    for Part { report, .. } in &mut parts {
        merged
            .performance
            .fields()
            .into_iter()
            .zip(report.performance.fields())
            .for_each(|((_, sum), (_, amount))| *sum += *amount);
    }
    Ok(merged)
}

fn present(mut report: Report, folder: &Path, options: &Options) -> Result<Exit> {
    report.gate.min_score = options.min_score.or(report.gate.min_score);
    let written = publish::write(&report, &options.formats, folder)?;
    let findings = if options.brief { console::brief(&report) } else { console::in_full(&report) };
    print!("{findings}{}{}", publish::for_github(&report, &options.formats)?, console::summary(&report, &written));
    Ok(report.exit())
}

pub fn merge(options: &Options) -> Result<Exit> {
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for given in &options.reports {
        for path in find(given, &options.output)? {
            let part = Part { report: stored::read(&path)?, name: path.display().to_string() };
            packages.entry(part.report.package().to_owned()).or_default().push(part);
        }
    }
    let (has_several, mut merged) = (packages.len() > 1, Vec::new());
    for (package, parts) in packages {
        ensure!(package.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)), "`{package}` is no package's name");
        let folder = if has_several { options.output.join(package) } else { options.output.clone() };
        let output = folder.join("report.json").canonicalize().ok();
        ensure!(
            parts.len() == 1 || parts.iter().all(|part| Path::new(&part.name).canonicalize().ok() != output),
            "the merged report would replace one of its parts\nnext: give another folder to --output"
        );
        merged.push((combine(parts)?, folder));
    }
    let exits = merged.into_iter().map(|(report, folder)| present(report, &folder, options));
    Ok(exits.collect::<Result<Vec<_>>>()?.into_iter().find(|&exit| exit != Exit::Passed).unwrap_or(Exit::Passed))
}
