//! libtest's arguments and ours, checked and typed.

use std::path::{Path, PathBuf};

use libtest_mimic::Trial;

use crate::cargo::{Package, Project, settings_in};
use crate::error::{Error, Result};
use crate::json::Part;
use crate::options::{Given, Options, Place};
use crate::report::Format;
use crate::scope::{Change, Scope, Shard};
use crate::spelling;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Fork,
    Spawn,
}

/// The other members of the workspace whose tests judge too.
pub struct TestPackages {
    pub all: bool,
    pub names: Vec<String>,
}

pub struct Replay {
    pub id: String,
    pub debugger: Option<String>,
}

pub struct Arguments {
    /// Without its filter: libtest takes several, and libtest-mimic only one.
    pub libtest: libtest_mimic::Arguments,
    pub filters: Vec<String>,
    pub scope: Scope,
    pub backend: Backend,
    pub no_doc: bool,
    pub no_shortcuts: bool,
    pub test_packages: TestPackages,
    pub grants: Vec<PathBuf>,
    pub unconfined: bool,
    pub min_score: Option<f64>,
    pub accept: bool,
    pub brief: bool,
    pub matrix: bool,
    pub replay: Option<Replay>,
    pub formats: Vec<Format>,
    pub report_directory: PathBuf,
    pub project_root: PathBuf,
}

/// Ends the process after `--help` or an unknown option.
pub fn for_libtest(options: &Options) -> Result<libtest_mimic::Arguments> {
    let mut libtest = libtest_mimic::Arguments::from_iter(&options.for_libtest);
    let threads = &mut libtest.test_threads;
    *threads = threads.or_else(|| std::env::var("RUST_TEST_THREADS").ok()?.parse().ok());
    if *threads == Some(0) { Err(Error::Usage("`--test-threads` must not be 0".into())) } else { Ok(libtest) }
}

pub fn percentage(text: &str) -> std::result::Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number| (0.0..=100.0).contains(number));
    number.ok_or_else(|| format!("the minimum score `{text}` is not a number from 0 to 100"))
}

fn scope(options: &Options, project: &Project) -> Result<Scope> {
    let change = match (options.text("since"), options.text("in-diff")) {
        (Some(_), Some(_)) => return Err(Error::Usage("give `--since` or `--in-diff`, not both".into())),
        (Some(reference), None) => Some(Change::Since(reference.into())),
        (None, Some("-")) => Some(Change::Piped),
        // Cargo starts the harness in the package's folder, wherever the user was.
        (None, Some(file)) => {
            let folders = project.origin.called_from.ancestors();
            let found = folders.map(|folder| folder.join(file)).find(|path| path.exists());
            Some(Change::Diff(found.unwrap_or_else(|| file.into())))
        }
        (None, None) if options.has("affected") => {
            return Err(Error::Usage("`--affected` needs `--since` or `--in-diff`".into()));
        }
        (None, None) => None,
    };
    Ok(Scope {
        change,
        affected: options.has("affected"),
        files: options.texts("file"),
        excluded: options.texts("exclude"),
        only_undetected: options.has("only-undetected"),
        shard: options.text("shard").map(Shard::parse).transpose()?,
    })
}

/// The folders from which the paths in options start.
struct Folders<'a> {
    called_from: &'a Path,
    package: &'a Path,
    workspace: &'a Path,
}

impl Folders<'_> {
    fn add_settings(&self, options: &mut Options, package: &Package, of_workspace: Part) -> Result<()> {
        options.add_settings(Place::Package, package.settings, self.package)?;
        options.add_settings(Place::Workspace, of_workspace, self.workspace)
    }

    fn path(&self, given: &Given) -> PathBuf {
        let folder = match given.place {
            Place::CommandLine | Place::Variable => self.called_from,
            Place::Package => self.package,
            Place::Workspace => self.workspace,
        };
        folder.join(&given.text)
    }

    fn report_directory(&self, options: &Options, package: &Package, members: &[Package]) -> Option<PathBuf> {
        let given = options.all("report-dir").last()?;
        // Members that are all told one folder would replace each other's reports.
        let is_shared = matches!(given.place, Place::Variable | Place::Workspace)
            && members.iter().any(|other| other.is_set_up && other.id != package.id);
        Some(if is_shared { self.path(given).join(&package.name) } else { self.path(given) })
    }
}

