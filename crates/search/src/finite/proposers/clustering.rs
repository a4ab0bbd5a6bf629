//! A machine that imitates the hidden states.

use autex_learners::Stop;
use autex_learners::cluster::{Trajectories, imitate};
use autex_learners::fit::Corpus;

use super::sizes::Sizes;
use crate::finite::guidance::is_good_enough;
use crate::finite::state::Finite;
use crate::job::Job;
use crate::kind::{Proposer, Search, Status};

#[derive(Default)]
pub(super) struct Clustering {
    has_fallen_behind: bool,
}

impl Proposer<Finite> for Clustering {
    fn name(&self) -> &'static str {
        "clustering"
    }

    fn propose(&mut self, search: &mut Search<Finite>, job: &mut Job<'_>) -> Result<Status, Stop> {
        let config = &job.options.config.finite.proposers;
        let is_possible =
            !job.model.is_costly() && search.plan().training >= config.min_clustering_size;
        let is_needless = search.kind.learning.is_exact() || is_good_enough(search, job);
        if !is_possible || is_needless || self.has_fallen_behind {
            return Ok(Status::Offered);
        }
        let Some(sizes) = Sizes::of(search, job) else { return Ok(Status::Offered) };
        let max_states = search.front().max_states();
        let states = sizes.most.min(max_states);
        if states < config.min_fitted_states {
            return Ok(Status::Offered);
        }

        let training = search.training();
        let bytes = job.options.memory / 4;
        let trajectories =
            job.model.ask(|teacher| Trajectories::record(&training, bytes, teacher))?;
        let mut machine =
            imitate(&trajectories, job.model.symbols(), states, job.model.deadline())?;
        Corpus::new(&training, search.kind.weighting).vote(&mut machine);

        let errors = 1.0 - search.offer(&machine);
        let least_errors = 1.0 - search.front().best().score;
        self.has_fallen_behind = errors >= config.max_clustering_lag * least_errors;
        let can_grow = sizes.most < sizes.affordable.min(max_states);
        search.kind.clusters_lead = errors <= config.level_lag * least_errors && can_grow;
        Ok(Status::Offered)
    }
}

#[cfg(test)]
mod tests {
    use autex_automata::{Class, Dfa};

    use super::super::testing::{OneHot, alone};
    use super::*;
    use crate::ExtractOptions;

    #[test]
    fn hidden_states_alone_give_the_machine() {
        let target = Dfa::random(8, 3, 1).expect("such DFAs exist").map(Class::from);
        let options = ExtractOptions { max_states: Some(20), ..ExtractOptions::default() };
        let size = options.config.finite.proposers.min_clustering_size;
        let found =
            alone(|_| Clustering::default(), &mut OneHot::new(target.clone()), &options, size);
        assert_eq!(found, target);
    }
}
