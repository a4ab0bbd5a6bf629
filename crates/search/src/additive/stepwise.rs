//! The proposer of scorecards, which offers one of each size.

use std::rc::Rc;

use autex_automata::ModelError;
use autex_automata::scorecard::Scorecard;
use autex_learners::Stop;
use autex_learners::scorecard::{ScorecardConfig, Stepwise};

use super::Additive;
use crate::job::Job;
use crate::kind::{MachineKind, Proposer, Search, Status};

/// The scorecards of the last epoch, from which those of the next go on.
#[derive(Default)]
pub(super) struct StepwiseFit {
    of_single_symbols: Option<Scorecard>,
    of_any_patterns: Option<Scorecard>,
}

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
        let mut config = ScorecardConfig::default();
        config.threads = job.model.threads();
        let longest_pattern = std::mem::replace(&mut config.longest_pattern, 1);

        // That fit is repeated only while longer patterns have not shown that they are needed.
        let choice = search.result().terms();
        if choice.iter().all(|term| term.pattern.len() == 1) {
            fit(&config, &mut self.of_single_symbols, search, job)?;
        }
        config.longest_pattern = longest_pattern;
        if search.front().best().score < 1.0 {
            fit(&config, &mut self.of_any_patterns, search, job)?;
        }
        Ok(Status::Offered)
    }
}

/// Grows a scorecard from that of the `last` epoch to a quarter past the limit, since the way back then
/// finds better ones.
fn fit(
    config: &ScorecardConfig,
    last: &mut Option<Scorecard>,
    search: &mut Search<Additive>,
    job: &mut Job<'_>,
) -> Result<(), ModelError> {
    let limits = &job.options.config.additive;
    let most = job.options.max_states.unwrap_or(limits.max_terms);
    let deadline = job.model.deadline();
    let examples = Rc::clone(&search.kind.examples);
    let mut stepwise = Stepwise::new(&examples, config);
    let mut offer = |card: &Scorecard| {
        job.observer.show(card.terms().len(), search.front().best().score);
        match card.terms().len() <= most {
            true => search.offer(card),
            false => search.kind.score(card, search.validation()),
        }
    };

    let mut best = f64::NEG_INFINITY;
    if let Some(card) = last {
        stepwise.adopt(card);
        best = stepwise.revise(deadline)?.as_ref().map_or(best, &mut offer);
    }
    let mut idle_terms = 0;
    while best < 1.0
        && idle_terms < limits.patience
        && stepwise.terms() < most.saturating_add(most.div_ceil(4))
    {
        let Some(card) = stepwise.grow(deadline)? else { break };
        let score = offer(&card);
        idle_terms = if score > best { 0 } else { idle_terms + 1 };
        best = best.max(score);
    }

    // The next epoch goes on from three quarters of these terms, which leaves room for new ones.
    let mut next = stepwise.revise(deadline)?;
    let kept = 3 * stepwise.terms().min(most) / 4;
    while let Some(card) = next {
        offer(&card);
        if card.terms().len() >= kept {
            *last = Some(card);
        }
        next = stepwise.shrink(deadline)?;
    }
    Ok(())
}
