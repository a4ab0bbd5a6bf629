//! Made-up rows that look like the real ones.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::knob;
use crate::{Column, Dataset};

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
    let groups = data.rows_by_conclusion();
    let (across, spread, reach, jit) =
        (knob("ACROSS", 0.3), knob("SPREAD", 0.6), knob("REACH", 0.5), knob("SWAP", 0.1));
    let mix = knob("MIX", 0.3);
    let recipe = |_| {
        let base = random.random_range(0..data.rows());
        let peers = &groups[data.decisions.labels[base]];
        let mut peer = || peers.choose(random).copied().unwrap_or(base);
        let (from, to) = (peer(), peer());
        if random.random_bool(across) {
            let to = random.random_range(0..data.rows());
            Recipe { base, from: base, to, step: random.random_range(0.0..reach) }
        } else if random.random_bool(mix) {
            Recipe { base, from: base, to, step: random.random_range(0.0..reach) }
        } else {
            Recipe { base, from, to, step: random.random_range(0.0..spread) }
        }
    };
    let recipes: Vec<_> = (0..count).map(recipe).collect();
    data.columns.iter().map(|column| vary(column, &recipes, jit, random)).collect()
}

/// The made-up values of one column: within its range, and whole where all its values are.
fn vary(column: &Column, recipes: &[Recipe], jit: f64, random: &mut Pcg64Mcg) -> Column {
    let (least, most) = column.range();
    let is_whole = column.present().all(|value| value.fract() == 0.0);
    let is_choice = column.is_text() || is_whole && most - least <= 1.0;
    let values = &column.values;
    column.with_values(recipes.iter().map(|&Recipe { base, from, to, step }| {
        if random.random_bool(jit) {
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
