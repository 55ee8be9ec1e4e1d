//! The time of day, for everything that records, waits for or judges by it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use chrono::{DateTime, Utc};

/// The machine's time can jump, as after a suspend, so a long wait looks at it again.
const LONGEST_SLEEP: Duration = Duration::from_secs(20);
const SET_CLOCK_SLEEP: Duration = Duration::from_millis(5);

/// By default the machine's clock. Clones tell the same time.
#[derive(Clone, Debug, Default)]
pub struct Clock(Option<Arc<SetClock>>);

#[derive(Debug)]
struct SetClock {
    time: Mutex<DateTime<Utc>>,
    file: Option<PathBuf>,
}

impl Clock {
    /// A clock that stands still until it is [set](Self::set).
    pub fn stopped_at(time: DateTime<Utc>) -> Self {
        Self(Some(Arc::new(SetClock { time: Mutex::new(time), file: None })))
    }

    /// The machine's clock, unless `TERRACE_CLOCK` names a file. Then it is the time that the file holds at each look.
    pub fn from_environment() -> Result<Self, String> {
        let Some(file) = std::env::var_os("TERRACE_CLOCK").filter(|file| !file.is_empty()).map(PathBuf::from) else {
            return Ok(Self::default());
        };
        let time = read_time(&file).map_err(|cause| {
            format!("TERRACE_CLOCK: {}: {cause}; it must hold a time such as 2024-03-02T05:00:00+08:00", file.display())
        })?;
        Ok(Self(Some(Arc::new(SetClock { time: Mutex::new(time), file: Some(file) }))))
    }

    pub fn now(&self) -> DateTime<Utc> {
        let Some(clock) = &self.0 else { return Utc::now() };
        let mut time = clock.time.lock().unwrap_or_else(PoisonError::into_inner);
        // A file is empty for a moment while it is rewritten.
        if let Some(Ok(written)) = clock.file.as_deref().map(read_time) {
            *time = written;
        }
        *time
    }

    /// Moves a [stopped](Self::stopped_at) clock. The machine's is left alone.
    pub fn set(&self, time: DateTime<Utc>) {
        if let Some(clock) = &self.0 {
            *clock.time.lock().unwrap_or_else(PoisonError::into_inner) = time;
        }
    }

    pub async fn sleep_until(&self, time: DateTime<Utc>) {
        let longest = if self.0.is_some() { SET_CLOCK_SLEEP } else { LONGEST_SLEEP };
        while let Some(left) = (time - self.now()).to_std().ok().filter(|left| !left.is_zero()) {
            tokio::time::sleep(left.min(longest)).await;
        }
    }
}

fn read_time(file: &std::path::Path) -> Result<DateTime<Utc>, String> {
    let text = std::fs::read_to_string(file).map_err(|cause| cause.to_string())?;
    text.trim().parse().map_err(|cause: chrono::ParseError| cause.to_string())
}
