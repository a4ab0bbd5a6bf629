//! A history as stretches of time. A row counts by how long it held, so that the seconds for which a
//! device lags are no decision; a long one is cut up, so that every time of day is seen.

use super::stamps::Stamp;

const MINUTE: i64 = 60_000;
const QUARTER_HOUR: i64 = 15 * MINUTE;

/// A stretch of time in which nothing changed.
pub(super) struct Spell {
    pub(super) row: usize,
    pub(super) start: Option<Stamp>,
    pub(super) milliseconds: i64,
}

/// The spells of `rows`, of a history whose rows began at `stamps`. They are cut about `most_cuts`
/// times at most: at each quarter of an hour, and a minute before the decision `turns` at a row's end.
pub(super) fn of(
    rows: &[usize],
    stamps: &[Option<Stamp>],
    turns: impl Fn(usize) -> bool,
    most_cuts: usize,
) -> Vec<Spell> {
    let instants: Vec<_> =
        stamps.iter().map(|it| it.and_then(Stamp::instant).unwrap_or(0)).collect();
    let span = instants[instants.len() - 1] - instants[0];
    // A longer step shares no factor with the 96 quarters of a day, and so still comes to them all.
    let mut quarters = span / QUARTER_HOUR / most_cuts.max(1) as i64 + 1;
    while quarters % 2 == 0 || quarters % 3 == 0 {
        quarters += 1;
    }
    let step = quarters * QUARTER_HOUR;

    let mut spells = Vec::new();
    for &row in rows {
        // Nothing says how long the last row held.
        let briefly = (span / instants.len() as i64).clamp(1, QUARTER_HOUR);
        let (began, ended) =
            (instants[row], *instants.get(row + 1).unwrap_or(&(instants[row] + briefly)));
        let mut cuts = vec![began, ended];
        if most_cuts > 0 && row + 1 < instants.len() {
            let last_minute = turns(row).then_some((ended.div_euclid(MINUTE) - 1) * MINUTE);
            let ticks = (began.div_euclid(step)..=ended.div_euclid(step)).map(|tick| tick * step);
            cuts.extend(ticks.chain(last_minute).filter(|&cut| began < cut && cut < ended));
            cuts.sort_unstable();
            cuts.dedup();
        }
        spells.extend(cuts.windows(2).map(|ends| Spell {
            row,
            start: stamps[row].and_then(|stamp| stamp.later(ends[0] - began)),
            milliseconds: ends[1] - ends[0],
        }));
    }
    spells
}
