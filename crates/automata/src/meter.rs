//! How many words have reached a model, and how many still may.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::ModelError;

/// A count of queries, with a limit. Clones share both, and the default has no limit.
///
/// ```
/// use autex_automata::{Meter, ModelError};
///
/// let meter = Meter::new(Some(100));
/// let phase = meter.allow(10);
/// assert_eq!(meter.charge(11), Err(ModelError::Budget));
/// drop(phase);
/// meter.charge(11)?;
/// assert_eq!(meter.left(), Some(89));
/// # Ok::<(), ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Meter {
    counts: Arc<Counts>,
}

#[derive(Debug)]
struct Counts {
    used: AtomicU64,
    limit: AtomicU64,
}

/// A lower limit on a [`Meter`], which holds until this is dropped.
#[derive(Debug)]
#[must_use]
pub struct Allowance {
    meter: Meter,
    outer_limit: u64,
}

const UNLIMITED: u64 = u64::MAX;

impl Default for Meter {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Meter {
    /// A meter that allows `limit` queries in all.
    pub fn new(limit: Option<u64>) -> Self {
        let counts = Counts { used: 0.into(), limit: limit.unwrap_or(UNLIMITED).into() };
        Self { counts: Arc::new(counts) }
    }

    /// The queries so far.
    pub fn used(&self) -> u64 {
        self.counts.used.load(Relaxed)
    }

    /// How many more are allowed, if there is a limit.
    pub fn left(&self) -> Option<u64> {
        let limit = self.counts.limit.load(Relaxed);
        (limit != UNLIMITED).then(|| limit.saturating_sub(self.used()))
    }

    /// Counts `queries` that are about to be asked.
    ///
    /// # Errors
    /// [`ModelError::Budget`] if they do not all fit. None is counted then.
    pub fn charge(&self, queries: usize) -> Result<(), ModelError> {
        if self.left().is_some_and(|left| queries as u64 > left) {
            return Err(ModelError::Budget);
        }
        self.counts.used.fetch_add(queries as u64, Relaxed);
        Ok(())
    }

    /// Allows at most so many further `queries`. Allowances nest: drop the latest first.
    pub fn allow(&self, queries: u64) -> Allowance {
        let limit = self.used().saturating_add(queries);
        Allowance { meter: self.clone(), outer_limit: self.counts.limit.fetch_min(limit, Relaxed) }
    }

    /// Allows a `share` (0 to 1) of the queries that are left, if there is a limit.
    pub fn allow_share(&self, share: f64) -> Option<Allowance> {
        self.left().map(|left| self.allow((left as f64 * share).ceil() as u64))
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        self.meter.counts.limit.store(self.outer_limit, Relaxed);
    }
}
