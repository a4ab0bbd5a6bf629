//! The best conditions for one rule, while the rest of the list stands still.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::grid::{Axis, Bins, Grid, OUTSIDE_SIZE};
use super::loss::Stakes;
use crate::row_set::RowSet;

/// Gains closer than this are equal but for rounding.
const TIE: f64 = 1e-7;
const MAX_STEPS: usize = 24;

/// A rule under construction.
#[derive(Clone)]
pub(super) struct Draft<C> {
    pub(super) premise: Premise,
    pub(super) conclusion: C,
}

/// A rule's conditions.
#[derive(Clone)]
pub(super) struct Premise {
    /// At most one condition for each axis.
    pub(super) conditions: Vec<(usize, Bins)>,
    /// The rows that pass them all.
    pub(super) cover: RowSet,
}

impl<C> Draft<C> {
    pub(super) fn always(conclusion: C, grid: &Grid<'_>) -> Self {
        Self { premise: Premise::new(Vec::new(), grid), conclusion }
    }
}

impl Premise {
    pub(super) fn new(conditions: Vec<(usize, Bins)>, grid: &Grid<'_>) -> Self {
        let mut premise = Self { conditions, cover: RowSet::none(0) };
        premise.cover = premise.cover_without(None, grid);
        premise
    }

    pub(super) fn size(&self, grid: &Grid<'_>) -> f64 {
        self.conditions.iter().map(|(axis, bins)| grid.axes[*axis].size(bins)).sum()
    }

    /// Replaces the condition on `axis`.
    pub(super) fn set(&mut self, axis: usize, bins: Option<Bins>, grid: &Grid<'_>) {
        self.conditions.retain(|(other, _)| *other != axis);
        self.conditions.extend(bins.map(|bins| (axis, bins)));
        self.cover = self.cover_without(None, grid);
    }

    /// The rows that pass all conditions but that on the axis `left_out`.
    pub(super) fn cover_without(&self, left_out: Option<usize>, grid: &Grid<'_>) -> RowSet {
        let kept = self.conditions.iter().filter(|(axis, _)| Some(*axis) != left_out);
        let all = RowSet::all(grid.evidence.rows());
        kept.fold(all, |rows, (axis, bins)| rows.and(&grid.axes[*axis].rows(bins)))
    }
}

/// What the rows and the conditions count for in one step.
#[derive(Clone, Copy)]
struct Prices {
    loss: f64,
    condition: f64,
    /// A row that the rule must keep.
    seed: Option<usize>,
}

/// An axis, and its new condition or none.
type Change = (usize, Option<Bins>);

/// Improves rules, and counts the work.
pub(super) struct Fitter<'a> {
    grid: &'a Grid<'a>,
    /// The axes on which conditions may be set.
    axes: Vec<usize>,
    /// For each bin, the gain from its rows that pass the conditions on the other axes.
    gains: Vec<f64>,
    /// Rebuilding a list mostly retraces earlier steps. By a hash of all that a step depends on, this
    /// has its change and its work. Smooth stakes never repeat, and have none.
    known_steps: Option<FxHashMap<u64, (Option<Change>, usize)>>,
    /// How many cells have been visited, with those of a known step counted again.
    pub(super) work: usize,
}

impl<'a> Fitter<'a> {
    pub(super) fn new(grid: &'a Grid<'a>, is_smooth: bool) -> Self {
        let known_steps = (!is_smooth).then(FxHashMap::default);
        let axes = Vec::from_iter(0..grid.axes.len());
        Self { grid, axes, gains: vec![0.0; grid.bins], known_steps, work: 0 }
    }

    /// Sets conditions only on these `axes` from now on.
    pub(super) fn keep_to(&mut self, axes: impl IntoIterator<Item = usize>) {
        self.axes = Vec::from_iter(axes);
        self.known_steps.iter_mut().for_each(FxHashMap::clear);
    }

    /// The weight of the wins and of the losses that `premise` covers.
    pub(super) fn tally(&self, premise: &Premise, stakes: &Stakes<'_>) -> (f64, f64) {
        let amounts = &*stakes.amounts;
        let covered = |rows| premise.cover.shared_with(rows).map(|row| amounts[row]).sum();
        (covered(&stakes.wins), covered(&stakes.losses))
    }

