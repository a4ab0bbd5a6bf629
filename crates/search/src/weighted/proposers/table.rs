//! Drafts of many sizes from one Hankel table: a spectral fit for a regressor, and clusters of
//! prefixes for a language model.

use autex_learners::Stop;
use autex_learners::weighted::{Clusters, Draft, Spectral, Tape, Target};
use autex_words::Trace;

use crate::job::Job;
use crate::kind::{Proposer, Search, Status};
use crate::weighted::hankel;
use crate::weighted::state::Weighted;

/// A table of fewer rows has hardly any prefix but the empty one.
const SMALLEST_TABLE: usize = 16;

pub(super) struct TableFit;

impl Proposer<Weighted> for TableFit {
    fn name(&self) -> &'static str {
        "the Hankel table"
    }

    fn propose(
        &mut self,
        search: &mut Search<Weighted>,
        job: &mut Job<'_>,
    ) -> Result<Status, Stop> {
        let mut effort = search.kind.effort.clone();
        // Under a limit on queries, the table is as large as fits, with the trial of its suffixes.
        let left = job.model.queries_left().unwrap_or(usize::MAX);
        while effort.suffixes * (effort.rows + 4 * effort.suffixes) > left {
            if effort.rows <= SMALLEST_TABLE {
                return Err(Stop::Budget);
            }
            effort.rows = effort.rows * 7 / 8;
            effort.suffixes = effort.suffixes.min(effort.rows / 8).max(2);
        }
        let training = search.training();
        if training.words().is_empty() {
            return Err(Stop::Budget);
        }
        let traces = search.kind.source.shuffled(&training);
        let traces = counterexamples_first(&traces, search.result(), effort.rows);
        search.kind.counterexample = traces.first().map(|trace| trace.word.to_vec());
        let table = hankel::fill(&traces, &effort, search.kind.source.seed(), &mut job.model)?;

        let target = search.kind.source.target;
        let symbols = job.model.symbols();
        let deadline = job.model.deadline();
        search.kind.drafts.clear();
        let mut offer = |draft: Option<Draft>| {
            if let Some(draft) = draft {
                let score = search.offer(&draft);
                let drafts = &mut search.kind.drafts;
                if score > drafts.get(&draft.states()).map_or(f64::NEG_INFINITY, |(best, _)| *best)
                {
                    drafts.insert(draft.states(), (score, draft));
                }
            }
            deadline.check()
        };
        if target == Target::Distribution {
            let mut clusters = Clusters::new(&table, symbols);
            sizes(effort.states).try_for_each(|states| offer(clusters.draft(states)))?;
        } else {
            for keeps_constant in [true, false] {
                let spectral =
                    Spectral::new(&table, symbols, effort.states, keeps_constant, deadline)?;
                sizes(effort.states).try_for_each(|states| offer(spectral.draft(states)))?;
            }
        }
        Ok(Status::Offered)
    }
}

/// Every size up to 16, then steps of an eighth, and `most`.
fn sizes(most: usize) -> impl Iterator<Item = usize> {
    let next = move |&size: &usize| (size < most).then(|| (size + (size / 8).max(1)).min(most));
    std::iter::successors(Some(1), next)
}

/// Some of `traces` for a table of `rows`. Those on which `draft` does worst lead, with an eighth of
/// the rows.
fn counterexamples_first<'t>(
    traces: &[Trace<'t, f32>],
    draft: &Draft,
    rows: usize,
) -> Vec<Trace<'t, f32>> {
    let up_to = |mut room: usize| {
        move |trace: &Trace<'t, f32>| {
            let fits = room > 0;
            room = room.saturating_sub(trace.size());
            fits
        }
    };
    let mut tape = Tape::default();
    let judged =
        |trace: Trace<'t, f32>| (draft.loss(&trace, &mut tape) / trace.size() as f64, trace);
    let mut worst: Vec<_> =
        traces.iter().rev().copied().take_while(up_to(4 * rows)).map(judged).collect();
    worst.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = worst.into_iter().map(|(_, trace)| trace).take_while(up_to(rows / 8));
    worst.chain(traces.iter().copied().take_while(up_to(rows))).collect()
}
