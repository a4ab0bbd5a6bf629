//! The sources of DFAs and Moore machines.

mod clustering;
mod directions;
mod exact;
mod k_testable;
mod local_search;
mod oracles;
mod published;
mod sizes;
#[cfg(test)]
pub(super) mod testing;

use super::state::Finite;
use crate::job::Job;
use crate::kind::Proposer;
use crate::names::{Heuristic, LearnerKind, OracleKind};

/// The proposers, in the order of their turns. Oracles that the user has named switch off all but
/// exact learning.
pub(super) fn all(job: &Job<'_>) -> Vec<Box<dyn Proposer<Finite>>> {
    let options = job.options;
    if options.learner == Some(LearnerKind::LStar) && options.oracles == [OracleKind::Abstraction] {
        return vec![Box::new(published::WeissGoldbergYahav)];
    }
    let all: [(bool, Box<dyn Proposer<Finite>>); _] = [
        (options.uses(Heuristic::LastSymbol), Box::new(k_testable::LastSymbol)),
        (options.uses(Heuristic::ContextTree), Box::new(k_testable::ContextTree::new(job))),
        (true, Box::new(exact::ExactLearning::new(job))),
        (options.uses(Heuristic::Directions), Box::new(directions::Directions::default())),
        (options.uses(Heuristic::Clustering), Box::new(clustering::Clustering::default())),
        (options.uses(Heuristic::LocalSearch), Box::new(local_search::Fitting)),
    ];
    all.into_iter().filter_map(|(is_used, proposer)| is_used.then_some(proposer)).collect()
}
