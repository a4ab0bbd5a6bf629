//! When work must stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::ModelError;

/// A time limit and an interrupt. Clones share the interrupt, and the default never passes.
///
/// ```
/// use autex_automata::Deadline;
/// use std::time::Duration;
///
/// let deadline = Deadline::after(Duration::from_secs(30));
/// assert!(deadline.check().is_ok());
/// deadline.clone().interrupt();
/// assert!(deadline.check().is_err());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Deadline {
    end: Option<Instant>,
    interrupted: Arc<AtomicBool>,
}

impl Deadline {
    /// The deadline that passes `limit` from now.
    pub fn after(limit: Duration) -> Self {
        Self::default().within(limit)
    }

    /// This deadline, brought forward to `limit` from now if that is sooner.
    #[must_use]
    pub fn within(&self, limit: Duration) -> Self {
        let end = [self.end, Instant::now().checked_add(limit)].into_iter().flatten().min();
        Self { end, interrupted: Arc::clone(&self.interrupted) }
    }

    /// The deadline that passes when `share` (0 to 1) of the remaining time has gone.
    #[must_use]
    pub fn share(&self, share: f64) -> Self {
        let part = |left: Duration| Duration::try_from_secs_f64(left.as_secs_f64() * share).ok();
        self.remaining().and_then(part).map_or_else(|| self.clone(), |limit| self.within(limit))
    }

    /// The time left, if there is a limit.
    pub fn remaining(&self) -> Option<Duration> {
        self.end.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Stops all work under this deadline or one made from it, as Ctrl-C does.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    /// Whether [`interrupt`](Self::interrupt) was called.
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Fails once the work was interrupted or the time is spent.
    pub fn check(&self) -> Result<(), ModelError> {
        if self.is_interrupted() {
            Err(ModelError::Interrupted)
        } else if self.end.is_some_and(|end| Instant::now() >= end) {
            Err(ModelError::TimeLimit)
        } else {
            Ok(())
        }
    }
}
