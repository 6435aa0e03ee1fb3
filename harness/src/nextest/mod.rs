//! nextest starts a process for each trial. The first starts a server that holds the session, and
//! so the baseline; each then only asks it for one verdict.

mod server;
mod trial;

pub use server::Server;
pub use trial::Trial;

/// Followed by nextest's process id and the file that names the port.
const SERVE_ARGUMENT: &str = "--mutandis-serve-nextest";

/// Also what a trial shows the server, since any user of the machine can reach the port.
const RUN_VARIABLE: &str = "NEXTEST_RUN_ID";

/// The first line of an answer. The rest is a reason, an explanation or an error.
const PASSED: &str = "passed";
const IGNORED: &str = "ignored";
const FAILED: &str = "failed";
const BAD_USAGE: &str = "bad usage";
const NO_VERDICTS: &str = "no verdicts";
