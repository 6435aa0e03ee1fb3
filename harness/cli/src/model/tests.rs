#[path = "../../../../tests/e2e/model.rs"]
mod scripted;

use std::time::{Instant, UNIX_EPOCH};

use clap::Parser;

use super::*;
use scripted::{Reply, Server};

const KEY: &str = "sk-scripted/0123456789";

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: Options,
}

fn options(flags: &[&str]) -> Options {
    Flags::parse_from(["test"].iter().chain(flags)).options
}

fn key() -> Key {
    Key::new(Some(KEY.into())).unwrap()
}

fn writer(flags: &[&str]) -> Result<Model> {
    options(flags).chosen_writer(&key()).map(Option::unwrap)
}

fn ask(server: &Server) -> Result<String> {
    writer(&["--model-url", &server.url, "--model", "small"])?.ask("Be brief.", "Why?")
}

#[track_caller]
fn fails<T>(result: Result<T>, expected: &str) {
    let error = format!("{:?}", result.err().expect("an error"));
    assert!(error.contains(expected), "expected {expected:?} in: {error}");
    assert!(!error.contains(&KEY[..8]) && !error.contains('\x1b'), "{error}");
}

#[test]
fn there_is_no_model_by_default() {
    let options = options(&[]).or_from(|_| None);
    assert!(options.chosen_writer(&key()).unwrap().is_none());
    assert!(options.chosen_raters(&key()).unwrap().is_empty());
}

#[test]
fn flags_come_before_the_environment() {
    let environment = |name: &str| (name == "MUTANDIS_MODEL_COMMAND").then(|| "TOKEN=1 llm --fast".into());
    let name = |flags| options(flags).or_from(environment).chosen_writer(&key()).unwrap().unwrap().name;
    assert_eq!(name(&[]), "llm");
    assert_eq!(name(&["--model-url", "http://localhost/v1", "--model", "small"]), "small");
    fails(options(&[]).or_from(|_| Some("x".into())).chosen_writer(&key()), "both set");
}

#[test]
fn raters_need_no_writer() {
    let options = options(&["--model-url=http://[::1]/v1", "--rater=a", "--rater=b", "--rater-command=c -x"]);
    assert!(options.chosen_writer(&key()).unwrap().is_none());
    assert_eq!(options.chosen_raters(&key()).unwrap().iter().map(Model::name).collect::<Vec<_>>(), ["a", "b", "c"]);
}

#[test]
fn bad_settings_are_refused_before_any_request() {
    let at = |url: &str| writer(&["--model-url", url, "--model", "small"]);
    fails(writer(&["--model", "small"]), "no endpoint");
    fails(writer(&["--model-url", "http://localhost/v1"]), "no model");
    fails(writer(&["--model-command", " "]), "empty");
    fails(at("localhost:8080"), "must look like");
    fails(at("http://localhost:80800/v1"), "must look like");
    fails(at("https://me:sk-scripted@localhost/v1"), "holds a login");
    fails(at("http://model.invalid/v1"), "unencrypted");
    fails(Key::new(Some(format!("{KEY}\nHost: x"))), "control character");
}

#[test]
fn a_request_has_the_model_the_messages_and_the_key() {
    let server = Server::replying([Reply::text("Because…")]);
    for tail in ["", "/", "/chat/completions"] {
        let model = writer(&["--model-url", &format!("{}{tail}?v=1", server.url), "--model", "small"]).unwrap();
        assert_eq!(model.ask("Be brief.", &format!("Why \"{KEY}\"?")).unwrap(), "Because…");
        let request = server.requests().pop().unwrap();
        assert!(request.head.starts_with("POST /v1/chat/completions?v=1 "), "{}", request.head);
        assert!(request.head.contains(&format!("authorization: Bearer {KEY}\r\n")));
        assert_eq!(request.body["model"], "small");
        assert_eq!(request.prompt(), "Be brief.\n\nWhy \"[key]\"?");
    }
}

