//! Why an extraction ended, in words.

use autex_search::Stop;

/// Why a search that ended with `stop` did, as a clause.
pub fn reason(stop: &Stop) -> &'static str {
    match stop {
        Stop::Converged => "the search found no further counterexample",
        Stop::Stable => "further counterexamples no longer changed the result",
        Stop::Stalled => "the learner could use none of the last counterexamples",
        Stop::MaxStates => "a higher limit on states may give a more faithful result",
        Stop::Memory => "more memory may give a more faithful result",
        Stop::Budget => "the search was still gaining when its last round ended",
        Stop::TimeLimit => "this is the best so far; more time may better it",
        _ => "this is the best so far",
    }
}
