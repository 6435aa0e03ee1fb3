use mutandis_harness::__private::Exit;

#[derive(clap::Args)]
pub struct Options {}

pub fn harden(_: &Options) -> anyhow::Result<Exit> {
    anyhow::bail!("`harden` is not available yet")
}
