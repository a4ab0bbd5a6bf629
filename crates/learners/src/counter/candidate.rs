//! Counters with a control, and the cost by which one is chosen. The cost is a penalised log
//! error: the logarithm of the share of errors, plus a penalty for each part of the automaton. So each
//! part must remove a fixed share of the errors, however noisy the model is.
//!
//! A guard is a counter whose sign a transition or an output depends on.

use autex_automata::counter::{CounterAutomaton, MAX_COUNTERS, Signs, Transition};
use autex_automata::{Moore, State, Symbol, TableError};

use super::control::{Control, SignedTree};
use super::increments::Counter;
use crate::fit::Fit;

/// The penalty for each state of the control.
const STATE_COST: f64 = 0.3;
/// The penalty for each counter.
const COUNTER_COST: f64 = 0.3;
/// The penalty for each unit of a counter's size.
const SIZE_COST: f64 = 0.1;
/// The penalty for each guard.
const GUARD_COST: f64 = 0.15;
/// Of n guards, at most `GUARD_ROOT_FACTOR × √n` are charged for. With a linear penalty, a large
/// control could never pay for itself.
const GUARD_ROOT_FACTOR: f64 = 2.5;
/// The logarithm is nearly flat at 50% errors, so the share also counts linearly, with this weight.
const ERROR_COST: f64 = 12.0;
/// Errors well below this share are noise, and removing some of them earns little.
const NOISE: f64 = 0.003;
/// Removing all of them earns this, since noise has no small exact description.
const EXACTNESS: f64 = 5.0;

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) counters: Vec<Counter>,
    pub(super) control: Control,
    /// The share of the sample's weight on which it is wrong.
    pub(super) errors: f64,
    pub(super) cost: f64,
}

impl Candidate {
    pub(super) fn new(counters: &[Counter], control: Control, sample: &SignedTree) -> Self {
        Self::from_fit(counters, sample.corpus.judged(control), sample)
    }

    fn from_fit(counters: &[Counter], fit: Fit, sample: &SignedTree) -> Self {
        let control = fit.table;
        let errors = fit.errors as f64 / sample.weight() as f64;
        let guards = guards(&control.targets, control.contexts, counters.len())
            + guards(&control.outputs, control.contexts, counters.len());
        let charged_guards = (guards as f64).min(GUARD_ROOT_FACTOR * (guards as f64).sqrt());
        let guard_cost = GUARD_COST * charged_guards;
        let error_cost = (errors + NOISE).ln() - exactness_bonus(errors) + ERROR_COST * errors;
        let cost = error_cost + Self::least_size_cost(counters, control.states()) + guard_cost;
        Self { counters: counters.to_vec(), control, errors, cost }
    }

    /// As [`new`](Self::new), with the outputs that `sample` votes for.
    pub(super) fn voted(counters: &[Counter], control: Control, sample: &SignedTree) -> Self {
        Self::from_fit(counters, sample.corpus.voted(control), sample)
    }

    /// Whether it is so plain and so faithful that other counters are not worth a search. With many
    /// states or odd counters, even an exact one may only know a few accepted words by heart.
    pub(super) fn is_convincing(&self) -> bool {
        self.errors < NOISE
            && self.control.states() <= 2 + self.counters.len()
            && self.counters.iter().all(|counter| counter.size() <= 3)
    }

    /// The most states with which `counters` could cost less than this candidate, unless they are
    /// exact where it is not.
    pub(super) fn affordable_states(&self, counters: &[Counter]) -> usize {
        let least = NOISE.ln() - exactness_bonus(self.errors);
        ((self.cost - least - Self::least_size_cost(counters, 0)) / STATE_COST) as usize
    }

    fn least_size_cost(counters: &[Counter], states: usize) -> f64 {
        let counter = |counter: &Counter| COUNTER_COST + SIZE_COST * counter.size() as f64;
        counters.iter().map(counter).sum::<f64>() + STATE_COST * states as f64
    }

    /// `control`, fitted to `sample` and made as simple as it is worth.
    pub(super) fn polished(counters: &[Counter], control: Control, sample: &SignedTree) -> Self {
        let simplified = |control| Self::new(counters, control, sample).simplified(sample);
        let plain = simplified(sample.descend(control).table);
        let eager = sample.giving_up_early(&plain.control).map(simplified);
        eager.filter(|eager| eager.cost <= plain.cost).unwrap_or(plain)
    }

