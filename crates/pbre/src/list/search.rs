//! The search for the best list: grow it a rule at a time, then tear parts down and rebuild them.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::evidence::{Classes, Stakes};
use super::fit::{Draft, Fitter};
use super::grid::Grid;
use super::price::Pricing;
use crate::Options;
use crate::row_set::RowSet;

/// Rules in order. The last has no conditions.
type List = Vec<Draft>;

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

pub(super) struct Search<'a> {
    grid: &'a Grid<'a>,
    classes: Classes,
    fitter: Fitter<'a>,
    pricing: Pricing,
    random: Pcg64Mcg,
    stop: &'a (dyn Fn() -> bool + Sync),
    /// The best list so far of one rule, of two, and so on, each with its cost.
    best: Vec<(f64, List)>,
}

impl<'a> Search<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, options: &Options<'a>, random: Pcg64Mcg) -> Self {
        Self {
            grid,
            classes: grid.evidence.classes(),
            fitter: Fitter::new(grid),
            pricing: Pricing::new(grid.evidence, options.max_rules),
            random,
            stop: options.stop,
            best: Vec::new(),
        }
    }

    /// The list of the least cost that the search comes upon.
    pub(super) fn run(mut self, effort: Effort) -> List {
        let (rounds, work) = effort.limits();
        for label in 0..self.grid.evidence.conclusions.len() {
            self.record(&vec![Draft::always(label, self.grid)]);
        }
        self.lengthen(work / 4);
        let work = self.fitter.work + work;
        for _ in 0..rounds {
            if self.fitter.work > work || (self.stop)() {
                break;
            }
            self.rebuild();
        }
        let winner = self.winner();
        self.best.swap_remove(winner).1
    }

    /// The index in `best` of the list that costs least.
    fn winner(&self) -> usize {
        let cost = |&index: &usize| self.best[index].0;
        (0..self.best.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
    }

    /// Adds rules until none gains, or no longer list could win.
    fn lengthen(&mut self, work: usize) {
        let mut list = self.best[0].1.clone();
        let mut setbacks = 0;
        while setbacks < 4 && !(self.stop)() {
            let length = list.len();
            let is_far_out = length > 2 * (self.winner() + 1) && self.fitter.work > work;
            if is_far_out || !self.pricing.could_beat(length + 1, self.best[self.winner()].0) {
                break;
            }
            self.insert(&mut list);
            setbacks += usize::from(list.len() <= length);
        }
    }

    /// Damages one of the best lists, and repairs it.
    fn rebuild(&mut self) {
        let nearby = self.winner() + self.random.random_range(0..4usize).div_ceil(2);
        let mut list = self.best[nearby.saturating_sub(1).min(self.best.len() - 1)].1.clone();
        let length = list.len() + usize::from(self.random.random_bool(0.5));
        for _ in 0..self.random.random_range(1..=2) {
            self.damage(&mut list);
        }
        if self.random.random_bool(0.5) {
            self.settle(&mut list);
        }
        for _ in 0..length.saturating_sub(list.len()).max(1) {
            self.insert(&mut list);
        }
    }

    fn damage(&mut self, list: &mut List) {
        let last = list.len() - 1;
        if last == 0 {
            list[0].label = self.random.random_range(0..self.grid.evidence.conclusions.len());
            return;
        }
        let victim = self.random.random_range(0..last);
        match self.random.random_range(0..6) {
            0 => {
                let label = list[victim].label;
                list.pop();
                list.retain(|draft| draft.label != label);
                list.push(Draft::always(label, self.grid));
            }
            1 => {
                let draft = list.remove(victim);
                list.insert(self.random.random_range(0..last), draft);
            }
            2 | 3 => {
                if let Some(&(axis, _)) = list[victim].conditions.choose(&mut self.random) {
                    list[victim].set(axis, None, self.grid);
                }
            }
            _ => drop(list.remove(victim)),
        }
    }

    /// Adds the best of a few new rules, each grown for a row that the list gets wrong.
    fn insert(&mut self, list: &mut List) {
        const CANDIDATES: usize = 3;
        let wrong = self.wrong(list);
        let price = self.pricing.condition(self.grid.evidence.weigh(&wrong));
        let wrong: Vec<_> = wrong.iter().collect();
        let mut best: Option<(f64, usize, Draft)> = None;
        for _ in 0..CANDIDATES {
            let Some(&seed) = wrong.choose(&mut self.random) else { break };
            let culprit = list.iter().position(|draft| draft.cover.contains(seed)).unwrap_or(0);
            let place = self.random.random_range(0..=2 * culprit).min(culprit);
            let mut draft = Draft::always(self.grid.evidence.labels[seed], self.grid);
            let stakes = self.stakes(&list[..place], draft.label, &list[place..]);
            let seed = self.random.random_bool(0.5).then_some(seed);
            self.fitter.grow(&mut draft, &stakes, seed, self.random.random_range(1.0..8.0));
            self.fitter.tune(&mut draft, &stakes, price);
            let gain = self.net_gain(&draft, &stakes, price);
            if gain > best.as_ref().map_or(0.0, |best| best.0) {
                best = Some((gain, place, draft));
            }
        }
        if let Some((_, place, draft)) = best {
            list.insert(place, draft);
        }
        self.settle(list);
    }

    /// Tunes each rule against the others until all are at rest, and drops those that gain nothing.
    fn settle(&mut self, list: &mut List) {
        const MAX_SWEEPS: usize = 4;
        for _ in 0..MAX_SWEEPS {
            let price = self.pricing.condition(self.grid.evidence.weigh(&self.wrong(list)));
            let mut has_changed = false;
            for place in (0..list.len() - 1).rev().take_while(|_| !(self.stop)()) {
                let stakes = self.stakes(&list[..place], list[place].label, &list[place + 1..]);
                has_changed |= self.fitter.tune(&mut list[place], &stakes, price);
                if list[place].conditions.is_empty() {
                    list.truncate(place + 1);
                } else if self.net_gain(&list[place], &stakes, price) <= 0.0 {
                    list.remove(place);
                    has_changed = true;
                }
            }
            if !has_changed {
                break;
            }
        }
        self.record(list);
    }

    fn record(&mut self, list: &List) {
        let errors = self.grid.evidence.weigh(&self.wrong(list));
        let size = list.iter().map(|draft| draft.size(self.grid)).sum();
        let cost = self.pricing.cost(errors, list.len(), size);
        if self.best.len() < list.len() {
            self.best.resize(list.len(), (f64::INFINITY, list.clone()));
        }
        if cost < self.best[list.len() - 1].0 {
            self.best[list.len() - 1] = (cost, list.clone());
        }
    }

    fn net_gain(&self, draft: &Draft, stakes: &Stakes, price: f64) -> f64 {
        let (wins, losses) = self.fitter.tally(draft, stakes);
        wins - losses - price * draft.size(self.grid)
    }

    fn wrong(&self, list: &List) -> RowSet {
        RowSet::all(self.grid.evidence.rows()).without(&self.classes.right(covers(list)))
    }

    fn stakes(&self, before: &[Draft], label: usize, after: &[Draft]) -> Stakes {
        self.classes.stakes(covers(before), label, covers(after))
    }
}

fn covers(drafts: &[Draft]) -> impl DoubleEndedIterator<Item = (&RowSet, usize)> {
    drafts.iter().map(|draft| (&draft.cover, draft.label))
}
