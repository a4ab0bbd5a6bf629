//! From bins back to numbers: each bound goes to a round number in its gap.

use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use super::fit::{Draft, Premise};
use super::grid::{Bins, Grid};
use super::loss::{Loss, Stakes};
use super::round;
use super::thresholds::{self, Gap};
use crate::row_set::RowSet;
use crate::{Column, Condition, Rule, Test};

/// How many rows on either side of a bound are looked at for a better place.
const REACH: usize = 4000;
/// The share of a row's stake that a bound may lose for a rounder place.
const SLACK: f64 = 0.1;
/// Up to this many rows times rules, placing each bound once takes too little time to be stopped.
const LITTLE_WORK: usize = 1_000_000;

/// A rule's tests, each with the place of its column.
type Tests = Vec<(usize, Test)>;

/// The rules for `drafts`, with their bounds placed on all the rows of `evidence`.
pub(super) fn place<'a, L: Loss<'a>>(
    drafts: &[Draft<L::Conclusion>],
    grid: &Grid<'_>,
    loss: &L,
    evidence: &Evidence<'_>,
    stop: &(dyn Fn() -> bool + Sync),
) -> Vec<Rule> {
    let mut premises: Vec<_> = drafts.iter().map(|draft| tests(&draft.premise, grid)).collect();
    let mut conclusions: Vec<_> = drafts.iter().map(|draft| draft.conclusion.clone()).collect();
    let all = || RowSet::all(evidence.rows());
    let passing = |(axis, test): &(usize, Test)| test.rows(&evidence.columns[*axis]);
    let cover = |tests: &Tests| tests.iter().fold(all(), |rows, test| rows.and(&passing(test)));
    let mut covers: Vec<_> = premises.iter().map(cover).collect();
    let (mut gaps, mut outcome) = (Vec::new(), loss.unanswered());
    let mut shared = FxHashMap::default();
    // Moving one bound changes the gaps of the others, so each is placed twice. Then it moves to a
    // value that it shares with others, if that still lies in its gap.
    for pass in 0..3 {
        if pass == 2 {
            shared = thresholds::shared(std::mem::take(&mut gaps), &evidence.columns);
            // Guesses leave gaps where there are none.
            if shared.is_empty() || evidence.has_guesses {
                break;
            }
        }
        let mut outcomes = vec![loss.unanswered()];
        for (later, (cover, conclusion)) in covers.iter().zip(&conclusions).rev().enumerate() {
            outcomes.push(outcomes[later].clone());
            loss.prepend(&mut outcomes[later + 1], cover, conclusion);
        }
        outcome = outcomes.pop().unwrap_or(outcome);
        let row_stake = loss.row_stake(&outcome);
        let mut reaching = all();
        gaps.clear();
        let is_due = pass == 0 && drafts.len() * evidence.rows() <= LITTLE_WORK;
        for (place, after) in outcomes.iter().rev().enumerate().take_while(|_| is_due || !stop()) {
            if let Some(best) = loss.best_for(|| covers[place].clone().and(&reaching)) {
                conclusions[place] = best;
            }
            let stakes = loss.stakes(&reaching, &conclusions[place], after);
            let tests = &mut premises[place];
            let mut passed: Vec<_> = tests.iter().map(passing).collect();
            for (index, test) in tests.iter_mut().enumerate() {
                passed[index] = all();
                let others = passed.iter().fold(all(), RowSet::and);
                let column = &evidence.columns[test.0];
                for side in 0..test.1.bounds().len() {
                    let gap = gap(&test.1, side, column, &others, &stakes, SLACK * row_stake);
                    let Some((low, high)) = gap else { continue };
                    let bound = [place, index, side];
                    let value = shared.get(&bound).copied().filter(|&it| low < it && it <= high);
                    bounds_mut(&mut test.1)[side] =
                        value.unwrap_or_else(|| round::between(column.kind(), low, high));
                    gaps.push(Gap { bound, column: test.0, low, high });
                }
                passed[index] = passing(test);
            }
            covers[place] = passed.iter().fold(all(), RowSet::and);
            reaching = reaching.without(&covers[place]);
        }
    }

    let condition = |(axis, test): (usize, Test)| Condition {
        feature: evidence.columns[axis].name().to_owned(),
        test,
    };
    let rule = |(tests, conclusion): (Tests, _)| {
        Rule::new(tests.into_iter().map(condition).collect(), loss.spell(conclusion, &outcome))
    };
    premises.into_iter().zip(&conclusions).map(rule).collect()
}

