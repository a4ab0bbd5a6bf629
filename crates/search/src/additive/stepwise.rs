//! The proposer of scorecards, which offers one of each size.

use std::rc::Rc;

use autex_automata::ModelError;
use autex_automata::scorecard::Scorecard;
use autex_learners::Stop;
use autex_learners::scorecard::{ScorecardConfig, Stepwise};

use super::Additive;
use crate::job::Job;
use crate::kind::{MachineKind, Proposer, Search, Status};

pub(super) struct StepwiseFit;

impl Proposer<Additive> for StepwiseFit {
    fn name(&self) -> &'static str {
        "the stepwise fit"
    }

    /// Patterns of one symbol have a fit of their own. A greedy one that may take longer patterns can
    /// say the same in a roundabout way, and never find back.
    fn propose(
        &mut self,
        search: &mut Search<Additive>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let mut plain = ScorecardConfig::default();
        plain.longest_pattern = 1;
        for config in [plain, ScorecardConfig::default()] {
            if search.front().best().score < 1.0 {
                fit(&config, search, job)?;
            }
        }
        Ok(Status::Offered)
    }
}

/// Grows a scorecard to a quarter past the limit, since the way back then finds better ones.
fn fit(
    config: &ScorecardConfig,
    search: &mut Search<Additive>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let limits = &job.options.config.additive;
    let most = job.options.max_states.unwrap_or(limits.max_terms);
    let deadline = job.model.deadline();
    let examples = Rc::clone(&search.kind.examples);
    let mut stepwise = Stepwise::new(&examples, config);
    stepwise.suggest(&search.front().best().machine);
    let mut offer = |card: &Scorecard| {
        job.observer.show(card.terms().len(), search.front().best().score);
        match card.terms().len() <= most {
            true => search.offer(card),
            false => search.kind.score(card, search.validation()),
        }
    };

    let mut best = f64::NEG_INFINITY;
    let mut idle_terms = 0;
    while stepwise.terms() < most.saturating_add(most.div_ceil(4)) {
        let Some(card) = stepwise.grow(deadline)? else { break };
        let score = offer(&card);
        idle_terms = if score > best { 0 } else { idle_terms + 1 };
        best = best.max(score);
        if idle_terms == limits.patience || score == 1.0 {
            break;
        }
    }
    let mut next = stepwise.revise(deadline)?;
    while let Some(card) = next {
        offer(&card);
        next = stepwise.shrink(deadline)?;
    }
    Ok(())
}
