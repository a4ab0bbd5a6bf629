//! The best conditions for one rule, while the rest of the list stands still.

use super::evidence::Stakes;
use super::grid::{Axis, Bins, Grid};
use crate::row_set::RowSet;

/// Gains closer than this are equal but for rounding.
const TIE: f64 = 1e-7;
const MAX_STEPS: usize = 24;

/// A rule under construction.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) label: usize,
    /// At most one condition for each axis.
    pub(super) conditions: Vec<(usize, Bins)>,
    /// The rows that pass them all.
    pub(super) cover: RowSet,
}

impl Draft {
    pub(super) fn always(label: usize, grid: &Grid<'_>) -> Self {
        Self { label, conditions: Vec::new(), cover: RowSet::all(grid.evidence.rows()) }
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

    fn cover_without(&self, left_out: Option<usize>, grid: &Grid<'_>) -> RowSet {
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

/// Improves rules, and counts the work.
pub(super) struct Fitter<'a> {
    grid: &'a Grid<'a>,
    /// For each bin, the gain from its rows that pass the conditions on the other axes.
    gains: Vec<f64>,
    /// How many cells have been visited.
    pub(super) work: usize,
}

impl<'a> Fitter<'a> {
    pub(super) fn new(grid: &'a Grid<'a>) -> Self {
        Self { grid, gains: vec![0.0; grid.bins], work: 0 }
    }

    /// The weight of the wins and of the losses that `draft` covers.
    pub(super) fn tally(&self, draft: &Draft, stakes: &Stakes) -> (f64, f64) {
        let covered = |rows: &RowSet| self.grid.evidence.weigh(&draft.cover.clone().and(rows));
        (covered(&stakes.wins), covered(&stakes.losses))
    }

    /// Narrows `draft`, around `seed` if there is one, until its wins are `odds` times its losses.
    /// Each step prices the losses so that the rule breaks even: any lopsided part is then a gain,
    /// where at the true price a rule that loses more than it wins would shrink to nothing.
    pub(super) fn grow(
        &mut self,
        draft: &mut Draft,
        stakes: &Stakes,
        seed: Option<usize>,
        odds: f64,
    ) {
        for _ in 0..MAX_STEPS / 2 {
            let (wins, losses) = self.tally(draft, stakes);
            let prices = Prices { loss: wins / losses, condition: wins / 100.0, seed };
            if wins >= odds * losses || !self.step(draft, stakes, prices) {
                break;
            }
        }
    }

    /// Adds, moves and drops conditions while that gains more than they cost. Says if it did.
    pub(super) fn tune(&mut self, draft: &mut Draft, stakes: &Stakes, condition: f64) -> bool {
        let prices = Prices { loss: 1.0, condition, seed: None };
        (0..MAX_STEPS).take_while(|_| self.step(draft, stakes, prices)).count() > 0
    }

    /// Makes the one change of a condition that gains most, and of equal ones that with the widest
    /// margin. Says whether any gains.
    fn step(&mut self, draft: &mut Draft, stakes: &Stakes, prices: Prices) -> bool {
        let now = self.fill_gains(draft, stakes, prices);
        let mut best: Option<(f64, f64, usize, Option<Bins>)> = None;
        for (index, axis) in self.grid.axes.iter().enumerate() {
            let gains = &self.gains[axis.offset..][..=axis.len()];
            let held = draft.conditions.iter().find(|(other, _)| *other == index);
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
        best.map(|(_, _, axis, bins)| draft.set(axis, bins, self.grid)).is_some()
    }

    /// Returns the gain of the rule as it stands.
    fn fill_gains(&mut self, draft: &Draft, stakes: &Stakes, prices: Prices) -> f64 {
        let (grid, weights) = (self.grid, &self.grid.evidence.weights);
        let sides = [(&stakes.wins, 1.0), (&stakes.losses, -prices.loss)];
        self.gains.fill(0.0);
        self.work += 4 * grid.bins;
        let mut total = 0.0;
        let mut cover = |row: usize, gain: f64| {
            grid.row(row).iter().for_each(|&bin| self.gains[bin as usize] += gain);
            self.work += grid.axes.len() + 8;
            total += gain;
        };
        for (rows, price) in sides {
            draft.cover.clone().and(rows).iter().for_each(|row| cover(row, price * weights[row]));
        }
        if let Some(seed) = prices.seed {
            cover(seed, weights.len() as f64);
        }
        for &(axis, _) in &draft.conditions {
            let barred = draft.cover_without(Some(axis), grid).without(&draft.cover);
            for (rows, price) in sides {
                barred.clone().and(rows).iter().for_each(|row| {
                    self.gains[grid.row(row)[axis] as usize] += price * weights[row];
                    self.work += 8;
                });
            }
            self.work += (draft.conditions.len() + 4) * weights.len() / 32;
        }
        total
    }
}

/// The condition on `axis`, or none, whose bins have the most gain after its cost.
fn best_condition(axis: &Axis, gains: &[f64], price: f64) -> (f64, Option<Bins>) {
    let (barred, gains) = (gains[axis.len()], &gains[..axis.len()]);
    let (total, gain, bins) =
        if axis.is_text { best_set(gains, price) } else { best_run(gains, price) };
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
