//! The process of one trial.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{BAD_USAGE, FAILED, IGNORED, PASSED, RUN_VARIABLE, SERVE_ARGUMENT};
use crate::cargo::Build;
use crate::error::{Context, Exit, Result};
use crate::files;
use crate::options::Options;
use crate::process::{Confinement, interrupt};
use crate::trials::{self, Showing};

pub struct Trial {
    run: String,
    name: String,
}

fn start_server(port_file: &Path) -> io::Result<String> {
    let mut server = Command::new(std::env::current_exe()?);
    server.arg(SERVE_ARGUMENT).arg(interrupt::parent().to_string()).arg(port_file);
    // It leaves this trial's process group and its output, both of which nextest watches.
    Confinement::default().apply(&mut server)?;
    let output = server.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?.stdout;
    output
        .into_iter()
        .flat_map(|output| BufReader::new(output).lines())
        .next()
        .unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
}

fn connect(port: &str) -> io::Result<TcpStream> {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port.parse().map_err(io::Error::other)?))
}

impl Trial {
    pub fn asked_for(options: &Options, libtest: &libtest_mimic::Arguments) -> Option<Self> {
        let [name] = &options.filters[..] else { return None };
        let run = std::env::var(RUN_VARIABLE).ok().filter(|_| libtest.exact && libtest.nocapture && !libtest.list)?;
        Some(Self { run, name: name.clone() })
    }

    fn server(&self, build: Build) -> Result<TcpStream> {
        let path = Path::new(build.target_tmp)
            .with_file_name("mutandis")
            .join(build.package)
            .join(format!("nextest-{}", self.run));
        let mut file = files::lock(&path)?;
        let mut reach = || {
            connect(&io::read_to_string(&file)?).or_else(|_| {
                let port = start_server(&path)?;
                file.set_len(0).and_then(|()| file.write_all(port.as_bytes())).and_then(|()| connect(&port))
            })
        };
        reach().context("reach the server that holds the baseline")
    }

    pub fn run(self, build: Build, libtest: &libtest_mimic::Arguments) -> Result<Exit> {
        let (mut server, mut answer) = (self.server(build)?, String::new());
        let asked = server.write_all(format!("{}\n{}\n", self.run, self.name).as_bytes());
        asked.and_then(|()| server.read_to_string(&mut answer)).context("ask for the verdict")?;
        let (kind, text) = answer.split_once('\n').unwrap_or(("", "the server that held the baseline has ended"));
        let (showing, exit) = match kind {
            PASSED => (Showing::Passed, Exit::Passed),
            IGNORED => (Showing::Ignored(text.into()), Exit::Passed),
            FAILED => (Showing::Failed(text.into()), Exit::Undetected),
            _ => {
                eprintln!("error: {text}");
                return Ok(if kind == BAD_USAGE { Exit::Usage } else { Exit::NoVerdicts });
            }
        };
        trials::show([(self.name, showing)], libtest);
        Ok(exit)
    }
}
