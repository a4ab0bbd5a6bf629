//! Bounds on one column whose gaps overlap are most likely one threshold of the model's, which all
//! their rows together pin down more closely.

use rustc_hash::FxHashMap;

use super::round;
use crate::Column;

/// The places of a rule, of a test in that, and of a bound in that.
pub(super) type Bound = [usize; 3];

/// Where a bound does as well as it can: above `low`, and at most `high`.
pub(super) struct Gap {
    pub(super) bound: Bound,
    pub(super) column: usize,
    pub(super) low: f64,
    pub(super) high: f64,
}

/// One value for each group of bounds whose `gaps` overlap. The largest group is formed first.
pub(super) fn shared(mut gaps: Vec<Gap>, columns: &[Column]) -> FxHashMap<Bound, f64> {
    let mut values = FxHashMap::default();
    gaps.sort_by(|a, b| a.column.cmp(&b.column).then(a.low.total_cmp(&b.low)));
    for gaps in gaps.chunk_by(|a, b| a.column == b.column) {
        let mut rest = Vec::from_iter(gaps);
        let mut highs: Vec<_> = gaps.iter().map(|gap| gap.high).collect();
        highs.sort_by(f64::total_cmp);
        while let Some((2.., (low, high))) = most_overlapped(&rest, &highs) {
            let value = round::between(columns[gaps[0].column].kind(), low, high);
            for gap in rest.extract_if(.., |gap| gap.low <= low && high <= gap.high) {
                values.insert(gap.bound, value);
                highs.remove(highs.partition_point(|&high| high < gap.high));
            }
        }
    }
    values
}

/// The stretch that lies in most of the `gaps`, after their count. They are sorted by their low
/// ends, and `highs` are their high ends in order.
fn most_overlapped(gaps: &[&Gap], highs: &[f64]) -> Option<(usize, (f64, f64))> {
    let mut closed = 0;
    let stretches = gaps.iter().zip(1..).map(|(gap, opened): (_, usize)| {
        closed += highs[closed..].iter().take_while(|&&high| high <= gap.low).count();
        (opened - closed, (gap.low, highs[closed]))
    });
    stretches.max_by_key(|&(count, _)| count)
}
