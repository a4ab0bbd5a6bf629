//! The default search: rounds of growing size, until one brings nothing.

use std::collections::BTreeMap;

use autex_automata::{ModelError, Word};
use autex_learners::Stop;

use super::Found;
use super::clusters::Clusters;
use super::curve::{Curve, Tolerance};
use super::draft::{Draft, Tape};
use super::polish::Polish;
use super::source::Source;
use super::spectral::Spectral;
use super::subject::{Subject, Target, Trace};
use super::table::{Shape, Table};
use crate::Machine;
use crate::extract::ExtractError;
use crate::extract::job::Job;

/// The work of one round.
#[derive(Clone, Copy)]
struct Effort {
    /// How many prefixes join the sample.
    sample: usize,
    table: Shape,
    states: usize,
    updates: usize,
}

const ROUNDS: [Effort; 6] = [
    Effort { sample: 1 << 9, table: Shape { rows: 128, suffixes: 12 }, states: 6, updates: 50 },
    Effort { sample: 1 << 13, table: Shape { rows: 512, suffixes: 32 }, states: 16, updates: 200 },
    Effort { sample: 1 << 16, table: Shape { rows: 2048, suffixes: 64 }, states: 32, updates: 500 },
    Effort {
        sample: 1 << 17,
        table: Shape { rows: 4096, suffixes: 128 },
        states: 64,
        updates: 1200,
    },
    Effort {
        sample: 1 << 19,
        table: Shape { rows: 16384, suffixes: 192 },
        states: 128,
        updates: 3000,
    },
    Effort {
        sample: 1 << 20,
        table: Shape { rows: 32768, suffixes: 320 },
        states: 256,
        updates: 8000,
    },
];
/// So many rounds are run even if they bring nothing.
const LEAST_ROUNDS: usize = 4;
/// A round must take this share off the loss for another to follow.
const PROGRESS: f64 = 0.05;
/// The most weights in a draft's matrices, which bounds the states over a large alphabet.
const MOST_WEIGHTS: usize = 1 << 20;
/// Half a point of R² can be most of a good fit's error, so by default a smaller automaton may also
/// add no more than this share to it.
const RELATIVE_TOLERANCE: f64 = 0.08;
/// A fit whose loss is within so many tolerances is not grown past [`READABLE`] states.
const NEARLY_ALL: f64 = 4.0;
const READABLE: usize = 20;
/// Least squares alone would blur an output that most words share, to gain a little on the others.
const SHARPNESS: f32 = 0.3;
const LARGEST_JURY: usize = 1 << 15;

struct Search<'s, 'j, 'm> {
    job: &'s mut Job<'j>,
    source: &'s mut Source,
    subject: &'s mut Subject<'m>,
    sample: Vec<Trace>,
    curve: Curve,
}

pub(super) fn run(
    job: &mut Job<'_>,
    source: &mut Source,
    subject: &mut Subject<'_>,
) -> Result<Found, ExtractError> {
    let jury = source.traces(ROUNDS[0].sample / 2, subject)?;
    let relative = if job.options.tolerance.is_some() { f64::MAX } else { RELATIVE_TOLERANCE };
    let tolerance = Tolerance { absolute: job.options.tolerated_share(), relative };
    let curve = Curve::new(jury, tolerance, subject.target, subject.symbols());
    let mut search = Search { job, source, subject, sample: Vec::new(), curve };
    let stop = search.rounds().unwrap_or_else(Stop::from);
    Ok(Found { wfa: search.curve.choice().1.to_wfa()?, stop, curve: search.curve.points() })
}

