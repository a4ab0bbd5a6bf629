//! Drafts of many sizes from one Hankel table: a spectral fit for a regressor, and clusters of
//! prefixes for a language model.

use autex_learners::Stop;
use autex_learners::weighted::{Clusters, Draft, Spectral, Tape, Target, Trace};

use crate::driver::Proposer;
use crate::weighted::hankel;
use crate::weighted::search::WeightedSearch;

pub(super) struct TableFit;

impl Proposer<WeightedSearch<'_, '_>> for TableFit {
    fn name(&self) -> &'static str {
        "the Hankel table"
    }

    fn propose(&mut self, search: &mut WeightedSearch<'_, '_>) -> Result<Option<Stop>, Stop> {
        let WeightedSearch { job, source, front, training, effort, drafts, counterexample, .. } =
            search;
        let traces = counterexamples_first(training, &front.choice().machine, effort.table.rows);
        *counterexample = traces.first().map(|trace| trace.word.clone());
        let table = hankel::fill(&traces, effort.table, source.seed(), &mut job.model)?;

        let (symbols, deadline) = (job.model.symbols(), job.model.deadline());
        let mut offer = |draft: Option<Draft>| {
            if let Some(draft) = draft {
                let score = front.offer(draft.clone());
                if score > drafts.get(&draft.states()).map_or(f64::NEG_INFINITY, |(best, _)| *best)
                {
                    drafts.insert(draft.states(), (score, draft));
                }
            }
            deadline.check()
        };
        if job.model.target() == Target::Distribution {
            let mut clusters = Clusters::new(&table, symbols);
            sizes(effort.states).try_for_each(|states| offer(clusters.draft(states)))?;
        } else {
            for keeps_constant in [true, false] {
                let spectral =
                    Spectral::new(&table, symbols, effort.states, keeps_constant, deadline)?;
                sizes(effort.states).try_for_each(|states| offer(spectral.draft(states)))?;
            }
        }
        Ok(None)
    }
}

/// Every size up to 16, then steps of an eighth, and `most`.
fn sizes(most: usize) -> impl Iterator<Item = usize> {
    let next = move |&size: &usize| (size < most).then(|| (size + (size / 8).max(1)).min(most));
    std::iter::successors(Some(1), next)
}

/// Words of `sample` for a table of `rows`. Those on which `draft` does worst lead, with an eighth
/// of the rows.
fn counterexamples_first<'t>(sample: &'t [Trace], draft: &Draft, rows: usize) -> Vec<&'t Trace> {
    let up_to = |mut room: usize| {
        move |trace: &&Trace| {
            let fits = room > 0;
            room = room.saturating_sub(trace.size());
            fits
        }
    };
    let mut tape = Tape::default();
    let judged = |trace: &'t Trace| (draft.loss(trace, &mut tape) / trace.size() as f64, trace);
    let mut worst: Vec<_> = sample.iter().rev().take_while(up_to(4 * rows)).map(judged).collect();
    worst.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = worst.into_iter().map(|(_, trace)| trace).take_while(up_to(rows / 8));
    worst.chain(sample.iter().take_while(up_to(rows))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linear_model_gets_its_own_rank() {
        super::super::on_binary_fractions(|search| {
            TableFit.propose(search)?;
            let choice = search.front.choice();
            assert!(
                choice.states == 2 && choice.score > 0.9999,
                "{} at {}",
                choice.score,
                choice.states
            );
            Ok(())
        });
    }
}
