//! How long to wait before asking a busy server again.

use std::time::{Duration, SystemTime};

pub const ATTEMPTS: u32 = 4;
pub const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// What `Retry-After` asks for, in seconds or as a date; or else 1, 2 and 4 seconds.
pub fn pause(attempt: u32, retry_after: Option<&str>, now: SystemTime) -> Duration {
    let until = |date: SystemTime| date.duration_since(now).unwrap_or_default();
    let asked = |text: &str| {
        text.parse().ok().map(Duration::from_secs).or_else(|| httpdate::parse_http_date(text).ok().map(until))
    };
    retry_after.and_then(asked).unwrap_or(Duration::from_secs(1 << (attempt - 1)))
}
