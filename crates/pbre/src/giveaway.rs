//! Columns that give a target away, as a lamp's power draw gives away the lamp.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::dataset::Timeline;
use crate::{Column, Dataset, Report, Role, Warning};

const MAX_ROWS: usize = 20_000;
/// A column gives a target away if it leaves this share of the errors that a constant makes.
const CLOSE: f64 = 1.0 / 40.0;
/// The same for a column that is suspect anyway: it has the target's own values, or follows it.
const ROUGH: f64 = 1.0 / 5.0;

/// One column that all but determines one target, or follows it.
pub(crate) struct Giveaway {
    pub(crate) column: String,
    target: String,
    /// The share of rows, or of a quantity's variance, that it foretells.
    share: f64,
    /// What the order of their changes shows.
    pub(crate) role: Role,
}

impl Giveaway {
    pub(crate) fn warning(&self) -> Warning {
        let Self { column, target, share, .. } = self;
        let (column, target) = (column.clone(), target.clone());
        match self.role {
            Role::Effect => Warning::Follows { column, target },
            _ => Warning::GivesAway { column, target, share: *share },
        }
    }
}

/// The columns that give a target away, and that a history does not show to be its causes. With one
/// column, there is nothing else to go by.
pub(crate) fn find(data: &Dataset) -> Vec<Giveaway> {
    if data.columns.len() == 1 {
        return Vec::new();
    }
    let (rows, weights) = observations(data);
    let mut found = Vec::new();
    for index in 0..data.decisions.targets.len() {
        let target = data.decisions.column(index).select(&rows);
        let (_, by_chance) = foretell(&vec![0; rows.len()], &target, &weights);
        let whole = if target.is_text() { weights.iter().sum() } else { by_chance };
        let giveaway = |column: &Column| {
            let (foretold, missed) = foretell(&groups(&column.select(&rows)), &target, &weights);
            let is_rough = missed < ROUGH * by_chance;
            let role = data.timeline.as_ref().map_or(Role::Unknown, |timeline| {
                let turns = |name, values| turns(timeline, name, &rows, values);
                let (own, targets) =
                    (turns(column.name(), &foretold), turns(target.name(), &target.values));
                match order(&own, &targets) {
                    role if is_rough && role != Role::Unknown => role,
                    _ if echoes(&own, &targets) => Role::Effect,
                    _ => Role::Unknown,
                }
            });
            let is_twin = column.is_text() && column.categories == target.categories;
            let is_close =
                missed < CLOSE * by_chance || is_twin && is_rough || role == Role::Effect;
            (is_close && role != Role::Cause).then(|| Giveaway {
                column: column.name().to_owned(),
                target: target.name().to_owned(),
                share: 1.0 - missed / whole,
                role,
            })
        };
        let inputs = data.columns.par_iter().filter(|column| column.kind().clock().is_none());
        found.par_extend(inputs.filter_map(giveaway));
    }
    found
}

/// The role of the `giveaways` that the rules `with` read, given the best rules `without` them.
pub(crate) fn role(giveaways: &[Giveaway], with: &Report, without: &Report) -> Role {
    /// The other columns explain a target if they get this share of the way from chance.
    const EXPLAINED: f64 = 0.75;
    let read_by = |report: &Report| -> Vec<_> {
        giveaways.iter().filter(|it| report.rules.feature(&it.column).is_some()).collect()
    };
    let skill = |report: &Report| {
        let classes = report.metrics().conclusions.len();
        let chance = if classes > 1 { 1.0 / classes as f64 } else { 0.0 };
        report.metrics().balanced_fidelity - chance
    };
    if without.was_stopped || !read_by(without).is_empty() {
        Role::Unknown
    } else if read_by(with).iter().any(|it| it.role == Role::Effect)
        || !without.rules.features().is_empty() && skill(without) >= EXPLAINED * skill(with)
    {
        Role::Effect
    } else {
        Role::Cause
    }
}

