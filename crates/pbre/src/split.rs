//! Which rows are held out. Rules that have seen a copy of a row would get it right by heart, so
//! copies stay on one side.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::{Column, Dataset};

/// A table with this share of all possible inputs has no new ones to be scored on.
const NEARLY_ALL: f64 = 0.9;

/// The rows to learn from, and those held out.
pub(crate) struct Split {
    pub(crate) seen: Vec<usize>,
    pub(crate) unseen: Vec<usize>,
    /// How many of the rows held out are not copies of others among them.
    pub(crate) independent: usize,
}

impl Split {
    /// Holds out a `share` of the rows: the latest if they are in order of time, and else a random
    /// share of each conclusion's.
    pub(crate) fn of(data: &Dataset, share: f64, seed: u64) -> Self {
        let due = |rows: usize| (rows as f64 * share) as usize;
        let originals = originals(data);
        let mut is_held = vec![false; data.rows()];
        if data.is_chronological {
            // Inputs that come back later are what the future is like, but a run of copies is one
            // observation.
            let is_new = |&row: &usize| row == 0 || originals[row] != originals[row - 1];
            let first = (data.rows() - due(data.rows())..data.rows()).find(is_new);
            is_held[first.unwrap_or(data.rows())..].fill(true);
        } else {
            let mut copies = vec![0; data.rows()];
            for &original in &originals {
                copies[original] += 1;
            }
            let mut random = Pcg64Mcg::seed_from_u64(seed);
            let mut strata = data.strata();
            for rows in &mut strata {
                // One input that fills much of a log, as an idle machine's does, would be the
                // whole score.
                rows.retain(|&row| (1..=due(data.rows())).contains(&copies[row]));
                rows.shuffle(&mut random);
            }
            for (place, row) in strata.concat().into_iter().enumerate() {
                is_held[row] = due(place + 1) > due(place);
            }
            is_held = originals.iter().map(|&original| is_held[original]).collect();
        }
        let (unseen, seen): (Vec<_>, Vec<_>) = (0..data.rows()).partition(|&row| is_held[row]);
        let independent = match data.is_chronological {
            true => unseen.len(),
            false => unseen.iter().filter(|&&row| originals[row] == row).count(),
        };
        Self { seen, unseen, independent }
    }
}

/// For each row, the first with the same inputs. Where a table has nearly every input that its
/// columns allow, as a log of a few switches does, any further row would be a copy too; each row
/// then stands for itself.
pub(crate) fn originals(data: &Dataset) -> Vec<usize> {
    let mut originals = vec![0; data.rows()];
    let mut firsts = FxHashMap::default();
    for column in data.columns.iter() {
        firsts.clear();
        for (row, (original, value)) in originals.iter_mut().zip(&column.values).enumerate() {
            *original = *firsts.entry((*original, value.to_bits())).or_insert(row);
        }
        if firsts.len() == data.rows() {
            return originals;
        }
    }
    let different = firsts.len() as f64;
    let is_covered = |possible: &f64| different >= NEARLY_ALL * possible;
    let possible = data.columns.iter().try_fold(1.0, |possible, column| {
        Some(possible * possible_values(column)).filter(is_covered)
    });
    if possible.is_some() { (0..data.rows()).collect() } else { originals }
}

/// How many values a column allows: its texts, or its range in the smallest step that it takes.
fn possible_values(column: &Column) -> f64 {
    let mut values: Vec<_> = column.present().collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let step = values.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min);
    match step {
        Some(step) if !column.is_text() => (values[values.len() - 1] - values[0]) / step + 1.0,
        _ => values.len().max(1) as f64,
    }
}
