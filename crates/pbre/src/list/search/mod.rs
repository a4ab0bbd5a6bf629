//! The search for the best list: grow it a rule at a time, or shorten a long one; then tear parts
//! down and rebuild them.

mod moves;
mod screening;

use std::collections::BTreeMap;

use rand_pcg::Pcg64Mcg;

use super::fit::{Draft, Fitter};
use super::grid::Grid;
use super::loss::Loss;
use super::price::Pricing;
use crate::row_set::RowSet;

/// With more rows than this, a column that matters shows as significant.
const MANY_ROWS: usize = 3000;

/// Rules in order. The last has no conditions.
type List<C> = Vec<Draft<C>>;

/// How long to go on rebuilding.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    Quick,
    Thorough,
}

impl Effort {
    /// The most rebuildings, and the most cells that they may visit. Work is counted and not timed,
    /// so that one seed gives one result.
    fn limits(self) -> (usize, usize) {
        match self {
            Self::Quick => (8, 20_000_000),
            Self::Thorough => (100, 600_000_000),
        }
    }
}

/// A list with its scores.
#[derive(Clone)]
pub(super) struct Found<C> {
    pub(super) list: List<C>,
    pub(super) errors: f64,
    burden: f64,
    cost: f64,
}

impl<C> Found<C> {
    /// Whether it is to be preferred to a list that was priced otherwise: it is better and no
    /// longer, or far better.
    pub(super) fn beats(&self, other: &Self) -> bool {
        const FAR: f64 = 3.0;
        self.burden * if self.list.len() > other.list.len() { FAR } else { 1.0 } < other.burden
    }
}

pub(super) struct ListSearch<'a, L: Loss<'a>> {
    grid: &'a Grid<'a>,
    loss: L,
    fitter: Fitter<'a>,
    pricing: Pricing,
    random: Pcg64Mcg,
    stop: &'a (dyn Fn() -> bool + Sync),
    /// The best list so far of each length.
    best: BTreeMap<usize, Found<L::Conclusion>>,
}

impl<'a, L: Loss<'a>> ListSearch<'a, L> {
    pub(super) fn new(
        grid: &'a Grid<'a>,
        pricing: Pricing,
        random: Pcg64Mcg,
        stop: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        let (loss, fitter) = (L::new(grid.evidence), Fitter::new(grid, L::IS_SMOOTH));
        let mut search = Self { grid, loss, fitter, pricing, random, stop, best: BTreeMap::new() };
        for conclusion in search.loss.constants() {
            search.record(&[Draft::always(conclusion, grid)]);
        }
        search
    }

    /// The list of the least cost that the search comes upon.
    pub(super) fn run(mut self, effort: Effort) -> Found<L::Conclusion> {
        self.lengthen(effort.limits().1 / 4, usize::MAX);
        self.improve(effort);
        if matches!(effort, Effort::Thorough) && self.grid.evidence.rows() > MANY_ROWS {
            self.keep_to_useful_axes();
        }
        self.winner().clone()
    }

    /// The same, from a `list` that has all the rules it needs, and more.
    pub(super) fn run_from(
        mut self,
        list: List<L::Conclusion>,
        effort: Effort,
    ) -> Found<L::Conclusion> {
        self.shorten(list);
        self.lengthen(0, self.fitter.work + effort.limits().1);
        self.improve(effort);
        self.winner().clone()
    }

    fn winner(&self) -> &Found<L::Conclusion> {
        let cheapest = self.best.values().min_by(|a, b| a.cost.total_cmp(&b.cost));
        cheapest.expect("a list of one rule is recorded at the start")
    }

    /// Adds rules until none gains, or no longer list could win. After some work it stays near the
    /// winner's length, and after the most it ends.
    fn lengthen(&mut self, some_work: usize, most_work: usize) {
        let mut list = self.winner().list.clone();
        let mut setbacks = 0;
        while setbacks < 4 && self.fitter.work < most_work && !(self.stop)() {
            let (length, winner) = (list.len(), self.winner());
            let is_far_out = length > 2 * winner.list.len() && self.fitter.work > some_work;
            if is_far_out || !self.pricing.could_beat(length + 1, winner.cost) {
                break;
            }
            self.insert(&mut list);
            setbacks += usize::from(list.len() <= length);
        }
    }

    /// Drops the rules that gain least, a few at a time, until that only costs more.
    fn shorten(&mut self, mut list: List<L::Conclusion>) {
        self.record(&list);
        let (mut setbacks, mut last_cost) = (0, f64::INFINITY);
        while setbacks < 2 && !(self.stop)() {
            let (mut gains, cost) = self.settle(&mut list);
            setbacks += usize::from(cost > last_cost);
            last_cost = cost;
            if gains.is_empty() {
                break;
            }
            let mut weakest = Vec::from_iter(0..gains.len());
            weakest.sort_by(|&a, &b| gains[a].total_cmp(&gains[b]));
            weakest.iter().take(list.len().div_ceil(8)).for_each(|&place| gains[place] = 0.0);
            let mut gains = gains.into_iter();
            list.retain(|_| gains.next() != Some(0.0));
        }
    }

    fn improve(&mut self, effort: Effort) {
        // Smooth errors have many more local optima.
        let ((rounds, work), times) = (effort.limits(), if L::IS_SMOOTH { 4 } else { 1 });
        let work = self.fitter.work.saturating_add(times * work);
        for _ in 0..times * rounds {
            if self.fitter.work > work || (self.stop)() {
                break;
            }
            self.rebuild();
        }
    }

    /// Keeps `list` if it is the best of its length, and returns its cost.
    fn record(&mut self, list: &[Draft<L::Conclusion>]) -> f64 {
        /// Long lists take much memory, and only those near the winner's length are rebuilt.
        const LENGTHS_KEPT: usize = 16;
        let errors = self.loss.errors(&self.outcome(list));
        let size = list.iter().map(|draft| draft.premise.size(self.grid)).sum();
        let cost = self.pricing.cost(errors, list.len(), size);
        if self.best.get(&list.len()).is_none_or(|best| cost < best.cost) {
            let burden = self.pricing.burden(errors, list.len(), size);
            self.best.insert(list.len(), Found { list: list.to_vec(), errors, burden, cost });
            let winner = self.winner().list.len();
            self.best.retain(|length, _| length.abs_diff(winner) <= LENGTHS_KEPT);
        }
        cost
    }

    fn outcome(&self, list: &[Draft<L::Conclusion>]) -> L::Outcome {
        let mut outcome = self.loss.unanswered();
        for draft in list.iter().rev() {
            self.loss.prepend(&mut outcome, &draft.premise.cover, &draft.conclusion);
        }
        outcome
    }

    fn all(&self) -> RowSet {
        RowSet::all(self.grid.evidence.rows())
    }
}
