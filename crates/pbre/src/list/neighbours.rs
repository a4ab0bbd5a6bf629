//! Made-up rows that look like the real ones.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use crate::{Column, Dataset};

/// The share of rows that move towards a row of any conclusion.
const TOWARDS_ANY_ROW: f64 = 0.3;
/// The share of the others that move towards a row of their own conclusion.
const TOWARDS_A_PEER: f64 = 0.3;
/// How much of the way those go at most.
const REACH: f64 = 0.5;
/// The rest move by up to this much of the difference between two rows of their conclusion.
const SPREAD: f64 = 0.6;
/// The share of values that are taken as they are from the other row.
const BORROWED: f64 = 0.1;

/// How one row is made up: `base`, moved by `step` times the way from one real row to another.
/// Moving along differences of real rows keeps related columns related.
struct Recipe {
    base: usize,
    from: usize,
    to: usize,
    step: f64,
}

/// `count` rows near those of `data`. Some move within their conclusion's own spread, and some
/// towards another conclusion, which brings them near a boundary.
pub(super) fn near(data: &Dataset, count: usize, random: &mut Pcg64Mcg) -> Vec<Column> {
    let groups = data.strata();
    let mut group_of = vec![&groups[0]; data.rows()];
    groups.iter().for_each(|rows| rows.iter().for_each(|&row| group_of[row] = rows));
    let recipe = |_| {
        let base = random.random_range(0..data.rows());
        let peers = group_of[base];
        let mut peer = || peers.choose(random).copied().unwrap_or(base);
        let (from, to) = (peer(), peer());
        if random.random_bool(TOWARDS_ANY_ROW) {
            let to = random.random_range(0..data.rows());
            Recipe { base, from: base, to, step: random.random_range(0.0..REACH) }
        } else if random.random_bool(TOWARDS_A_PEER) {
            Recipe { base, from: base, to, step: random.random_range(0.0..REACH) }
        } else {
            Recipe { base, from, to, step: random.random_range(0.0..SPREAD) }
        }
    };
    let recipes: Vec<_> = (0..count).map(recipe).collect();
    data.columns.iter().map(|column| vary(column, &recipes, random)).collect()
}

/// The made-up values of one column: within its range, and whole where all its values are.
fn vary(column: &Column, recipes: &[Recipe], random: &mut Pcg64Mcg) -> Column {
    let (least, most) = column.range();
    let is_whole = column.present().all(|value| value.fract() == 0.0);
    let is_choice = column.is_text() || is_whole && most - least <= 1.0;
    let values = &column.values;
    column.with_values(recipes.iter().map(|&Recipe { base, from, to, step }| {
        if random.random_bool(BORROWED) {
            return values[to];
        }
        let moved = values[base] + step * (values[to] - values[from]);
        if is_choice || !moved.is_finite() {
            values[if random.random_bool(step.min(1.0) / 2.0) { to } else { base }]
        } else if is_whole {
            (moved + random.random::<f64>()).floor().clamp(least, most) + 0.0
        } else {
            moved.clamp(least, most)
        }
    }))
}
