//! The sources of weighted automata.

mod gradient;
mod table;

use super::search::WeightedSearch;
use crate::Heuristic;
use crate::driver::{Plan, Proposer};

pub(super) fn plan<'s, 'j>(
    search: &WeightedSearch<'s, 'j>,
) -> Plan<'static, WeightedSearch<'s, 'j>> {
    let all: [(bool, Box<dyn Proposer<_>>); _] = [
        (true, Box::new(table::TableFit)),
        (search.job.uses(Heuristic::GradientFit), Box::new(gradient::Descent)),
    ];
    all.into_iter().filter_map(|(is_used, proposer)| is_used.then_some(proposer)).collect()
}

/// Runs `work` on a search in its second epoch, for a regressor that reads bits as a binary fraction
/// from the back. That takes two states.
#[cfg(test)]
fn on_binary_fractions(
    work: impl FnOnce(&mut WeightedSearch<'_, '_>) -> Result<(), autex_learners::Stop>,
) {
    use crate::driver::Search;
    let value = |word: &[autex_automata::Symbol]| {
        word.iter().fold(0.0, |sum, bit| (sum + f64::from(bit.0)) / 2.0)
    };
    let mut model = crate::Closure::regressor("01".parse().expect("two symbols"), value);
    let options = crate::ExtractOptions::default();
    let mut job = crate::job::Job::unobserved(&mut model, &options);
    let mut source = super::TraceSource::new(&options, &mut job.model).expect("the model answers");
    let mut search = WeightedSearch::new(&mut job, &mut source).expect("the model answers");
    let drawn = search.enlarge().and_then(|()| search.draw_training());
    drawn.and_then(|()| work(&mut search)).expect("there is time");
}