fn bounds_mut(test: &mut Test) -> &mut [f64] {
    match test {
        Test::AtLeast(bound) | Test::Below(bound) | Test::AtMost(bound) => {
            std::slice::from_mut(bound)
        }
        Test::Outside(bounds) => bounds,
        Test::OneOf(_) => &mut [],
    }
}

/// The tests that pass the bins of `premise`, in the order of the columns.
fn tests(premise: &Premise, grid: &Grid<'_>) -> Tests {
    let mut tests = Vec::new();
    for (axis, bins) in &premise.conditions {
        let spans = &grid.axes[*axis].spans;
        // A bound is round from the start, as there may be no time or no row to place it by.
        let before = |bin: usize| {
            let kind = grid.evidence.columns[*axis].kind();
            let start = spans[bin].0;
            bin.checked_sub(1)
                .map_or(start, |earlier| round::between(kind, spans[earlier].1, start))
        };
        match bins {
            Bins::Run(run) => {
                // A run of all bins still needs a test, which bars the missing values.
                if run.start > 0 || run.end == spans.len() {
                    tests.push((*axis, Test::AtLeast(before(run.start))));
                }
                if run.end < spans.len() {
                    tests.push((*axis, Test::Below(before(run.end))));
                }
            }
            Bins::Outside(run) => {
                tests.push((*axis, Test::Outside([before(run.start), before(run.end)])));
            }
            Bins::Set(bins) => {
                let categories = &grid.evidence.columns[*axis].categories;
                let names = bins.iter().map(|&bin| categories[spans[bin].0 as usize].clone());
                tests.push((*axis, Test::OneOf(names.collect())));
            }
        }
    }
    tests.sort_by_key(|(axis, _)| *axis);
    tests
}

/// The gap in which the bound of `test` at `index` does best on `rows`, if they lie on both sides.
fn gap(
    test: &Test,
    index: usize,
    column: &Column,
    rows: &RowSet,
    stakes: &Stakes<'_>,
    slack: f64,
) -> Option<(f64, f64)> {
    // Whether the rows below the bound are those that pass, and the values that it decides on.
    let (sign, values) = match *test {
        Test::AtLeast(_) => (-1.0, f64::NEG_INFINITY..f64::INFINITY),
        Test::Outside([_, high]) if index == 0 => (1.0, f64::NEG_INFINITY..high),
        Test::Outside([low, _]) => (-1.0, low..f64::INFINITY),
        _ => (1.0, f64::NEG_INFINITY..f64::INFINITY),
    };
    let (bound, mut below, mut above) = (test.bounds()[index], Vec::new(), Vec::new());
    for (side, sign) in [(&stakes.wins, sign), (&stakes.losses, -sign)] {
        for row in rows.clone().and(side).iter().filter(|&it| values.contains(&column.values[it])) {
            let point = (column.values[row], sign * stakes.amounts[row]);
            if point.0 < bound { &mut below } else { &mut above }.push(point);
        }
    }
    keep_first(&mut below, |a, b| b.total_cmp(&a));
    keep_first(&mut above, |a, b| a.total_cmp(&b));
    if below.is_empty() || above.is_empty() {
        return None;
    }
    below.append(&mut above);
    below.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    best_gap(&below, slack)
}

/// Keeps the first [`REACH`] points in `order`, and any with the same value as the last of them.
fn keep_first(points: &mut Vec<(f64, f64)>, order: impl Fn(f64, f64) -> std::cmp::Ordering) {
    if points.len() > REACH {
        let last = points.select_nth_unstable_by(REACH, |a, b| order(a.0, b.0)).1.0;
        points.retain(|point| order(point.0, last).is_le());
    }
}

/// The two values between which to cut sorted `(value, gain)` points for the most gain below.
/// Made-up rows leave no real gap, so it takes in the cuts that lose only `slack`.
fn best_gap(points: &[(f64, f64)], slack: f64) -> Option<(f64, f64)> {
    let mut sum = 0.0;
    let mut cuts = Vec::new();
    for pair in points.windows(2) {
        sum += pair[0].1;
        if pair[0].0 < pair[1].0 {
            cuts.push((sum, pair[0].0, pair[1].0));
        }
    }
    let best = (0..cuts.len()).max_by(|&a, &b| cuts[a].0.total_cmp(&cuts[b].0))?;
    let is_as_good = |cut: &&(f64, f64, f64)| cut.0 >= cuts[best].0 - slack;
    let first = cuts[..=best].iter().rev().take_while(is_as_good).last()?;
    let last = cuts[best..].iter().take_while(is_as_good).last()?;
    Some((first.1, last.2))
}
