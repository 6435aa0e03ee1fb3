//! The user's key, and how it is kept out of text.

use std::sync::LazyLock;

use anyhow::{Result, ensure};

pub const VARIABLE: &str = "MUTANDIS_MODEL_KEY";

/// Local servers take any word for a key. To replace one such as `test` would garble code, and hide nothing.
const SHORTEST_SECRET: usize = 8;

/// In characters.
const LONGEST_QUOTE: usize = 300;

static GIVEN: LazyLock<Option<String>> = LazyLock::new(|| super::variable(VARIABLE));

/// Has neither `Debug` nor `Display`.
#[derive(Clone)]
pub struct Key(Option<String>);

impl Key {
    /// Takes the key out of the environment, which the builds and tests of untrusted code inherit.
    ///
    /// # Safety
    ///
    /// No other thread may be running.
    pub unsafe fn withhold() {
        LazyLock::force(&GIVEN);
        // SAFETY: the caller has no other thread that could read the environment.
        unsafe { std::env::remove_var(VARIABLE) };
    }

    pub(super) fn from_environment() -> Result<Self> {
        Self::new(GIVEN.clone())
    }

    pub(super) fn new(key: Option<String>) -> Result<Self> {
        let is_plain = key.iter().flat_map(|key| key.bytes()).all(|byte| byte.is_ascii_graphic());
        ensure!(is_plain, "{VARIABLE} holds a space, a control character or one outside ASCII");
        Ok(Self(key))
    }

    pub(super) fn reveal(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub(super) fn conceal(&self, text: &str) -> String {
        match self.reveal() {
            Some(key) if key.len() >= SHORTEST_SECRET => text.replace(key, "[key]"),
            _ => text.into(),
        }
    }

    /// Another program's words as one short line. The key goes first, or the cut could leave half of it.
    pub(super) fn quote(&self, text: &str) -> String {
        let text = self.reveal().map_or_else(|| text.into(), |key| text.replace(key, "[key]"));
        text.trim().chars().take(LONGEST_QUOTE).map(|c| if c.is_control() { ' ' } else { c }).collect()
    }
}
