//! Fits the promising drafts to the training set.

use autex_learners::Stop;
use autex_learners::weighted::{Draft, GradientFit};

use crate::job::Job;
use crate::kind::{Proposer, Search, Status};
use crate::weighted::state::Weighted;

pub(super) struct Descent;

impl Proposer<Weighted> for Descent {
    fn name(&self) -> &'static str {
        "gradient descent"
    }

    /// A fit moves the front, so sizes are tried outwards from the choice.
    fn propose(
        &mut self,
        search: &mut Search<Weighted>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let config = &job.options.config.weighted;
        let training = search.training();
        let traces = search.kind.source.shuffled(&training);
        let deadline = job.model.deadline().clone();
        let fit = GradientFit {
            traces: &traces,
            scale: search.kind.deviation,
            sharpness: if search.kind.source.has_usual_output() {
                config.sharpness as f32
            } else {
                0.0
            },
            updates: search.kind.effort.updates,
            deadline: &deadline,
        };
        // Fits and offers a draft, and returns whether its size is now the choice.
        let mut improve = |search: &mut Search<Weighted>, mut draft: Draft| {
            job.observer.show(draft.states(), search.front().best().score);
            let is_unhurried = fit.run(&mut draft);
            search.offer(&draft);
            deadline.check()?;
            if is_unhurried {
                Ok(search.front().choice().states == draft.states())
            } else {
                Err(Stop::TimeLimit)
            }
        };

        // The choice itself starts afresh from this epoch's table, unless that is far worse.
        let mut drafts = std::mem::take(&mut search.kind.drafts);
        let choice = search.front().choice().clone();
        let fresh = drafts
            .remove(&choice.states)
            .filter(|(score, _)| 1.0 - score < 2.0 * (1.0 - choice.score));
        improve(search, fresh.map_or(choice.machine, |(_, draft)| draft))?;

        // Larger sizes follow in steps of a third: up to a readable one, and on while they win.
        let mut last = choice.states;
        for (&states, (_, draft)) in drafts.range(choice.states..) {
            if 3 * states >= 4 * last || states == search.kind.effort.states {
                last = states;
                if !improve(search, draft.clone())? && states >= config.readable_states {
                    break;
                }
            }
        }
        // Smaller sizes follow for as long as they win.
        for (_, (_, draft)) in drafts.range(..search.front().choice().states).rev() {
            if !improve(search, draft.clone())? {
                break;
            }
        }
        Ok(Status::Offered)
    }
}
