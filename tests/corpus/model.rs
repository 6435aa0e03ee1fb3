//! The model route against llama.cpp on loopback. The model is too small to write good tests: this checks the protocol.

mod gguf;

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use mutandis_harness::__private::{cargo, tie};
use mutandis_tests::{Output, Project, checkout, run};

use crate::{catch, fetch};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const KEY: &str = "key-of-the-local-server";

/// The search can drive `is_adult`. Only a model can write a test for `count_accepted`.
const LIBRARY: &str = "\
pub fn is_adult(age: u32) -> bool {
    age >= 18
}

pub fn count_accepted(accepts: &dyn Fn(u32) -> bool) -> usize {
    (0..10).filter(|&number| accepts(number)).count()
}

#[test]
fn runs() {
    assert!(is_adult(40));
    count_accepted(&|_| true);
}
";

pub fn measure(_: &[String]) -> bool {
    let server = Server::start(&fetch::workshop().join("model"));
    let mut transport = cargo();
    transport.current_dir(checkout()).args(["test", "-p", "cargo-mutandis", "a_real_server", "--", "--ignored"]);
    transport.env("MUTANDIS_MODEL_URL", &server.url).env("MUTANDIS_MODEL", MODEL).env_remove("MUTANDIS_MODEL_COMMAND");
    let mut passed = server.answers("one question", transport, 0);
    let flags = format!("--model-url {} --model {MODEL}", server.url);
    let project = tiny_crate();
    project.mutandis("init .").succeeds();
    project.mutants("").says("score:");
    passed &= server.answers("harden", project.mutandis_command(&format!("harden {flags}")), 0);
    for workflow in ["direct", "intent"] {
        let project = tiny_crate();
        catch::commit(&project);
        project.write("src/lib.rs", LIBRARY.replace(">= 18", "> 18").replace("0..10", "1..10"));
        let command = project.mutandis_command(&format!("catch --since HEAD {flags} --workflow {workflow}"));
        passed &= server.answers(&format!("catch, {workflow}"), command, 101);
    }
    passed
}

fn tiny_crate() -> Project {
    let project = fetch::fresh("model", "ages");
    let manifest = "[package]\nname = \"ages\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n";
    project.write("Cargo.toml", manifest).write("src/lib.rs", LIBRARY);
    project
}

fn curl(url: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--silent", "--show-error", "--location", "--noproxy", "127.0.0.1", url]);
    curl
}

/// The folder of llama.cpp's programs.
fn install(folder: &Path) -> PathBuf {
    let prefix = folder.join("llama");
    if !prefix.join("bin/llama-server").exists() {
        let arguments = ["create", "-y", "--override-channels", "-c", "conda-forge", "llama.cpp=*=cpu*", "-p"];
        run(Command::new("micromamba").args(arguments).arg(&prefix)).succeeds();
    }
    prefix.join("bin")
}

/// Each file gets its name only when it is whole.
fn weights(folder: &Path, programs: &Path) -> PathBuf {
    let (sources, partial, model) = (folder.join("weights"), folder.join("partial"), folder.join("model.gguf"));
    if !model.exists() {
        fs::create_dir_all(&sources).unwrap();
        for name in gguf::SOURCES.into_iter().filter(|name| !sources.join(name).exists()) {
            run(curl(&format!("https://huggingface.co/{MODEL}/resolve/main/{name}")).arg("-o").arg(&partial))
                .succeeds();
            fs::rename(&partial, sources.join(name)).unwrap();
        }
        let converted = tempfile::NamedTempFile::new_in(folder).unwrap();
        fs::write(&converted, gguf::convert(&sources)).unwrap();
        run(Command::new(programs.join("llama-quantize")).arg(converted.path()).arg(&partial).arg("Q8_0")).succeeds();
        fs::rename(&partial, &model).unwrap();
    }
    model
}

struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(folder: &Path) -> Self {
        let programs = install(folder);
        let model = weights(folder, &programs);
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let log_path = folder.join("server.log");
        let log = File::create(&log_path).unwrap();
        let settings = format!(
            "--host 127.0.0.1 --port {port} --api-key {KEY} --metrics --ctx-size 8192 --parallel 1 --threads 1 \
             --n-predict 384 --temp 0 --repeat-penalty 1.1"
        );
        let mut command = Command::new(programs.join("llama-server"));
        command.arg("--model").arg(model).args(settings.split(' ')).stdout(log.try_clone().unwrap()).stderr(log);
        let mut server =
            Self { process: tie(&mut command).spawn().unwrap(), url: format!("http://127.0.0.1:{port}/v1") };
        let started = Instant::now();
        while server.get("/health").code != Some(0) {
            let may_yet_start = server.process.try_wait().unwrap().is_none() && started.elapsed().as_secs() < 120;
            assert!(may_yet_start, "the server did not start; see {}", log_path.display());
            std::thread::sleep(Duration::from_millis(200));
        }
        server
    }

    fn get(&self, path: &str) -> Output {
        run(curl(&self.url.replace("/v1", path)).args(["--max-time", "60", "--oauth2-bearer", KEY]))
    }

    /// By the server's own count.
    fn tokens_written(&self) -> f64 {
        let metrics = self.get("/metrics").succeeds().stdout;
        metrics.lines().find_map(|line| line.strip_prefix("llamacpp:tokens_predicted_total ")?.parse().ok()).unwrap()
    }

    /// Whether the command has the server write a reply, keeps the key to itself, and exits with `code`.
    fn answers(&self, title: &str, mut command: Command, code: i32) -> bool {
        let before = self.tokens_written();
        let output = run(command.env("MUTANDIS_MODEL_KEY", KEY)).never_says(KEY).never_says("panicked at harness");
        let tokens = self.tokens_written() - before;
        let passed = tokens > 0.0 && output.code == Some(code);
        let (verdict, seconds) = (if passed { "ok" } else { "FAILED" }, output.elapsed.as_secs_f64());
        println!("{title:<16} {verdict:<7} {tokens:>5} tokens written, {seconds:>5.1} s");
        if !passed {
            println!("expected tokens and exit code {code}, and the code was {:?}:\n{}", output.code, output.all());
        }
        passed
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may be gone already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
