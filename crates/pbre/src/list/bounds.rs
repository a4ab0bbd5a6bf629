//! From bins back to numbers: each bound goes to a round number in its gap.

use super::evidence::{Evidence, Stakes};
use super::fit::Draft;
use super::grid::{Bins, Grid};
use crate::row_set::RowSet;
use crate::{Column, Condition, Kind, Rule, Test};

/// How many rows on either side of a bound are looked at for a better place.
const REACH: usize = 4000;
/// The share of a row that a bound may lose for a rounder place.
const SLACK: f64 = 0.1;

/// The rules for `drafts`, with their bounds placed on all the rows of `evidence`.
pub(super) fn place(
    drafts: &[Draft],
    grid: &Grid<'_>,
    evidence: &Evidence<'_>,
    stop: &(dyn Fn() -> bool + Sync),
) -> Vec<Rule> {
    let mut premises: Vec<_> = drafts.iter().map(|draft| tests(draft, grid)).collect();
    let cover = |tests: &[(usize, Test)], left_out: Option<usize>| {
        let kept = tests.iter().enumerate().filter(|(index, _)| Some(*index) != left_out);
        kept.fold(RowSet::all(evidence.rows()), |rows, (_, (axis, test))| {
            rows.and(&test.rows(&evidence.columns[*axis]))
        })
    };
    let classes = evidence.classes();
    let mut covers: Vec<_> = premises.iter().map(|tests| cover(tests, None)).collect();
    // Moving one bound changes the gaps of the others, so each is placed twice.
    for place in (0..drafts.len()).chain(0..drafts.len()).take_while(|_| !stop()) {
        let list = || covers.iter().zip(drafts.iter().map(|draft| draft.label));
        let stakes =
            classes.stakes(list().take(place), drafts[place].label, list().skip(place + 1));
        for index in 0..premises[place].len() {
            let others = cover(&premises[place], Some(index));
            let (axis, test) = &mut premises[place][index];
            adjust(test, &evidence.columns[*axis], &others, &stakes, evidence);
        }
        covers[place] = cover(&premises[place], None);
    }

    let condition = |(axis, test): (usize, Test)| Condition {
        feature: evidence.columns[axis].name().to_owned(),
        test,
    };
    let rule = |(tests, draft): (Vec<_>, &Draft)| {
        let conclusion = evidence.conclusions[draft.label].clone();
        Rule::new(tests.into_iter().map(condition).collect(), conclusion)
    };
    premises.into_iter().zip(drafts).map(rule).collect()
}

/// The tests that pass the bins of `draft`, in the order of the columns.
fn tests(draft: &Draft, grid: &Grid<'_>) -> Vec<(usize, Test)> {
    let mut tests = Vec::new();
    for (axis, bins) in &draft.conditions {
        let spans = &grid.axes[*axis].spans;
        match bins {
            Bins::Run(run) => {
                // A run of all bins still needs a test, which bars the missing values.
                if run.start > 0 || run.end == spans.len() {
                    tests.push((*axis, Test::AtLeast(spans[run.start].0)));
                }
                tests.extend(spans.get(run.end).map(|next| (*axis, Test::Below(next.0))));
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

/// Moves the bound of `test` to where it does best on `rows`.
fn adjust(
    test: &mut Test,
    column: &Column,
    rows: &RowSet,
    stakes: &Stakes,
    evidence: &Evidence<'_>,
) {
    let (bound, sign) = match test {
        Test::Below(bound) => (bound, 1.0),
        Test::AtLeast(bound) => (bound, -1.0),
        _ => return,
    };
    let (mut below, mut above) = (Vec::new(), Vec::new());
    for (side, sign) in [(&stakes.wins, sign), (&stakes.losses, -sign)] {
        for row in rows.clone().and(side).iter().filter(|&row| !column.values[row].is_nan()) {
            let point = (column.values[row], sign * evidence.weights[row]);
            if point.0 < *bound { &mut below } else { &mut above }.push(point);
        }
    }
    keep_first(&mut below, |a, b| b.total_cmp(&a));
    keep_first(&mut above, |a, b| a.total_cmp(&b));
    if below.is_empty() || above.is_empty() {
        return;
    }
    below.append(&mut above);
    below.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((low, high)) = best_gap(&below) {
        let middle = roundest(low, high);
        let middle = if matches!(column.kind(), Kind::Hour(_)) { middle.ceil() } else { middle };
        *bound = if low < middle && middle <= high { middle } else { high };
    }
}

/// Keeps the first [`REACH`] points in `order`, and any with the same value as the last of them.
fn keep_first(points: &mut Vec<(f64, f64)>, order: impl Fn(f64, f64) -> std::cmp::Ordering) {
    if points.len() > REACH {
        let last = points.select_nth_unstable_by(REACH, |a, b| order(a.0, b.0)).1.0;
        points.retain(|point| order(point.0, last).is_le());
    }
}

/// The two values between which to cut sorted `(value, gain)` points for the most gain below.
/// Made-up rows leave no real gap, so it takes in the cuts that lose only a fraction of a row.
fn best_gap(points: &[(f64, f64)]) -> Option<(f64, f64)> {
    let mut sum = 0.0;
    let mut cuts = Vec::new();
    for pair in points.windows(2) {
        sum += pair[0].1;
        if pair[0].0 < pair[1].0 {
            cuts.push((sum, pair[0].0, pair[1].0));
        }
    }
    let best = (0..cuts.len()).max_by(|&a, &b| cuts[a].0.total_cmp(&cuts[b].0))?;
    let is_as_good = |cut: &&(f64, f64, f64)| cut.0 >= cuts[best].0 - SLACK;
    let first = cuts[..=best].iter().rev().take_while(is_as_good).last()?;
    let last = cuts[best..].iter().take_while(is_as_good).last()?;
    Some((first.1, last.2))
}

/// The roundest number in the middle half of a gap. One nearer its edge will do if it is too round
/// to lie there by chance, as a threshold that a person chose.
fn roundest(low: f64, high: f64) -> f64 {
    const SURPRISE: f64 = 3.0;
    let (middle, quarter) = (low / 2.0 + high / 2.0, high / 4.0 - low / 4.0);
    let magnitude = low.abs().max(high.abs()).log10().ceil().clamp(-290.0, 307.0) as i32;
    let steps = (magnitude - 17..=magnitude).rev().flat_map(|power| [(5.0, power), (1.0, power)]);
    let nearest = |(digit, power): (f64, i32)| {
        let step = digit * 10_f64.powi(power);
        // Parsing gives the number that prints this short, which a product may miss by a bit.
        let number: f64 = format!("{}e{power}", (middle / step).round() * digit).parse().ok()?;
        let is_central = (middle - quarter..=middle + quarter).contains(&number);
        let is_surprising = step >= SURPRISE * (high - low) && low < number && number <= high;
        (is_central || is_surprising).then_some(number + 0.0)
    };
    steps.into_iter().find_map(nearest).unwrap_or(middle)
}

#[cfg(test)]
mod tests {
    use super::roundest;

    #[test]
    fn picks_a_round_number_well_inside_the_gap() {
        let cases = [
            (1.9, 3.0, 2.5),
            (1.7, 1.8, 1.75),
            (209.0, 346.0, 300.0),
            (16.0, 20.0, 18.0),
            (298.0, 300.0, 300.0),
            (300.0, 302.0, 301.0),
            (-4.0, 7.0, 0.0),
            (-0.038, -0.0344, -0.036),
            (-1e308, 1e308, 0.0),
        ];
        for (low, high, expected) in cases {
            assert_eq!(roundest(low, high), expected);
        }
    }
}
