//! How long to wait before asking a busy server again.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub const ATTEMPTS: u32 = 4;
pub const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// What `Retry-After` asks for, in seconds or as a date; or else 1, 2 and 4 seconds.
pub fn pause(attempt: u32, retry_after: Option<&str>, now: SystemTime) -> Duration {
    let now = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let asked = |text: &str| text.parse().ok().or_else(|| Some(unix_time(text)?.saturating_sub(now)));
    Duration::from_secs(retry_after.and_then(asked).unwrap_or(1 << (attempt - 1)))
}

/// Of a date such as `Sun, 06 Nov 1994 08:49:37 GMT`.
fn unix_time(date: &str) -> Option<u64> {
    const MONTHS: [&str; 12] = ["Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Jan", "Feb"];
    let [_, day, month, year, hour, minute, second, "GMT"] = date.split([' ', ':']).collect::<Vec<_>>()[..] else {
        return None;
    };
    let number = |text: &str| text.parse::<u16>().ok().map(u64::from);
    // A year that starts in March has its leap day last.
    let month = MONTHS.iter().position(|&name| name == month)? as u64;
    let year = number(year)?.checked_sub(month / 10)?;
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + number(day)?;
    Some(days.checked_sub(719_469)? * 86_400 + number(hour)? * 3600 + number(minute)? * 60 + number(second)?)
}
