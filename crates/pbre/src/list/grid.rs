//! Rows sorted into bins, so that the best bound is found in a histogram.

use std::collections::BTreeSet;
use std::ops::Range;

use super::evidence::Evidence;
use crate::row_set::RowSet;
use crate::{Column, Kind};

/// The bins of all columns together; each column has at least `MIN_BINS`.
const BINS: usize = 8192;
const MIN_BINS: usize = 16;
/// Rules can name this many of a column's texts, or two for each conclusion.
const MIN_CATEGORIES: usize = 256;
/// Guessed boundaries are blurred, and finer bins would only cost time.
const BINS_FOR_GUESSES: usize = 64;
/// On finer bins, a quantity's bounds and values would creep towards each other.
const BINS_FOR_QUANTITY: usize = 128;

/// A little more than a run's two bounds, which are easier to read.
pub(super) const OUTSIDE_SIZE: f64 = 2.01;

/// A condition on one column, as the bins that pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bins {
    Run(Range<usize>),
    /// All but a run that touches neither end.
    Outside(Range<usize>),
    Set(Vec<usize>),
}

/// One column's bins. After the last comes one more, for values that no condition accepts.
pub(super) struct Axis {
    /// Where its bins start among those of all columns.
    pub(super) offset: usize,
    /// The least and the greatest value in each bin; for text, one category's code.
    pub(super) spans: Vec<(f64, f64)>,
    pub(super) is_text: bool,
    /// Whether the first bin follows the last, as on a clock.
    pub(super) is_circular: bool,
    /// For each bin, the rows in it or in a later one.
    from: Vec<RowSet>,
}

impl Axis {
    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    /// The rows that pass a condition.
    pub(super) fn rows(&self, bins: &Bins) -> RowSet {
        let run = |start: usize, end: usize| self.from[start].clone().without(&self.from[end]);
        match bins {
            Bins::Run(bins) => run(bins.start, bins.end),
            Bins::Outside(bins) => run(0, bins.start).or(&self.from[bins.end]),
            Bins::Set(bins) => bins.iter().fold(run(0, 0), |rows, &b| rows.or(&run(b, b + 1))),
        }
    }

    /// How much there is to read in a condition: its bounds, or a half for each further name.
    pub(super) fn size(&self, bins: &Bins) -> f64 {
        match bins {
            Bins::Run(bins) if bins.start > 0 && bins.end < self.len() => 2.0,
            Bins::Run(_) => 1.0,
            Bins::Outside(_) => OUTSIDE_SIZE,
            Bins::Set(bins) => 0.5 + 0.5 * bins.len() as f64,
        }
    }
}

/// The evidence in bins.
pub(super) struct Grid<'a> {
    pub(super) evidence: &'a Evidence<'a>,
    pub(super) axes: Vec<Axis>,
    /// The bins of all columns together.
    pub(super) bins: usize,
    /// Row after row, the bin of each value.
    cells: Vec<u32>,
}

impl<'a> Grid<'a> {
    /// The most rows worth searching on; the bounds are then placed on all of them.
    pub(super) fn max_rows(columns: usize) -> usize {
        (4_000_000 / columns).clamp(2000, 40_000)
    }

    pub(super) fn new(evidence: &'a Evidence<'a>) -> Self {
        Self::build(evidence, &BTreeSet::new(), &[])
    }

    /// A grid in which the columns in `focus` have as many bins as if there were no others.
    pub(super) fn focused(evidence: &'a Evidence<'a>, focus: &BTreeSet<usize>) -> Self {
        Self::build(evidence, focus, &[])
    }

    /// A grid in which a bin starts at each of the `cuts`: a column's place and a value.
    pub(super) fn with_cuts(evidence: &'a Evidence<'a>, cuts: &[(usize, f64)]) -> Self {
        Self::build(evidence, &BTreeSet::new(), cuts)
    }

    fn build(evidence: &'a Evidence<'a>, focus: &BTreeSet<usize>, cuts: &[(usize, f64)]) -> Self {
        let (rows, width) = (evidence.rows(), evidence.columns.len());
        let mut grid = Self { evidence, axes: Vec::new(), bins: 0, cells: vec![0; rows * width] };
        for (index, column) in evidence.columns.iter().enumerate() {
            let most =
                (BINS / if focus.contains(&index) { focus.len() } else { width }).max(MIN_BINS);
            let most = if evidence.has_guesses { most.min(BINS_FOR_GUESSES) } else { most };
            let is_smooth = evidence.decisions.has_quantity();
            let most = if is_smooth { most.min(BINS_FOR_QUANTITY) } else { most };
            let mut cuts: Vec<_> = cuts.iter().filter(|it| it.0 == index).map(|it| it.1).collect();
            cuts.sort_unstable_by(f64::total_cmp);
            let spans = match column.is_text() {
                true => categories(column, MIN_CATEGORIES.max(2 * evidence.conclusions())),
                false => quantiles(column, most, &cuts),
            };
            let mut from = vec![RowSet::none(rows); spans.len() + 1];
            for (row, &value) in column.values.iter().enumerate() {
                let bin = spans.partition_point(|&(_, greatest)| greatest < value);
                let is_inside = spans.get(bin).is_some_and(|&(least, _)| least <= value);
                if is_inside {
                    from[bin].insert(row);
                }
                let bin = if is_inside { bin } else { spans.len() };
                grid.cells[row * width + index] = (grid.bins + bin) as u32;
            }
            for bin in (0..spans.len()).rev() {
                from[bin] = from[bin].clone().or(&from[bin + 1]);
            }
            let is_circular = matches!(column.kind(), Kind::TimeOfDay(_));
            let axis =
                Axis { offset: grid.bins, spans, is_text: column.is_text(), is_circular, from };
            grid.bins += axis.len() + 1;
            grid.axes.push(axis);
        }
        grid
    }

    /// The bin of each value in `row`.
    pub(super) fn row(&self, row: usize) -> &[u32] {
        &self.cells[row * self.axes.len()..][..self.axes.len()]
    }
}

/// About `most` bins with about as many rows each, and one more from each of the sorted `cuts`.
/// Equal values share a bin.
fn quantiles(column: &Column, most: usize, mut cuts: &[f64]) -> Vec<(f64, f64)> {
    let mut sorted: Vec<_> = column.present().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let runs = || sorted.chunk_by(|a, b| a == b);
    let capacity = if runs().count() <= most { 1 } else { sorted.len().div_ceil(most) };
    let mut spans: Vec<(f64, f64)> = Vec::new();
    let mut filled = 0;
    for run in runs() {
        let is_cut = cuts.first().is_some_and(|&cut| cut <= run[0]);
        if is_cut {
            cuts = &cuts[cuts.partition_point(|&cut| cut <= run[0])..];
        }
        match spans.last_mut() {
            Some(span) if filled + run.len() <= capacity && !is_cut => span.1 = run[0],
            _ => {
                spans.push((run[0], run[0]));
                filled = 0;
            }
        }
        filled += run.len();
    }
    spans
}

/// A bin for each of the `most` commonest categories.
fn categories(column: &Column, most: usize) -> Vec<(f64, f64)> {
    let mut counts = vec![0usize; column.categories.len()];
    column.present().for_each(|code| counts[code as usize] += 1);
    let mut codes: Vec<_> = (0..counts.len()).filter(|&code| counts[code] > 0).collect();
    codes.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    codes.truncate(most);
    codes.sort_unstable();
    codes.into_iter().map(|code| (code as f64, code as f64)).collect()
}