    /// Narrows `premise`, around `seed` if there is one, until its wins are `odds` times its losses.
    /// Each step prices the losses so that the rule breaks even: any lopsided part is then a gain,
    /// where at the true price a rule that loses more than it wins would shrink to nothing.
    pub(super) fn grow(
        &mut self,
        premise: &mut Premise,
        stakes: &Stakes<'_>,
        seed: Option<usize>,
        odds: f64,
    ) {
        for _ in 0..MAX_STEPS / 2 {
            let (wins, losses) = self.tally(premise, stakes);
            let prices = Prices { loss: wins / losses, condition: wins / 100.0, seed };
            if wins >= odds * losses || !self.step(premise, stakes, prices) {
                break;
            }
        }
    }

    /// Adds, moves and drops conditions while that gains more than they cost. Says if it did.
    pub(super) fn tune(
        &mut self,
        premise: &mut Premise,
        stakes: &Stakes<'_>,
        condition: f64,
    ) -> bool {
        let prices = Prices { loss: 1.0, condition, seed: None };
        (0..MAX_STEPS).take_while(|_| self.step(premise, stakes, prices)).count() > 0
    }

    /// Makes the best change, and says whether there is one.
    fn step(&mut self, premise: &mut Premise, stakes: &Stakes<'_>, prices: Prices) -> bool {
        let amounts = (prices.loss.to_bits(), prices.condition.to_bits(), prices.seed);
        let key =
            FxBuildHasher.hash_one((&premise.conditions, amounts, &stakes.wins, &stakes.losses));
        let work_before = self.work;
        let known = self.known_steps.as_ref().and_then(|steps| steps.get(&key)).cloned();
        let (change, work) = known.unwrap_or_else(|| {
            let change = self.best_change(premise, stakes, prices);
            let step = (change, self.work - work_before);
            if let Some(steps) = &mut self.known_steps {
                steps.insert(key, step.clone());
            }
            step
        });
        self.work = work_before + work;
        change.map(|(axis, bins)| premise.set(axis, bins, self.grid)).is_some()
    }

    /// The one change of a condition that gains most, and of equal ones that with the widest margin.
    fn best_change(
        &mut self,
        premise: &Premise,
        stakes: &Stakes<'_>,
        prices: Prices,
    ) -> Option<Change> {
        let now = self.fill_gains(premise, stakes, prices);
        let mut best: Option<(f64, f64, usize, Option<Bins>)> = None;
        for &index in &self.axes {
            let axis = &self.grid.axes[index];
            let gains = &self.gains[axis.offset..][..=axis.len()];
            let held = premise.conditions.iter().find(|(other, _)| *other == index);
            let refund = held.map_or(0.0, |(_, bins)| prices.condition * axis.size(bins));
            let (gain, bins) = best_condition(axis, gains, prices.condition);
            let gain = gain + refund - now;
            if gain > TIE && best.as_ref().is_none_or(|best| gain > best.0 - TIE) {
                let margin = bins.as_ref().map_or(f64::INFINITY, |bins| margin(axis, gains, bins));
                if best.as_ref().is_none_or(|best| gain > best.0 + TIE || margin > best.1) {
                    best = Some((gain, margin, index, bins));
                }
            }
        }
        best.map(|(_, _, axis, bins)| (axis, bins))
    }

