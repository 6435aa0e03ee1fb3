//! `cargo mutandis run`: builds with the safety net, then starts the harness.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mutandis_harness::__private::{Exit, Origin as Whereabouts, cargo, publish, tie};

use crate::copy::Copy;
use crate::init::{self, Origin};
use crate::net;
use crate::package::Choice;

#[derive(clap::Args)]
pub struct Options {
    /// Annotate everything, in a scratch copy; the checkout stays as it is
    #[arg(long)]
    all: bool,
    /// With --all: take mutandis from this checkout or git URL
    #[arg(long, value_name = "PATH_OR_GIT_URL", requires = "all")]
    source: Option<String>,
    #[command(flatten)]
    choice: Choice,
    /// Features to turn on, beside `mutation`
    #[arg(short = 'F', long)]
    features: Vec<String>,
    #[arg(long)]
    all_features: bool,
    #[arg(long)]
    no_default_features: bool,
    #[arg(short, long)]
    release: bool,
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Name filters and options for the harness; `-- --help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Options {
    fn for_cargo(&self) -> Vec<String> {
        let features = self
            .features
            .iter()
            .map(String::as_str)
            .chain(["mutation"])
            .map(|features| format!("--features={features}"));
        let flags = [
            (self.all_features, "--all-features"),
            (self.no_default_features, "--no-default-features"),
            (self.release, "--release"),
        ];
        let flags = flags.into_iter().filter(|&(given, _)| given).map(|(_, flag)| flag.to_owned());
        let values = [("profile", &self.profile), ("target", &self.target)]
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        features.chain(flags).chain(values).collect()
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let original = options.choice.find(None)?;
    ensure!(
        options.all || original.is_set_up,
        "`{}` is not set up\nnext: run `cargo mutandis init src`, or try it unchanged with `cargo mutandis run --all`",
        original.name
    );
    // A malformed rule is bad configuration, and needs no build to show.
    crate::rules::load(&original)?;
    let copy = match options.all {
        true => Some(Copy::of(
            &original,
            "all",
            &init::whole_package(&original, &Origin::choose(options.source.as_deref())?)?,
        )?),
        false => None,
    };
    let package = copy.as_ref().map_or(&original, |copy| &copy.package);
    let (workspace_root, output_directory) = (original.workspace_root.clone(), original.output_directory());
    let whereabouts = Whereabouts { workspace_root, output_directory, called_from: std::env::current_dir()? };
    let cargo_test = || {
        let mut command = copy.as_ref().map_or_else(cargo, Copy::cargo);
        // A first build is a quarter quicker without it, and most copies are built once.
        command.envs(
            (copy.is_some() && std::env::var_os("CARGO_INCREMENTAL").is_none()).then_some(("CARGO_INCREMENTAL", "0")),
        );
        if copy.is_some() && options.arguments.iter().any(|word| word.to_string_lossy().starts_with("--debugger")) {
            command.env("CARGO_PROFILE_DEV_DEBUG", "true");
        }
        whereabouts.tell(&mut command);
        command.arg("test").arg("--manifest-path").arg(package.manifest()).args(options.for_cargo());
        command
    };
    if !net::build(package, &cargo_test)? {
        // The last report no longer describes this code.
        publish::withdraw(&original.report_directory())?;
        return Ok(Exit::NoVerdicts.into());
    }
    let mut harness = cargo_test();
    harness.args(["--test", "mutation", "--"]);
    let status = tie(&mut harness).args(&options.arguments).status().context("could not run cargo")?;
    Ok(Exit::passed_on(status))
}
