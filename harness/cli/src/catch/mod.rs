use mutandis_harness::__private::Exit;

#[derive(clap::Args)]
pub struct Options {}

pub fn catch(_: &Options) -> anyhow::Result<Exit> {
    anyhow::bail!("`catch` is not available yet")
}