    /// Returns the gain of the rule as it stands.
    fn fill_gains(&mut self, premise: &Premise, stakes: &Stakes<'_>, prices: Prices) -> f64 {
        let (grid, weights) = (self.grid, &*stakes.amounts);
        let sides = [(&stakes.wins, 1.0), (&stakes.losses, -prices.loss)];
        let gains = &mut self.gains[..];
        gains.fill(0.0);
        let mut total = 0.0;
        let mut covered_rows = 0;
        let mut cover = |row: usize, gain: f64| {
            for &bin in grid.row(row) {
                gains[bin as usize] += gain;
            }
            covered_rows += 1;
            total += gain;
        };
        for (rows, price) in sides {
            for row in premise.cover.shared_with(rows) {
                cover(row, price * weights[row]);
            }
        }
        if let Some(seed) = prices.seed {
            cover(seed, weights.len() as f64);
        }

        // A row that only one condition bars counts on that condition's axis alone.
        let mut barred_rows = 0;
        for &(axis, _) in &premise.conditions {
            let barred = premise.cover_without(Some(axis), grid).without(&premise.cover);
            for (rows, price) in sides {
                for row in barred.shared_with(rows) {
                    gains[grid.row(row)[axis] as usize] += price * weights[row];
                    barred_rows += 1;
                }
            }
        }
        let conditions = premise.conditions.len();
        self.work += 4 * grid.bins + covered_rows * (grid.axes.len() + 8) + barred_rows * 8;
        self.work += conditions * ((conditions + 4) * weights.len() / 32);
        total
    }
}

/// The condition on `axis`, or none, whose bins have the most gain after its cost.
fn best_condition(axis: &Axis, gains: &[f64], price: f64) -> (f64, Option<Bins>) {
    let (barred, gains) = (gains[axis.len()], &gains[..axis.len()]);
    let (total, gain, bins) =
        if axis.is_text { best_set(gains, price) } else { best_run(gains, price) };
    let wrapped = axis.is_circular.then(|| best_gap(gains, price)).flatten();
    let (gain, bins) = wrapped.filter(|it| it.0 > gain + TIE).unwrap_or((gain, bins));
    if gain > total + barred + TIE { (gain, Some(bins)) } else { (total + barred, None) }
}

/// The sum of `gains`, and the run of bins with the greatest sum after the cost of its bounds.
fn best_run(gains: &[f64], price: f64) -> (f64, f64, Bins) {
    let (mut best, mut run) = (f64::NEG_INFINITY, 0..0);
    let (mut sum, mut start, mut before_start) = (0.0, 0, 0.0);
    for (bin, &gain) in gains.iter().enumerate() {
        if sum + price < before_start {
            (start, before_start) = (bin, sum + price);
        }
        sum += gain;
        let needs_end = bin + 1 < gains.len() || start == 0;
        let net = sum - before_start - if needs_end { price } else { 0.0 };
        if net > best {
            (best, run) = (net, start..bin + 1);
        }
    }
    (sum, best, Bins::Run(run))
}

/// The best bins that run from the last on to the first, with their sum after the cost of two bounds.
fn best_gap(gains: &[f64], price: f64) -> Option<(f64, Bins)> {
    let inner = gains.get(1..gains.len().checked_sub(1)?)?;
    let losses: Vec<_> = inner.iter().map(|gain| -gain).collect();
    let (_, avoided, Bins::Run(gap)) = best_run(&losses, 0.0) else { return None };
    let net = gains.iter().sum::<f64>() + avoided - OUTSIDE_SIZE * price;
    Some((net, Bins::Outside(gap.start + 1..gap.end + 1)))
}

/// The sum of `gains`, and the set of bins with the greatest sum after the cost of naming them.
fn best_set(gains: &[f64], price: f64) -> (f64, f64, Bins) {
    let bins: Vec<_> = (0..gains.len()).filter(|&bin| gains[bin] > price / 2.0).collect();
    let net = bins.iter().map(|&bin| gains[bin] - price / 2.0).sum::<f64>() - price / 2.0;
    (gains.iter().sum(), if bins.is_empty() { f64::NEG_INFINITY } else { net }, Bins::Set(bins))
}

/// The narrowest gap at a bound between rows that matter, as a share of the axis.
fn margin(axis: &Axis, gains: &[f64], bins: &Bins) -> f64 {
    let Bins::Run(run) = bins else { return 1.0 };
    let matters = |bin: &usize| gains[*bin] != 0.0;
    let gap = |cut: usize| {
        let (below, above) = ((0..cut).rfind(matters)?, (cut..axis.len()).find(matters)?);
        Some(axis.spans[above].0 - axis.spans[below].1)
    };
    let extent = axis.spans[axis.len() - 1].1 - axis.spans[0].0;
    [run.start, run.end].into_iter().filter_map(gap).fold(extent, f64::min) / extent
}
