//! Improves the best machine on the training set, and then shrinks it.

use autex_automata::ModelError;
use autex_learners::Stop;
use autex_learners::fit::{Corpus, LocalSearch};

use super::sizes::Sizes;
use crate::driver::Proposer;
use crate::finite::search::FiniteSearch;
use crate::finite::validation::ValidationSet;
use crate::front::ParetoFront;

/// How often a machine grows and shrinks again in an epoch.
const CYCLES: usize = 4;
/// One in so many states is merged before the machine is scored again.
const SHRUNK_ONE_IN: usize = 12;

pub(super) struct Fitting;

impl Proposer<FiniteSearch<'_, '_>> for Fitting {
    fn name(&self) -> &'static str {
        "local search"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let Some(Sizes { target, most, .. }) = Sizes::of(search) else { return Ok(None) };
        let start = search.front.best_within(most).machine.clone();
        let is_good = search.is_beyond_improvement()
            || search.standing.is_exact() && start.states() <= search.front.max_states();
        // While clusters lead, the time is better spent on a larger sample.
        let cycles = if search.standing.clusters_lead || is_good { 0 } else { CYCLES };
        let FiniteSearch { job, source, front, training, .. } = search;
        if cycles == 0 && front.tolerance() == 0.0 {
            return Ok(None);
        }

        let corpus = Corpus::new(training, front.metric().weighting);
        let mut fit = LocalSearch::new(start, &corpus, source.seed(), job.deadline.clone());
        let first = fit.states().min(target);
        for cycle in 1..=cycles {
            fit.rebuild(first + (target - first) * cycle / cycles, |machine| {
                front.offer_minimal(machine);
            })?;
            job.journal.show(fit.states(), Some(front.best().score));
        }
        if front.tolerance() > 0.0 {
            shrink(&mut fit, front)?;
        }
        Ok(None)
    }
}

/// Goes on for as long as the machine stays within the tolerance.
fn shrink(
    fit: &mut LocalSearch<'_>,
    front: &mut ParetoFront<ValidationSet>,
) -> Result<(), ModelError> {
    let choice = Some(front.choice()).filter(|choice| choice.states <= fit.states());
    fit.restart(choice.map(|choice| choice.machine.clone()));
    while fit.states() > 1 {
        fit.shrink_to(fit.states() - fit.states().div_ceil(SHRUNK_ONE_IN))?;
        if front.offer_minimal(fit.machine()) < front.best().score - front.tolerance() {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use autex_automata::Dfa;

    use super::*;
    use crate::{Closure, ExtractOptions};

    #[test]
    fn slips_get_no_states() -> Result<(), Box<dyn std::error::Error>> {
        let target = Dfa::from_table(
            2,
            [1, 0, 1, 2, 1, 0].map(autex_automata::State).to_vec(),
            vec![false, false, true],
        )?;
        let slips =
            |word: &[_]| word.len() > 8 && rustc_hash::FxBuildHasher.hash_one(word) % 31 == 0;
        let mut model =
            Closure::acceptor("ab".parse()?, |word| target.accepts(word) != slips(word));
        let found =
            super::super::alone(&mut Fitting, &mut model, &ExtractOptions::default(), 1 << 14);
        assert_eq!(found, target.map(u32::from));
        Ok(())
    }
}