#[test]
fn an_echoed_key_is_concealed() {
    let echo = |reply| ask(&Server::replying([reply]));
    assert_eq!(echo(Reply::text(&format!("a {KEY} b"))).unwrap(), "a [key] b");
    let escaped = format!(r#"{{"error":{{"message":"bad {}"}}}}"#, KEY.replace('/', r"\/"));
    fails(echo(Reply::status(400, "", &escaped)), "400 Bad Request: bad [key]");
    fails(echo(Reply::status(200, "", &escaped)), "no text");
    fails(echo(Reply::status(404, "", &format!("\x1b{}{KEY}", "x".repeat(290)))), "x[key]");
    fails(echo(Reply::status(401, "", &format!("{}***", &KEY[..12]))), "check MUTANDIS_MODEL_KEY");
    fails(echo(Reply::Raw(format!("{KEY}\r\n\r\n"))), "failed");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::replying([Reply::text("moved")]);
    for status in [302, 307] {
        let location = format!("Location: {}/{KEY}\r\n", elsewhere.url);
        fails(ask(&Server::replying([Reply::status(status, &location, "")])), "redirects are not followed");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_busy_server_is_asked_again_a_few_times() {
    let busy = |status, seconds| Reply::status(status, &format!("Retry-After: {seconds}\r\n"), "busy");
    let started = Instant::now();
    assert_eq!(ask(&Server::replying([busy(429, 2), busy(503, 0), Reply::text("now")])).unwrap(), "now");
    assert!(started.elapsed() >= Duration::from_secs(2));
    for (reply, expected, requests) in [
        (busy(500, 0), "last of 4 attempts: busy", 4),
        (busy(429, 3600), "a wait of 3600 s", 1),
        (busy(400, 0), "400 Bad Request: busy", 1),
    ] {
        let server = Server::replying([reply]);
        fails(ask(&server), expected);
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn retry_after_may_be_a_date() {
    let pause = |text, now| retry::pause(3, text, UNIX_EPOCH + Duration::from_secs(now)).as_secs();
    assert_eq!(pause(Some("Sun, 06 Nov 1994 08:49:37 GMT"), 784_111_770), 7);
    assert_eq!(pause(Some("Thu, 29 Feb 2024 00:00:00 GMT"), 1_709_164_791), 9);
    assert_eq!(pause(Some("Thu, 01 Jan 1970 00:00:00 GMT"), 5), 0);
    assert_eq!((pause(Some("soon"), 0), pause(None, 0)), (4, 4));
}

const HALF_A_REPLY: &str = "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{";

#[test]
fn each_bad_reply_is_named() {
    for (reply, expected) in [
        (Reply::text(&"x".repeat(LONGEST_REPLY)), "longer than 1 MiB"),
        (Reply::finished("fn te", "length"), "cut off"),
        (Reply::finished("", "content_filter"), "content filter"),
        (Reply::text(" \n"), "empty"),
        (Reply::Raw(HALF_A_REPLY.into()), "before the reply was complete"),
        (Reply::Raw(String::new()), "before the reply was complete"),
        (Reply::status(200, "", "<html>"), "not JSON: <html>"),
        (Reply::status(200, "", &"[".repeat(100_000)), "not JSON"),
        (Reply::status(200, "", r#"{"choices":[]}"#), "no text"),
    ] {
        fails(ask(&Server::replying([reply])), expected);
    }
}

#[test]
fn a_stalled_server_times_out() {
    for sent in ["", HALF_A_REPLY] {
        let url = Server::replying([Reply::Stalled(sent.into())]).url;
        let model = writer(&["--model-url", &url, "--model=small", "--model-timeout=1"]).unwrap();
        fails(model.ask("", ""), "no reply within 1 s");
    }
}

#[test]
fn an_https_url_starts_a_handshake() {
    use std::io::Read;
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/v1", listener.local_addr().unwrap());
    let client = std::thread::spawn(move || writer(&["--model-url", &url, "--model=small"])?.ask("", ""));
    let mut record = [0; 2];
    listener.accept().unwrap().0.read_exact(&mut record).unwrap();
    assert_eq!(record, [22, 3]);
    fails(client.join().unwrap(), "127.0.0.1");
}

#[cfg(unix)]
#[test]
fn a_command_reads_the_prompt_and_writes_the_reply() {
    let run = |line, user: &str| writer(&["--model-command", line])?.ask("Be brief.", user);
    assert_eq!(run("echo noise >&2; cat", "$(exit 1) 'é'").unwrap(), "Be brief.\n\n$(exit 1) 'é'\n");
    assert_eq!(run("echo $MUTANDIS_MODEL_KEY", &"unread ".repeat(100_000)).unwrap(), "[key]\n");
    fails(run("echo half; echo bad $MUTANDIS_MODEL_KEY >&2; exit 3", ""), "(exit status: 3): bad [key]");
    fails(run("./no-such-model", ""), "127");
    fails(run("true", ""), "empty");
    fails(run("yes", ""), "longer than 1 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn a_late_command_is_ended_with_its_children() {
    let note = tempfile::NamedTempFile::new().unwrap();
    let line = format!("sleep 60 & echo $! >'{}'; wait", note.path().display());
    fails(writer(&["--model-command", &line, "--model-timeout=2"]).unwrap().ask("", ""), "no reply within 2 s");
    let child: u32 = std::fs::read_to_string(&note).unwrap().trim().parse().unwrap();
    let state = std::fs::read_to_string(format!("/proc/{child}/stat")).unwrap_or_default();
    assert!(!state.contains("(sleep) S"), "{state}");
}

/// `corpus model` starts the server and runs this.
#[test]
#[ignore = "needs a real server, named in the environment"]
fn a_real_server_answers() {
    let (system, question) = ("Answer in one short sentence.", "What is the capital of France?");
    let model = options(&[]).writer().unwrap().expect("a model in the environment");
    let reply = model.ask(system, question).unwrap();
    assert!(reply.contains("Paris"), "{reply}");
    fails(model.ask(system, &question.repeat(5000)), "context");
    let stranger = options(&[]).or_from(variable).chosen_writer(&key()).unwrap().unwrap();
    fails(stranger.ask(system, question), "401");
}
