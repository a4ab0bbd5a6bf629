//! The one loop of every default search, and its rule for stopping.

use autex_learners::Stop;

use crate::front::{Metric, ParetoFront};

/// The words and the front of a search for one kind of automaton. An error ends the search.
pub(crate) trait Search {
    type Metric: Metric;

    fn front(&self) -> &ParetoFront<Self::Metric>;

    /// Draws this epoch's training set.
    fn draw_training(&mut self) -> Result<(), Stop>;

    /// Looks at what the proposers have offered in this epoch.
    fn review(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    fn evidence(&self) -> Evidence;

    /// Moves on to a larger epoch, and draws its validation set.
    fn enlarge(&mut self) -> Result<(), Stop>;
}

/// What an epoch's words are enough for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    /// To trust a machine that fits them.
    pub(crate) confirms: bool,
    /// To conclude, from no gain, that there is none to be had.
    pub(crate) exhausts: bool,
}

/// A source of candidates.
pub(crate) trait Proposer<S> {
    fn name(&self) -> &'static str;

    /// Offers machines to the front. A [`Stop`] that it returns ends the search after this epoch.
    fn propose(&mut self, search: &mut S) -> Result<Option<Stop>, Stop>;
}

/// The proposers, in the order in which they take their turns.
pub(crate) type Plan<'p, S> = Vec<Box<dyn Proposer<S> + 'p>>;

/// When a search is stable. By default it never is, and only a proposer or a limit ends it.
#[derive(Clone, Copy, Default)]
pub(crate) struct StopRule {
    /// It is after so many idle epochs in a row.
    pub(crate) patience: Option<usize>,
    /// An epoch is idle if it gains no more than this, or than this share of the error before it.
    pub(crate) least_gain: f64,
    pub(crate) least_relative_gain: f64,
    /// It is if the choice is within the tolerance of a perfect score, on so many validation words.
    pub(crate) words_for_perfection: Option<usize>,
}

/// Runs epochs until the search stops, and returns why.
pub(crate) fn drive<S: Search>(search: &mut S, plan: &mut Plan<'_, S>, rule: StopRule) -> Stop {
    let (Ok(stop) | Err(stop)) = epochs(search, plan, rule);
    log::info!("the search ends: {}", stop.name());
    stop
}

fn epochs<S: Search>(search: &mut S, plan: &mut Plan<'_, S>, rule: StopRule) -> Result<Stop, Stop> {
    let (mut epoch, mut idle_epochs) = (0, 0);
    loop {
        epoch += 1;
        let before = search.front().best().score;
        search.draw_training()?;
        let mut verdict = None;
        for proposer in plan.iter_mut() {
            verdict = verdict.or(proposer.propose(search)?);
            let (best, name) = (search.front().best(), proposer.name());
            let (percent, states) = (100.0 * best.score, best.states);
            log::info!(
                "epoch {epoch}, after {name}: the best scores {percent:.3}% with {states} states"
            );
        }
        search.review()?;
        if let Some(stop) = verdict {
            return Ok(stop);
        }

        let (front, evidence) = (search.front(), search.evidence());
        let least_gain = rule.least_gain.max(rule.least_relative_gain * (1.0 - before));
        let is_idle = front.best().score - before <= least_gain || front.is_beyond_improvement();
        idle_epochs = if is_idle { idle_epochs + 1 } else { 0 };
        if evidence.exhausts && rule.patience.is_some_and(|epochs| idle_epochs >= epochs) {
            return Ok(Stop::Stable);
        }

        search.enlarge()?;
        let front = search.front();
        let is_well_judged =
            rule.words_for_perfection.is_some_and(|it| front.metric().words() >= it);
        if evidence.confirms && is_well_judged && front.is_beyond_improvement() {
            return Ok(Stop::Stable);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::front::Tolerance;
    use crate::front::tests::Stated;

    /// Has one epoch for each of its scores, which the proposer offers in turn.
    struct Scripted {
        front: ParetoFront<Stated>,
        scores: Vec<f64>,
        epoch: usize,
    }

    impl Search for Scripted {
        type Metric = Stated;

        fn front(&self) -> &ParetoFront<Stated> {
            &self.front
        }

        fn draw_training(&mut self) -> Result<(), Stop> {
            Ok(())
        }

        fn evidence(&self) -> Evidence {
            Evidence { confirms: true, exhausts: true }
        }

        fn enlarge(&mut self) -> Result<(), Stop> {
            self.epoch += 1;
            if self.epoch < self.scores.len() { Ok(()) } else { Err(Stop::Budget) }
        }
    }

    struct Next;

    impl Proposer<Scripted> for Next {
        fn name(&self) -> &'static str {
            "the script"
        }

        fn propose(&mut self, search: &mut Scripted) -> Result<Option<Stop>, Stop> {
            search.front.offer((search.epoch + 2, search.scores[search.epoch]));
            Ok(None)
        }
    }

    fn ending(scores: &[f64]) -> (Stop, f64) {
        let front =
            ParetoFront::new(Stated { noise: 0.0 }, (1, 0.5), Tolerance::absolute(0.005), None);
        let mut search = Scripted { front, scores: scores.to_vec(), epoch: 0 };
        let rule = StopRule {
            patience: Some(2),
            least_gain: 0.01,
            words_for_perfection: Some(1),
            ..StopRule::default()
        };
        (drive(&mut search, &mut vec![Box::new(Next)], rule), search.front.best().score)
    }

    #[test]
    fn idle_epochs_count_only_in_a_row() {
        assert_eq!(ending(&[0.6, 0.6, 0.7, 0.7, 0.7, 0.9]), (Stop::Stable, 0.7));
    }

    #[test]
    fn a_nearly_perfect_machine_ends_the_search() {
        assert_eq!(ending(&[0.6, 0.996, 1.0]), (Stop::Stable, 0.996));
    }

    #[test]
    fn a_search_that_is_still_gaining_at_its_end_has_not_converged() {
        assert_eq!(ending(&[0.6, 0.7, 0.8]), (Stop::Budget, 0.8));
    }
}
