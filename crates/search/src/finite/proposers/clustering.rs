//! A machine that imitates the hidden states.

use autex_learners::Stop;
use autex_learners::cluster::{Trajectories, imitate};
use autex_learners::fit::Corpus;

use super::sizes::{LEAST_STATES, Sizes};
use crate::driver::Proposer;
use crate::finite::search::FiniteSearch;

/// Most networks are done with before their training set has so many symbols.
const LEAST_SIZE: usize = 1 << 18;
/// Clustering goes on while it makes less than so many times the errors of the best machine. It
/// starts behind, since it gains more from size than fitting does.
const MOST_LAG: f64 = 2.5;
/// With less than so many times, the validation set cannot tell it from the best.
const LEVEL_LAG: f64 = 1.25;

#[derive(Default)]
pub(super) struct Clustering {
    has_fallen_behind: bool,
}

impl Proposer<FiniteSearch<'_, '_>> for Clustering {
    fn name(&self) -> &'static str {
        "clustering"
    }

    fn propose(&mut self, search: &mut FiniteSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let is_possible = search.job.model.has_states() && search.size >= LEAST_SIZE;
        let is_needless = search.standing.is_exact() || search.is_beyond_improvement();
        let sizes =
            Sizes::of(search).filter(|_| is_possible && !is_needless && !self.has_fallen_behind);
        let Some(Sizes { most, affordable, .. }) = sizes else { return Ok(None) };
        let FiniteSearch { job, front, training, standing, .. } = search;
        let states = most.min(front.max_states());
        if states < LEAST_STATES {
            return Ok(None);
        }
        let bytes = job.options.memory / 4;
        let trajectories =
            job.model.ask(|teacher| Trajectories::record(training, bytes, teacher))?;
        let mut machine = imitate(&trajectories, job.alphabet.len(), states, &job.deadline)?;
        Corpus::new(training, front.metric().weighting).vote(&mut machine);

        let (errors, least) = (1.0 - front.offer_minimal(&machine), 1.0 - front.best().score);
        self.has_fallen_behind = errors >= MOST_LAG * least;
        standing.clusters_lead =
            errors <= LEVEL_LAG * least && most < affordable.min(front.max_states());
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::{Class, Dfa};

    use super::super::one_hot::OneHot;
    use super::*;
    use crate::ExtractOptions;

    #[test]
    fn hidden_states_alone_give_the_machine() {
        let target = Dfa::random(8, 3, 1).expect("such DFAs exist").map(Class::from);
        let mut model = OneHot::new(target.clone());
        let options = ExtractOptions { max_states: Some(20), ..ExtractOptions::default() };
        let found =
            super::super::alone(&mut Clustering::default(), &mut model, &options, LEAST_SIZE);
        assert_eq!(found, target);
    }
}
