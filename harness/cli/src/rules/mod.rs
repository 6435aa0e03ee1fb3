use mutandis_harness::__private::Exit;

#[derive(clap::Args)]
pub struct Options {}

pub fn rules(_: &Options) -> anyhow::Result<Exit> {
    anyhow::bail!("`rules` is not available yet")
}