    /// Makes each transition and output test as few counters as are worth their cost. That also
    /// settles the entries which the sample never reaches.
    fn simplified(mut self, sample: &SignedTree) -> Self {
        let sign_patterns = self.control.contexts;
        let count = self.counters.len();
        // A subset of the counters is a mask, and the smallest are tried first.
        let mut subsets: Vec<usize> = (0..1 << count).collect();
        subsets.sort_by_key(|subset| subset.count_ones());

        // A row has the targets of one state and symbol. Each votes for itself as often as it is used.
        let usage = sample.corpus.usage(&sample.corpus.judged(self.control.clone()));
        for (row, usage) in usage.chunks(sign_patterns).enumerate() {
            let mut votes = vec![vec![0; self.control.states()]; sign_patterns];
            for (pattern, &target) in
                self.control.targets[row * sign_patterns..][..sign_patterns].iter().enumerate()
            {
                votes[pattern][usize::from(target)] = usage[pattern];
            }
            self.try_subsets(&subsets, sample, |control, subset| {
                let targets = &mut control.targets[row * sign_patterns..][..sign_patterns];
                let winners = winners(&votes, subset, count)
                    .unwrap_or(vec![targets[0].into(); sign_patterns]);
                for (target, winner) in targets.iter_mut().zip(winners) {
                    *target = winner as u16;
                }
            });
        }

        // The outputs of each state go by the classes of the words that end there.
        for (state, votes) in sample.votes(&self.control).chunks(sign_patterns).enumerate() {
            self.try_subsets(&subsets, sample, |control, subset| {
                let winners = winners(votes, subset, count).unwrap_or(vec![0; sign_patterns]);
                for (output, winner) in
                    control.outputs[state * sign_patterns..].iter_mut().zip(winners)
                {
                    *output = winner as u32;
                }
            });
        }
        self
    }

    /// Takes the control that `set` gives for the first of `subsets` with which it costs no more.
    fn try_subsets(
        &mut self,
        subsets: &[usize],
        sample: &SignedTree,
        set: impl Fn(&mut Control, usize),
    ) {
        for &subset in subsets {
            let mut control = self.control.clone();
            set(&mut control, subset);
            if control == self.control {
                return;
            }
            let simpler = Self::new(&self.counters, control, sample);
            if simpler.cost <= self.cost {
                *self = simpler;
                return;
            }
        }
    }

    /// The control, run beside the phases of each counter.
    pub(super) fn automaton(&self) -> Result<CounterAutomaton, TableError> {
        let Control { contexts: sign_patterns, letters, targets, outputs } = &self.control;
        let next = |&(state, mut phases): &(u16, [State; MAX_COUNTERS]), letter: Symbol| {
            for (phase, counter) in phases.iter_mut().zip(&self.counters) {
                *phase = counter.phases.next(*phase, Symbol::new(letter.index() / sign_patterns));
            }
            (targets[usize::from(state) * letters + letter.index()], phases)
        };
        let product = Moore::explore(*letters, (0, [State::START; _]), next, |&both| both);
        let transition = |state, symbol: Symbol, signs: Signs| {
            let (_, phases) = product.output(state);
            let increment = |at: usize| {
                self.counters
                    .get(at)
                    .map_or(0, |counter| counter.increment(phases[at], symbol, signs.of(at)))
            };
            let target =
                product.next(state, Symbol::new(symbol.index() * sign_patterns + signs.index()));
            Transition { target, add: std::array::from_fn(increment) }
        };
        let automaton = CounterAutomaton::from_fn(
            (product.states(), letters / sign_patterns),
            &self.counters.iter().map(|counter| counter.initial).collect::<Vec<_>>(),
            transition,
            |state, signs| {
                outputs[usize::from(product.output(state).0) * sign_patterns + signs.index()]
            },
        )?;
        Ok(automaton.reduced())
    }
}

/// What a candidate with this share of `errors` earns for having none.
fn exactness_bonus(errors: f64) -> f64 {
    if errors == 0.0 { EXACTNESS } else { 0.0 }
}

/// The number of guards in `table`, whose rows have an entry for each of the `sign_patterns`.
fn guards<T: PartialEq>(table: &[T], sign_patterns: usize, counters: usize) -> usize {
    let matters = |row: &[T], stride: usize| {
        let is_level = |block: &[T]| block[..2 * stride] == block[stride..];
        !row.chunks(3 * stride).all(is_level)
    };
    let of_row = |row| (0..counters).filter(|&counter| matters(row, Signs::count(counter))).count();
    table.chunks(sign_patterns).map(of_row).sum()
}

/// For each combination of signs, the choice with the most `votes` among those that agree with it on
/// a `subset` of the counters, or else among all. It is `None` if there is no vote.
fn winners(votes: &[Vec<u64>], subset: usize, counters: usize) -> Option<Vec<usize>> {
    let key = |signs: Signs| -> usize {
        let kept = (0..counters).filter(|counter| subset >> counter & 1 == 1);
        kept.map(|counter| (signs.of(counter) + 1) as usize * Signs::count(counter)).sum()
    };
    // The last row has the votes of all.
    let mut totals = vec![vec![0; votes[0].len()]; votes.len() + 1];
    for (signs, own) in Signs::all(counters).zip(votes) {
        for row in [key(signs), votes.len()] {
            totals[row].iter_mut().zip(own).for_each(|(total, vote)| *total += vote);
        }
    }
    let winner = |row: &[u64]| {
        (0..row.len()).rev().max_by_key(|&choice| row[choice]).filter(|&choice| row[choice] > 0)
    };
    let overall = winner(&totals[votes.len()])?;
    Some(Signs::all(counters).map(|signs| winner(&totals[key(signs)]).unwrap_or(overall)).collect())
}