/// Where the variable or the settings send a member's reports, by `cargo metadata`. A run reports any fault in them.
pub fn chosen_report_directory(metadata: &str, name: &str) -> Option<PathBuf> {
    let metadata = Part::read(metadata).ok()?;
    let (members, mut options) = (Package::all(metadata), Options::parse(std::iter::empty()).ok()?);
    let (package, workspace) =
        (members.iter().find(|member| member.name == name)?, metadata.get("workspace_root").string()?);
    let folders = Folders { called_from: "".as_ref(), package: &package.root, workspace: workspace.as_ref() };
    folders.add_settings(&mut options, package, settings_in(metadata)).ok()?;
    folders.report_directory(&options, package, &members)
}

impl Arguments {
    pub fn resolve(mut options: Options, libtest: libtest_mimic::Arguments, project: &Project) -> Result<Self> {
        let (package, origin) = (&project.original(&project.package.root), &project.origin);
        let folders = Folders { called_from: &origin.called_from, package, workspace: &origin.workspace_root };
        folders.add_settings(&mut options, &project.package, project.workspace_settings)?;
        let path = |given: &Given| folders.path(given);
        let report_directory = folders.report_directory(&options, &project.package, &project.members);
        let grant = |path: PathBuf| {
            path.canonicalize()
                .map_err(|cause| Error::Usage(format!("cannot allow writing to {}: {cause}", path.display())))
        };
        let backend = match options.text("backend") {
            None | Some("fork") => Backend::Fork,
            Some("spawn") => Backend::Spawn,
            Some(other) => {
                let suggestion = spelling::suggestion(other, &["fork", "spawn"]);
                return Err(Error::Usage(format!("unknown back end `{other}`: {suggestion}")));
            }
        };
        let debugger = options.text("debugger").map(String::from);
        if debugger.is_some() && !options.has("replay") {
            return Err(Error::Usage("`--debugger` needs `--replay ID`".into()));
        }
        let formats = options.all("report").iter().flat_map(|given| given.text.split(','));
        Ok(Self {
            libtest,
            scope: scope(&options, project)?,
            backend,
            no_doc: options.has("no-doc"),
            no_shortcuts: options.has("no-shortcuts"),
            test_packages: TestPackages { all: options.has("test-workspace"), names: options.texts("test-package") },
            grants: options.all("allow-write").iter().map(path).map(grant).collect::<Result<_>>()?,
            unconfined: options.has("unconfined"),
            min_score: options.text("min-score").map(percentage).transpose().map_err(Error::Usage)?,
            accept: options.has("accept"),
            brief: options.has("brief"),
            matrix: options.has("matrix"),
            replay: options.text("replay").map(|id| Replay { id: id.into(), debugger }),
            formats: formats.map(Format::parse).collect::<std::result::Result<_, _>>().map_err(Error::Usage)?,
            report_directory: report_directory.unwrap_or_else(|| origin.output_directory.clone()),
            project_root: options.all("project-root").last().map_or_else(|| origin.workspace_root.clone(), path),
            filters: options.filters,
        })
    }

    pub fn threads(&self) -> usize {
        self.libtest.test_threads.or_else(|| std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1)
    }

    pub fn matches_filters(&self, name: &str) -> bool {
        let matches = |filter: &String| if self.libtest.exact { name == filter } else { name.contains(filter) };
        self.filters.is_empty() || self.filters.iter().any(matches)
    }

    /// Whether a trial of this name will run.
    pub fn selects(&self, name: &str) -> bool {
        let trial = Trial::test(name, || Ok(()));
        self.matches_filters(name) && !self.libtest.is_filtered_out(&trial) && !self.libtest.is_ignored(&trial)
    }
}
