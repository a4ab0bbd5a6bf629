//! Improves the best machine on the training set, and then shrinks it.

use autex_automata::ModelError;
use autex_learners::Stop;
use autex_learners::fit::{Corpus, LocalSearch};

use super::sizes::Sizes;
use crate::finite::guidance::is_good_enough;
use crate::finite::state::Finite;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

/// One in so many states is merged before the machine is scored again.
const SHRUNK_ONE_IN: usize = 12;

pub(super) struct Fitting;

impl Proposer<Finite> for Fitting {
    fn name(&self) -> &'static str {
        "local search"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let Some(sizes) = Sizes::of(search, job) else { return Ok(Status::Offered) };
        let start = search.front().best_within(sizes.most).machine.clone();
        let is_exact =
            search.kind.learning.is_exact() && start.states() <= search.front().max_states();
        // While clusters lead, the time is better spent on a larger sample.
        let improves = !search.kind.clusters_lead && !is_exact && !is_good_enough(search, job);
        let shrinks = search.front().tolerance() > 0.0;
        if !improves && !shrinks {
            return Ok(Status::Offered);
        }

        let corpus =
            Corpus::new(&search.training(), search.kind.weighting).on_threads(job.model.threads());
        let seed = search.kind.source.seed();
        let mut fit = LocalSearch::new(&start, &corpus, seed, job.model.deadline().clone());
        let cycles = if improves { job.options.config.finite.proposers.cycles } else { 0 };
        let first = fit.states().min(sizes.target);
        for cycle in 1..=cycles {
            let states = first + (sizes.target - first) * cycle / cycles;
            fit.rebuild(states, |machine| {
                search.offer(machine);
            })?;
            job.observer.show(fit.states(), search.front().best().score);
        }
        if shrinks {
            shrink(&mut fit, search)?;
        }
        Ok(Status::Offered)
    }
}

/// Merges states for as long as the machine stays within the tolerance.
fn shrink(fit: &mut LocalSearch<'_>, search: &mut Search<Finite>) -> Result<(), ModelError> {
    let choice = search.front().choice();
    if choice.states <= fit.states() {
        fit.restart(&choice.machine);
    }
    while fit.states() > 1 {
        fit.shrink_to(fit.states() - fit.states().div_ceil(SHRUNK_ONE_IN))?;
        if search.offer(&fit.machine()) < search.front().best().score - search.front().tolerance() {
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
        let found = super::super::testing::alone(
            |_| Fitting,
            &mut model,
            &ExtractOptions::default(),
            1 << 14,
        );
        assert_eq!(found, target.map(u32::from));
        Ok(())
    }
}
