//! Fits the promising drafts to the training set.

use autex_learners::Stop;
use autex_learners::weighted::{Draft, GradientFit};

use crate::driver::Proposer;
use crate::weighted::search::{READABLE, WeightedSearch};

/// Least squares alone would blur an output that most words share, to gain a little on the others.
const SHARPNESS: f32 = 0.3;

pub(super) struct Descent;

impl Proposer<WeightedSearch<'_, '_>> for Descent {
    fn name(&self) -> &'static str {
        "gradient descent"
    }

    /// A fit moves the front, so sizes are tried outwards from the choice: up to a readable one, and
    /// on for as long as they become the choice.
    fn propose(&mut self, search: &mut WeightedSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let (mut drafts, choice) =
            (std::mem::take(&mut search.drafts), search.front.choice().clone());
        let fresh = drafts
            .remove(&choice.states)
            .filter(|(score, _)| 1.0 - score < 2.0 * (1.0 - choice.score));
        improve(search, fresh.map_or(choice.machine, |(_, draft)| draft))?;

        let mut last = choice.states;
        for (&states, (_, draft)) in drafts.range(choice.states..) {
            if 3 * states >= 4 * last || states == search.effort.states {
                last = states;
                if !improve(search, draft.clone())? && states >= READABLE {
                    break;
                }
            }
        }
        for (_, (_, draft)) in drafts.range(..search.front.choice().states).rev() {
            if !improve(search, draft.clone())? {
                break;
            }
        }
        Ok(None)
    }
}

/// Fits and offers `draft`, and returns whether its size is now the choice.
fn improve(search: &mut WeightedSearch<'_, '_>, mut draft: Draft) -> Result<bool, Stop> {
    let WeightedSearch { job, source, front, training, effort, .. } = search;
    let (states, deadline) = (draft.states(), job.model.deadline());
    job.journal.show(states, None);
    let fit = GradientFit {
        traces: training,
        scale: front.metric().scale(),
        sharpness: if source.has_usual_output() { SHARPNESS } else { 0.0 },
        updates: effort.updates,
        deadline,
    };
    let is_unhurried = fit.run(&mut draft);
    front.offer(draft);
    deadline.check()?;
    if is_unhurried { Ok(front.choice().states == states) } else { Err(Stop::TimeLimit) }
}

#[cfg(test)]
mod tests {
    use autex_automata::Deadline;
    use autex_learners::weighted::{Spectral, Trace};

    use super::*;
    use crate::weighted::hankel;

    #[test]
    fn a_draft_that_is_a_little_off_is_mended() {
        super::super::on_binary_fractions(|search| {
            // The table of the right model, beside outputs that are a twentieth too large.
            let scaled = |trace: &Trace| Trace {
                word: trace.word.clone(),
                outputs: trace.outputs.iter().map(|output| 1.05 * output).collect(),
                last_weight: 1.0,
            };
            let traces = Vec::from_iter(search.training.iter().map(scaled));
            let table = hankel::fill(
                &Vec::from_iter(&traces),
                search.effort.table,
                0,
                &mut search.job.model,
            )?;
            let draft = Spectral::new(&table, 2, 2, true, &Deadline::default())?.draft(2);
            let before = 1.0 - search.front.offer(draft.expect("the table has rank 2"));

            Descent.propose(search)?;
            let after = 1.0 - search.front.best().score;
            assert!(before > 0.005 && after < before / 10.0, "{before} before, {after} after");
            Ok(())
        });
    }
}