/// The rows to judge by, with their weights: a sample, or the first of each of a history's events.
fn observations(data: &Dataset) -> (Vec<usize>, Vec<f64>) {
    let rows = Vec::from_iter(0..data.rows());
    let Some(timeline) = &data.timeline else {
        return rows
            .into_iter()
            .step_by(data.rows().div_ceil(MAX_ROWS))
            .map(|it| (it, 1.0))
            .unzip();
    };
    let events = rows.chunk_by(|&a, &b| timeline.events[a] == timeline.events[b]);
    events.map(|rows| (rows[0], rows.iter().map(|&row| data.weight(row)).sum::<f64>())).unzip()
}

/// A group for each row: one for each text, or for each hundredth of a range of numbers.
fn groups(column: &Column) -> Vec<i64> {
    let (least, most) = column.range();
    let step = if column.is_text() { 1.0 } else { (most - least) / 100.0 };
    let group = |&value: &f64| if value.is_nan() { -1 } else { ((value - least) / step) as i64 };
    column.values.iter().map(group).collect()
}

/// For each row the commonest text or the mean number of its group, and the errors of that: the
/// weight of the rows missed, or of their squared distances. A row alone foretells nothing.
fn foretell(groups: &[i64], target: &Column, weights: &[f64]) -> (Vec<f64>, f64) {
    let mut members = FxHashMap::<_, Vec<_>>::default();
    groups.iter().enumerate().for_each(|(row, group)| members.entry(group).or_default().push(row));
    let typical = |rows: &[usize]| target.typical(rows.iter().map(|&row| (row, weights[row])));
    let overall = typical(&Vec::from_iter(0..groups.len()));
    let (mut foretold, mut missed) = (vec![0.0; groups.len()], 0.0);
    for rows in members.values() {
        let value = typical(rows);
        let judged = if rows.len() > 1 { value } else { overall };
        for &row in rows {
            let off = target.values[row] - judged;
            missed +=
                weights[row] * if target.is_text() { f64::from(off != 0.0) } else { off * off };
            foretold[row] = value;
        }
    }
    (foretold, missed)
}

/// The moments at which the column `name` changed and, with it, the `values` of `rows`.
fn turns(timeline: &Timeline, name: &str, rows: &[usize], values: &[f64]) -> Vec<i64> {
    let changes = timeline.changes.get(name).map_or(&[][..], Vec::as_slice);
    let moment = |at: usize| {
        let place = changes.binary_search_by_key(&timeline.events[rows[at]], |change| change.0);
        Some(changes[place.ok()?].1)
    };
    (1..rows.len()).filter(|&at| values[at] != values[at - 1]).filter_map(moment).collect()
}

/// How long after `moment` the nearest of `turns` is.
fn lag(turns: &[i64], moment: i64) -> Option<i64> {
    let next = turns.partition_point(|&turn| turn < moment);
    let near = turns[next.saturating_sub(1)..].iter().take(2);
    near.map(|turn| turn - moment).min_by_key(|lag| lag.abs())
}

/// Whether most of a column's turns come soon after one of the target's. It may miss many of those,
/// as a boiler does that runs at only one of three set points.
fn echoes(column: &[i64], target: &[i64]) -> bool {
    const FEWEST_TURNS: usize = 5;
    let [first, .., last] = target else { return false };
    let soon = (last - first) / target.len() as i64 / 20;
    let lags = column.iter().filter_map(|&moment| lag(target, moment));
    let count = lags.filter(|lag| (-soon..0).contains(lag)).count();
    count >= FEWEST_TURNS && 3 * count > 2 * column.len()
}

/// Whether a column's nearest turn comes before most of the target's, or after them.
fn order(column: &[i64], target: &[i64]) -> Role {
    let mostly = |sign: i64| {
        let lags = target.iter().filter_map(|&moment| lag(column, moment));
        let count = lags.filter(|lag| lag.signum() == sign).count();
        3 * count > 2 * target.len()
    };
    match (mostly(-1), mostly(1)) {
        (true, _) => Role::Cause,
        (_, true) => Role::Effect,
        _ => Role::Unknown,
    }
}
