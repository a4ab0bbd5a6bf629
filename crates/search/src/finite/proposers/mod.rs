//! The sources of DFAs and Moore machines.

mod clustering;
mod context_tree;
mod directions;
mod exact;
mod last_symbol;
mod local_search;
#[cfg(test)]
mod one_hot;
mod oracles;
mod sizes;

pub(super) use self::exact::fits_in_memory;
pub(super) use self::oracles::pumped_length;
use super::search::FiniteSearch;
use crate::Heuristic;
use crate::driver::{Plan, Proposer};

/// Oracles that the user has named switch off all but exact learning.
pub(super) fn plan<'s, 'j>(search: &FiniteSearch<'s, 'j>) -> Plan<'static, FiniteSearch<'s, 'j>> {
    let job = &search.job;
    let uses = |heuristic| job.options.oracles.is_empty() && job.uses(heuristic);
    let all: [(bool, Box<dyn Proposer<_>>); _] = [
        (uses(Heuristic::LastSymbol), Box::new(last_symbol::LastSymbol::default())),
        (uses(Heuristic::ContextTree), Box::new(context_tree::ContextTree::default())),
        (true, Box::new(exact::ExactLearning::new(job))),
        (uses(Heuristic::Directions), Box::new(directions::Directions::default())),
        (uses(Heuristic::Clustering), Box::new(clustering::Clustering::default())),
        (uses(Heuristic::LocalSearch), Box::new(local_search::Fitting)),
    ];
    all.into_iter().filter_map(|(is_used, proposer)| is_used.then_some(proposer)).collect()
}

/// The choice after `proposer` alone has had its turn, in an epoch of `size` symbols.
#[cfg(test)]
fn alone(
    proposer: &mut dyn for<'s, 'j> Proposer<FiniteSearch<'s, 'j>>,
    model: &mut dyn autex_automata::WordModel,
    options: &crate::ExtractOptions,
    size: usize,
) -> autex_automata::Moore {
    use crate::driver::Search;
    let mut job = crate::job::Job::unobserved(model, options);
    let mut search = FiniteSearch::new(&mut job, crate::Kind::Dfa).expect("the model answers");
    search.size = size;
    let drawn = search.begin().and_then(|()| search.draw_training());
    drawn.and_then(|()| proposer.propose(&mut search)).expect("there is time");
    search.front.choice().machine.clone()
}
