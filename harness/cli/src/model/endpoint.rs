//! A model behind an OpenAI-compatible `chat/completions` endpoint.

use std::net::IpAddr;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mutandis_harness::__private::interrupt;
use serde_json::{Value, json};
use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use super::key::{self, Key};
use super::{LONGEST_REPLY, retry, too_late, too_long};

pub struct Endpoint {
    agent: Agent,
    url: String,
    /// All that errors say of the URL, whose path or query may hold a secret.
    authority: String,
    model: String,
}

impl Endpoint {
    pub fn new(url: &str, model: &str, key: &Key) -> Result<Self> {
        const MALFORMED: &str = "the model's URL must look like https://HOST/v1 or http://localhost:PORT/v1";
        let url: Uri = url.parse().ok().context(MALFORMED)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (url.scheme_str(), url.authority()) else {
            bail!(MALFORMED)
        };
        ensure!(!authority.as_str().contains('@'), "the model's URL holds a login; put the key in {}", key::VARIABLE);
        // A port that is not a number would be taken for none.
        ensure!(authority.port().is_some() || authority.as_str() == authority.host(), MALFORMED);
        let host = authority.host().trim_matches(['[', ']']);
        let is_local = host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        ensure!(
            scheme == "https" || is_local || key.reveal().is_none(),
            "{} would cross the network unencrypted; use an https URL, or unset it",
            key::VARIABLE
        );

        #[allow(deprecated, reason = "ring lacks post-quantum algorithms, but builds without cmake")]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography).build())
            .proxy(Proxy::try_from_env().filter(|_| !is_local))
            .max_redirects(0)
            // Requests are far apart, and a server may close an idle connection just as it is used again.
            .max_idle_connections(0)
            .http_status_as_error(false)
            .user_agent(concat!("mutandis/", env!("CARGO_PKG_VERSION")));
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self {
            agent: config.build().new_agent(),
            url: format!("{scheme}://{authority}{base}/chat/completions{query}"),
            authority: authority.to_string(),
            model: model.into(),
        })
    }

    pub fn ask(&self, system: &str, user: &str, key: &Key, patience: Duration) -> Result<String> {
        // Some models refuse `temperature` or `max_tokens`, so the server's defaults hold.
        let messages = json!([{ "role": "system", "content": system }, { "role": "user", "content": user }]);
        let request = json!({ "model": self.model, "messages": messages, "stream": false }).to_string();
        let mut attempt = 0;
        loop {
            attempt += 1;
            let response = self.post(request.clone(), key, patience)?;
            let (status, body) = (response.status(), response.body());
            let answered = format!("{} answered {status}", self.authority);
            match status.as_u16() {
                200..=299 => return completion(body, key),
                300..=399 => bail!("{answered}; redirects are not followed, so give the final URL"),
                // Such replies tend to repeat a part of the key.
                401 | 403 => bail!("{answered}; check {}", key::VARIABLE),
                429 | 500..=599 if attempt < retry::ATTEMPTS => {}
                429 | 500..=599 => bail!("{answered} to the last of {attempt} attempts: {}", complaint(body, key)),
                _ => bail!("{answered}: {}", complaint(body, key)),
            }
            let retry_after = response.headers().get("retry-after").and_then(|value| value.to_str().ok());
            let pause = retry::pause(attempt, retry_after, SystemTime::now());
            ensure!(pause <= retry::LONGEST_PAUSE, "{answered}, and asks for a wait of {} s", pause.as_secs());
            let again = Instant::now() + pause;
            wait_until(|| Instant::now() >= again)?;
        }
    }

    fn post(&self, body: String, key: &Key, patience: Duration) -> Result<Response<Vec<u8>>> {
        let mut request = self.agent.post(&self.url).config().timeout_global(Some(patience)).build();
        if let Some(key) = key.reveal() {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        // On a thread of its own, so that Ctrl-C need not wait for it.
        let exchange = thread::spawn(move || {
            let (head, mut body) = request.content_type("application/json").send(body)?.into_parts();
            Ok(Response::from_parts(head, body.with_config().limit(LONGEST_REPLY as u64).read_to_vec()?))
        });
        wait_until(|| exchange.is_finished())?;
        exchange.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(|error| match error {
            ureq::Error::Timeout(_) => too_late(patience),
            ureq::Error::BodyExceedsLimit(_) => too_long(),
            ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                anyhow!("{} closed the connection before the reply was complete", self.authority)
            }
            error => anyhow!("the request to {} failed: {}", self.authority, key.quote(&error.to_string())),
        })
    }
}

fn wait_until(is_over: impl Fn() -> bool) -> Result<()> {
    while !is_over() {
        ensure!(!interrupt::is_requested(), "interrupted");
        thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

fn completion(body: &[u8], key: &Key) -> Result<String> {
    let reply: Value =
        serde_json::from_slice(body).with_context(|| format!("the reply is not JSON: {}", complaint(body, key)))?;
    let choice = &reply["choices"][0];
    match (choice["finish_reason"].as_str(), choice["message"]["content"].as_str()) {
        (Some("length"), _) => bail!("the reply was cut off at the server's limit on tokens"),
        (Some("content_filter"), _) => bail!("the server's content filter withheld the reply"),
        (_, Some(text)) => Ok(text.into()),
        (_, None) => bail!("the reply has no text at choices[0].message.content: {}", complaint(body, key)),
    }
}

/// What the server had to say. JSON is decoded first, since its escapes could disguise the key.
fn complaint(body: &[u8], key: &Key) -> String {
    let Ok(reply) = serde_json::from_slice::<Value>(body) else { return key.quote(&String::from_utf8_lossy(body)) };
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail", "/choices/0/message/refusal"];
    key.quote(places.iter().find_map(|place| reply.pointer(place)?.as_str()).unwrap_or("it gave no reason"))
}
