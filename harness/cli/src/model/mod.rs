//! Asks a language model, if the user has configured one.
//!
//! Only flags and the environment configure it. No file is read, since the repository under review may be a stranger's.

mod command;
mod endpoint;
mod key;
mod retry;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use endpoint::Endpoint;
pub use key::Key;

/// In bytes.
const LONGEST_REPLY: usize = 1 << 20;

const MOST_FAILURES: usize = 3;

#[derive(clap::Args, Clone)]
#[group(skip)]
pub struct Options {
    /// An OpenAI-compatible endpoint, which is sent your code; its key is MUTANDIS_MODEL_KEY [env: MUTANDIS_MODEL_URL]
    #[arg(long, value_name = "URL", help_heading = "Models")]
    model_url: Option<String>,
    /// The model at the endpoint that writes tests [env: MUTANDIS_MODEL]
    #[arg(long, value_name = "NAME", help_heading = "Models")]
    model: Option<String>,
    /// A shell command that writes tests: prompt on stdin, reply on stdout [env: MUTANDIS_MODEL_COMMAND]
    #[arg(long, value_name = "CMD", conflicts_with = "model", help_heading = "Models")]
    model_command: Option<String>,
    /// A model at the endpoint that rates catches; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Models")]
    rater: Vec<String>,
    /// A shell command that rates catches; may be repeated
    #[arg(long, value_name = "CMD", help_heading = "Models")]
    rater_command: Vec<String>,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value_t = 300, help_heading = "Models")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    model_timeout: u64,
}

impl Options {
    /// The model that writes tests.
    pub fn writer(&self) -> Result<Option<Model>> {
        self.or_from(variable).chosen_writer(&Key::from_environment()?)
    }

    /// The models that rate catches.
    pub fn raters(&self) -> Result<Vec<Model>> {
        self.or_from(variable).chosen_raters(&Key::from_environment()?)
    }

    /// A writer that a flag names replaces either kind in the environment.
    fn or_from(&self, variable: impl Fn(&str) -> Option<String>) -> Self {
        let mut options = self.clone();
        if self.model.is_none() && self.model_command.is_none() {
            options.model = variable("MUTANDIS_MODEL");
            options.model_command = variable("MUTANDIS_MODEL_COMMAND");
        }
        options.model_url = options.model_url.or_else(|| variable("MUTANDIS_MODEL_URL"));
        options
    }

    fn chosen_writer(&self, key: &Key) -> Result<Option<Model>> {
        match (&self.model, &self.model_command) {
            (Some(_), Some(_)) => bail!("MUTANDIS_MODEL and MUTANDIS_MODEL_COMMAND are both set; unset one"),
            (Some(name), None) => self.served(name, key).map(Some),
            (None, Some(line)) => self.commanded(line, key).map(Some),
            (None, None) if self.model_url.is_some() && self.rater.is_empty() => {
                bail!("an endpoint is set, but no model; give --model NAME or set MUTANDIS_MODEL")
            }
            (None, None) => Ok(None),
        }
    }

    fn chosen_raters(&self, key: &Key) -> Result<Vec<Model>> {
        let served = self.rater.iter().map(|name| self.served(name, key));
        served.chain(self.rater_command.iter().map(|line| self.commanded(line, key))).collect()
    }

    fn served(&self, name: &str, key: &Key) -> Result<Model> {
        let Some(url) = &self.model_url else {
            bail!("the model `{}` has no endpoint; give --model-url URL or set MUTANDIS_MODEL_URL", key.quote(name))
        };
        Ok(self.model_on(Route::Endpoint(Endpoint::new(url, name, key)?), name, key))
    }

    /// Named after its program alone, since the rest of the line may hold other secrets.
    fn commanded(&self, line: &str, key: &Key) -> Result<Model> {
        ensure!(!line.trim().is_empty(), "the model's command is empty");
        let program = line.split_whitespace().find(|word| !word.contains('=')).unwrap_or("command");
        Ok(self.model_on(Route::Command(line.into()), program, key))
    }

    fn model_on(&self, route: Route, name: &str, key: &Key) -> Model {
        Model {
            name: key.conceal(name),
            route,
            key: key.clone(),
            patience: Duration::from_secs(self.model_timeout),
            failures: AtomicUsize::new(0),
        }
    }
}

/// CI systems set a variable to nothing where they have no value for it.
fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

enum Route {
    Endpoint(Endpoint),
    Command(String),
}

pub struct Model {
    name: String,
    route: Route,
    key: Key,
    patience: Duration,
    /// In a row.
    failures: AtomicUsize,
}

impl Model {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each further question might cost the whole timeout.
    pub fn keeps_failing(&self) -> bool {
        self.failures.load(Relaxed) >= MOST_FAILURES
    }

    /// The whole reply, which is untrusted and never blank.
    pub fn ask(&self, system: &str, user: &str) -> Result<String> {
        let (system, user) = (self.key.conceal(system), self.key.conceal(user));
        let reply = match &self.route {
            Route::Endpoint(endpoint) => endpoint.ask(&system, &user, &self.key, self.patience),
            Route::Command(line) => command::ask(line, &format!("{system}\n\n{user}\n"), &self.key, self.patience),
        };
        self.failures.store(if reply.is_ok() { 0 } else { self.failures.load(Relaxed) + 1 }, Relaxed);
        // The causes are flattened, so that none escapes concealment.
        let reply = reply.map_err(|error| anyhow!(self.key.conceal(&format!("model `{}`: {error:#}", self.name))))?;
        ensure!(!reply.trim().is_empty(), "model `{}`: the reply is empty", self.name);
        Ok(self.key.conceal(&reply))
    }
}

fn too_late(patience: Duration) -> anyhow::Error {
    anyhow!("no reply within {} s; --model-timeout allows longer", patience.as_secs())
}

fn too_long() -> anyhow::Error {
    anyhow!("the reply is longer than {} MiB", LONGEST_REPLY >> 20)
}
