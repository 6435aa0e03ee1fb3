//! A build of a library with every mutant compiled in, whose probes guide the search.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use mutandis_harness::__private::protocol::{BOARD_VARIABLE, Board, Ending, Mode, Shape};
use mutandis_harness::__private::{Catalogue, Function, Listing, Mutant, Run, relative};

use super::{Library, Room, Slot, Unbuilt};
use crate::init::{self, Origin};
use crate::package::Package;
use crate::search::api::Api;
use crate::text;

/// The turns of one loop that make an input too heavy for a test, and those that make it endless.
const HEAVY: u64 = 50_000;
const ENDLESS: u64 = 24 * HEAVY + (1 << 20);

/// Counts up to this are exact.
const EXACT: u64 = 32;

/// A probe stops looking at a function's sites once it has seen enough of all that share a bit of the mask. Sites that
/// are never reached keep it looking, for the next input.
const SPARE_SITES: usize = 32;

const LISTING_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Setting<'a> {
    /// As written, with the probes on.
    Probe,
    /// As written, or with a mutant on, and with room for heavy inputs.
    Judge(Option<&'a Mutant>),
}

pub struct Annotated<'a> {
    pub library: Library<'a>,
    pub runtime: std::path::PathBuf,
    /// In the order of the board.
    pub functions: Vec<Function>,
    pub catalogue: Catalogue,
}

impl<'a> Annotated<'a> {
    /// Annotates a copy of the `plain` one, which is a copy of the user's `original`.
    pub fn build(plain: &Library<'a>, slot: Slot, origin: &Origin, original: &Package) -> Result<Self> {
        let (workshop, package) = (plain.workshop, &plain.copy.package);
        let mut changes = init::whole_package(package, origin)?;
        init::leave_out_harness(package, &mut changes)?;
        // `run --all` keeps its list of the sites that do not compile in its own copy.
        let member = original.root.strip_prefix(&original.workspace_root)?;
        let withdrawn =
            text::read(&original.output_directory().join("all/tree").join(member).join(crate::net::FILE_NAME));
        changes.extend(
            withdrawn.ok().filter(|_| !original.is_set_up).map(|list| (package.root.join(crate::net::FILE_NAME), list)),
        );
        let build = |changes: &_| Library::build(workshop, workshop.copy_again(&plain.copy, slot, changes)?, slot);
        let library = loop {
            let failure = match build(&changes) {
                Ok(library) => break library,
                Err(error) => error.downcast::<Unbuilt>()?,
            };
            let (before, root) = (changes.len(), &package.workspace_root);
            changes.retain(|path, _| {
                let is_blamed =
                    failure.0.contains(&format!("--> {}:", relative(root, path))) && *path != package.manifest();
                is_blamed
                    .then(|| {
                        eprintln!(
                            "note: {} does not build annotated, so the search is blind there",
                            relative(root, path)
                        )
                    })
                    .is_none()
            });
            if changes.len() == before {
                return Err(failure.into());
            }
        };
        let runtime = library.runtime.clone().context("the feature `mutation` does not turn on mutandis")?;
        let mut build = Self { library, runtime, functions: Vec::new(), catalogue: Catalogue::default() };
        build.list()?;
        Ok(build)
    }

    /// Asks a program that links the library for its annotated functions.
    fn list(&mut self) -> Result<()> {
        let (library, sandbox) = (&self.library, &self.library.workshop.sandbox);
        let (program, board) = (sandbox.new_path("lister"), sandbox.new_path("board"));
        let mut rustc = library.rustc("subject", &program);
        rustc.arg("--crate-name=lister");
        if let Some(error) = library.workshop.compile(rustc, "extern crate subject; fn main() {}")?.pop() {
            return Err(Unbuilt(format!("no program links the library\n{}", error.text)).into());
        }
        Board::create(&board, &[])?.begin(Mode::List, 0, 0);
        let mut command = sandbox.command(program);
        command.env(BOARD_VARIABLE, board);
        let mut listing = Listing::default();
        listing.extract(&sandbox.run(command, LISTING_PATIENCE, Room::Compiler)?.output);
        self.functions = listing.functions().context("the package uses another version of mutandis")?;
        let package = &library.copy.package;
        self.catalogue = Catalogue::of(&self.functions, &package.name, &package.workspace_root)?;
        Ok(())
    }

    /// The body, in the API of the `plain` library, of each function on the board.
    pub fn bodies(&self, plain: &Library, api: &Api) -> Vec<Option<usize>> {
        let body = |function: &Function| {
            let file = relative(&self.library.copy.package.workspace_root, function.file.as_ref());
            api.body_at(&plain.copy.package.workspace_root.join(file), function.body.0.line)
        };
        self.functions.iter().map(body).collect()
    }

    /// Runs a program that links the library. Also says why the runtime ended it, if it did.
    pub fn run(&self, mut command: Command, setting: Setting, patience: Duration) -> Result<(Run, Option<Ending>)> {
        let sandbox = &self.library.workshop.sandbox;
        let shape = |function: &Function| Shape { sites: function.shape.sites + SPARE_SITES, ..function.shape };
        let path = sandbox.new_path("board");
        let board = Board::create(&path, &self.functions.iter().map(shape).collect::<Vec<_>>())?;
        match setting {
            Setting::Probe => board.begin(Mode::Probe, HEAVY, EXACT),
            Setting::Judge(mutant) => {
                board.begin(Mode::Judge, ENDLESS, 0);
                mutant.inspect(|mutant| mutant.activate(&board));
            }
        }
        command.env(BOARD_VARIABLE, &path);
        let ended = (sandbox.run(command, patience, Room::Program)?, board.ending());
        drop(board);
        std::fs::remove_file(path)?;
        Ok(ended)
    }
}