impl Search<'_, '_, '_> {
    fn rounds(&mut self) -> Result<Stop, ModelError> {
        let tolerance = self.job.options.tolerated_share();
        let mut stop = Stop::Budget;
        for (round, &effort) in ROUNDS.iter().enumerate() {
            let effort = self.fitted(effort);
            if round > 0 {
                let jury =
                    self.source.traces((effort.sample / 2).min(LARGEST_JURY), self.subject)?;
                self.curve = self.curve.retried(jury, &self.subject.deadline)?;
            }
            let before = self.curve.least_loss();
            let counterexample = self.round(effort)?;

            let choice = self.curve.choice().1;
            let machine = || choice.to_wfa().ok().map(Machine::Wfa);
            self.job.record(counterexample.as_deref(), choice.states, machine);
            let after = self.curve.least_loss();
            let is_settled =
                after < tolerance || before - after <= tolerance.max(PROGRESS * before);
            log::info!(
                "round {}: the least loss falls from {before:.2e} to {after:.2e}",
                round + 1
            );
            if round + 1 >= LEAST_ROUNDS && is_settled {
                stop = Stop::Converged;
                break;
            }
        }
        let (loss, choice) = self.curve.choice();
        let is_held_back =
            Some(choice.states) == self.job.options.max_states && loss > tolerance.max(1e-6);
        Ok(if is_held_back { Stop::MaxStates } else { stop })
    }

    /// `effort`, with more words for a larger alphabet, and within the limits on memory and states.
    fn fitted(&self, mut effort: Effort) -> Effort {
        let (options, symbols) = (self.job.options, self.subject.symbols().max(1));
        let factor = (symbols / 16).clamp(1, 4);
        let bytes_per_prefix = size_of::<f32>() * (self.subject.width() + 4);
        let bytes_per_row = size_of::<f64>() * 4 * effort.table.suffixes.max(128);
        effort.sample =
            (effort.sample * factor).min(options.memory / 4 / bytes_per_prefix).max(256);
        effort.table.rows =
            (effort.table.rows * factor).min(options.memory / 2 / bytes_per_row).max(64);
        let most_states =
            options.max_states.unwrap_or(usize::MAX).min((MOST_WEIGHTS / symbols).isqrt());
        effort.states = effort.states.min(most_states).max(1);
        if self.curve.least_loss() < NEARLY_ALL * options.tolerated_share() {
            effort.states = effort.states.min(self.curve.choice().1.states.max(READABLE));
        }
        effort
    }

    /// Gives the new word on which the round's first choice did worst.
    fn round(&mut self, effort: Effort) -> Result<Option<Word>, ModelError> {
        let traces = self.source.traces(effort.sample, self.subject)?;
        self.sample.splice(..0, traces);
        let (mut drafts, worst) = self.drafts(effort)?;

        // Polishing moves the curve, so sizes are tried outwards from the choice: up to a readable
        // one, and on for as long as they become the choice.
        let choice = self.curve.choice().1.clone();
        let first = choice.states;
        match drafts.remove(&first) {
            Some((loss, draft)) if loss < 2.0 * self.curve.choice().0 => {
                self.polish(draft, effort)?
            }
            _ => self.polish(choice, effort)?,
        };
        let mut last = first;
        for (&states, (_, draft)) in drafts.range(first..) {
            if 3 * states >= 4 * last || states == effort.states {
                let is_chosen = self.polish(draft.clone(), effort)?;
                last = states;
                if !is_chosen && states >= READABLE {
                    break;
                }
            }
        }
        let chosen = self.curve.choice().1.states;
        for (_, (_, draft)) in drafts.range(..chosen).rev() {
            if !self.polish(draft.clone(), effort)? {
                break;
            }
        }
        Ok(worst)
    }

    /// Fills a table, and offers its drafts. Gives the better of each size with its loss, and the
    /// worst counterexample among the table's words.
    fn drafts(&mut self, effort: Effort) -> Result<(Drafts, Option<Word>), ModelError> {
        let traces = counterexamples_first(&self.sample, self.curve.choice().1, effort.table.rows);
        let table = Table::fill(&traces, effort.table, self.source.seed(), self.subject)?;
        let (symbols, deadline) = (self.subject.symbols(), &self.subject.deadline);
        let mut drafts = Drafts::new();
        let mut offer = |draft: Option<Draft>| {
            if let Some(draft) = draft {
                let loss = self.curve.offer(draft.clone());
                if loss < drafts.get(&draft.states).map_or(f64::INFINITY, |(best, _)| *best) {
                    drafts.insert(draft.states, (loss, draft));
                }
            }
            deadline.check()
        };
        if self.subject.target == Target::Distribution {
            let mut clusters = Clusters::new(&table, symbols);
            sizes(effort.states).try_for_each(|states| offer(clusters.draft(states)))?;
        } else {
            for keeps_constant in [true, false] {
                let spectral =
                    Spectral::new(&table, symbols, effort.states, keeps_constant, deadline)?;
                sizes(effort.states).try_for_each(|states| offer(spectral.draft(states)))?;
            }
        }
        Ok((drafts, traces.first().map(|trace| trace.word.clone())))
    }

    /// Polishes and offers `draft`, and says whether its size is now the choice.
    fn polish(&mut self, mut draft: Draft, effort: Effort) -> Result<bool, ModelError> {
        let (scale, states, deadline) = (self.curve.scale(), draft.states, &self.subject.deadline);
        self.job.show(states, None);
        let sharpness = if self.source.has_usual_output() { SHARPNESS } else { 0.0 };
        let polish =
            Polish { traces: &self.sample, scale, sharpness, updates: effort.updates, deadline };
        let at_leisure = polish.run(&mut draft);
        self.curve.offer(draft);
        deadline.check()?;
        if !at_leisure {
            return Err(ModelError::TimeLimit);
        }
        Ok(self.curve.choice().1.states == states)
    }
}

/// By their number of states, drafts with their losses.
type Drafts = BTreeMap<usize, (f64, Draft)>;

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
