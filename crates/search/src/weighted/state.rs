//! What a search for a weighted automaton keeps between its epochs.

use std::collections::BTreeMap;

use autex_automata::Word;
use autex_learners::weighted::Draft;

use super::source::TraceSource;
use crate::config::WeightedEpoch;
use crate::error::ExtractError;
use crate::job::Job;

/// The kind of weighted automata. Its machines are [`Draft`]s, and its samples have a regressor's
/// output or a language model's probabilities after each prefix.
pub struct Weighted {
    pub(super) source: TraceSource,
    /// The constant's loss on the validation words.
    pub(super) unit: f64,
    /// The standard deviation of a regressor's outputs there.
    pub(super) deviation: f32,
    /// The work of this epoch.
    pub(super) effort: WeightedEpoch,
    /// By their number of states, this epoch's drafts before any gradient fit, with their scores.
    pub(super) drafts: BTreeMap<usize, (f64, Draft)>,
    /// The word on which the choice did worst as this epoch began.
    pub(super) counterexample: Option<Word>,
}

impl Weighted {
    pub(crate) fn new(job: &mut Job<'_>) -> Result<Self, ExtractError> {
        Ok(Self {
            source: TraceSource::new(job)?,
            unit: 1.0,
            deviation: 1.0,
            effort: WeightedEpoch::default(),
            drafts: BTreeMap::new(),
            counterexample: None,
        })
    }
}
